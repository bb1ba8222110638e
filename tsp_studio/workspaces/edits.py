"""An undoable change of a workspace's problem."""

from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QUndoCommand

if TYPE_CHECKING:
    from tsp_studio.workspaces.search import SearchWorkspace


class Edit(QUndoCommand):
    def __init__(
        self, space: "SearchWorkspace[Any]", problem: Any, description: str, is_done: bool = False
    ) -> None:
        self._is_done = is_done
        super().__init__(description)
        self._space, self._other, self._record = space, problem, None

    def redo(self) -> None:
        if not self._is_done:
            self._exchange(self.text())
        self._is_done = False

    def undo(self) -> None:
        self._exchange(f"Undo {self.text().lower()}")

    def _exchange(self, description: str) -> None:
        self._space.rewinder.branch(may_push=False)
        space, problem, record = self._space, self._other, self._record
        self._other, self._record = space.problem, space.record  # type: ignore[assignment]
        space.apply_edit(problem, description, record)
