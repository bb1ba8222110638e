"""Provides what function searches share: constraint handling, convergence tests and polishing."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, check_population
from tsp_core.engine.problem import VALUE, VIOLATION, best_row
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.gradients import polish, repair
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.operators.selection import feasibility_keys

PENALTY = 1e5
FunctionContext = Context[FunctionProblem]


@dataclass(frozen=True)
class SearchSettings(Settings):
    constraints: str = setting(
        "feasibility",
        "Constraints",
        "Either any feasible point beats any infeasible one, or each unit of violation adds 100,000"
        " to the objective, which fails when the objective is steep or the constraint an equality.",
        choices={"feasibility": "Feasible first", "penalty": "Fixed penalty"},
    )
    polish: bool = setting(
        True,
        "Polish at the end",
        "When evolution has found the basin, a gradient method goes down to its very bottom.",
    )


F = TypeVar("F", bound=SearchSettings)


class ShrinkingTolerance:
    """Counts near misses as feasible at first, because no random point meets an equality.

    This is the ε level of Takahama and Sakai (2006), tightened whenever enough points meet it.
    """

    def __init__(self, violations: Array) -> None:
        finite = violations[np.isfinite(violations)]
        self.level = float(np.quantile(finite, 0.2)) if len(finite) else 0.0

    def shrink(self, violations: Array) -> None:
        self.level *= 0.8 if (violations <= self.level).mean() >= 0.3 else 0.985
        if self.level < 1e-10:
            self.level = 0.0


class FunctionSearch(Algorithm[FunctionProblem, F]):
    """A search on a function implements `begin` and `evolve`, and ranks its members by `keys`."""

    resolution = 1e-13  # a gain below this share of the progress so far does not count
    points: Array

    @abstractmethod
    def begin(self, context: FunctionContext, settings: F, starts: Array | None) -> None: ...

    @abstractmethod
    def evolve(self, context: FunctionContext, settings: F) -> None: ...

    def patience(self, variables: int) -> int:
        """Return the number of generations without a gain after which the search is stuck."""
        return 60 + 5 * variables

    def is_worth_polishing(self, reached: tuple[float, float]) -> bool:
        """Decide on the violation and the value at which the search has got stuck."""
        return True

    def population(self) -> Array:
        return self.points

    def place(self, row: int, point: Array, scores: Array) -> None:
        """Put a better point in the place of a member."""
        self.points[row], self.scores[row] = point, scores

    def keys(self, scores: Array, settings: F) -> Array:
        if settings.constraints == "penalty":
            return scores[:, VALUE] + PENALTY * scores[:, VIOLATION]
        return feasibility_keys(scores, self._tolerance.level if self._tolerance else 0.0)

    def start(self, context: FunctionContext, settings: F, starts: Array | None) -> None:
        self._tolerance: ShrinkingTolerance | None = None
        self.begin(context, settings, starts)
        if context.problem.equalities.any():
            self._tolerance = ShrinkingTolerance(self.scores[:, VIOLATION])
        self._patience = self.patience(len(context.problem.variables))
        values = self.scores[np.isfinite(self.scores[:, VALUE]), VALUE]
        self._typical = float(np.median(values)) if len(values) else 0.0
        self._record = (math.inf, math.inf)
        self._idle = self._age = 0
        self._is_finished = False

    def step(self, context: FunctionContext, settings: F) -> None:
        self._age += 1
        if self._idle >= self._patience and settings.polish and not self._is_finished:
            if self.is_worth_polishing(self._record):
                self._improve_best(context, settings, polish)
            self._is_finished = True
            return
        self.evolve(context, settings)
        if self._tolerance is not None and settings.constraints == "feasibility":
            self._tolerance.shrink(self.scores[:, VIOLATION])
            if self._age % 3 == 0:
                self._improve_best(context, settings, repair)
        self._note_progress()
        self._is_finished = self._idle >= self._patience and not settings.polish

    def _improve_best(
        self, context: FunctionContext, settings: F, method: Callable[..., tuple[Array, Array]]
    ) -> None:
        row = int(self.keys(self.scores, settings).argmin())
        self.place(row, *method(context, self.population()[row], self.scores[row]))

    def _note_progress(self) -> None:
        _, violation, value, _ = best_row(self.scores)
        old_violation, old_value = self._record
        if violation < 0.99 * old_violation or (
            violation <= old_violation
            and old_value - value
            > max(self.resolution * abs(self._typical - value), 1e-14 * abs(value))
        ):
            self._record, self._idle = (violation, value), 0
        else:
            self._idle += 1

    def give_up(self) -> None:
        """Mark the search as stuck, when its own test shows that it has converged."""
        self._idle = self._patience

    def has_converged(self, stagnation: int) -> bool:
        return self._is_finished

    def restart(self, context: FunctionContext, settings: F) -> None:
        self.start(context, settings, None)


def first_points(context: FunctionContext, count: int, starts: Array | None) -> Array:
    check_population(count, len(context.problem.variables))
    points = context.problem.random_points(count, context.rng)
    if starts is not None:
        points[: len(starts)] = starts[:count]
    return points


def bounced(problem: FunctionProblem, points: Array) -> Array:
    """Return the points reflected back into the bounds and rounded to their steps."""
    low, high, step = problem.box[:3]
    low, high = low - step / 2, high + step / 2
    return problem.snapped(
        np.where(points < low, 2 * low - points, np.where(points > high, 2 * high - points, points))
    )
