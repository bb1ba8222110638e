"""Generate and test on one point: hill climbing and simulated annealing."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from tsp_core.algorithms.cooling import Cooling, tries_setting
from tsp_core.algorithms.functions.base import (
    FunctionContext,
    FunctionSearch,
    SearchSettings,
    bounced,
    first_points,
)
from tsp_core.algorithms.functions.strategies import step_size_setting
from tsp_core.compiled import Array
from tsp_core.problems.base import VALUE, VIOLATION, mean_and_spread
from tsp_core.problems.variables import STEP


@dataclass(frozen=True)
class ClimbSettings(SearchSettings):
    step_size: float = step_size_setting(0.02, "Step size", live=True)
    tries: int = tries_setting(10, "variable")


@dataclass(frozen=True)
class AnnealingSettings(Cooling, ClimbSettings):
    step_size: float = step_size_setting(0.1, "Step size", live=True)


C = TypeVar("C", bound=ClimbSettings)


class HillClimb(FunctionSearch[C]):
    label = "Hill climbing"
    summary = "One point, moved at random and kept when better. Stops at the first local optimum."
    settings_type: ClassVar[type[Any]] = ClimbSettings
    resolution = 1e-6

    def begin(self, context: FunctionContext, settings: C, starts: Array | None) -> None:
        points = first_points(context, 1, starts)
        self.scores, self.points = context.score(points), points

    def temperature(self, settings: C) -> float:
        return 0.0

    def patience(self, variables: int) -> int:
        return 25

    def evolve(self, context: FunctionContext, settings: C) -> None:
        temperature = self.temperature(settings)
        for _ in range(settings.tries * self.points.shape[1]):
            trial = self._neighbour(context, settings)
            scores = context.score(trial)
            new, old = self.keys(np.vstack([scores, self.scores]), settings).tolist()
            stays_within = (
                scores[0, VIOLATION] <= self.scores[0, VIOLATION]
                or settings.constraints == "penalty"
            )
            allowance = (
                -temperature * math.log(1 - context.rng.random()) * stays_within
            )  # Metropolis
            if new <= old + allowance:
                self.points, self.scores = trial, scores

    def _neighbour(self, context: FunctionContext, settings: C) -> Array:
        """A Gaussian step in one or a few variables. A variable with steps moves at least one."""
        problem, rng = context.problem, context.rng
        size = len(problem.variables)
        moved = rng.integers(size, size=rng.geometric(0.5))
        jumps = settings.step_size * problem.spans[moved] * rng.standard_normal(len(moved))
        point = self.points.copy()
        point[0, moved] += np.copysign(np.maximum(np.abs(jumps), problem.box[STEP, moved]), jumps)
        return bounced(problem, point)


class Annealing(HillClimb[AnnealingSettings]):
    label = "Simulated annealing"
    summary = "One point that also accepts worse moves, less and less as it cools."
    settings_type = AnnealingSettings

    def begin(
        self, context: FunctionContext, settings: AnnealingSettings, starts: Array | None
    ) -> None:
        super().begin(context, settings, starts)
        # The temperature is measured in the spread of random points, so it suits any unit.
        spread = mean_and_spread(context.score(first_points(context, 20, None)))[1]
        self._degree, self._cooled = spread if 0 < spread < math.inf else 1.0, 1.0

    def temperature(self, settings: AnnealingSettings) -> float:
        self._cooled *= settings.cooling
        return settings.temperature * self._cooled * self._degree

    def evolve(self, context: FunctionContext, settings: AnnealingSettings) -> None:
        super().evolve(context, settings)
        if self._cooled > 1e-3 and settings.cooling < 1 and np.isfinite(self.scores[0, VALUE]):
            self._idle = 0  # wandering while it is hot is not being stuck
