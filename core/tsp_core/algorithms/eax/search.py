"""The generation loop around edge assembly crossover."""

from dataclasses import dataclass

import numpy as np

from tsp_core.algorithms.base import Algorithm, Context, check_population
from tsp_core.algorithms.eax import breeding
from tsp_core.algorithms.eax.population import new_population, replace_members, tours_of
from tsp_core.algorithms.ga import population_setting, rate_setting
from tsp_core.algorithms.tour_starts import good_tours, random_tours
from tsp_core.compiled import Array
from tsp_core.operators.tour_moves import swap_stretches
from tsp_core.problems.costs import scores_of
from tsp_core.problems.graph import Graph
from tsp_core.problems.neighbours import nearest_neighbours
from tsp_core.problems.tour import TourProblem
from tsp_core.randomness import seeds
from tsp_core.settings import Settings, setting

_NEIGHBOURS = 10
_NODES_PER_SLICE = 400_000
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
        "Random tangles give more to watch. Greedy, uncrossed tours reach the optimum sooner.",
        choices={"good": "Greedy and uncrossed", "random": "Random tangles"},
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
        self._near = nearest_neighbours(graph.costs, _NEIGHBOURS)
        self._benches = [breeding.new_workbench(graph.size) for _ in range(context.team.size)]
        self._growth = 1.0
        given = [] if starts is None else [graph.from_problem(tour) for tour in starts]
        self._populate(context, settings, np.array(given, np.int32).reshape(-1, graph.size))

    def _wanted(self, settings: EaxSettings) -> int:
        return int(settings.population * self._growth)

    def _populate(self, context: Context[TourProblem], settings: EaxSettings, tours: Array) -> None:
        """Keep the best distinct `tours`, and fill the other places with new ones."""
        graph, wanted = self._graph, self._wanted(settings)
        check_population(wanted, graph.size)
        # Tours of equal length are almost surely the same, and crossing twins yields nothing.
        tours = tours[np.unique(graph.lengths(tours), return_index=True)[1][:wanted]]
        if len(tours):
            context.offer(graph.to_problem(tours[0]))
        groups, missing = [tours], wanted - len(tours)
        per_slice = max(2, _NODES_PER_SLICE // (10 * graph.size))
        for done in range(0, missing, per_slice):
            groups.append(self._new_tours(context, settings, min(per_slice, missing - done)))
        self._members = new_population(graph.costs, np.concatenate(groups))
        self._entropy = breeding.entropy_terms(wanted)
        self._pairs_per_slice = min(wanted, max(8, _NODES_PER_SLICE // graph.size))
        self._births = breeding.new_births(self._pairs_per_slice, graph.size)
        self._shortest = self._lowest_mean = np.inf
        self._idle = 0
        self._report(context)

    def _new_tours(self, context: Context[TourProblem], settings: EaxSettings, count: int) -> Array:
        graph = self._graph
        if settings.first_tours == "random":
            tours = np.array([graph.from_problem(tour) for tour in random_tours(context, count)])
        else:
            tours = good_tours(context, graph, self._near, count)
        context.evaluations += count
        context.offer(graph.to_problem(tours[graph.lengths(tours).argmin()]))
        context.poll()
        return tours

    def step(self, context: Context[TourProblem], settings: EaxSettings) -> None:
        if len(self._members.lengths) != self._wanted(settings):
            self._populate(context, settings, self._tours())
        if settings.mutation_rate > 0:
            self._mutate(context, settings.mutation_rate)
        ring = context.rng.permutation(len(self._members.lengths))
        ring = np.append(ring, ring[0])
        for first in range(0, len(ring) - 1, self._pairs_per_slice):
            self._breed(context, settings, ring[first : first + self._pairs_per_slice + 1])
            self._report(context)
            context.poll()
        mean = self._members.lengths.mean()
        self._idle = 0 if mean < self._lowest_mean else self._idle + 1
        self._lowest_mean = min(mean, self._lowest_mean)

    def _breed(self, context: Context[TourProblem], settings: EaxSettings, lineup: Array) -> None:
        shared = (self._graph.costs, self._near, self._members, self._entropy, lineup)
        pair_seeds = seeds(context.rng, len(lineup) - 1)

        def work(worker: int, counter: Array) -> None:
            bench = self._benches[worker]
            breeding.breed(*shared, pair_seeds, settings.children, self._births, bench, counter)

        context.team.share(work, len(pair_seeds))
        context.evaluations += breeding.commit(self._members, lineup, self._births)

    def _mutate(self, context: Context[TourProblem], rate: float) -> None:
        members, costs = self._members, self._graph.costs
        chosen = context.rng.random(len(members.lengths)) < rate
        chosen[members.lengths.argmin()] = False
        rows = np.flatnonzero(chosen)
        tours = tours_of(members, rows)
        swap_stretches(costs, tours, context.stream)
        replace_members(costs, members, rows, tours)

    def _report(self, context: Context[TourProblem]) -> None:
        lengths = self._members.lengths
        self.scores = scores_of(lengths, self._graph.costs, context.problem.km_per_unit)
        if lengths.min() < self._shortest:
            self._shortest = lengths.min()
            best = tours_of(self._members, lengths.argmin(0, keepdims=True))[0]
            context.offer(self._graph.to_problem(best))

    def _tours(self) -> Array:
        return tours_of(self._members, np.arange(len(self._members.lengths)))

    def population(self) -> Array:
        return np.array([self._graph.to_problem(tour) for tour in self._tours()])

    def has_converged(self, stagnation: int) -> bool:
        lengths = self._members.lengths
        return bool(lengths.min() == lengths.max()) or min(self._idle, stagnation) >= _PATIENCE

    def renew(self, context: Context[TourProblem], settings: EaxSettings) -> None:
        """Begin again with more members. The old best stays out, or it would take over at once."""
        if 2 * self._wanted(settings) * self._graph.size < 5_000_000:
            self._growth = min(1.5 * self._growth, 8.0)
        self._populate(context, settings, np.empty((0, self._graph.size), np.int32))
