"""Implements the genetic algorithm once, for every representation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, P, check_population
from tsp_core.engine.birth import Stage
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.operators.offspring import OffspringTrace
from tsp_core.operators.operator import NO_REPORT, Operator, Report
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
        "How parents are chosen. Roulette favours members by how much better they are, rank by"
        " their place alone. Against premature convergence, prefer tournaments.",
        choices=SELECTIONS.labels,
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


G = TypeVar("G", bound=GaSettings)


class Genome(ABC, Generic[G]):
    """A genome defines how candidates are written as rows of genes, crossed and mutated."""

    length: int
    effort = 0  # of decoding a row, in genes, if that is more than its length
    shows_births = True  # whether the Birth view can show a row of genes

    @abstractmethod
    def random(self, count: int, context: Context[Any]) -> Array: ...

    @abstractmethod
    def cross(self, parents: Array, settings: G, stream: Array, report: Report) -> Array:
        """Return two children for each pair of rows. This may overwrite `parents`."""

    @abstractmethod
    def mutate(self, genes: Array, settings: G, stream: Array) -> None: ...

    def refine(self, genes: Array, settings: G, context: Context[Any]) -> Array:
        """Repair or improve children before they are scored."""
        return genes

    def encode(self, candidates: Array) -> Array:
        return candidates

    def decode(self, genes: Array) -> Array:
        return genes

    # The Birth view, which shows how a child was made, calls the following methods.

    def crossover(self, settings: G) -> Operator | None:
        """Return the registered operator that `cross` applies, if it is one."""
        return None

    def cells(self, genes: Array) -> Array:
        """Return the rows of genes as they are to be shown."""
        return genes

    def gene_names(self, problem: Any) -> list[str]:
        """Name each value of a gene, unless the values are to be shown as numbers."""
        return []

    def more_stages(self, a: Array, b: Array, child: Array) -> list[Stage]:
        return []


class GeneticAlgorithm(Algorithm[P, G]):
    label = "Genetic algorithm"

    genome: Genome[G]
    genes: Array
    member_keys: Array

    @abstractmethod
    def make_genome(self, problem: P, settings: G) -> Genome[G]: ...

    def keys(self, scores: Array, settings: G) -> Array:
        return feasibility_keys(scores)

    def start(self, context: Context[P], settings: G, starts: Array | None) -> None:
        self.genome = genome = self.make_genome(context.problem, settings)
        check_population(settings.population, genome.length)
        given = [] if starts is None else [genome.encode(starts[: settings.population])]
        missing = settings.population - sum(map(len, given))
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
            children = genome.refine(children, settings, context)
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
        genome, stream = self.genome, context.stream
        trace = context.trace if genome.shows_births else None
        report = NO_REPORT if trace is None else Report()
        parents = SELECTIONS[settings.selection].apply(
            self.member_keys, count + count % 2, settings.tournament_size, stream, report
        )
        children = genome.cross(self.genes.take(parents, 0), settings, stream, report)[:count]
        crossed = children if trace is None else children.copy()
        genome.mutate(children, settings, stream)
        if trace is not None:
            before = genome, settings, self.genes, self.scores
            trace.append(OffspringTrace(*before, parents, crossed, children.copy(), report).story)
        return children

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
