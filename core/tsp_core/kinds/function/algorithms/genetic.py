"""Adapts the genetic algorithm to functions, with bits or real numbers as genes."""

import math
from dataclasses import dataclass
from typing import Any

from tsp_core.engine.settings import setting
from tsp_core.engine.variables import snap
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext, FunctionSearch, SearchSettings
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.operators import bits, reals
from tsp_core.operators.genetic import (
    GaSettings,
    GeneticAlgorithm,
    population_setting,
    rate_setting,
    selection_setting,
)
from tsp_core.operators.genome import Genome
from tsp_core.operators.operator import Operator, Report
from tsp_core.operators.plain import GeneRule

_BITS_ONLY = ("representation", ("gray", "binary"))


def closeness_setting(default: float, **details: Any) -> Any:
    return setting(
        default,
        "Closeness",
        "How near children stay to their parents. More refines, less explores.",
        valid=(0, 1000),
        slider=(0, 50),
        **details,
    )


@dataclass(frozen=True)
class FunctionGaSettings(SearchSettings, GaSettings):
    population: int = population_setting(50, "")
    mutation_rate: float = rate_setting(
        0.1,
        "Mutation rate",
        "The chance that each variable of a child is changed, by a bit flip or a nudge. More"
        " resists premature convergence, too much destroys progress. Try 1 ÷ the variables.",
    )
    selection: str = selection_setting("tournament")
    representation: str = setting(
        "gray",
        "Genes",
        "In Gray code, neighbouring values differ in one bit; in plain binary they may differ in"
        " all. Real genes are blended instead of cut.",
        choices={"gray": "Gray code", "binary": "Plain binary", "real": "Real numbers"},
        live=False,
        primary=True,
    )
    crossover: str = setting(
        "two-point",
        "Crossover",
        "Parents exchange the bits after one cut, those between two cuts, or a random half.",
        choices=bits.CROSSOVERS.labels,
        takes_code=True,
        only_if=_BITS_ONLY,
    )
    mutation: str = setting(
        "usual",
        "Mutation",
        "Bits are flipped, and real genes nudged. With a mutation of your own, the mutation rate is"
        " the share of the children that get it.",
        choices={"usual": "Flip or nudge"},
        takes_code=True,
    )
    bits: int = setting(
        24,
        "Bits per variable",
        "For variables without a step. More gives finer values and a longer search.",
        valid=(1, bits.MAX_BITS),
        slider=(2, 40),
        live=False,
        only_if=_BITS_ONLY,
    )
    closeness: float = closeness_setting(5.0, only_if=("representation", ("real",)))


class RealGenome(Genome[Any]):
    def __init__(self, problem: FunctionProblem) -> None:
        self._box, self.length = problem.box, len(problem.variables)

    def random(self, count: int, context: FunctionContext) -> Array:
        return self.encode(context.problem.random_points(count, context.rng))

    def cross(self, parents: Array, settings: Any, stream: Array, report: Report) -> Array:
        reals.simulated_binary(parents, settings.crossover_rate, settings.closeness, stream)
        return parents

    def mutate(self, genes: Array, settings: Any, stream: Array) -> None:
        reals.polynomial_mutation(
            genes, self._box, self.mutation_chance(settings), settings.closeness, stream
        )
        snap(self._box, genes)

    def mutation_chance(self, settings: Any) -> float:
        return settings.mutation_rate

    def cells(self, genes: Array) -> Array:
        snap(self._box, inside := genes.copy())
        return inside

    def of_cells(self, cells: Array) -> Array:
        return self.cells(cells)

    def crossover(self, settings: Any) -> Operator | str:
        return (
            "In a crossed pair, about half of the genes are blended by SBX: the parents' values"
            " move together or apart, and may swap."
        )

    def mutation(self, settings: Any) -> str:
        return "A gene may be nudged, mostly by a little."


class BitGenome(RealGenome):
    def __init__(self, problem: FunctionProblem, settings: FunctionGaSettings) -> None:
        super().__init__(problem)
        widths = bits.bit_widths(problem.box, settings.bits)
        self.coding = bits.BitCoding(problem.box, widths, settings.representation == "gray")

    def cross(
        self, parents: Array, settings: FunctionGaSettings, stream: Array, report: Report
    ) -> Array:
        operator = self.crossover(settings)
        operator.apply(self.coding, parents, settings.crossover_rate, stream, report)
        return parents

    def crossover(self, settings: FunctionGaSettings) -> Operator:
        return bits.CROSSOVERS[settings.crossover]

    def cells(self, genes: Array) -> Array:
        return self.coding.unpack(genes)

    def of_cells(self, cells: Array) -> Array:
        return self.coding.pack(cells)

    @property
    def rule(self) -> GeneRule:
        return GeneRule(self.coding.length, highest=1)

    def mutation(self, settings: Any) -> str:
        return "Each bit may be flipped."

    def mutate(self, genes: Array, settings: FunctionGaSettings, stream: Array) -> None:
        self.coding.flip(
            genes, settings.mutation_rate * self.length / (self.coding.length or 1), stream
        )

    def encode(self, candidates: Array) -> Array:
        return self.coding.encode(candidates)

    def decode(self, genes: Array) -> Array:
        return self.coding.decode(genes)


class FunctionGa(
    FunctionSearch[FunctionGaSettings], GeneticAlgorithm[FunctionProblem, FunctionGaSettings]
):
    summary = "Selection, crossover and mutation on bit strings or real numbers."
    settings_type = FunctionGaSettings
    resolution = 1e-4
    early_generations = 10
    _best_unpolished = (math.inf, math.inf)

    def make_genome(self, problem: FunctionProblem, settings: FunctionGaSettings) -> RealGenome:
        return (
            RealGenome(problem)
            if settings.representation == "real"
            else BitGenome(problem, settings)
        )

    def begin(
        self, context: FunctionContext, settings: FunctionGaSettings, starts: Array | None
    ) -> None:
        if starts is not None and settings.representation != "real":
            context.score(starts[: settings.population])  # exactly, since bits only come close
        GeneticAlgorithm.start(self, context, settings, starts)

    def evolve(self, context: FunctionContext, settings: FunctionGaSettings) -> None:
        GeneticAlgorithm.step(self, context, settings)

    def patience(self, variables: int) -> int:
        return 25 + 5 * variables

    def is_worth_polishing(self, reached: tuple[float, float]) -> bool:
        """Polish only a record among the restarts, as it takes as long as many generations."""
        self._best_unpolished = min(self._best_unpolished, reached)
        return reached == self._best_unpolished

    def population(self) -> Array:
        return GeneticAlgorithm.population(self)

    def bits(self) -> Array | None:
        return self.genome.coding.unpack(self.genes) if isinstance(self.genome, BitGenome) else None

    def place(self, row: int, point: Array, scores: Array) -> None:
        self.genes[row], self.scores[row] = self.genome.encode(point[None])[0], scores
