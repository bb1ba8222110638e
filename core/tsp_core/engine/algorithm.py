"""Defines the interface of an algorithm, and the context that a run gives it."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NoReturn, TypeVar

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION, Problem, best_row, mean_and_spread
from tsp_core.engine.settings import Settings
from tsp_core.engine.stopping import Limits, Reason, Stop
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import new_stream, seeds
from tsp_core.jit.threads import ThreadPool

P = TypeVar("P", bound=Problem)
S = TypeVar("S", bound=Settings)

MAX_GENES = 100_000_000
_PIECE_SECONDS = 0.02
_MOST_SEEN_NUMBERS = 5_000_000
_MOST_REPEATS = 20_000


@dataclass(frozen=True, eq=False)
class Best:
    candidate: Array
    value: float  # minimised
    violation: float
    scores: Array  # its whole row

    @staticmethod
    def of(candidate: Array, scores: Array) -> "Best":
        return Best(candidate, float(scores[VALUE]), float(scores[VIOLATION]), scores)


@dataclass(frozen=True)
class Front:
    """A Pareto front holds candidates of which none is dominated by another."""

    candidates: Array
    scores: Array


@dataclass(eq=False)
class ContextState:
    """Holds the part of a context that checkpoints store, because it decides how a run goes on."""

    problem: Any
    rng: np.random.Generator
    stream: Array  # the random state of compiled code
    evaluations: int = 0
    undefined: int = 0  # evaluations that gave no value
    best: Best | None = None
    front: Front | None = None
    seen: dict[bytes, bytes] = field(default_factory=dict)  # scores, if each point is paid for
    repeats: int = 0  # of candidates that were seen before, since the last new one
    is_best_estimated: bool = False  # with noise, the algorithm says which candidate is best
    piece: int = 1  # how many slow candidates are scored between two polls


class Context(ContextState, Generic[P]):
    """Holds a run's random state, thread pool, evaluation count and best candidate so far.

    `score`, `offer` and `poll` raise Stop when a limit is reached, and `poll` may wait while the
    user has paused. An algorithm's state must be usable whenever it calls one of them.
    """

    problem: P

    def __init__(
        self, problem: P, limits: Limits, seed: int, threads: int, poll: Callable[[], None]
    ) -> None:
        rng = np.random.default_rng(seed)
        super().__init__(problem, rng, new_stream(seeds(rng, 1)[0]))
        self.limits, self.pool, self.poll = limits, ThreadPool(threads), poll
        # While this is a list, algorithms add functions that tell how their children were made.
        self.trace: list[Callable[[P, int], list[Any]]] | None = None
        # The batch that reaches the target still gets its scores, so that its winner can join the
        # population. The run stops before any further work.
        self.is_stop_due = False

    @property
    def evaluations_left(self) -> float:
        budget = self.limits.evaluations
        return math.inf if budget is None else max(0, budget - self.evaluations)

    def score(self, candidates: Array) -> Array:
        """Score a batch, count it against the budget, and remember its best."""
        if not self.problem.pays_per_point:
            return self._score(candidates)
        if len(self.seen) * (candidates.shape[1] + 20) > _MOST_SEEN_NUMBERS:
            self.seen = {}
        keys, seen = self.problem.keys(candidates), self.seen
        fresh = {key: row for row, key in enumerate(keys) if key not in seen}
        self.repeats = 0 if fresh else self.repeats + len(keys)
        if fresh:
            scores = self._score(candidates[list(fresh.values())])
            seen.update(zip(fresh, map(np.ndarray.tobytes, scores), strict=True))
        elif self.repeats > _MOST_REPEATS:  # a budget would never be used up
            raise Stop(Reason.CONVERGED)
        else:
            self.poll()
        return np.frombuffer(bytearray().join(map(seen.__getitem__, keys))).reshape(len(keys), -1)

    def _score(self, candidates: Array) -> Array:
        if self.is_stop_due:
            raise Stop(Reason.TARGET)
        left, best_before = self.evaluations_left, self.best
        affordable = candidates if len(candidates) <= left else candidates[: int(left)]
        if len(affordable) and self.problem.may_be_slow:
            scores = self._score_in_pieces(affordable)
        elif len(affordable):
            scores = self._count(affordable, self.problem.score(affordable))
        self.is_stop_due = self.best is not best_before and self.target_reached
        if len(affordable) < len(candidates):
            raise Stop(Reason.TARGET if self.is_stop_due else Reason.EVALUATIONS)
        if not self.is_stop_due:
            self.poll()
        return scores

    def would_improve(self, scores: Array) -> bool:
        _, violation, value, _ = best_row(scores)
        return self.best is None or (violation, value) < (self.best.violation, self.best.value)

    def offer(self, candidate: Array) -> None:
        """Report a good candidate that the algorithm has scored and counted by itself."""
        batch = candidate[np.newaxis]
        self._remember(batch, self.problem.score(batch))
        if self.target_reached:
            raise Stop(Reason.TARGET)

    def finish_with(self, candidate: Array, scores: Array) -> NoReturn:
        """End the run with a candidate that is proven to be the best."""
        self.evaluations += 1
        self.best = Best.of(candidate, scores)
        raise Stop(Reason.OPTIMAL)

    def _score_in_pieces(self, candidates: Array) -> Array:
        """Score a batch in pieces of about 20 ms, so that Pause and time limits act promptly."""
        pieces: list[Array] = []
        while len(candidates):
            if pieces:
                self.poll()
            began, piece = time.perf_counter(), candidates[: self.piece]
            try:
                pieces.append(self._count(piece, self.problem.score(piece)))
            except Exception as error:
                if (finished := getattr(error, "finished_scores", None)) is not None:
                    self._count(piece[: len(finished)], finished)
                raise
            fitting = int(len(piece) * _PIECE_SECONDS / (time.perf_counter() - began + 1e-9))
            self.piece, candidates = (
                max(1, min(fitting, 4 * self.piece, 10**6)),
                candidates[len(piece) :],
            )
        return np.concatenate(pieces)

    def _count(self, candidates: Array, scores: Array) -> Array:
        self.evaluations += len(candidates)
        self._remember(candidates, scores)
        return scores

    def _remember(self, candidates: Array, scores: Array) -> None:
        row, violation, value, undefined = best_row(scores)
        self.undefined += undefined
        best = self.best
        if self.is_best_estimated and best is not None:
            return
        if best is None or self.problem.is_better(
            candidates[row], scores[row], best.candidate, best.scores
        ):
            self.best = Best(candidates[row].copy(), value, violation, scores[row].copy())

    @property
    def best_value(self) -> float:
        """Return the best value with the user's sign, or NaN until a candidate is feasible."""
        best = self.best
        return math.nan if best is None or best.violation else self.problem.sign * best.value

    @property
    def target_reached(self) -> bool:
        target, best = self.limits.target, self.best
        if target is None or best is None or best.violation > 0:
            return False
        return best.value <= self.problem.sign * target


