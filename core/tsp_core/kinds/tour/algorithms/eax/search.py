"""Runs the generations of the genetic algorithm with edge assembly crossover."""

from dataclasses import dataclass

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, check_population
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.eax.linked_tours import tours_of
from tsp_core.kinds.tour.algorithms.eax.population import Population
from tsp_core.kinds.tour.algorithms.lk.local_search import Effort, LocalSearch
from tsp_core.kinds.tour.algorithms.moves import swap_stretches
from tsp_core.kinds.tour.algorithms.starts import first_in_sight, offer_best, random_tours
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.neighbours import nearest_neighbours
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.operators.genetic import population_setting, rate_setting

_NEIGHBOURS = 10
_NODES_PER_BATCH = 40_000
_LIGHT_SEARCH = Effort((3, 2), 3)
_PATIENCE = 12


@dataclass(frozen=True)
class EaxSettings(Settings):
    population: int = population_setting(150, "100 to 300 finds most optima.")
    children: int = setting(
        30,
        "Children per pair",
        "Each pair has up to this many children, and the best replaces a parent. More makes"
        " greater strides in each generation.",
        valid=(1, 1000),
        slider=(1, 60),
        primary=True,
    )
    mutation_rate: float = rate_setting(
        0.0,
        "Mutation rate",
        "The share of tours, the best aside, that get a random detour in each generation. A little"
        " brings in new legs; much keeps the population from settling.",
    )
    first_tours: str = setting(
        "good",
        "First tours",
        "Random tangles give more to watch. Locally improved tours reach the optimum sooner.",
        choices={"good": "Locally improved", "random": "Random tangles"},
    )


class Eax(Algorithm[TourProblem, EaxSettings]):
    label = "Edge assembly (EAX)"
    summary = (
        "A genetic algorithm whose children inherit legs. Finds optima for thousands of cities."
    )
    settings_type = EaxSettings

    def start(
        self, context: Context[TourProblem], settings: EaxSettings, starts: Array | None
    ) -> None:
        self._graph = graph = Graph(context.problem)
        if settings.first_tours != "random":
            offer_best(context, graph, first_in_sight(graph))
        self._near = nearest_neighbours(
            graph.costs, _NEIGHBOURS, around=True, pool=context.pool, poll=context.poll
        )
        self._growth = 1.0
        given = [] if starts is None else [graph.from_problem(tour) for tour in starts]
        self._populate(context, settings, np.array(given, np.int32).reshape(-1, graph.size))

    def _wanted(self, settings: EaxSettings) -> int:
        return int(settings.population * self._growth)

    def _populate(self, context: Context[TourProblem], settings: EaxSettings, tours: Array) -> None:
        """Keep the best distinct `tours`, and fill the other places with new ones."""
        graph, wanted = self._graph, self._wanted(settings)
        check_population(wanted, graph.size)
        # Tours of equal length are almost surely the same, and crossing duplicates yields nothing.
        tours = tours[np.unique(graph.lengths(tours), return_index=True)[1][:wanted]]
        groups, missing, batch = (
            [tours],
            wanted - len(tours),
            max(2, _NODES_PER_BATCH // graph.size),
        )
        if len(tours):
            offer_best(context, graph, tours)
        for done in range(0, missing, batch):
            groups.append(self._new_tours(context, settings, min(batch, missing - done)))
            context.evaluations += len(groups[-1])
            offer_best(context, graph, groups[-1])
            context.poll()
        self._members = Population(graph.costs, self._near, np.concatenate(groups))
        self.scores = graph.scores(self._members.lengths)
        self._lowest_mean, self._idle = np.inf, 0

    def _new_tours(self, context: Context[TourProblem], settings: EaxSettings, count: int) -> Array:
        if settings.first_tours == "random":
            return np.array(
                [self._graph.from_problem(tour) for tour in random_tours(context, count)]
            )
        local_search = LocalSearch(self._graph.costs, self._near, _LIGHT_SEARCH)
        tours = local_search.first_tours(context, count)
        local_search.improve(context, tours)
        return tours

    def step(self, context: Context[TourProblem], settings: EaxSettings) -> None:
        if len(self._members) != self._wanted(settings):
            self._populate(context, settings, self._members.tours())
        if settings.mutation_rate > 0:
            self._mutate(context, settings.mutation_rate)
        population = self._members
        for children in population.generation(context, settings.children):
            context.evaluations += children
            self.scores = self._graph.scores(population.lengths)
            if context.would_improve(self.scores):
                context.offer(self._graph.to_problem(population.best_tour()))
            context.poll()
        population.uses_blocks = population.improved < 0.3
        self._idle = 0 if population.lengths.mean() < self._lowest_mean else self._idle + 1
        self._lowest_mean = min(population.lengths.mean(), self._lowest_mean)

    def _mutate(self, context: Context[TourProblem], rate: float) -> None:
        chosen = context.rng.random(len(self._members)) < rate
        chosen[self._members.lengths.argmin()] = False
        rows = np.flatnonzero(chosen)
        tours = tours_of(self._members.members, rows)
        swap_stretches(self._graph.costs, tours, context.stream)
        self._members.replace(rows, tours)

    def population(self) -> Array:
        return np.array([self._graph.to_problem(tour) for tour in self._members.tours()])

    def has_converged(self, stagnation: int) -> bool:
        return self._members.is_uniform or min(self._idle, stagnation) >= _PATIENCE

    def restart(self, context: Context[TourProblem], settings: EaxSettings) -> None:
        """Begin again with new members, and with more of them if the size limits allow.

        The best tour so far is left out, because it would take over the population at once.
        """
        if 2 * self._wanted(settings) * self._graph.size < 5_000_000:
            self._growth = min(1.5 * self._growth, 8.0)
        self._populate(context, settings, np.empty((0, self._graph.size), np.int32))
