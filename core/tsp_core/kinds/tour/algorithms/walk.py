"""Implements hill climbing and simulated annealing, which both work on a single tour."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.problem import VALUE
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms import moves
from tsp_core.kinds.tour.algorithms.starts import random_tours
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.operators.walk import Cooling, Neighbourhood, Walk, tries_setting

_MOVES = {
    "swap": "Swap",
    "inversion": "Inversion",
    "insertion": "Insertion",
    "any": "Any of the three",
}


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


class TourMoves(Neighbourhood):
    def first(self, context: Context[TourProblem], starts: Array | None) -> Array:
        return random_tours(context, 1) if starts is None else starts[:1].copy()

    def degree(self, context: Context[TourProblem], scores: Array) -> float:
        """Return the mean leg of the first tour in scaled costs, as the unit of temperature."""
        problem = context.problem
        mean_leg = abs(scores[0, VALUE]) / len(problem) * problem.km_per_unit
        return min(mean_leg, problem.costs.stand_in or np.inf) * problem.costs.scale

    def explore(self, walk: Walk, context: Context[Any], settings: Any, heat: float) -> None:
        problem, tour = context.problem, walk.points[0]
        move, best = list(_MOVES).index(settings.move), np.empty_like(tour)
        # An accepted move shifts up to half the tour, so slices shrink as tours grow.
        slice_size = max(1000, 100_000_000 // (len(tour) + 500))
        for left in range(settings.tries * len(tour), 0, -slice_size):
            tries = int(min(left, slice_size, context.evaluations_left))
            moves.walk(problem.costs, move, heat, tries, context.stream, tour, best)
            context.evaluations += tries
            walk.scores = problem.score(walk.points)
            context.offer(best)
            context.poll()


class TourClimb(Walk):
    summary = "One tour, changed at random and kept when shorter. Stops at the first local optimum."
    settings_type = ClimbSettings
    neighbourhood = TourMoves()


class TourAnnealing(TourClimb):
    label = "Simulated annealing"
    summary = "One tour that also accepts longer changes, less and less as it cools."
    settings_type = AnnealingSettings
