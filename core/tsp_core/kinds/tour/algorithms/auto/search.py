"""Runs rounds with growing populations, or passes with growing regions for a huge problem."""

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context
from tsp_core.engine.settings import Settings
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.auto import feasibility
from tsp_core.kinds.tour.algorithms.auto.regions import LongTour, divide
from tsp_core.kinds.tour.algorithms.auto.rounds import (
    SMALLEST_BATCH,
    Round,
    good_tours,
    new_local_search,
)
from tsp_core.kinds.tour.algorithms.bound.assignment import relax
from tsp_core.kinds.tour.algorithms.construction import greedy_tour, keep_locks
from tsp_core.kinds.tour.algorithms.lk.local_search import LocalSearch
from tsp_core.kinds.tour.algorithms.starts import first_in_sight, offer_best
from tsp_core.kinds.tour.exact import MOST_EXACT_STOPS
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.problem import TourProblem

RouteContext = Context[TourProblem]

_LONG_FROM = 25_000
_TINY_GAINS_FROM = 5000  # from here on, tiny gains would keep a run without limits going
_LONG_ONE_WAY_FROM = 1200  # nodes, two for each stop
# One-way rounds gain a little for minutes. Their time goes with members times nodes squared, and a
# run without limits does no more than this.
_ONE_WAY_WORK = 1.5e9
_SLOW_MATRIX_FROM = 500  # from here on, a time limit may end a run during its preparation
_REGIONS_FROM = 60_000
# Each pass has a size for its regions and a size for their populations.
# With two members, only Lin-Kernighan runs.
_PASSES = ((25_000, 2), (12_000, 28), (30_000, 36), (60_000, 48))
_POPULATION_SIZES = (32, 48, 64, 96, 128, 192, 256)
# Between these sizes, a small population seldom finds the optimum, and a large one is affordable.
_MIDDLING = range(1400, 8000)
_MIDDLING_POPULATION_SIZES = (48, 96, 128, 192, 256)
_MOST_POPULATION_NODES = 10_000_000
_MOST_ELITES = 8
_REUSED = 0.75  # the share of a round's first tours that earlier rounds may have had too


