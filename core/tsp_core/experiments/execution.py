"""Carries out a plan on any executor."""

import contextlib
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from pathlib import Path

from tsp_core.engine.registry import REGISTRATIONS
from tsp_core.errors import InputError
from tsp_core.experiments.cluster import ClusterError
from tsp_core.experiments.plan import Configuration, Plan, Trial, run_trial
from tsp_core.experiments.store import Store, usual_path

Connect = Callable[[], contextlib.AbstractContextManager[Executor]]
_Job = tuple[Configuration, int]

_MOST_SUBMITTED = 256


class Experiment:
    """An experiment runs a plan. Other threads may read `trials` and `seconds_left` meanwhile."""

    def __init__(self, plan: Plan, store: Path | bool = False) -> None:
        """Prepare the runs. If `store` is True, cache them until the last one has finished."""
        self.plan = plan
        self._temporary = usual_path(plan) if store is True else None
        self.notes: list[str] = []
        try:
            self._store = Store(plan, store if isinstance(store, Path) else self._temporary)
        except InputError as error:
            if self._temporary is None:
                raise
            self._store, self._temporary = Store(plan, None), None
            self.notes.append(f"This experiment cannot be resumed. {error}")
        self.seed = self._store.seed
        self._jobs = [
            (each, self.seed + run) for run in range(plan.runs) for each in plan.configurations
        ]
        self._began, self._resumed = time.monotonic(), len(self.trials)
        if self._resumed:
            self.notes.append(f"Resumed after {self._resumed:,} stored runs.")

    @property
    def trials(self) -> list[Trial]:
        stored = (self._store.trials.get((each.label, seed)) for each, seed in self._jobs)
        return [trial for trial in stored if trial is not None]

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def seconds_left(self, done: int) -> float | None:
        fresh = done - self._resumed
        return self.seconds / fresh * (self.plan.size - done) if fresh else None

    def run(self, connect: Connect, is_cancelled: Callable[[], bool] = lambda: False) -> None:
        waiting = deque(
            job for job in self._jobs if (job[0].label, job[1]) not in self._store.trials
        )
        is_careful = False
        while waiting and not is_cancelled():
            running: dict[Future[Trial], _Job] = {}
            try:
                with connect() as executor:
                    is_careful = self._feed(executor, waiting, running, is_careful, is_cancelled)
            finally:
                for future in running:  # only now: loky cannot shut down with cancelled work
                    future.cancel()
        if self._temporary is not None and len(self.trials) == self.plan.size:
            self._temporary.unlink(missing_ok=True)

    def _feed(
        self,
        executor: Executor,
        waiting: deque[_Job],
        running: dict[Future[Trial], _Job],
        is_careful: bool,
        is_cancelled: Callable[[], bool],
    ) -> bool:
        """Submit the waiting runs and store their results. Return whether a process died.

        After such a death (`is_careful`), the next few runs go one at a time, to find out which run
        caused it.
        """
        solo = 8 * is_careful
        while (waiting or running) and not is_cancelled():
            try:
                while waiting and len(running) < (1 if solo > 0 else _MOST_SUBMITTED):
                    configuration, seed = waiting[0]
                    future = executor.submit(
                        run_trial,
                        self.plan.problem,
                        configuration,
                        self.plan.limits,
                        seed,
                        list(REGISTRATIONS.values()),
                    )
                    running[future] = waiting.popleft()
                done = wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done
                for future in [each for each in running if each in done]:  # in the plan's order
                    self._store.add(_outcome(future, running[future]))
                    del running[future]
                    solo -= 1
            except BrokenExecutor:
                if solo > 0 and running:
                    self._store.add(_failure(running.popitem()[1], "Its process died."))
                waiting.extendleft(reversed(running.values()))
                return True
        return False


def _failure(job: _Job, cause: str) -> Trial:
    return Trial(job[0].label, job[0].algorithm, job[1], error=cause[:500])


def _outcome(future: Future[Trial], job: _Job) -> Trial:
    if future.cancelled():
        raise InputError("The executor has cancelled a run. Start again to resume.")
    error = future.exception()
    if isinstance(error, BrokenExecutor | ClusterError):
        raise error
    return future.result() if error is None else _failure(job, f"{type(error).__name__}: {error}")
