"""Undo and Redo go back and forth between documents."""

import itertools
from collections import deque
from typing import NamedTuple

from tsp_core.session.file import File, Work

_MOST_EDITS = 200


class Edit(NamedTuple):
    description: str
    work: Work  # what undoing or redoing this edit brings back
    is_of_result: bool = False  # whether the user has rearranged the result


class Edits:
    def __init__(self) -> None:
        self.done: deque[Edit] = deque()
        self.undone: deque[Edit] = deque()

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()

    def note(self, description: str, before: Work, is_of_result: bool = False) -> None:
        self.done.append(Edit(description, before, is_of_result))
        self.undone.clear()
        if len(self.done) > _MOST_EDITS:
            # An edit that holds another piece of work may be the only copy of it.
            pairs = itertools.pairwise(self.done)
            oldest = next((a for a, b in pairs if a.work.file is b.work.file), None)
            self.done = deque(edit for edit in self.done if edit is not oldest)

    def replaced(self, present: File) -> list[Work]:
        """List each earlier piece of work as it last was, the most recent first."""
        latest = {edit.work.file: edit.work for edit in self.done}
        return [work for file, work in reversed(latest.items()) if file is not present]

    def take(self, is_undo: bool, present: Work) -> Edit:
        """Take the next edit to undo or redo, and keep the present for the way back."""
        source, target = (self.done, self.undone) if is_undo else (self.undone, self.done)
        edit = source.pop()
        target.append(edit._replace(work=present))
        return edit
