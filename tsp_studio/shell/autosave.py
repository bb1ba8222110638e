"""Keeps a copy of unsaved work, and finds the copies that a killed window has left."""

import contextlib
import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from tsp_core.session.project import SUFFIX, save_project
from tsp_core.session.session import Session
from tsp_studio.shell.preferences import state_folder
from tsp_studio.shell.tasks import BackgroundTasks
from tsp_studio.shell.wording import file_name

_DELAY_MS = 2000
_DELAY_MS_PER_MEGABYTE = 4000  # large projects are copied less often, to spare the run


class Autosave(QObject):
    """Each window locks a file with its own name. Copies without a live lock are orphans."""

    failed = Signal(str)

    def __init__(self, tasks: BackgroundTasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._folder, self._name = state_folder() / "autosave", secrets.token_hex(6)
        with contextlib.suppress(OSError):  # then each attempt to save reports it
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock = self._lock_of(self._name)
        self._lock.tryLock(0)
        self._due: dict[str, Session] = {}
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.flush)

    def _lock_of(self, name: str) -> QLockFile:
        lock = QLockFile(str(self._folder / f"{name}.lock"))
        lock.setStaleLockTime(0)  # only the death of its process frees it
        return lock

    def watch(self, title: str, session: Session) -> None:
        def note() -> None:
            self._due[title] = session
            if not self._timer.isActive():
                self._timer.start()

        session.modified.connect(note)

    def flush(self) -> None:
        while self._due:
            self._copy(*self._due.popitem())

    def _copy(self, title: str, session: Session) -> None:
        stem = f"{self._name}.{title}"
        projects = {
            self._folder
            / f"{stem}.{number}.{file_name(work.name)}{SUFFIX}": work.document.project()
            for number, work in enumerate(session.unsaved())
        }

        def job() -> int:
            for path, project in projects.items():
                save_project(path, project)
            for path in {*self._folder.glob(f"{stem}.*{SUFFIX}")} - projects.keys():
                self.discard(path)
            return sum(path.stat().st_size for path in projects)

        def pace(size: int) -> None:
            self._timer.setInterval(_DELAY_MS + size * _DELAY_MS_PER_MEGABYTE // 10**6)

        def warn(error: BaseException) -> None:
            if not self._has_warned:
                self._has_warned = True
                self.failed.emit(f"Autosave does not work, so save your work yourself. {error}")

        self._tasks.start("", job, pace, warn)

    def orphans(self) -> list[Path]:
        """List the copies that no open window owns, the newest first."""
        found = []
        for path in self._folder.glob(f"*{SUFFIX}"):
            lock = self._lock_of(path.name.partition(".")[0])
            if lock.tryLock(0):
                lock.unlock()
                with contextlib.suppress(OSError):
                    found.append((path.stat().st_mtime, path))
        return [path for _, path in sorted(found, reverse=True)]

    @staticmethod
    def discard(path: Path) -> None:
        with contextlib.suppress(OSError):
            path.unlink()

    def shut_down(self) -> None:
        """After the user has saved or given up all work, and the background tasks have ended."""
        self._timer.stop()
        for path in self._folder.glob(f"{self._name}.*{SUFFIX}"):
            self.discard(path)
        self._lock.unlock()
