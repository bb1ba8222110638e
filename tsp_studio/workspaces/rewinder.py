"""Looking at an earlier generation, and going on from it in another way."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from tsp_core.formats.project import Project
from tsp_core.presets import Recipe
from tsp_core.run import Snapshot
from tsp_core.timeline import Timeline
from tsp_studio.widgets import action
from tsp_studio.workspaces.edits import Edit

if TYPE_CHECKING:
    from tsp_studio.workspaces.search import SearchWorkspace


class Rewinder(QObject):
    arrived = Signal()

    def __init__(self, space: "SearchWorkspace[Any]") -> None:
        super().__init__(space)
        self._space = space
        self.generation: int | None = None  # None in the present
        self._present: tuple[Snapshot[Any], Any, Recipe] | None = None
        self._is_asking = False
        space.progress.curve.scrubbed.connect(self.look_at)
        self.actions = [
            action(self, "Look &back", lambda: self._nudge(-1), "Alt+Left"),
            action(self, "Look for&ward", lambda: self._nudge(1), "Alt+Right"),
        ]

    @property
    def present(self) -> Snapshot[Any] | None:
        return self._present[0] if self._present else self._space.snapshot

    def project(self) -> Project | None:
        """The present, while the past is on display."""
        return self._present and Project(self._present[1], self._present[2], None, self._present[0])

    def _nudge(self, step: int) -> None:
        if self.present is not None:
            self.look_at(
                (self.present.generation if self.generation is None else self.generation) + step
            )

    def look_at(self, generation: int) -> None:
        space, present = self._space, self.present
        if present is None:
            return
        if not space.player.has_run:
            space.banner.tell("Only the curve of this run was kept. Press Run, and then look back.")
            return
        space.pause()
        if generation >= present.generation:
            self.return_to_present()
            return
        self._present = self._present or (present, space.problem, space.tuning.recipe)
        self.generation = max(generation, 0)
        self.ask()

    def note_present(self, snapshot: Snapshot[Any]) -> bool:
        """Take a late snapshot of the present, if the past is on display."""
        if self._present is not None:
            self._present = (snapshot, *self._present[1:])
        return self._present is not None

    def ask(self) -> None:
        """For the generation looked at, if any. One at a time, so that a drag never queues up."""
        generation, player = self.generation, self._space.player
        if self._is_asking or generation is None:
            return
        self._is_asking = True

        def ask(timeline: Timeline) -> Any:
            twin = timeline.at(generation)
            return twin.snapshot(player.wants_population), twin.settings

        player.ask(ask, lambda answer: self._arrive(*answer))

    def _arrive(self, past: Snapshot[Any], settings: Any) -> None:
        self._is_asking = False
        if self._present is None:
            return
        present, problem, recipe = self._present
        problem = problem if past.problem.is_same_task(problem) else past.problem
        past = replace(
            past, history=present.history, changes=present.changes, seconds=past.history[-1, 1]
        )
        self._show(past, problem, replace(recipe, settings=settings.values()))
        if past.generation != self.generation:
            self.ask()

    def _show(self, snapshot: Snapshot[Any], problem: Any, recipe: Recipe) -> None:
        space = self._space
        if problem is not space.problem:
            space.problem = problem
            space.show_problem(is_new=False)
        space.use_recipe(recipe, space.preset)
        space.progress.curve.cursor_at = self.generation
        space.display(snapshot)
        self.arrived.emit()

    def return_to_present(self) -> None:
        present, self._present, self.generation, self._is_asking = self._present, None, None, False
        if present is not None:
            self._show(*present)

    def branch(self, is_an_edit: bool = True) -> None:
        """Make the generation on display the present. The old future stays as a faint curve."""
        space, shown = self._space, self._space.snapshot
        if self._present is None or shown is None:
            return
        (present, problem, _), self._present, self.generation = self._present, None, None
        curve = space.progress.curve
        curve.cursor_at, curve.old_futures = None, [*curve.old_futures[-4:], present.history]
        if is_an_edit and problem is not space.problem:  # so that Undo brings the later edits back
            space.edits.note(Edit("Rewind", problem, None))
        if shown.generation < present.generation:
            space.player.rewind(shown.generation)
