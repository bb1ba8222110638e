"""Generate and test on one tour: hill climbing and simulated annealing."""

from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from tsp_core.algorithms.base import Algorithm, Context
from tsp_core.algorithms.cooling import Cooling, tries_setting
from tsp_core.algorithms.tour_starts import random_tours
from tsp_core.compiled import Array
from tsp_core.operators.permutations import MOVES
from tsp_core.operators.tour_moves import walk
from tsp_core.problems.base import VALUE
from tsp_core.problems.tour import TourProblem
from tsp_core.settings import Settings, setting

_MOVES = MOVES | {"any": "Any of the three"}


@dataclass(frozen=True)
class ClimbSettings(Settings):
    move: str = setting(
        "any",
        "Move",
        "The change to try: swap two cities, reverse a stretch, or move one city.",
        choices=_MOVES,
        primary=True,
    )
    tries: int = tries_setting(20, "city")


@dataclass(frozen=True)
class AnnealingSettings(Cooling, ClimbSettings):
    tries: int = tries_setting(200, "city")


C = TypeVar("C", bound=ClimbSettings)


class TourClimb(Algorithm[TourProblem, C]):
    label = "Hill climbing"
    summary = "One tour, changed at random and kept when shorter. Stops at the first local optimum."
    settings_type: ClassVar[type[Any]] = ClimbSettings

    def start(self, context: Context[TourProblem], settings: C, starts: Array | None) -> None:
        self._tours = random_tours(context, 1) if starts is None else starts[:1].copy()
        self._idle_tries = 0
        self.scores = context.score(self._tours)

    def temperature(self, problem: TourProblem, settings: C) -> float:
        return 0.0

    def step(self, context: Context[TourProblem], settings: C) -> None:
        problem, tour = context.problem, self._tours[0]
        move, best = list(_MOVES).index(settings.move), np.empty_like(tour)
        temperature = self.temperature(problem, settings)
        # An accepted move shifts up to half the tour, so slices shrink as tours grow.
        slice_size = max(1000, 100_000_000 // (len(tour) + 500))
        left, before = settings.tries * len(tour), self.scores[0, VALUE]
        while left > 0:
            tries = int(min(left, slice_size, context.evaluations_left))
            walk(problem.costs, move, temperature, tries, context.stream, tour, best)
            context.evaluations += tries
            left -= slice_size
            self.scores = problem.score(self._tours)
            context.offer(best)
            context.poll()
        unchanged = self.scores[0, VALUE] == before
        self._idle_tries = self._idle_tries + settings.tries if unchanged else 0

    def population(self) -> Array:
        return self._tours

    def has_converged(self, stagnation: int) -> bool:
        # There are about 2n² moves, so by now each has probably been tried several times.
        return self._idle_tries >= max(400, 5 * self._tours.shape[1])

    def renew(self, context: Context[TourProblem], settings: C) -> None:
        self.start(context, settings, None)


class TourAnnealing(TourClimb[AnnealingSettings]):
    label = "Simulated annealing"
    summary = "One tour that also accepts longer changes, less and less as it cools."
    settings_type = AnnealingSettings

    def start(
        self, context: Context[TourProblem], settings: AnnealingSettings, starts: Array | None
    ) -> None:
        self._cooled = 1.0
        super().start(context, settings, starts)
        # The temperature is measured in mean legs of the first tour, so it suits any unit.
        problem = context.problem
        mean_leg = abs(self.scores[0, VALUE]) / len(problem) * problem.km_per_unit
        self._degree = min(mean_leg, problem.costs.stand_in or np.inf) * problem.costs.scale

    def temperature(self, problem: TourProblem, settings: AnnealingSettings) -> float:
        self._cooled *= settings.cooling
        return settings.temperature * self._cooled * self._degree
