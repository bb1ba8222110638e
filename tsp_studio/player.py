"""Run, Pause, Step and Reset for one run, as the window's thread sees it."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tsp_core.run import Run
from tsp_core.timeline import Timeline
from tsp_studio.compiler import Compiler
from tsp_studio.worker import FRAMES_PER_SECOND, Command, Worker

_FULL_SPEED_FRAME_MS = 50  # drawing less often leaves the cores to the search


class Player(QObject):
    updated = Signal(object)  # a Snapshot
    state_changed = Signal()
    failed = Signal(object)

    def __init__(self, compiler: Compiler, parent: QObject) -> None:
        super().__init__(parent)
        self._compiler = compiler
        self._worker: Worker | None = None
        self._job = ("", "")
        self._retired: list[Worker] = []
        self.wants_population = False
        self.is_playing = self.is_waiting = False
        self.pace = math.inf
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._fetch)
        compiler.progressed.connect(self._start_if_compiled)

    @property
    def has_run(self) -> bool:
        return self._worker is not None

    @property
    def is_idle(self) -> bool:
        return not self._timer.isActive()

    def load(self, run: Run[Any]) -> None:
        self.unload()
        self._worker = Worker(run, self)
        self._worker.wants_population = self.wants_population
        self._worker.set_pace(self.pace)
        self._job, self.is_waiting = (run.context.problem.kind, run.algorithm), True
        self._compiler.prepare(self._job, urgent=True)
        self._start_if_compiled()

    def unload(self) -> None:
        """Let go of the run. Its thread ends by itself a moment later."""
        for worker in [worker for worker in self._retired if not worker.isRunning()]:
            self._retired.remove(worker)
            worker.deleteLater()
        if self._worker is not None:
            self._worker.close()
            self._retired.append(self._worker)
        self._worker = None
        self._timer.stop()
        self.is_waiting = False
        self._set_playing(False)

    def shut_down(self) -> None:
        self.unload()
        for worker in self._retired:
            while not worker.wait(50):
                worker.close()  # again, in case it has just called a user's function

    def play(self) -> None:
        self._wake().play()
        self._set_playing(True)

    def pause(self) -> None:
        if self._worker is not None:
            self._wake().pause()
        self._set_playing(False)

    def step(self) -> None:
        self._wake().step()
        self._set_playing(False)

    def post(self, command: Command, urgent: bool = False) -> None:
        if self._worker is not None:
            self._wake().post(command, urgent)

    def ask(self, question: Callable[[Timeline], Any], tell: Callable[[Any], object]) -> None:
        """Have the worker look something up between generations."""
        if self._worker is not None:
            self._wake().ask(question, tell)

    def rewind(self, generation: int) -> None:
        if (worker := self._worker) is not None:
            self.post(lambda _: worker.rewind(generation), urgent=True)

    def set_pace(self, generations_per_second: float) -> None:
        self.pace = generations_per_second
        if self._worker is not None:
            self._worker.set_pace(self.pace)

    def want_population(self, wanted: bool) -> None:
        self.wants_population = wanted
        if self._worker is not None:
            self._worker.wants_population = wanted
            self.post(lambda run: None)  # for a new snapshot

    def _wake(self) -> Worker:
        assert self._worker is not None
        if not self._timer.isActive():
            self._timer.start(1000 // FRAMES_PER_SECOND)
        return self._worker

    def _set_playing(self, playing: bool) -> None:
        self.is_playing = playing
        self.state_changed.emit()

    def _start_if_compiled(self) -> None:
        if self.is_waiting and self._worker is not None and self._compiler.is_ready(self._job):
            self.is_waiting = False
            self._worker.start()
            self.state_changed.emit()

    def _fetch(self) -> None:
        worker = self._worker
        assert worker is not None
        snapshot, answers, error, has_more = worker.take()
        if not has_more:
            self._timer.stop()
            self.is_playing = False
        elif snapshot is not None:
            is_racing = self.pace == math.inf and self.is_playing
            self._timer.setInterval(
                _FULL_SPEED_FRAME_MS if is_racing else 1000 // FRAMES_PER_SECOND
            )
        if snapshot is not None:
            self.updated.emit(snapshot)
        for tell in answers:
            if self._worker is worker:
                tell()
        if error is not None:
            self.unload()
            self.failed.emit(error)
        elif not has_more:
            self.state_changed.emit()
