"""Implements the search loop that the window, the command line and the Python API all drive."""

import contextlib
import copy
import functools
import math
import secrets
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, ContextState, P
from tsp_core.engine.history import History
from tsp_core.engine.jobs import Job, ask_for_help
from tsp_core.engine.processes import end_own_processes, own_processes
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.settings import Settings
from tsp_core.engine.snapshot import Change, Origin, Snapshot
from tsp_core.engine.stopping import Limits, Reason, Stop
from tsp_core.errors import InputError
from tsp_core.jit.compiling import Kernel
from tsp_core.jit.decorators import Array, search_clock
from tsp_core.jit.threads import MAX_THREADS, ThreadPool, available_cores

MAX_SEED = 2**63 - 1
# A target may be out of reach, so with no other limit the search gives up after this many restarts
# in a row that found nothing better.
_RESTARTS_FOR_A_TARGET = 4


def seed_or_new(seed: int | None) -> int:
    """Return the checked seed, or a new one that is short enough to read and type again."""
    return secrets.randbelow(1_000_000) if seed is None else checked_seed(seed)


@dataclass(eq=False)
class RunState:
    """Holds the state that, with a `ContextState` and the limits, decides how a run goes on."""

    settings: Settings
    origin: Origin[Any] | None  # None if a replay would differ
    starts: Array | None  # the candidates that the search will begin with
    search: Algorithm[Any, Any] | None = None
    generation: int = -1
    stopped: Reason | None = None
    was_cut_short: bool = False  # whether a limit or the user ended the last generation early
    is_timed_plan: bool = False  # whether the clock has shaped the search in this generation
    last_gain: int = 0  # the generation of the last improvement
    last_fresh: int = 0  # the same, or of the last restart or change if that is later
    stagnant_restarts: int = 0
    banked_seconds: float = 0.0  # the time spent before the clock was last started


