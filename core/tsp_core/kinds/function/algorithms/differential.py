"""Implements differential evolution (Storn and Price, 1997).

The weight and the crossover rate adapt as in SHADE (Tanabe, 2013).
"""

from dataclasses import dataclass

import numpy as np

from tsp_core.engine.settings import setting
from tsp_core.engine.variables import HIGH, LOW, STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import (
    FunctionContext,
    FunctionSearch,
    SearchSettings,
    first_points,
)
from tsp_core.kinds.function.birth import DifferenceTrace, TrialVectors
from tsp_core.operators.genetic import population_setting, rate_setting
from tsp_core.operators.selection import fittest

_MEMORIES = 6
_FIXED_ONLY = ("adaptive", (False,))


@dataclass(frozen=True)
class DeSettings(SearchSettings):
    population: int = population_setting(60, "Try 5 to 10 × the number of variables.", least=4)
    strategy: str = setting(
        "best",
        "Strategy",
        "A trial moves its parent towards one of the best, which is quick, or starts from a random"
        " member, which explores for longer.",
        choices={"best": "Towards the best", "random": "From a random member"},
        primary=True,
    )
    adaptive: bool = setting(
        True,
        "Learn the weight and rate",
        "Favour the weights and crossover rates that have lately produced better trials.",
        primary=True,
    )
    weight: float = setting(
        0.6,
        "Weight",
        "The share of the difference between two members that is added. More takes longer jumps.",
        valid=(0, 2),
        slider=(0, 1.5),
        primary=True,
        only_if=_FIXED_ONLY,
    )
    crossover_rate: float = rate_setting(
        0.9,
        "Crossover rate",
        "The share of variables that a trial changes. More suits variables that interact.",
        only_if=_FIXED_ONLY,
    )


class DifferentialEvolution(FunctionSearch[DeSettings]):
    label = "Differential evolution"
    summary = "Moves members by the differences between others. Robust, also under constraints."
    settings_type = DeSettings

    def begin(self, context: FunctionContext, settings: DeSettings, starts: Array | None) -> None:
        points = first_points(context, settings.population, starts)
        self.scores, self.points, self._losers = context.score(points), points, points[:0]
        self._memory, self._turn = np.full((_MEMORIES, 2), 0.5), 0

    def _resize(self, context: FunctionContext, settings: DeSettings) -> None:
        if len(self.points) < settings.population:
            more = first_points(context, settings.population - len(self.points), None)
            self.scores, self.points = (
                np.vstack([self.scores, context.score(more)]),
                np.vstack([self.points, more]),
            )
        kept = fittest(self.keys(self.scores, settings), settings.population)
        self.points, self.scores = self.points[kept], self.scores[kept]

    def evolve(self, context: FunctionContext, settings: DeSettings) -> None:
        if len(self.points) != settings.population:
            self._resize(context, settings)
        count, rng = len(self.points), context.rng
        weights, rates = np.full((2, count, 1), [[[settings.weight]], [[settings.crossover_rate]]])
        if settings.adaptive:
            centres = self._memory[rng.integers(_MEMORIES, size=count)]
            weights = np.abs(centres[:, :1] + 0.1 * rng.standard_cauchy((count, 1))).clip(0.02, 1)
            rates = (centres[:, 1:] + 0.1 * rng.standard_normal((count, 1))).clip(0, 1)
        trials = self._trials(context, settings, weights, rates)
        scores = context.score(trials.points)
        new_keys, old_keys = np.split(self.keys(np.vstack([scores, self.scores]), settings), 2)
        better, no_worse = new_keys < old_keys, new_keys <= old_keys
        if context.trace is not None:
            before = settings.strategy == "best", self.points.copy(), self.scores.copy()
            context.trace.append(DifferenceTrace(*before, trials, scores, no_worse).story)
        if better.any():
            gains = np.minimum(old_keys[better] - new_keys[better], 1e300)
            self._learn(weights[better, 0], rates[better, 0], gains / gains.max())
            self._losers = np.vstack([self.points[better], self._losers])[: 2 * count]
        self.points[no_worse], self.scores[no_worse] = trials.points[no_worse], scores[no_worse]
        if (np.ptp(self.points, axis=0) <= 1e-13 * context.problem.spans).all():
            self.give_up()

    def _trials(
        self, context: FunctionContext, settings: DeSettings, weights: Array, rates: Array
    ) -> TrialVectors:
        points, rng, box = self.points, context.rng, context.problem.box
        count, size = points.shape
        others = points[(np.arange(count) + rng.integers(1, count, size=count)) % count]
        if settings.strategy == "best":
            leaders = fittest(self.keys(self.scores, settings), max(2, count // 8))
            bases = points + weights * (points[rng.choice(leaders, count)] - points)
            pool = np.vstack([points, self._losers])
        else:
            bases, pool = points[rng.permutation(count)], points
        subtracted = pool[rng.integers(len(pool), size=count)]
        mutants = bases + weights * (others - subtracted)
        if box[STEP].any():  # so that a move of less than half a step has its chance
            mutants += box[STEP] * (rng.random(points.shape) - 0.5)
        inside = mutants.clip(box[LOW], box[HIGH])
        mutants = np.where((inside == mutants) | (box[STEP] > 0), inside, (inside + points) / 2)
        mutants = context.problem.snapped(mutants)
        changed = rng.random(points.shape) < rates
        changed[np.arange(count), rng.integers(size, size=count)] = True
        trials = np.where(changed, mutants, points)
        return TrialVectors(weights, bases, others, subtracted, mutants, changed, trials)

    def _learn(self, weights: Array, rates: Array, gains: Array) -> None:
        self._memory[self._turn % _MEMORIES] = (
            gains @ weights**2 / (gains @ weights),
            gains @ rates**2 / max(gains @ rates, 1e-12),
        )
        self._turn += 1
