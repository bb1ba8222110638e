"""Works out the lower bound of the route on display, in the background."""

import threading

from PySide6.QtCore import QObject, Signal

from tsp_core.engine.jobs import Job
from tsp_core.engine.problem import Problem
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.kinds.tour.algorithms.bound.ascent import lower_bounds
from tsp_core.kinds.tour.problem import TourProblem
from tsp_studio.shell.compiler import Compiler

_JOB = Job("route", "bound")


class BoundFinder(QObject):
    changed = Signal()
    _found = Signal(object, float)

    def __init__(self, compiler: Compiler, parent: QObject) -> None:
        super().__init__(parent)
        self._compiler = compiler
        self._problem: TourProblem | None = None
        self._threads: list[threading.Thread] = []
        self._is_started, self._job = False, _JOB
        self.value: float | None = None
        self._found.connect(self.raise_to)
        compiler.progressed.connect(self._start)

    @property
    def is_busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def follow(self, problem: Problem) -> None:
        """Drop a bound that no longer holds."""
        if self._problem is not None and not problem.is_same_task(self._problem):
            self._problem = self.value = None

    def request(self, problem: TourProblem) -> None:
        if self._problem is None:
            self._problem, self._is_started = problem, False
            self._job = _JOB._replace(case="directed" if problem.directed else "usual")
            self._compiler.prepare(self._job)
            self._start()

    def shut_down(self) -> None:
        self._problem = None
        for thread in self._threads:
            thread.join()

    def _start(self) -> None:
        if (
            self._problem is not None
            and not self._is_started
            and self._compiler.is_ready(self._job)
        ):
            self._is_started = True
            thread = threading.Thread(target=self._work, args=[self._problem], name="tsp-bound")
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            thread.start()

    def _work(self, problem: TourProblem) -> None:
        def poll() -> None:
            if self._problem is not problem:
                raise Stop(Reason.INTERRUPTED)

        try:
            for bound in lower_bounds(problem, poll):
                self._found.emit(problem, bound)
        except Stop:
            return

    def raise_to(self, problem: TourProblem, bound: float) -> None:
        is_current = self._problem is not None and problem.is_same_task(self._problem)
        if is_current and (self.value is None or bound > self.value):
            self.value = bound
            self.changed.emit()
