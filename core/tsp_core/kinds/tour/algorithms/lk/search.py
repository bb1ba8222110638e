"""Runs chained Lin-Kernighan, with candidate edges chosen by α-nearness."""

from dataclasses import dataclass

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, check_population
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.ascent import alpha_nearest
from tsp_core.kinds.tour.algorithms.lk.local_search import Effort, LocalSearch
from tsp_core.kinds.tour.algorithms.lk.moves import MAX_DEPTH
from tsp_core.kinds.tour.algorithms.starts import first_in_sight, offer_best
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.problem import TourProblem

_BREADTHS = (5, 3, 2)


@dataclass(frozen=True)
class LkSettings(Settings):
    kicks: int = setting(
        200,
        "Kicks per generation",
        "Each kick disturbs the tour, repairs it, and is undone if the tour got longer. More makes"
        " a generation longer.",
        valid=(0, 1_000_000),
        slider=(1, 5000),
        logarithmic=True,
        primary=True,
    )
    depth: int = setting(
        15,
        "Depth",
        "The most exchanges in one move. 1 is about 2-opt; more finds subtler gains, more slowly.",
        valid=(1, MAX_DEPTH),
        slider=(1, MAX_DEPTH),
        primary=True,
    )
    population: int = setting(
        2,
        "Tours",
        "Independent tours, each on a core. More makes a lucky one likelier.",
        valid=(1, 1000),
        slider=(1, 16),
        live=False,
    )
    candidates: int = setting(
        6,
        "Candidates",
        "The partners tried for each city. More is thorough, fewer is quick.",
        valid=(2, 10),
        slider=(2, 10),
        live=False,
    )


class LinKernighan(Algorithm[TourProblem, LkSettings]):
    label = "Lin-Kernighan"
    summary = "Chains of edge exchanges, with random kicks out of each local optimum."
    settings_type = LkSettings

    def start(
        self, context: Context[TourProblem], settings: LkSettings, starts: Array | None
    ) -> None:
        self._graph = graph = Graph(context.problem)
        check_population(settings.population, graph.size)
        offer_best(context, graph, first_in_sight(graph))
        self._near = alpha_nearest(graph.costs, settings.candidates, context.poll)
        self._tours = self._local_search(settings).first_tours(context, settings.population)
        for row, tour in enumerate([] if starts is None else starts[: settings.population]):
            self._tours[row] = graph.from_problem(tour)
        self._is_settled, self._stagnant_kicks = False, 0
        self._report(context)

    def _local_search(self, settings: LkSettings) -> LocalSearch:
        return LocalSearch(self._graph.costs, self._near, Effort(_BREADTHS, settings.depth))

    def step(self, context: Context[TourProblem], settings: LkSettings) -> None:
        before, kicks = self.scores, settings.kicks * self._is_settled
        try:
            self._local_search(settings).improve(context, self._tours, kicks, not self._is_settled)
            context.evaluations += (kicks or 1) * len(self._tours)
            self._is_settled = True
        finally:
            self._report(context)
        self._stagnant_kicks = (
            0 if (self.scores != before).any() else self._stagnant_kicks + max(kicks, 1)
        )

    def _report(self, context: Context[TourProblem]) -> None:
        self.scores = self._graph.scores(self._graph.lengths(self._tours))
        offer_best(context, self._graph, self._tours)

    def population(self) -> Array:
        return np.array([self._graph.to_problem(tour) for tour in self._tours])

    def has_converged(self, stagnation: int) -> bool:
        return self._stagnant_kicks >= min(1000 + 5 * self._graph.size, 20_000)

    def restart(self, context: Context[TourProblem], settings: LkSettings) -> None:
        """Replace the tours with new ones, but keep the best if there are several."""
        tours, best = (
            self._local_search(settings).first_tours(context, len(self._tours)),
            self._graph.lengths(self._tours).argmin(),
        )
        tours[0] = self._tours[best] if len(tours) > 1 else tours[0]
        self._tours, self._is_settled, self._stagnant_kicks = tours, False, 0