class Run(RunState, Generic[P]):
    """A run applies one algorithm to one problem.

    `advance` runs one generation, and `finish` runs all that remain.
    """

    def __init__(
        self,
        problem: P,
        algorithm: str = "auto",
        settings: Mapping[str, Any] | None = None,
        limits: Limits | None = None,
        seed: int | None = None,
        threads: int | None = None,
        starts: Array | None = None,
    ) -> None:
        problem.check()
        if limits and limits.target is not None and not find_kind(problem.kind).has_single_value:
            raise InputError(
                "With several objectives there is no single value to take as a target."
            )
        self.algorithm = algorithm
        self._algorithm_type = find_algorithm(problem.kind, algorithm)
        chosen = self._algorithm_type.settings_type().changed(settings or {})
        super().__init__(chosen, Origin(problem, chosen, starts), starts)
        self.seed = seed_or_new(seed)
        threads = _whole(
            "threads", available_cores() if threads is None else threads, 1, MAX_THREADS
        )
        self.context = Context(problem, limits or Limits(), self.seed, threads, self._weak_poll())
        self.history = History()
        self.changes: list[Change[P]] = []
        # This is called between slices of work. It may wait (see `off_the_clock`) or raise Stop.
        self.on_poll: Callable[[], None] | None = None
        self.job = Job.of(problem, algorithm, chosen)
        self._resumed_at: float | None = None

    @property
    def seconds(self) -> float:
        """Return the time spent searching, without pauses and without compiling."""
        since = self._resumed_at  # read once, because another thread may ask
        return self.banked_seconds + (0.0 if since is None else max(0.0, search_clock() - since))

    @seconds.setter
    def seconds(self, seconds: float) -> None:
        self.banked_seconds = seconds

    @contextlib.contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Stop the clock, if it is running, while `on_poll` waits."""
        was_running, self.banked_seconds = self._resumed_at is not None, self.seconds
        self._resumed_at = None
        try:
            yield
        finally:
            self._resumed_at = search_clock() if was_running else None

    def advance(self) -> None:
        """Run one generation, or as much of it as the limits allow. The first is generation 0."""
        context, best_before = self.context, self.context.best
        if self.was_cut_short:
            self.origin = None
        for script in self.settings.scripts if self.search is None else ():
            script.load(own_processes())  # before the clock starts
        self.stopped, self.is_timed_plan, context.is_stop_due = None, False, False
        self.generation += 1
        self._resumed_at = search_clock()
        try:
            self._work()
        except Stop as stop:
            self.stopped = stop.reason
        finally:
            self.banked_seconds, self._resumed_at = self.seconds, None
            context.is_stop_due = False
            if context.best is not best_before:
                self.last_gain = self.last_fresh = self.generation
                self.stagnant_restarts = 0
            self.was_cut_short = self.stopped not in (None, Reason.OPTIMAL)
            self._record()
        self.stopped = self.stopped or self._reason_to_stop()
        if self.stopped:
            self.close()

    def finish(self, callback: Callable[[Snapshot[P]], object] | None = None) -> Snapshot[P]:
        """Run until a limit is reached or the search has converged.

        `callback` gets a snapshot after each generation, and ends the run by returning True.
        """
        try:
            while self.stopped is None:
                self.advance()
                if callback is not None and callback(self.snapshot(with_population=True)) is True:
                    self.stopped = self.stopped or Reason.INTERRUPTED
        finally:
            self.close()
        return self.snapshot()

    def close(self) -> None:
        self.context.pool.shut_down()
        end_own_processes()

    def change_settings(self, settings: Settings) -> None:
        """Use other settings from the next generation on."""
        description = settings.describe_change(self.settings)
        if not description:
            return
        for name, spec in settings.specs().items():
            if not spec.live and getattr(settings, name) != getattr(self.settings, name):
                self._restart_from_population()
        self.settings = settings
        self._log(description)

    def change_problem(self, problem: P, description: str) -> None:
        """Carry the population and the best candidate over to an edited problem."""
        problem.check()
        self._restart_from_population()
        if self.starts is not None:
            self.starts = problem.adopt(self.starts, self.context.problem)
        self.history = self.history.scaled(self.context.problem.unit_size / problem.unit_size)
        self.context.problem, self.context.best, self.context.front = problem, None, None
        self.context.seen, self.context.is_best_estimated = {}, False
        self.context.is_stop_due = False
        self._log(description, is_of_problem=True)
        if self.starts is not None:
            with contextlib.suppress(Stop):  # the next generation will stop for the same reason
                self.context.score(self.starts[:1])

    def change_limits(self, limits: Limits) -> None:
        self.context.limits = limits
        if self.generation >= 0:
            self.stopped = (
                self._reason_to_stop() if self.stopped != Reason.OPTIMAL else self.stopped
            )

    def snapshot(self, with_population: bool = False) -> Snapshot[P]:
        search = self.search if with_population else None
        return Snapshot(
            problem=self.context.problem,
            algorithm=self.algorithm,
            seed=self.seed,
            generation=max(self.generation, 0),
            seconds=self.seconds,
            evaluations=self.context.evaluations,
            best=self.context.best,
            stopped=self.stopped,
            history=self.history.rows,
            changes=tuple(self.changes),
            population_scores=None if search is None else search.scores.copy(),
            bits=None if search is None else search.bits(),
            origin=self.origin,
            front=self.context.front,
            undefined=self.context.undefined,
            markings={} if self.search is None else self.search.markings(),
            settings=self.settings,
            population=None if search is None else search.population().copy(),
        )

    def state(self) -> tuple[RunState, ContextState]:
        return _part(RunState, self), _part(ContextState, self.context)

    def fork(self, state: RunState, context_state: ContextState, changes: int) -> "Run[P]":
        """Make another run in an earlier state of this one, with its first `changes` changes."""
        fork, context = copy.copy(self), copy.copy(self.context)
        vars(fork).update(vars(state))
        vars(context).update(vars(context_state))
        context.poll, context.trace = fork._weak_poll(), None
        context.pool = ThreadPool(context.pool.size)
        fork.context, fork.changes = context, self.changes[:changes]
        fork.history, fork.on_poll = History(), None
        return fork

    def _work(self) -> None:
        context = self.context
        if self.search is None:
            Kernel.on_miss = functools.partial(ask_for_help, self.job, context.pool.size - 1)
            if (optimum := context.problem.obvious_optimum()) is not None:
                context.finish_with(*optimum)
            if self.starts is not None and context.problem.pays_per_point:
                context.score(self.starts)  # all count, however few of them the search takes
            search = self._algorithm_type()
            search.start(context, self.settings, self.starts)
            self.search, self.starts = search, None
            self._plan_for_time_limit(search)
        elif self._has_converged(self.generation - 1):
            self.last_fresh = self.generation
            self.stagnant_restarts += 1
            self.search.restart(context, self.settings)
            self.search.step(context, self.settings)
        else:
            self.search.step(context, self.settings)

    def _plan_for_time_limit(self, search: Algorithm[Any, Any]) -> None:
        limit = self.context.limits.time
        planned = search.settings_for(limit and max(0.0, limit - self.seconds), self.settings)
        if planned and self.origin is not None:
            settings = self.origin.settings.changed(planned)
            self.origin = None if self.generation else replace(self.origin, settings=settings)
            self.is_timed_plan = True

    def _has_converged(self, after_generation: int) -> bool:
        stagnation = after_generation - self.last_fresh
        return self.search is not None and self.search.has_converged(stagnation)

    def _weak_poll(self) -> Callable[[], None]:
        """Return `_poll` bound weakly, so that a dropped run's arrays are freed at once."""
        return functools.partial(Run._poll, weakref.proxy(self))

    def _poll(self) -> None:
        if self.on_poll is not None:
            self.on_poll()
        context = self.context
        if context.is_stop_due:
            raise Stop(Reason.TARGET)
        if context.best is None:
            return  # no limit ends a run that has nothing to show
        if context.limits.time is not None and self.seconds >= context.limits.time:
            raise Stop(Reason.TIME)

    def _reason_to_stop(self) -> Reason | None:
        context, limits = self.context, self.context.limits
        if context.target_reached:
            return Reason.TARGET
        if limits.generations is not None and self.generation >= limits.generations:
            return Reason.GENERATIONS
        if limits.evaluations is not None and context.evaluations >= limits.evaluations:
            return Reason.EVALUATIONS
        if limits.time is not None and self.banked_seconds >= limits.time:
            return Reason.TIME
        if limits.stagnation is not None and self.generation - self.last_gain >= limits.stagnation:
            return Reason.STAGNATION
        if limits.has_budget or not self._has_converged(self.generation):
            return None
        keeps_trying = limits.target is not None and self.stagnant_restarts < _RESTARTS_FOR_A_TARGET
        return None if keeps_trying else Reason.CONVERGED

    def _record(self) -> None:
        context, search = self.context, self.search
        point = (
            (context.best_value, math.nan, math.nan)
            if search is None
            else search.curve_point(context)
        )
        self.history.append((self.generation, self.banked_seconds, context.evaluations, *point))

    def _restart_from_population(self) -> None:
        groups = [] if self.context.best is None else [self.context.best.candidate[np.newaxis]]
        members = self.starts if self.search is None else self.search.population()
        groups += [] if members is None else [members]
        if groups:  # trees may have been padded to different lengths
            width = max(group.shape[1] for group in groups)
            groups = [np.pad(group, [(0, 0), (0, width - group.shape[1])]) for group in groups]
        self.search, self.starts = None, np.concatenate(groups) if groups else None

    def _log(self, description: str, is_of_problem: bool = False) -> None:
        self.last_gain = self.last_fresh = self.generation
        self.stopped = None
        self.changes.append(
            Change(self.generation, description, self.settings, self.context.problem, is_of_problem)
        )


def _part(base: Any, whole: object) -> Any:
    return base(**{name: getattr(whole, name) for name in base.__dataclass_fields__})


def checked_seed(seed: Any) -> int:
    return _whole("seed", seed, 0, MAX_SEED)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value}.")
    return int(value)
