"""Knows where a document came from, where it is saved, and whether it has changed since."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tsp_core.session.document import Document
from tsp_core.session.project import save_project

Stamp = tuple[int, int, int]


def stamp_of(path: Path) -> Stamp | None:
    """Return something that differs after any program has written the file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@dataclass(eq=False)
class File:
    path: Path | None = None  # of the project
    stamp: Stamp | None = None  # from when we last read or wrote it
    source: Path | None = None  # the data that the problem was read from
    is_plain: bool = True  # whether `source` gives the problem without any option or edit
    name: str = ""  # of recovered work, which has no path
    is_modified: bool = False
    revision: int = 0  # counts the changes, to tell whether any came during a save

    @property
    def was_changed_elsewhere(self) -> bool:
        return self.path is not None and stamp_of(self.path) not in (self.stamp, None)

    def saver(self, document: Document, path: Path) -> Callable[[], None]:
        """Return a function that saves the document. It may run on any thread."""
        project, revision = document.project(), self.revision

        def save() -> None:
            save_project(path, project, [self.source] if self.source else [])
            self.path, self.stamp = path, stamp_of(path)
            self.is_modified = self.revision != revision

        return save


class Work(NamedTuple):
    document: Document
    file: File

    @property
    def name(self) -> str:
        path = self.file.path
        return path.stem if path else self.file.name or self.document.problem.title or "Untitled"
