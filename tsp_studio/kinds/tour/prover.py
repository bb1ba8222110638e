"""Proves the route on display optimal in the background, and takes a shorter one if it finds it."""

import threading
import time
from typing import Any

from PySide6.QtCore import QObject, Signal

from tsp_core.engine.jobs import Job
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.kinds.tour.algorithms.bound.ascent import meets_bound
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.proving import MAX_PROOF_STOPS, proving
from tsp_core.session.session import Session
from tsp_studio.kinds.tour.bound import BoundFinder
from tsp_studio.shell.compiler import Compiler
from tsp_studio.shell.widgets import Banner, button

_JOB = Job("route", "proof")
_MOST_STOPS_UNASKED, _SECONDS_UNASKED = 300, 30


class Prover(QObject):
    """It starts unasked only after a strong search has ended by itself.

    Otherwise it would replace the very route that a lesson is about, or that the user has arranged.
    """

    _advanced = Signal(object, object, object)
    _ended = Signal(object)

    def __init__(
        self, session: Session, bound: BoundFinder, compiler: Compiler, banner: Banner
    ) -> None:
        super().__init__(banner)
        self._session, self._bound, self._compiler, self._banner = session, bound, compiler, banner
        self._attempt: threading.Event | None = None  # setting it cancels the proof under way
        self._subject: Any = None  # the best candidate that the last attempt was about
        self._threads: list[threading.Thread] = []
        self._jobs: list[Job] = []
        self.button = button("", self.toggle, "link")
        self._advanced.connect(self._take)
        self._ended.connect(self._end)
        compiler.progressed.connect(self._start_threads)
        session.state_changed.connect(self.refresh)

    @property
    def is_busy(self) -> bool:
        return self._attempt is not None

    @property
    def _unproven(self) -> Snapshot[TourProblem] | None:
        session, run = self._session, self._session.snapshot
        if run is None or run.best is None or not isinstance(run.problem, TourProblem):
            return None
        is_at_rest = not session.is_playing and session.display.generation is None
        is_open = run.stopped != Reason.OPTIMAL and not run.best.violation
        is_open &= not meets_bound(run.best.value, self._bound.value)
        is_fit = run.problem.is_same_task(session.problem) and len(run.problem) <= MAX_PROOF_STOPS
        return run if is_at_rest and is_open and is_fit else None

    def refresh(self) -> None:
        run = self._unproven
        if run is None or run.best is not self._subject:
            self._cancel()
        if run and run.best is not self._subject and len(run.problem) <= _MOST_STOPS_UNASKED:
            is_strong = run.algorithm in ("auto", "eax") and not self._session.document.is_borrowed
            if is_strong and run.stopped == Reason.CONVERGED:
                self._begin(run, _SECONDS_UNASKED)
        self.button.setText(
            "Proving it… Stop" if self.is_busy else "Prove it, or find a shorter one"
        )
        self.button.setVisible(run is not None and run.stopped is not None)

    def toggle(self) -> None:
        if self.is_busy:
            self._cancel()
        elif (run := self._unproven) is not None:
            self._begin(run, None)
        self.refresh()

    def _begin(self, run: Snapshot[TourProblem], seconds: float | None) -> None:
        self._attempt, self._subject = threading.Event(), run.best
        thread = threading.Thread(
            target=self._work, args=[self._attempt, run, seconds], name="tsp-proof"
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        case = self._session.document.kind.case_of(run.problem, "eax")
        self._jobs = [_JOB, *[Job("route", "auto", case)] * (run.algorithm != "auto")]
        for job in self._jobs:
            self._compiler.prepare(job, urgent=True)
        self._start_threads()

    def _start_threads(self) -> None:
        is_waiting = self.is_busy and self._threads[-1].ident is None
        if is_waiting and all(map(self._compiler.is_ready, self._jobs)):
            self._threads[-1].start()

    def _cancel(self) -> None:
        if self._attempt is not None:
            self._attempt.set()
        self._attempt = None

    def _work(
        self, attempt: threading.Event, run: Snapshot[TourProblem], seconds: float | None
    ) -> None:
        began = time.monotonic()
        told: object = run.best, None

        def poll() -> None:
            if attempt.is_set() or (seconds and time.monotonic() - began > seconds):
                raise Stop(Reason.INTERRUPTED)

        try:
            for better, bound in proving(run, poll):
                if (better.best, bound) != told or better.stopped == Reason.OPTIMAL:
                    self._advanced.emit(attempt, better, bound)
                told = better.best, bound
        except Stop:
            pass
        finally:
            self._ended.emit(attempt)

    def _take(
        self, attempt: threading.Event, run: Snapshot[TourProblem], bound: float | None
    ) -> None:
        if attempt is not self._attempt:
            return
        is_shorter, self._subject = run.best is not self._subject, run.best
        if is_shorter:
            self._session.take_result(run)
            self._banner.tell("The proof has found a shorter route, which is now on display.")
        elif run.stopped == Reason.OPTIMAL:
            self._session.display.note(snapshot=run)
        if bound is not None:
            self._bound.raise_to(run.problem, bound)

    def _end(self, attempt: threading.Event) -> None:
        if attempt is self._attempt:
            self._attempt = None
            self.refresh()

    def shut_down(self) -> None:
        self._cancel()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()
