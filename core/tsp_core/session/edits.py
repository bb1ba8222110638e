"""Undo and Redo go back and forth between documents."""

from collections import deque
from typing import NamedTuple

from tsp_core.session.file import Work

_MOST_EDITS = 200


class Edit(NamedTuple):
    description: str
    work: Work  # what undoing or redoing this edit brings back


class Edits:
    def __init__(self) -> None:
        self.done: deque[Edit] = deque(maxlen=_MOST_EDITS)
        self.undone: deque[Edit] = deque()

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()

    def note(self, description: str, before: Work) -> None:
        self.done.append(Edit(description, before))
        self.undone.clear()

    def take(self, is_undo: bool, present: Work) -> Edit:
        """Take the next edit to undo or redo, and keep the present for the way back."""
        source, target = (self.done, self.undone) if is_undo else (self.undone, self.done)
        edit = source.pop()
        target.append(Edit(edit.description, present))
        return edit