class TourAuto(Algorithm[TourProblem, Settings]):
    label = "Automatic"
    summary = "Lin-Kernighan and edge assembly together, on every core. The fastest to an optimum."
    settings_type = Settings

    def start(self, context: RouteContext, settings: Settings, starts: Array | None) -> None:
        problem = context.problem
        if len(problem) <= MOST_EXACT_STOPS:
            context.finish_with(*problem.exact_optimum())
        # However soon the run ends, its result is no worse than what the user had.
        for tour in [
            problem.tour_of(problem.listed_route),
            *([] if starts is None else starts[:1]),
        ]:
            context.offer(tour)
        costs = problem.costs
        if problem.matrix is not None and len(problem) >= _SLOW_MATRIX_FROM:
            context.offer(greedy_tour(costs, context.pool))
        relaxed = relax(costs, context.poll)
        self._graph = graph = Graph(problem, costs=relaxed.costs if relaxed else None)
        # Among tours that use stand-ins for huge costs, the cheapest is not surely the best.
        is_exact = relaxed and not 0 < costs.stand_in * costs.scale <= relaxed.floor
        self._floor = relaxed.floor if relaxed and is_exact else -np.inf
        self._local_search: LocalSearch | None = None
        self._round: Round | None = None
        self._rounds = self._passes = self._stagnant = 0
        self._regions: list[Array] = []
        self._new_members: list[Array] = []
        self._long: LongTour | None = None
        first = (
            first_in_sight(graph) if starts is None else graph.from_problem(starts[0])[np.newaxis]
        )
        self._first, self._elites = first, first[: starts is not None]
        self._record = graph.lengths(first)[0]
        if graph.size >= _REGIONS_FROM and context.problem.matrix is None:
            self._long = LongTour(context.problem, graph, first[0])
        self.scores = graph.scores(graph.lengths(first))
        offer_best(context, graph, first)
        if relaxed is not None:
            self._add_elites(context, graph.from_problem(relaxed.tour)[np.newaxis])
        if graph.size < _LONG_FROM and self._long is None:  # larger problems do this in `step`
            self._add_members(context)
        if len(problem) <= feasibility.MOST_STOPS and context.best and context.best.violation:
            self._begin_with_allowed_tour(context)

    def _begin_with_allowed_tour(self, context: RouteContext) -> None:
        if (tour := feasibility.allowed_tour(context.problem, context.poll)) is not None:
            context.offer(tour)
            self._elites = np.vstack([self._graph.from_problem(tour), self._elites])
            self._add_members(context)

    def _add_elites(self, context: RouteContext, tours: Array) -> None:
        """Improve the tours by local search, and keep them as elites for the populations."""
        self._local_search = new_local_search(self._graph, context)
        keep_locks(self._graph.costs, tours)
        self._local_search.improve(context, tours)
        offer_best(context, self._graph, tours)
        self._elites = np.vstack([tours, self._elites])
        self._stop_if_proven(self._graph.lengths(tours))

    def _stop_if_proven(self, lengths: Array) -> None:
        if int(lengths.min()) <= self._floor:
            raise Stop(Reason.OPTIMAL)

    def step(self, context: RouteContext, settings: Settings) -> None:
        if self._long is not None:
            self._improve_regions(context, self._long)
        elif self._round is None or self._round.is_over:
            self._add_members(context)
        else:
            self._breed(context, self._round)

    def _add_members(self, context: RouteContext) -> None:
        """Make the members of the next population. On a large problem, each call adds a few."""
        graph = self._graph
        self._local_search = local_search = self._local_search or new_local_search(graph, context)
        missing = self._population_size(self._rounds) - sum(map(len, self._new_members))
        few = SMALLEST_BATCH if self._new_members else 2  # two tours can be shown early
        now = missing if graph.size < _LONG_FROM else min(missing, few)
        for tours in good_tours(context, local_search, now):
            context.evaluations += len(tours)
            self._new_members.append(tours)
            offer_best(context, graph, tours)
        if now == missing:
            tours = np.concatenate(self._new_members)
            # The next round begins with most of these too, and evolves them in another way.
            reused = min(len(tours), int(self._population_size(self._rounds + 1) * _REUSED))
            self._new_members = [tours[-reused:]] if graph.size < _LONG_FROM else []
            self._round = Round(local_search, tours, self._elites, patience=2)
            self.scores = graph.scores(self._round.population.lengths)
        elif self._round is None:
            self._first = np.concatenate(self._new_members)
            self.scores = graph.scores(graph.lengths(self._first))

    def _population_size(self, round_number: int) -> int:
        is_middling = self._graph.size in _MIDDLING and not self._graph.costs.split
        sizes = _MIDDLING_POPULATION_SIZES if is_middling else _POPULATION_SIZES
        wanted = sizes[min(round_number, len(sizes) - 1)]
        if self._graph.costs.split and round_number == 0:
            wanted = min(wanted, int(_ONE_WAY_WORK / self._graph.size**2))
        return min(wanted, _MOST_POPULATION_NODES // self._graph.size)

    def _breed(self, context: RouteContext, current: Round) -> None:
        population = current.population
        for tried in current.advance(context):
            context.evaluations += tried
            self.scores = self._graph.scores(population.lengths)
            if context.would_improve(self.scores):
                offer_best(context, self._graph, population.best_tour()[np.newaxis])
            if not current.is_over:
                context.poll()
        if current.is_over:
            self._elites = np.vstack([population.best_tour(), self._elites])[:_MOST_ELITES]
            self._rounds += 1
            self._note_attempt(
                population.lengths.min(),
                len(population) >= min(_POPULATION_SIZES[2], self._population_size(2)),
            )
        self._stop_if_proven(population.lengths)

    def _note_attempt(self, length: int, is_serious: bool) -> None:
        is_large = self._graph.size >= _TINY_GAINS_FROM
        is_gain = length < self._record - abs(self._record) * 1e-5 * is_large
        self._stagnant = 0 if is_gain else self._stagnant + is_serious
        self._record = min(length, self._record)

    def _improve_regions(self, context: RouteContext, long: LongTour) -> None:
        graph = self._graph
        size, members = _PASSES[min(self._passes, len(_PASSES) - 1)]
        follows_first_pass = self._passes == 1 and not self._regions
        self._regions = self._regions or divide(graph.costs.points, size, context.rng)
        try:
            if follows_first_pass:
                long.shorten_longest_legs(context)
            else:
                for _ in range(min(len(self._regions), 1 + graph.size // (size * members))):
                    context.evaluations += long.improve(context, self._regions[-1], members)
                    self._regions.pop()
        finally:  # a time limit must not waste the regions that are done
            lengths = graph.lengths(long.order[np.newaxis])
            self.scores = graph.scores(lengths)
            offer_best(context, graph, long.order[np.newaxis])
        if not self._regions:
            self._passes += 1
            self._note_attempt(lengths[0], self._passes >= len(_PASSES))

    def population(self) -> Array:
        if self._round is not None:
            tours = self._round.population.tours()
        else:
            tours = self._first if self._long is None else self._long.order[np.newaxis]
        return np.array([self._graph.to_problem(tour) for tour in tours])

    def has_converged(self, stagnation: int) -> bool:
        size = self._graph.size
        if self._graph.costs.split and self._rounds and self._round and self._round.is_over:
            members = sum(map(self._population_size, range(self._rounds + 1)))
            if members * size**2 > _ONE_WAY_WORK:
                return True
        has_long_rounds = size >= (_LONG_ONE_WAY_FROM if self._graph.costs.split else _LONG_FROM)
        return self._stagnant >= (1 if size <= 20 or has_long_rounds else 3)

    def restart(self, context: RouteContext, settings: Settings) -> None:
        self._stagnant = 0
