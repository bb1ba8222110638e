"""Defines what a view, an export or a project may know of a run."""

from dataclasses import dataclass, field, replace
from typing import Generic

import numpy as np

from tsp_core.engine.algorithm import Best, Front, P
from tsp_core.engine.history import History
from tsp_core.engine.settings import Settings
from tsp_core.engine.stopping import Reason
from tsp_core.jit.decorators import Array


@dataclass(frozen=True)
class Change(Generic[P]):
    """Records an edit that the user made after `generation`, with all that a replay needs."""

    generation: int
    description: str
    settings: Settings | None = None
    problem: P | None = None
    is_of_problem: bool = False


@dataclass(frozen=True)
class Origin(Generic[P]):
    """Records what a run began with. Together with the seed and the changes, it repeats the run."""

    problem: P
    settings: Settings
    starts: Array | None


@dataclass(frozen=True)
class Snapshot(Generic[P]):
    """A snapshot shows a run at one moment. It never changes, so any thread may read it."""

    problem: P
    algorithm: str
    seed: int
    generation: int
    seconds: float
    evaluations: int
    best: Best | None
    stopped: Reason | None
    history: Array
    changes: tuple[Change[P], ...] = ()
    population: Array | None = None
    population_scores: Array | None = None
    bits: Array | None = None  # of the population, if it has any
    origin: Origin[P] | None = None  # None if a replay would differ
    front: Front | None = None
    undefined: int = 0  # evaluations that gave no value
    markings: dict[str, Array] = field(default_factory=dict)  # see `Algorithm.markings`
    settings: Settings | None = None  # None unless the run is as its search left it

    def by_hand(self, problem: P, candidate: Array) -> "Snapshot[P]":
        """Return this run with a result that the user has arranged."""
        best = Best.of(candidate, problem.score(candidate[np.newaxis])[0])
        return replace(
            self,
            problem=problem,
            best=best,
            stopped=Reason.BY_HAND,
            origin=None,
            population=None,
            markings={},
            settings=None,
        )

    @staticmethod
    def without_search(problem: P, candidate: Array) -> "Snapshot[P]":
        empty = Snapshot(problem, "auto", 0, 0, 0.0, 0, None, None, History().rows)
        return empty.by_hand(problem, candidate)

    def results(self) -> tuple[Array, Array]:
        """Return the candidates of the front, or else only the best one, and their scores."""
        if self.front is not None:
            return self.front.candidates, self.front.scores
        assert self.best is not None
        return self.best.candidate[np.newaxis], self.best.scores[np.newaxis]
