"""Remembers the operators that the user has written, and notices when their files are saved."""

import contextlib
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from tsp_core.engine.scripts import FileFunction
from tsp_core.errors import InputError
from tsp_core.tables.files import read_bytes
from tsp_studio.shell.preferences import Preferences

_MOST_OF_A_ROLE = 8


class OperatorLibrary(QObject):
    changed = Signal()
    saved = Signal(object)  # the path of a file that another program has changed

    def __init__(self, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self._preferences, self._contents = preferences, dict[Path, bytes]()
        self._watcher = QFileSystemWatcher(self)
        # An editor may save in several steps, so the file is read once it has come to rest.
        self._rest = QTimer(self, singleShot=True, interval=150)
        self._rest.timeout.connect(self._look)
        for event in (self._watcher.fileChanged, self._watcher.directoryChanged):
            event.connect(lambda _: self._rest.start())

    def of_role(self, role: str) -> list[FileFunction]:
        named = map(FileFunction.named_by, self._preferences.text(f"operators/{role}").split("\n"))
        return [each for each in named if each and each.path.is_file()]

    def add(self, role: str, script: FileFunction) -> None:
        scripts = [*dict.fromkeys([script, *self.of_role(role)])][:_MOST_OF_A_ROLE]
        self._preferences.set_text(f"operators/{role}", "\n".join(map(str, scripts)))
        self.changed.emit()

    def watch_afresh(self, path: Path) -> None:
        self._contents.pop(path, None)
        self.watch(path)

    def watch(self, path: Path) -> None:
        if path not in self._contents and path.is_file():
            with contextlib.suppress(InputError):
                self._contents[path] = read_bytes(path)
        # Saving by renaming ends the watch on a file, so its folder is watched too.
        watched = self._watcher.files() + self._watcher.directories()
        for own in (path, path.parent):
            if own.exists() and str(own) not in watched:
                self._watcher.addPath(str(own))

    def _look(self) -> None:
        for path, before in list(self._contents.items()):
            if path.is_file():
                self.watch_afresh(path)
                if self._contents.get(path) != before:
                    self.saved.emit(path)
