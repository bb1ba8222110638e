"""Chooses the search by the budget: all points, a surrogate model, or evolution on the function."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tsp_core.engine.algorithm import Algorithm
from tsp_core.engine.settings import Settings, setting
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.engine.variables import HIGH, LAST_STEP, LOW
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext
from tsp_core.kinds.function.algorithms.nsga2 import Nsga2, NsgaSettings, VolumeGauge
from tsp_core.kinds.function.algorithms.portfolio import Portfolio
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.operators.genetic import with_default

SLOW_SECONDS = 0.2  # beside a call that takes this long, fitting a model costs little
_MOST_ENUMERATED = 2000
_FEW_CALLS, _FEW_SLOW_CALLS, _USUAL_SLOW_CALLS = 500, 2000, 200
_MOST_MODELLED_VARIABLES = 100


@dataclass(frozen=True)
class AutoSettings(Settings):
    budget: int | None = setting(
        None,
        "Calls to plan for",
        "With a number here, the search evolves on a model of its trials. Left empty, it does so if"
        " the limit is 500 evaluations or less, or if calls are slow.",
        type=int,
        valid=(1, 100_000),
        when_empty="automatic",
        live=False,
    )


class FunctionAuto(Algorithm[FunctionProblem, Any]):
    label = "Automatic"
    summary = (
        "With few calls, evolution on a model of the trials. With many, gradient descents, CMA-ES"
        " and differential evolution take turns."
    )
    settings_type: ClassVar[type[Any]] = AutoSettings
    evolution: ClassVar[type[Algorithm[FunctionProblem, Any]]] = Portfolio

    _surrogate: Any = None  # its module needs scipy, so it is imported only for use
    _probed: Sequence[Array] = ()

    def start(self, context: FunctionContext, settings: Any, starts: Array | None) -> None:
        problem = context.problem
        if len(problem.objectives) == 1 and problem.point_count <= min(
            _MOST_ENUMERATED, context.evaluations_left
        ):
            context.score(_every_point(problem))
            raise Stop(Reason.OPTIMAL)
        points = np.empty((0, len(problem.variables))) if starts is None else starts
        if (budget := settings.budget or self._small_budget(context)) is None:
            self._search = self.evolution()
            self._search.start(context, settings, starts)
            return
        from tsp_core.kinds.function.algorithms.surrogate import SurrogateSearch

        points = np.unique(np.vstack([points, *self._probed]), axis=0)
        scores = context.score(points) if len(points) else np.empty((0, problem.score_columns))
        self._surrogate = SurrogateSearch(context, budget, points, scores)
        self.step(context, settings)

    def _small_budget(self, context: FunctionContext) -> int | None:
        problem, limits = context.problem, context.limits
        if len(problem.variables) > _MOST_MODELLED_VARIABLES or problem.equalities.any():
            return None
        if limits.evaluations is not None and limits.evaluations <= _FEW_CALLS:
            return limits.evaluations
        if (
            not problem.pays_per_point
            or problem.trials is None
            or (limits.evaluations or 0) > _FEW_SLOW_CALLS
        ):
            return None
        # The first call may have to load the model, so a slow one is confirmed by a second.
        for point in problem.random_points(2, np.random.default_rng(context.stream[0])):
            if len(calls := problem.trials.calls[-20:]) > 1 or (
                calls and calls[0].seconds < SLOW_SECONDS
            ):
                break
            self._probed = [*self._probed, point]
            context.score(point[np.newaxis])
        seconds = min(
            (each.seconds for each in problem.trials.calls[-20:] if not each.failure), default=0.0
        )
        if seconds < SLOW_SECONDS:
            return None
        in_time = limits.time and int(limits.time / seconds * problem.calling.workers) + 1
        return limits.evaluations or min(in_time or _USUAL_SLOW_CALLS, _FEW_SLOW_CALLS)

    def settings_for(self, seconds: float | None, settings: Any) -> dict[str, Any]:
        return {"budget": self._surrogate.budget} if self._surrogate and not settings.budget else {}

    def step(self, context: FunctionContext, settings: Any) -> None:
        if self._surrogate is None:
            self._search.step(context, settings)
        else:
            self._surrogate.step(context)
            self._is_spent = (
                context.evaluations >= self._surrogate.budget and not context.limits.has_budget
            )

    @property
    def scores(self) -> Array:  # type: ignore[override]
        return self._surrogate.scores if self._surrogate else self._search.scores

    def population(self) -> Array:
        return self._surrogate.points if self._surrogate else self._search.population()

    def has_converged(self, stagnation: int) -> bool:
        return self._is_spent if self._surrogate else self._search.has_converged(stagnation)

    def restart(self, context: FunctionContext, settings: Any) -> None:
        if self._surrogate is None:
            self._search.restart(context, settings)


@dataclass(frozen=True)
class AutoFrontSettings(AutoSettings, NsgaSettings):
    population: int = with_default(NsgaSettings, "population", 200)


class AutoFront(FunctionAuto):
    summary = "With few calls, evolution on a model of the trials. With many, NSGA-II."
    settings_type = AutoFrontSettings
    evolution = Nsga2

    def __init__(self) -> None:
        self._gauge = VolumeGauge()

    def curve_point(self, context: FunctionContext) -> tuple[float, float, float]:
        if self._surrogate is None:
            return self._search.curve_point(context)
        if context.front is None or len(self.scores) < 5:
            return math.nan, math.nan, math.nan
        return self._gauge.volume(context.problem, context.front, self.scores), math.nan, math.nan


def _every_point(problem: FunctionProblem) -> Array:
    parts: list[Any] = []
    for columns in problem.space.columns.values():
        low, high, last = problem.box[[LOW, HIGH, LAST_STEP], columns.start]
        size = columns.stop - columns.start
        if columns in problem.space.orders:
            parts.append(itertools.permutations(range(size)))
        else:
            parts.append(itertools.product(np.linspace(low, high, int(last) + 1), repeat=size))
    return problem.snapped(np.array([sum(each, ()) for each in itertools.product(*parts)]))
