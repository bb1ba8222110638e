"""Has child processes compile the kernels, so that the window stays responsive."""

import sys

from PySide6.QtCore import QObject, QProcess, Signal

from tsp_core.warmup import is_warm

Job = tuple[str, str]  # a kind of problem and an algorithm


class Compiler(QObject):
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Job] = []
        self._current: Job | None = None
        self._tried: set[Job] = set()  # where this failed, the run compiles for itself
        self._process = QProcess(self)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail)

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    def is_ready(self, job: Job) -> bool:
        return job in self._tried or is_warm(*job)

    def prepare(self, job: Job, urgent: bool = False) -> None:
        if self.is_ready(job) or job == self._current:
            return
        self._waiting.insert(0 if urgent else len(self._waiting), job)
        if self._current is None:
            self._start_next()
        elif urgent:  # finished kernels are already stored, so little is lost
            self._waiting.insert(1, self._current)
            self._current = None
            self._process.kill()
            self._process.waitForFinished()

    def shut_down(self) -> None:
        self._waiting.clear()
        self._process.kill()
        self._process.waitForFinished()

    def _start_next(self) -> None:
        self._waiting = [job for job in self._waiting if not self.is_ready(job)]
        self._current = self._waiting.pop(0) if self._waiting else None
        if self._current is not None:
            # -P keeps the working folder, which may hold anything, off the import path.
            self._process.start(sys.executable, ["-P", "-m", "tsp_core.warmup", *self._current])
        self.progressed.emit()

    def _finish(self) -> None:
        if self._current is not None:
            self._tried.add(self._current)
        self._start_next()

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._finish()
