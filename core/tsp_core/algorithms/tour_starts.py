"""First tours, random or good, that respect the demands."""

import numpy as np

from tsp_core.algorithms.base import Context
from tsp_core.compiled import Array
from tsp_core.operators.construction import keep_locks, nearest_neighbour_tour
from tsp_core.operators.permutations import random_permutations
from tsp_core.operators.tour_moves import ANY_MOVE, two_opt, walk
from tsp_core.problems.base import VIOLATION
from tsp_core.problems.graph import Graph
from tsp_core.problems.neighbours import Neighbours
from tsp_core.problems.tour import TourProblem

_MENDING_ROUNDS = 300
_TRIES_PER_ROUND = 20_000


def random_tours(context: Context[TourProblem], count: int) -> Array:
    """All keep the locked legs. The first also avoids forbidden legs, if a way can be found."""
    problem, costs = context.problem, context.problem.costs
    tours = random_permutations(count, costs.size, context.stream)
    keep_locks(costs, tours)
    if costs.plain:
        return tours
    wanderer, best = tours[0].copy(), np.empty_like(tours[0])
    for round_number in range(_MENDING_ROUNDS):
        broken = problem.score(tours[:1])[0, VIOLATION]
        if broken == 0:
            break
        # So hot that lengths hardly count, and cooling until only broken demands do.
        temperature = costs.penalty * 0.3 * 0.9 ** (round_number % 15)
        walk(costs, ANY_MOVE, temperature, _TRIES_PER_ROUND, context.stream, wanderer, best)
        if problem.score(best[np.newaxis])[0, VIOLATION] < broken:
            tours[0] = best
        context.poll()
    return tours


def good_tours(context: Context[TourProblem], graph: Graph, near: Neighbours, count: int) -> Array:
    """Randomised nearest-neighbour tours of the graph, uncrossed by 2-opt."""
    tours, waiting = np.empty((count, graph.size), np.int32), np.empty((graph.size, 2), np.int32)
    for tour in tours:
        nearest_neighbour_tour(graph.costs, near, context.stream, waiting, tour)
    keep_locks(graph.costs, tours)
    if context.best is None:  # something to show, and to return when time is short
        context.offer(graph.to_problem(tours[0]))
    two_opt(graph.costs, near, tours, context.poll)
    return tours
