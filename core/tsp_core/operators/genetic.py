"""Implements the genetic algorithm once, for every representation."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, P, check_population
from tsp_core.engine.settings import Settings, is_code, setting
from tsp_core.jit.decorators import Array
from tsp_core.operators import custom
from tsp_core.operators.genome import Genome
from tsp_core.operators.offspring import OffspringTrace
from tsp_core.operators.operator import NO_REPORT, Report
from tsp_core.operators.selection import SELECTIONS, feasibility_keys, fittest

_GENES_PER_SLICE = 500_000


def population_setting(default: int, advice: str, least: int = 2) -> Any:
    return setting(
        default,
        "Population",
        f"More members explore more widely, but each generation takes longer. {advice}".strip(),
        valid=(least, 100_000),
        slider=(max(least, 4), 1000),
        logarithmic=True,
        primary=True,
    )


def rate_setting(default: float, label: str, help: str, **details: Any) -> Any:
    return setting(
        default, label, help, valid=(0, 1), **{"slider": (0, 1), "primary": True} | details
    )


def selection_setting(default: str) -> Any:
    return setting(
        default,
        "Selection",
        "How parents are chosen. A plain roulette favours members by their values, a shifted"
        " one by how much better they are than the worst, and rank by their place alone."
        " Against premature convergence, prefer tournaments.",
        choices=SELECTIONS.labels,
        takes_code=True,
        primary=True,
    )


def with_default(owner: type[Settings], name: str, default: Any, **details: Any) -> Any:
    """Declare an inherited setting with another default."""
    return field(default=default, metadata={"spec": replace(owner.specs()[name], **details)})


@dataclass(frozen=True)
class GaSettings(Settings):
    population: int = population_setting(60, "For routes, try about 10 × the number of cities.")
    crossover_rate: float = rate_setting(
        0.8,
        "Crossover rate",
        "The share of pairs that are recombined; the others are copied. More mixes good parts"
        " sooner, less preserves whole parents. Usually 0.7 to 0.9.",
    )
    mutation_rate: float = rate_setting(
        0.1,
        "Mutation rate",
        "The share of children that get a random change. More resists premature convergence, too"
        " much destroys progress. Usually 0.05 to 0.2.",
    )
    selection: str = selection_setting("roulette")
    tournament_size: int = setting(
        3,
        "Tournament size",
        "The best of this many random members becomes a parent. More converges sooner.",
        valid=(1, 1000),
        slider=(1, 10),
        only_if=("selection", ("tournament",)),
    )
    survival: str = setting(
        "generational",
        "Survival",
        "Children replace their parents, or the best of both live on, which converges sooner.",
        choices={"generational": "Children replace parents", "plus": "Best of both (μ+λ)"},
    )
    elites: int = setting(
        1,
        "Elites",
        "The best members that pass on unchanged. 1 or 2 protect progress; many cut diversity.",
        valid=(0, 100_000),
        slider=(0, 10),
        only_if=("survival", ("generational",)),
    )
    first_population: str | None = setting(
        None,
        "First population",
        "Members as Birth shows them, such as 11100; 10111, to follow a worked example. Any other"
        " places are filled at random.",
        type=str,
        when_empty="random",
    )


G = TypeVar("G", bound=GaSettings)


class GeneticAlgorithm(Algorithm[P, G]):
    label = "Genetic algorithm"

    genome: Genome[G]
    genes: Array
    member_keys: Array
    _has_begun = False

    @abstractmethod
    def make_genome(self, problem: P, settings: G) -> Genome[G]: ...

    def keys(self, scores: Array, settings: G) -> Array:
        return feasibility_keys(scores)

    def start(self, context: Context[P], settings: G, starts: Array | None) -> None:
        self.genome = genome = self.make_genome(context.problem, settings)
        check_population(settings.population, genome.length)
        given = [] if starts is None else [genome.encode(starts[: settings.population])]
        if settings.first_population and not (given or self._has_begun):
            given = [genome.typed(settings.first_population, context.problem)]
        self._has_begun, missing = True, max(0, settings.population - sum(map(len, given)))
        batches = given + [genome.random(count, context) for count in self._slices(missing)]
        self.scores = np.concatenate([context.score(genome.decode(genes)) for genes in batches])
        self.genes, self.member_keys = np.concatenate(batches), self.keys(self.scores, settings)

    def step(self, context: Context[P], settings: G) -> None:
        genome = self.genome
        check_population(settings.population, genome.length)
        keys, plus = self.member_keys, settings.survival == "plus"
        elites = 0 if plus else min(settings.elites, settings.population - 1, len(keys))
        kept = np.arange(len(keys)) if plus else fittest(keys, elites)
        all_genes, all_scores = [self.genes.take(kept, 0)], [self.scores.take(kept, 0)]
        for count in self._slices(settings.population - elites):
            children = self._children(context, settings, count)
            all_scores.append(context.score(genome.decode(children)))
            self.refine_scored(children, all_scores[-1], context)
            all_genes.append(children)
        genes, scores = np.concatenate(all_genes), np.concatenate(all_scores)
        keys = self.keys(scores, settings)
        if plus:
            survivors = fittest(keys, settings.population)
            genes, scores, keys = (
                genes.take(survivors, 0),
                scores.take(survivors, 0),
                keys[survivors],
            )
        self.genes, self.scores, self.member_keys = genes, scores, keys

    def _children(self, context: Context[P], settings: G, count: int) -> Array:
        genome, stream, trace = self.genome, context.stream, context.trace
        report = NO_REPORT if trace is None else Report()
        parents = self._select(settings, count + count % 2, stream, report)
        children = self._cross(self.genes.take(parents, 0), settings, stream, report)[:count]
        crossed = children if trace is None else children.copy()
        children = self._mutate(children, settings, stream)
        mutated = children if trace is None else children.copy()
        children = genome.refine(children, settings, context)
        if trace is not None:
            before = genome, settings, self.genes, self.scores, parents
            trace.append(OffspringTrace(*before, crossed, mutated, children.copy(), report).story)
        return children

    def _select(self, settings: G, count: int, stream: Array, report: Report) -> Array:
        if (operator := SELECTIONS.get(settings.selection)) is None:
            return custom.select(settings.selection, self.member_keys, count, stream)
        return operator.apply(self.member_keys, count, settings.tournament_size, stream, report)

    def _cross(self, parents: Array, settings: G, stream: Array, report: Report) -> Array:
        genome, code = self.genome, getattr(settings, "crossover", "")
        if not is_code(code):
            return genome.cross(parents, settings, stream, report)
        cells, rate = genome.cells(parents), settings.crossover_rate
        return genome.of_cells(custom.cross(code, genome.rule, cells, rate, stream, report))

    def _mutate(self, genes: Array, settings: G, stream: Array) -> Array:
        genome, code = self.genome, getattr(settings, "mutation", "")
        if not is_code(code):
            genome.mutate(genes, settings, stream)
            return genes
        custom.mutate(
            code, genome.rule, cells := genome.cells(genes), settings.mutation_rate, stream
        )
        return genome.of_cells(cells)

    def refine_scored(self, genes: Array, scores: Array, context: Context[P]) -> None:
        """Improve some children in place, now that their scores are known."""

    def _slices(self, count: int) -> list[int]:
        """Split `count` into batches small enough that Pause and time limits act promptly."""
        most = 2 * (_GENES_PER_SLICE // (2 * max(self.genome.length, self.genome.effort)) + 1)
        if count <= most:
            return [count] if count else []
        return [min(most, count - done) for done in range(0, count, most)]

    def population(self) -> Array:
        return self.genome.decode(self.genes)

    def has_converged(self, stagnation: int) -> bool:
        return stagnation >= 300
