"""Gives the genetic algorithm its settings and operators for genes that are a permutation."""

from dataclasses import dataclass
from typing import TypeVar

from tsp_core.engine.settings import setting
from tsp_core.jit.decorators import Array
from tsp_core.operators.genetic import GaSettings
from tsp_core.operators.genome import Genome
from tsp_core.operators.operator import Operator, Report
from tsp_core.operators.permutations import CROSSOVERS, MUTATIONS
from tsp_core.operators.plain import GeneRule


@dataclass(frozen=True)
class OrderSettings(GaSettings):
    crossover: str = setting(
        "pmx",
        "Crossover",
        "What a child inherits: PMX keeps the positions of cities, order crossover their sequence,"
        " and edge recombination the legs between them, which matter most.",
        choices=CROSSOVERS.labels,
        takes_code=True,
        primary=True,
    )
    mutation: str = setting(
        "swap",
        "Mutation",
        "Swap two cities, reverse a stretch, or move one city. Reversing disturbs the fewest legs.",
        choices=MUTATIONS.labels,
        takes_code=True,
        primary=True,
    )


Ordered = TypeVar("Ordered", bound=OrderSettings)


class OrderGenome(Genome[Ordered]):
    item = "item"  # the noun for a gene's value

    @property
    def rule(self) -> GeneRule:
        return GeneRule(self.length, self.item)

    def mutation(self, settings: Ordered) -> str:
        return MUTATIONS[settings.mutation].help

    def crossover(self, settings: Ordered) -> Operator:
        return CROSSOVERS[settings.crossover]

    def cross(self, parents: Array, settings: Ordered, stream: Array, report: Report) -> Array:
        return self.crossover(settings).apply(parents, settings.crossover_rate, stream, report)

    def mutate(self, genes: Array, settings: Ordered, stream: Array) -> None:
        MUTATIONS[settings.mutation].apply(genes, settings.mutation_rate, stream)
