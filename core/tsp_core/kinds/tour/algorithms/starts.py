"""Makes starting tours that respect the constraints, and offers the best tour to the run."""

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.problem import VIOLATION
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.construction import keep_locks
from tsp_core.kinds.tour.algorithms.moves import ANY_MOVE, walk
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.operators.permutations import random_permutations

_MENDING_ROUNDS = 300
_TRIES_PER_ROUND = 20_000


def random_tours(context: Context[TourProblem], count: int) -> Array:
    """Return random tours that contain the locked legs.

    The first tour also avoids the forbidden legs, if a way to do so is found.
    """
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
        # At these temperatures lengths hardly count. Cooling makes broken constraints count.
        temperature = costs.penalty * 0.3 * 0.9 ** (round_number % 15)
        walk(costs, ANY_MOVE, temperature, _TRIES_PER_ROUND, context.stream, wanderer, best)
        if problem.score(best[np.newaxis])[0, VIOLATION] < broken:
            tours[0] = best
        context.poll()
    return tours


def first_in_sight(graph: Graph) -> Array:
    """Return a batch of one tour in node order, as a result for runs that end very early."""
    tours = np.arange(graph.size, dtype=np.int32)[np.newaxis]
    keep_locks(graph.costs, tours)
    return tours


def offer_best(context: Context[TourProblem], graph: Graph, tours: Array) -> None:
    lengths = graph.lengths(tours)
    if context.would_improve(graph.scores(lengths)):
        context.offer(graph.to_problem(tours[lengths.argmin()]))
