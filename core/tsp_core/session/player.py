"""Runs, pauses and steps one run, from the thread that owns the session."""

import math
import time
from collections.abc import Callable
from typing import Any

from tsp_core.engine.events import Event
from tsp_core.engine.jobs import Job
from tsp_core.engine.run import Run
from tsp_core.engine.timeline import Timeline
from tsp_core.session.worker import FRAMES_PER_SECOND, Command, Worker


class Player:
    """Its owner calls `poll` while it is not idle, and its events come from there."""

    def __init__(self, prepare: Callable[[Job], bool] = lambda job: True) -> None:
        """`prepare` has a run's code compiled, and says whether that has been done."""
        self.updated = Event()  # with a Snapshot
        self.state_changed, self.failed, self.woke = Event(), Event(), Event()
        self._prepare = prepare
        self._worker: Worker | None = None
        self._retired: list[Worker] = []
        self.wants_population = self.is_playing = self.is_waiting = self._has_drawn = False
        self.is_idle = True
        self.pace = math.inf

    @property
    def has_run(self) -> bool:
        return self._worker is not None

    @property
    def seconds_per_poll(self) -> float:
        """Poll less often at full speed, which leaves the cores to the search."""
        is_racing = self.pace == math.inf and self.is_playing and self._has_drawn
        return 0.05 if is_racing else 1 / FRAMES_PER_SECOND

    def load(self, run: Run[Any]) -> None:
        self.unload()
        self._worker = Worker(run)
        self._worker.wants_population = self.wants_population
        self._worker.set_pace(self.pace)
        self.is_waiting = True
        self._start_if_compiled()

    def unload(self) -> None:
        """Let go of the run. Its thread ends by itself a moment later."""
        self._retired = [worker for worker in self._retired if worker.is_alive()]
        if self._worker is not None:
            self._worker.close()
            self._retired.append(self._worker)
        self._worker = None
        self.is_idle, self.is_waiting, self._has_drawn = True, False, False
        self._set_playing(False)

    def shut_down(self) -> None:
        self.unload()
        for worker in self._retired:
            while worker.is_alive():
                worker.close()  # again, in case it has just called a user's function
                worker.join(0.05)

    def wait(self) -> None:
        """Poll until the run rests. This is for programs that have no event loop."""
        while not self.is_idle:
            time.sleep(0.001)
            self.poll()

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
        if self.is_idle:
            self.is_idle = False
            self.woke.emit()
        return self._worker

    def _set_playing(self, playing: bool) -> None:
        self.is_playing = playing
        self.state_changed.emit()

    def _start_if_compiled(self) -> None:
        worker = self._worker
        if self.is_waiting and worker is not None and self._prepare(worker.timeline.run.job):
            self.is_waiting = False
            worker.start()
            self.state_changed.emit()

    def poll(self) -> None:
        self._start_if_compiled()
        if (worker := self._worker) is None:
            return
        snapshot, answers, error, has_more = worker.take()
        if not has_more:
            self.is_idle, self.is_playing = True, False
        if snapshot is not None:
            self._has_drawn = True
            self.updated.emit(snapshot)
        for tell in answers:
            if self._worker is worker:
                tell()
        if error is not None:
            self.unload()
            self.failed.emit(error)
        elif not has_more:
            self.state_changed.emit()
