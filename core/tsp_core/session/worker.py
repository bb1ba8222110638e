"""Drives a run on a thread of its own.

The window never touches the run. It posts commands, which are carried out between generations,
and takes the latest snapshot from a slot that the thread overwrites. Answers and a failure come
the same way, so that a thread with no more to do has nothing on its way either.
"""

import functools
import math
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from tsp_core.engine.processes import abort_processes
from tsp_core.engine.run import Run
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.engine.timeline import Timeline

Command = Callable[[Run[Any]], object]

FRAMES_PER_SECOND = 60
_PAUSE_GRACE = 0.05  # a generation that ends this soon is finished before pausing
_EDIT_GRACE = 0.3  # a longer one is cut short for an edit of the problem


class News(NamedTuple):
    """What the window has not seen yet."""

    snapshot: Snapshot[Any] | None
    answers: list[Callable[[], object]]  # to be called on the window's thread
    error: Exception | None
    has_more: bool


class Worker(threading.Thread):
    def __init__(self, run: Run[Any]) -> None:
        super().__init__(name="tsp-run", daemon=True)
        self.timeline = Timeline(run)
        self._wake = threading.Condition()
        self._commands: list[Command] = []
        self._latest: Snapshot[Any] | None = None
        self._answers: list[Callable[[], object]] = []
        self._error: Exception | None = None
        self._playing = self._closing = False
        self._steps = self._scorer = 0
        self._pace = math.inf
        self._paused_at = self._last_began = -math.inf
        self._urgent_since = math.inf
        self._busy = False
        self._is_held = False  # paused inside a generation, where only urgent commands end the wait
        self._is_ahead = False  # of the last snapshot
        self.wants_population = False

    @property
    def _run(self) -> Run[Any]:
        return self.timeline.run

    # What follows is called from the window's thread.

    def _set(self, **state: Any) -> None:
        with self._wake:
            for name, value in state.items():
                setattr(self, name, value)
            self._wake.notify()

    def play(self) -> None:
        self._set(_playing=True)

    def pause(self) -> None:
        self._set(_playing=False, _steps=0, _paused_at=time.monotonic())

    def step(self) -> None:
        with self._wake:
            self._set(_playing=False, _steps=self._steps + 1)

    def set_pace(self, generations_per_second: float) -> None:
        self._set(_pace=generations_per_second)

    def post(self, command: Command, urgent: bool = False) -> None:
        with self._wake:
            self._commands.append(command)
            self._set(
                _urgent_since=min(self._urgent_since, time.monotonic() if urgent else math.inf)
            )

    def close(self) -> None:
        self._set(_closing=True)
        abort_processes(self._scorer)

    def ask(self, question: Callable[[Timeline], Any], tell: Callable[[Any], object]) -> None:
        def answer(_: Run[Any]) -> None:
            told = functools.partial(tell, question(self.timeline))
            with self._wake:
                self._answers.append(told)

        self.post(answer, urgent=True)

    def take(self) -> News:
        with self._wake:
            has_work = self._is_wanted() if self._is_held else self._busy or bool(self._commands)
            has_more = has_work or self._playing or self._steps > 0
            news = News(self._latest, self._answers, self._error, has_more and not self._error)
            self._set(_latest=None, _answers=[])
            return news

    # What follows runs on the worker's thread.

    def run(self) -> None:
        self._run.on_poll, self._scorer = self._poll, threading.get_ident()
        self.timeline.on_poll = self._end_if_closing
        try:
            while self._wait_for_work():
                self._work()
        except Exception as error:
            if not self._closing:
                self._set(_latest=self._run.snapshot(), _error=error)
        finally:
            self._scorer = 0
            self._run.close()
            self._run.on_poll = self.timeline.on_poll = None  # no cycle keeps the checkpoints

    def _wait_for_work(self) -> bool:
        with self._wake:
            while not (self._closing or self._commands):
                if self._is_ahead and not self._playing:
                    self._publish()
                self._busy = False
                delay = self._delay()
                if delay is not None and delay <= 0:
                    break
                self._wake.wait(delay)
            self._busy = True
            return not self._closing

    def _delay(self) -> float | None:
        """Seconds until the next generation is due; None if that depends on the window."""
        if not self._playing:
            return 0.0 if self._steps else None
        if self._pace <= FRAMES_PER_SECOND and self._latest is not None:
            return None  # at watching speed, every generation is drawn
        return self._last_began + 1 / self._pace - time.monotonic()

    def _work(self) -> None:
        run = self._run
        if self._commands:
            with self._wake:  # what is posted from now on keeps its urgency, for the next turn
                commands, self._commands, self._urgent_since = self._commands, [], math.inf
            for command in commands:
                # A pause must not hold a command halfway, such as a replay or a repair.
                self._run.on_poll = self._end_if_closing
                command(self._run)
            run = self._run
            run.on_poll = self._poll
        elif run.stopped is None:
            self._last_began = time.monotonic()
            run.advance()
            self.timeline.note()
            if run.stopped == Reason.INTERRUPTED:
                run.stopped = None
            elif self._steps:
                self._set(_steps=max(0, self._steps - 1))
            is_racing = self._playing and self._pace > FRAMES_PER_SECOND and not run.stopped
            if is_racing and self._latest is not None:
                self._is_ahead = True
                return
        with self._wake:
            if run.stopped and not self._commands:
                self._playing, self._steps = False, 0
        self._publish()

    def rewind(self, generation: int) -> None:
        self._run.close()
        self.timeline.rewind(self.timeline.at(generation))

    def _end_if_closing(self) -> None:
        if self._closing:
            raise Stop(Reason.INTERRUPTED)

    def _publish(self) -> None:
        self._is_ahead = False
        self._set(_latest=self._run.snapshot(self.wants_population))

    def _is_wanted(self) -> bool:
        return self._playing or self._steps > 0 or self._closing or self._urgent_since < math.inf

    def _poll(self) -> None:
        """Publish progress, pause or stop, from inside a generation."""
        now = time.monotonic()
        if self._latest is None and now - self._last_began > 0.1:
            self._set(_latest=self._run.snapshot())
        if not (self._playing or self._steps) and now - self._paused_at > _PAUSE_GRACE:
            with self._run.off_the_clock(), self._wake:
                self._latest, self._is_held = self._run.snapshot(), True
                self._wake.wait_for(self._is_wanted)
                self._is_held = False
        if self._closing or time.monotonic() - self._urgent_since > _EDIT_GRACE:
            raise Stop(Reason.INTERRUPTED)
