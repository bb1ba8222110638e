"""Implements particle swarm optimisation (Kennedy and Eberhart, 1995).

The default coefficients are those of Clerc and Kennedy's constriction (2002).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.settings import setting
from tsp_core.engine.variables import HIGH, LOW
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import (
    FunctionContext,
    FunctionSearch,
    SearchSettings,
    first_points,
)


def _pull_setting(label: str, help: str) -> Any:
    return setting(1.496, label, help, valid=(0, 10), slider=(0, 3), primary=True)


@dataclass(frozen=True)
class SwarmSettings(SearchSettings):
    population: int = setting(
        30,
        "Particles",
        "More particles explore more widely, but each generation takes longer.",
        valid=(2, 100_000),
        slider=(4, 1000),
        logarithmic=True,
        live=False,
        primary=True,
    )
    inertia: float = setting(
        0.73,
        "Inertia",
        "The share of its velocity that a particle keeps. More overshoots, less settles sooner.",
        valid=(0, 2),
        slider=(0, 1.2),
        primary=True,
    )
    cognitive: float = _pull_setting("Pull to its own best", "More keeps the particles apart.")
    social: float = _pull_setting("Pull to the leader", "More gathers the swarm in one basin.")
    topology: str = setting(
        "global",
        "Leader",
        "All follow the best point of the swarm, or each the best of its two neighbours in a ring"
        " and itself, which converges later and more surely.",
        choices={"global": "Best of the swarm", "ring": "Best of a ring's neighbours"},
    )


class ParticleSwarm(FunctionSearch[SwarmSettings]):
    label = "Particle swarm"
    summary = "Particles fly over the landscape, pulled to their own best points and the swarm's."
    settings_type = SwarmSettings
    resolution = 1e-7

    def begin(
        self, context: FunctionContext, settings: SwarmSettings, starts: Array | None
    ) -> None:
        points = first_points(context, settings.population, starts)
        self.scores, self.points = context.score(points), points
        self.velocities = (context.problem.random_points(len(points), context.rng) - points) / 4
        self._positions = points.copy()  # not rounded, or a slow particle would never leave a step
        self._bests, self._best_scores = points.copy(), self.scores.copy()

    def evolve(self, context: FunctionContext, settings: SwarmSettings) -> None:
        problem, here, rows = context.problem, self._positions, np.arange(len(self.points))
        keys = self.keys(self._best_scores, settings)
        leaders: Array = np.full(len(rows), keys.argmin())
        if settings.topology == "ring":
            around: Array = (rows[:, np.newaxis] + np.arange(-1, 2)) % len(rows)
            leaders = around[rows, keys[around].argmin(axis=1)]
        own, social = context.rng.random((2, *here.shape))
        velocities = settings.inertia * self.velocities
        velocities += settings.cognitive * own * (self._bests - here)
        velocities += settings.social * social * (self._bests[leaders] - here)
        there = (here + velocities).clip(problem.box[LOW], problem.box[HIGH])
        points = problem.snapped(there)
        self.scores, self.points = context.score(points), points
        self.velocities, self._positions = there - here, there  # a bound slows a particle down
        new, old = np.split(self.keys(np.vstack([self.scores, self._best_scores]), settings), 2)
        is_better = new < old
        self._bests[is_better], self._best_scores[is_better] = (
            points[is_better],
            self.scores[is_better],
        )

    def place(self, row: int, point: Array, scores: Array) -> None:
        super().place(row, point, scores)
        self._positions[row] = point

    def markings(self) -> dict[str, Array]:
        return {"velocities": self.velocities[:300].copy()}
