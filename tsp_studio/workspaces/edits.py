"""Undo and Redo. Problems never change, so an edit is undone by going back to the one before."""

from collections import deque
from typing import Any, NamedTuple

from tsp_core.run import Snapshot

_MOST_EDITS = 200


class Edit(NamedTuple):
    """With the problem on its other side, and the best that was found for that."""

    description: str
    problem: Any
    record: Snapshot[Any] | None


class Edits:
    def __init__(self) -> None:
        self.done: deque[Edit] = deque(maxlen=_MOST_EDITS)
        self.undone: deque[Edit] = deque()

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()

    def note(self, edit: Edit) -> None:
        self.done.append(edit)
        self.undone.clear()

    def cross(self, is_undo: bool, problem: Any, record: Snapshot[Any] | None) -> Edit:
        """Take the next edit to undo or redo, and keep the present for the way back."""
        source, target = (self.done, self.undone) if is_undo else (self.undone, self.done)
        edit = source.pop()
        target.append(Edit(edit.description, problem, record))
        return edit