class Algorithm(ABC, Generic[P, S]):
    """An algorithm is a search method. An instance holds its state, which must be copyable."""

    label: ClassVar[str]
    summary: ClassVar[str]
    settings_type: ClassVar[type[Any]]
    # A population that has lost its diversity by this generation has converged prematurely.
    early_generations: ClassVar[int] = -1

    scores: Array  # of the current population

    @abstractmethod
    def start(self, context: Context[P], settings: S, starts: Array | None) -> None:
        """Make generation 0, beginning with the candidates in `starts`."""

    @abstractmethod
    def step(self, context: Context[P], settings: S) -> None:
        """Advance one generation. Settings arrive each time, so that they can change mid-run."""

    @abstractmethod
    def population(self) -> Array:
        """Return the current candidates, one per row."""

    @abstractmethod
    def has_converged(self, stagnation: int) -> bool:
        """Return whether to give up, `stagnation` generations after the last improvement."""

    def settings_for(self, seconds: float | None, settings: S) -> dict[str, Any]:
        """Plan the search for the seconds that are left after generation 0, if there is a limit.

        Return the settings that make the same plan without the clock, so that a seed repeats it.
        """
        return {}

    def bits(self) -> Array | None:
        """Return the population's genes if they are bits, and otherwise None."""
        return None

    def markings(self) -> dict[str, Array]:
        """Return copies of what is drawn besides the members, such as their velocities."""
        return {}

    def curve_point(self, context: Context[P]) -> tuple[float, float, float]:
        """Return the best, mean and spread that the history records for this generation."""
        mean, spread = mean_and_spread(self.scores)
        return context.best_value, context.problem.sign * mean, spread

    def restart(self, context: Context[P], settings: S) -> None:
        """Restart a search that has converged while the user's limits ask for more."""


def check_population(count: int, genes_each: int) -> None:
    if count * genes_each > MAX_GENES:
        raise InputError(
            f"A population of {count:,} does not fit in memory at this problem size."
            f" The most is {MAX_GENES // genes_each:,}."
        )
