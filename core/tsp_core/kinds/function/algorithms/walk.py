"""Adapts hill climbing and simulated annealing to functions."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION, mean_and_spread
from tsp_core.engine.variables import STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import (
    FunctionContext,
    FunctionSearch,
    SearchSettings,
    bounced,
    first_points,
)
from tsp_core.kinds.function.algorithms.neighbours import neighbours
from tsp_core.kinds.function.algorithms.strategies import step_size_setting
from tsp_core.operators.walk import Cooling, Neighbourhood, Walk, metropolis, tries_setting


@dataclass(frozen=True)
class ClimbSettings(SearchSettings):
    step_size: float = step_size_setting(0.02, "Step size", live=True)
    tries: int = tries_setting(10, "variable")


@dataclass(frozen=True)
class AnnealingSettings(Cooling, ClimbSettings):
    step_size: float = step_size_setting(0.1, "Step size", live=True)


class GaussianSteps(Neighbourhood):
    def first(self, context: FunctionContext, starts: Array | None) -> Array:
        return first_points(context, 1, starts)

    def degree(self, context: FunctionContext, scores: Array) -> float:
        spread = mean_and_spread(context.score(first_points(context, 20, None)))[1]
        return spread if 0 < spread < math.inf else 1.0

    def explore(self, walk: Any, context: FunctionContext, settings: Any, heat: float) -> None:
        for _ in range(settings.tries * walk.points.shape[1]):
            trial = self._neighbour(walk.points, context, settings)
            scores = context.score(trial)
            new, old = walk.keys(np.vstack([scores, walk.scores]), settings).tolist()
            may_worsen = (
                scores[0, VIOLATION] <= walk.scores[0, VIOLATION]
                or settings.constraints == "penalty"
            )
            if metropolis(new - old, heat * may_worsen, context.rng.random()) or new == old:
                walk.points, walk.scores = trial, scores

    def _neighbour(self, point: Array, context: FunctionContext, settings: Any) -> Array:
        """Take a Gaussian step in a few variables. A discrete one moves by at least one step."""
        problem, rng = context.problem, context.rng
        size = len(problem.variables)
        if problem.space.is_nominal.any():
            return neighbours(problem, point, settings.step_size, 1 / size, rng)
        moved = rng.integers(size, size=rng.geometric(0.5))
        jumps = settings.step_size * problem.spans[moved] * rng.standard_normal(len(moved))
        point = point.copy()
        point[0, moved] += np.copysign(np.maximum(np.abs(jumps), problem.box[STEP, moved]), jumps)
        return bounced(problem, point)


class PointClimb(FunctionSearch[Any], Walk):
    summary = "One point, moved at random and kept when better. Stops at the first local optimum."
    settings_type = ClimbSettings
    neighbourhood = GaussianSteps()
    resolution = 1e-6

    def begin(self, context: FunctionContext, settings: Any, starts: Array | None) -> None:
        Walk.start(self, context, settings, starts)

    def evolve(self, context: FunctionContext, settings: Any) -> None:
        Walk.step(self, context, settings)
        if 1e-3 < self.cooled < 1 and np.isfinite(self.scores[0, VALUE]):
            self._idle = 0  # stagnation does not count while the temperature is high

    def patience(self, variables: int) -> int:
        return 25


class PointAnnealing(PointClimb):
    label = "Simulated annealing"
    summary = "One point that also accepts worse moves, less and less as it cools."
    settings_type = AnnealingSettings
