"""Implements evolution strategies and evolutionary programming, with self-adaptive step sizes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.algorithm import check_population
from tsp_core.engine.settings import setting
from tsp_core.engine.variables import STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import (
    F,
    FunctionContext,
    FunctionSearch,
    SearchSettings,
    bounced,
    first_points,
)
from tsp_core.kinds.function.birth import StrategyTrace
from tsp_core.operators.genetic import population_setting
from tsp_core.operators.selection import fittest


def step_size_setting(default: float, label: str = "First step size", live: bool = False) -> Any:
    return setting(
        default,
        label,
        "As a share of each variable's range. More explores, less refines.",
        valid=(1e-9, 10),
        slider=(0.001, 1),
        logarithmic=True,
        live=live,
        primary=True,
    )


@dataclass(frozen=True)
class EsSettings(SearchSettings):
    population: int = population_setting(15, "These are the parents, μ.", least=1)
    children: int = setting(
        100,
        "Children",
        "Born in each generation, λ. More for each parent selects harder; about 7 each is usual.",
        valid=(1, 100_000),
        slider=(2, 1000),
        logarithmic=True,
        primary=True,
    )
    survival: str = setting(
        "comma",
        "Survival",
        "Forgetting the parents helps step sizes adapt and escapes traps. Keeping them is safer.",
        choices={"comma": "Best children (μ,λ)", "plus": "Best of both (μ+λ)"},
        primary=True,
    )
    recombination: str = setting(
        "discrete",
        "Recombination",
        "A child takes each variable from one of two parents, averages them, or has one parent.",
        choices={"discrete": "Pick from two", "intermediate": "Average of two", "none": "None"},
    )
    step_size: float = step_size_setting(0.2)


@dataclass(frozen=True)
class EpSettings(SearchSettings):
    population: int = population_setting(100, "Each member has one child.")
    opponents: int = setting(
        10,
        "Opponents",
        "Each parent and child meets this many at random, and those with most wins survive. More"
        " leaves less to luck.",
        valid=(1, 1000),
        slider=(1, 30),
        primary=True,
    )
    step_size: float = step_size_setting(0.1)


class SelfAdapting(FunctionSearch[F]):
    def begin(self, context: FunctionContext, settings: Any, starts: Array | None) -> None:
        points = first_points(context, settings.population, starts)
        self.scores, self.points = context.score(points), points
        self.steps = np.full(points.shape, settings.step_size)

    def mutants(self, context: FunctionContext, points: Array, steps: Array) -> tuple[Array, ...]:
        """Mutate the step sizes by a log-normal factor (Schwefel, 1977), and then the points.

        Return the new points, their step sizes and their scores.
        """
        problem, normal, (count, size) = context.problem, context.rng.standard_normal, points.shape
        factors = normal((count, 1)) / np.sqrt(2 * size) + normal(points.shape) / np.sqrt(
            2 * np.sqrt(size)
        )
        least = (
            0.25 * problem.box[STEP] / np.maximum(problem.spans, 1e-300)
        )  # or rounding to the steps would undo every move
        steps = (steps * np.exp(factors)).clip(np.minimum(least, 1), 1)
        points = bounced(problem, points + steps * problem.spans * normal(points.shape))
        return points, steps, context.score(points)

    def with_parents(self, children: tuple[Array, ...]) -> tuple[Array, ...]:
        parents = self.points, self.steps, self.scores
        return tuple(np.concatenate(pair) for pair in zip(children, parents, strict=True))

    def keep(self, pool: tuple[Array, ...], rows: Array) -> None:
        self.points, self.steps, self.scores = (part[rows] for part in pool)


class EvolutionStrategy(SelfAdapting[EsSettings]):
    label = "Evolution strategy"
    summary = "Real vectors that inherit their step sizes, and so learn how far to jump."
    settings_type = EsSettings

    def evolve(self, context: FunctionContext, settings: EsSettings) -> None:
        count, rng = (
            max(settings.children, settings.population * (settings.survival == "comma")),
            context.rng,
        )
        check_population(count, self.points.shape[1])
        first, second = rng.integers(len(self.points), size=(2, count))
        second = first if settings.recombination == "none" else second
        shape = (count, self.points.shape[1])
        share = 0.5 if settings.recombination == "intermediate" else rng.integers(2, size=shape)
        points = share * self.points[first] + (1 - share) * self.points[second]
        inherited = (self.steps[first] + self.steps[second]) / 2
        pool = self.mutants(context, points, inherited)
        pool = self.with_parents(pool) if settings.survival == "plus" else pool
        survivors = fittest(self.keys(pool[2], settings), settings.population)
        if context.trace is not None:
            before = self.points[first], self.points[second], points, inherited
            context.trace.append(StrategyTrace(*before, pool[1], pool[0], pool[2], survivors).story)
        self.keep(pool, survivors)


class EvolutionaryProgramming(SelfAdapting[EpSettings]):
    label = "Evolutionary programming"
    summary = "Mutation alone, with survival decided by tournaments."
    settings_type = EpSettings
    resolution = 1e-7

    def evolve(self, context: FunctionContext, settings: EpSettings) -> None:
        check_population(settings.population, self.points.shape[1])
        parents = np.arange(settings.population) % len(self.points)
        pool = self.with_parents(self.mutants(context, self.points[parents], self.steps[parents]))
        keys = self.keys(pool[2], settings)
        opponents = context.rng.integers(len(keys), size=(len(keys), settings.opponents))
        defeats = (keys[opponents] < keys[:, np.newaxis]).sum(axis=1)
        self.keep(pool, np.lexsort((keys, defeats))[: settings.population])
