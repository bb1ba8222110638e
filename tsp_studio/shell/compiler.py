"""Has child processes compile the kernels, so that the window stays responsive."""

import functools

from PySide6.QtCore import QObject, QProcess, Signal

from tsp_core.engine.jobs import MOST_COMPILERS, Job
from tsp_core.jit.threads import available_cores


class Compiler(QObject):
    """A job that a run waits for gets every core. Others are done in the background, on one."""

    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Job] = []
        self._current: Job | None = None
        self._tried: set[Job] = set()  # where this failed, the run compiles for itself
        self._is_urgent = False
        self.share = 0.0  # how much of the current job is done
        self._processes = [QProcess(self) for _ in range(min(available_cores(), MOST_COMPILERS))]
        for process in self._processes:
            process.readyReadStandardOutput.connect(functools.partial(self._read, process))
        self._processes[0].finished.connect(self._finish)
        self._processes[0].errorOccurred.connect(self._fail)

    @property
    def is_busy(self) -> bool:
        return self._current is not None

    def is_ready(self, job: Job) -> bool:
        return job in self._tried or job.is_done

    def prepare(self, job: Job, urgent: bool = False) -> bool:
        """Have a job compiled, and tell whether that has been done."""
        if self.is_ready(job):
            return True
        if job != self._current:
            if urgent and self._current is not None and not self._is_urgent:
                self._waiting.insert(0, self._current)
                self._stop()  # finished kernels are stored, so little is lost
            if urgent or job not in self._waiting:
                self._waiting = [each for each in self._waiting if each != job]
                self._waiting.insert(0 if urgent else len(self._waiting), job)
            if self._current is None:
                self._start_next()
        if urgent and job == self._current and not self._is_urgent:
            self._is_urgent = True
            for helper in self._processes[1:]:
                self._start(helper, job.command("help"))
        return False

    def shut_down(self) -> None:
        self._waiting.clear()
        self._stop()

    def _stop(self) -> None:
        self._current = None
        for process in self._processes:
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()
            process.close()
            process.blockSignals(False)

    def _start_next(self) -> None:
        self._waiting = [job for job in self._waiting if not self.is_ready(job)]
        self._current = self._waiting.pop(0) if self._waiting else None
        self._is_urgent, self.share = False, 0.0
        if self._current is not None:
            self._start(self._processes[0], self._current.command("lead"))
        self.progressed.emit()

    @staticmethod
    def _start(process: QProcess, command: list[str]) -> None:
        process.start(command[0], command[1:])

    def _read(self, process: QProcess) -> None:
        while process.canReadLine():
            self.share = max(self.share, float(bytes(process.readLine().data())))
        self.progressed.emit()

    def _finish(self) -> None:
        if self._current is not None:
            self._tried.add(self._current)
        self._stop()
        self._start_next()

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._finish()
