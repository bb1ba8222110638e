"""Implements NSGA-II (Deb and others, 2002), which ranks by front and then crowding distance."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tsp_core.engine.algorithm import Front
from tsp_core.engine.problem import VIOLATION
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext
from tsp_core.kinds.function.algorithms.genetic import RealGenome, closeness_setting
from tsp_core.kinds.function.algorithms.gradients import repair
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.operators.genetic import (
    GaSettings,
    GeneticAlgorithm,
    population_setting,
    rate_setting,
    with_default,
)
from tsp_core.operators.survival import crowded_keys, hypervolume

_PATIENCE = 50
_REPAIRS = 10


@dataclass(frozen=True)
class NsgaSettings(GaSettings):
    population: int = population_setting(100, "The front has at most this many points.", least=4)
    crossover_rate: float = with_default(GaSettings, "crossover_rate", 0.95)
    mutation_rate: float = rate_setting(
        0.5,
        "Mutation rate",
        "Nudged variables per child, on average. More keeps exploring, less settles sooner.",
    )
    selection: str = with_default(GaSettings, "selection", "tournament", primary=False)
    tournament_size: int = with_default(GaSettings, "tournament_size", 2)
    survival: str = with_default(GaSettings, "survival", "plus")
    closeness: float = closeness_setting(10.0, primary=True)


class _FrontGenome(RealGenome):
    def mutation_chance(self, settings: NsgaSettings) -> float:
        return settings.mutation_rate / self.length


class VolumeGauge:
    """Measures all fronts from the first one's reference, so that the curve has one meaning."""

    _reference: Array | None = None

    def volume(self, problem: FunctionProblem, front: Front, scores: Array) -> float:
        if front.scores[0, VIOLATION]:
            return math.nan
        values = problem.values_in(front.scores) * problem.signs
        if self._reference is None:
            known = problem.values_in(scores[np.isfinite(scores[:, VIOLATION])]) * problem.signs
            worst, least = (
                np.maximum(np.quantile(known, 0.75, axis=0), values.max(axis=0)),
                known.min(axis=0),
            )
            self._reference = worst + 0.1 * np.where(worst > least, worst - least, 1)
        return hypervolume(values, self._reference)


class Nsga2(GeneticAlgorithm[FunctionProblem, NsgaSettings]):
    label = "NSGA-II"
    summary = "Keeps the compromises that nothing beats in every objective, evenly spread."
    settings_type: ClassVar[type[Any]] = NsgaSettings

    def make_genome(self, problem: FunctionProblem, settings: NsgaSettings) -> RealGenome:
        return _FrontGenome(problem)

    def _minimised(self, scores: Array) -> Array:
        return self._problem.values_in(scores) * self._problem.signs

    def keys(self, scores: Array, settings: NsgaSettings) -> Array:
        return crowded_keys(self._minimised(scores), scores[:, VIOLATION].copy())

    def start(self, context: FunctionContext, settings: NsgaSettings, starts: Array | None) -> None:
        self._problem, self._gauge = context.problem, VolumeGauge()
        self._volume, self._record, self._idle = math.nan, (math.inf, 0.0), 0
        super().start(context, settings, starts)
        self._report(context)

    def step(self, context: FunctionContext, settings: NsgaSettings) -> None:
        super().step(context, settings)
        self._report(context)

    def refine_scored(self, genes: Array, scores: Array, context: FunctionContext) -> None:
        if context.problem.equalities.any():  # no child meets an equality by chance
            for row in range(min(_REPAIRS, len(genes))):
                genes[row], scores[row] = repair(context, genes[row], scores[row])

    def _report(self, context: FunctionContext) -> None:
        rows = np.flatnonzero(self.member_keys < 1)
        context.front = front = Front(self.genes[rows], self.scores[rows])
        violation, self._volume = (
            front.scores[0, VIOLATION],
            self._gauge.volume(self._problem, front, self.scores),
        )
        if violation < 0.99 * self._record[0] or self._volume > self._record[1] * (1 + 1e-4):
            self._record, self._idle = (violation, self._volume), 0
        else:
            self._idle += 1

    def curve_point(self, context: FunctionContext) -> tuple[float, float, float]:
        return self._volume, math.nan, math.nan

    def has_converged(self, stagnation: int) -> bool:
        return self._idle >= _PATIENCE

    def restart(self, context: FunctionContext, settings: NsgaSettings) -> None:
        self._idle = 0
