"""Implements the classic genetic algorithm for tours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.birth import Stage
from tsp_core.engine.settings import setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.construction import keep_locks
from tsp_core.kinds.tour.algorithms.moves import two_opt
from tsp_core.kinds.tour.algorithms.starts import random_tours
from tsp_core.kinds.tour.birth import inheritance
from tsp_core.kinds.tour.diversity import edge_keys
from tsp_core.kinds.tour.neighbours import Neighbours, nearest_neighbours
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.operators import ordinal
from tsp_core.operators.genetic import GeneticAlgorithm, with_default
from tsp_core.operators.genome import Genome
from tsp_core.operators.operator import Report
from tsp_core.operators.orderings import OrderGenome, OrderSettings
from tsp_core.operators.plain import GeneRule

_PATH_ONLY = ("representation", ("path",))


@dataclass(frozen=True)
class TourGaSettings(OrderSettings):
    crossover: str = with_default(OrderSettings, "crossover", "pmx", only_if=_PATH_ONLY)
    mutation: str = with_default(OrderSettings, "mutation", "swap", only_if=_PATH_ONLY)
    representation: str = setting(
        "path",
        "Representation",
        "A path lists the cities in order. An ordinal gene picks from the cities still unvisited,"
        " so one-point crossover is always valid, but one changed gene scrambles the rest.",
        choices={"path": "Path", "ordinal": "Ordinal"},
        live=False,
    )
    two_opt: bool = setting(
        False,
        "2-opt on each child",
        "Uncross every child before it is scored. Generations are slower and far better.",
    )


class TourGenome(Genome[TourGaSettings]):
    def __init__(self, problem: TourProblem) -> None:
        self._costs = problem.costs
        self.length = problem.costs.size

    def random(self, count: int, context: Context[TourProblem]) -> Array:
        return self.encode(random_tours(context, count))

    def refine(
        self, genes: Array, settings: TourGaSettings, context: Context[TourProblem]
    ) -> Array:
        if not (settings.two_opt or self._costs.locks):
            return genes
        tours = self.decode(genes)
        keep_locks(self._costs, tours)
        if settings.two_opt:
            two_opt(self._costs, self._near, tours, context.poll)
        return self.encode(tours)

    @cached_property
    def _near(self) -> Neighbours:
        return nearest_neighbours(self._costs, 12)


class PathGenome(TourGenome, OrderGenome[TourGaSettings]):
    item = "city"

    def gene_names(self, problem: TourProblem) -> list[str]:
        """Shorten the names, unless that makes two alike: then the stops are numbered."""
        short = [name[:3] for name in problem.stops.names]
        if len(set(short) - {""}) < len(short) or not all(map(str.isalnum, short)):
            short = [str(stop + 1) for stop in range(len(short))]
        return [*short, "·"]

    def more_stages(self, a: Array, b: Array, child: Array) -> list[Stage]:
        of_a, of_b, own = (set(edge_keys(tour).tolist()) for tour in (a, b, child))
        return [inheritance(of_a, of_b, own, len(a))]


class OrdinalGenome(TourGenome):
    @property
    def rule(self) -> GeneRule:
        return GeneRule(self.length, highest=np.arange(self.length)[::-1])

    def crossover(self, settings: TourGaSettings) -> str:
        return "A crossed child has A's genes up to one cut, and B's after it."

    def mutation(self, settings: TourGaSettings) -> str:
        return "One gene picks another of the cities that are still unvisited."

    def cross(
        self, parents: Array, settings: TourGaSettings, stream: Array, report: Report
    ) -> Array:
        ordinal.cross_at_one_point(parents, settings.crossover_rate, stream)
        return parents

    def mutate(self, genes: Array, settings: TourGaSettings, stream: Array) -> None:
        ordinal.redraw_one_gene(genes, settings.mutation_rate, stream)

    def encode(self, candidates: Array) -> Array:
        return ordinal.encode(candidates)

    def decode(self, genes: Array) -> Array:
        return ordinal.decode(genes)


class TourGa(GeneticAlgorithm[TourProblem, TourGaSettings]):
    summary = (
        "Selection, crossover and mutation as textbooks teach them. Good up to about 30 cities."
    )
    settings_type = TourGaSettings
    early_generations = 60

    def make_genome(self, problem: TourProblem, settings: TourGaSettings) -> TourGenome:
        return (OrdinalGenome if settings.representation == "ordinal" else PathGenome)(problem)
