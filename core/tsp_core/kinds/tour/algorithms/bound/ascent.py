"""Finds node penalties on a sparse graph, and proves the bound that they give over all edges."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from tsp_core.engine.problem import VALUE
from tsp_core.jit.decorators import Array
from tsp_core.jit.threads import ThreadPool
from tsp_core.kinds.tour.algorithms.bound import trees
from tsp_core.kinds.tour.algorithms.bound.assignment import assign, is_worth_assigning
from tsp_core.kinds.tour.algorithms.construction import nearest_neighbour_tours
from tsp_core.kinds.tour.costs import Costs, tour_costs
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.exact import MOST_EXACT_STOPS
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.neighbours import Neighbours, nearest_neighbours
from tsp_core.kinds.tour.problem import TourProblem

MAX_BOUND_STOPS = 200_000  # the proof looks at every pair
_NODES_PER_SLICE = 200_000
_PAIRS_PER_SLICE = 10_000_000
_NODE_STEPS = 25_000_000
# Each phase of the ascent has a share of the iterations and a first step size.
# Distant clusters need node penalties that are many times the length of a typical leg.
_CLIMBS = ((0.02, 0.1), (0.03, 1), (0.05, 3), (0.1, 3), (0.65, 3), (0.15, 0.03))


class Ascent:
    def __init__(self, costs: Costs, poll: Callable[[], None]) -> None:
        self._costs, self._poll, size = costs, poll, costs.size
        near = nearest_neighbours(costs, 10, around=True, poll=poll)
        # Tours connect everything, and hold the locked edges that neighbour lists leave out.
        tours = nearest_neighbour_tours(costs, near, np.arange(2, dtype=np.uint64), ThreadPool(1))
        usable = near.costs[np.abs(near.costs) < costs.penalty // 2]
        self.typical = float(np.abs(usable).mean()) / 2 if usable.any() else 1.0
        self.ceiling = self.typical * 20 * size
        self._pairs = np.empty(0, np.int64)
        self.add_edges(np.repeat(np.arange(size), near.nodes.shape[1]), near.nodes.ravel())
        self.add_edges(tours.ravel(), np.roll(tours, 1, axis=1).ravel())
        self.tree, self.penalties = trees.new_tree(size), np.zeros(size)

    def add_edges(self, firsts: Array, seconds: Array) -> None:
        size, firsts, seconds = self._costs.size, firsts.astype(np.int64), seconds.astype(np.int64)
        pairs = np.sort(
            np.concatenate([self._pairs, firsts * size + seconds, seconds * size + firsts])
        )
        self._pairs = pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        self.edges = trees.Edges(
            np.searchsorted(pairs, np.arange(size + 1) * size), pairs % size, np.empty(len(pairs))
        )
        trees.price_edges(self._costs, self.ceiling, self.edges)

    def climb(self, iterations: int, first_step: float, last_step: float) -> None:
        state, record = np.zeros((4, self._costs.size)), -math.inf
        state[0] = state[2] = self.penalties
        steps = self.typical * np.geomspace(first_step, last_step, iterations)
        for piece in np.array_split(steps, 1 + iterations * self._costs.size // _NODES_PER_SLICE):
            record = trees.ascend(self.edges, self.tree, piece, record, state)
            self._poll()
        self.penalties = state[2]

    def proven(self) -> float:
        """Return the bound that the node penalties prove over all edges, in scaled costs.

        Any edge of the minimum 1-tree that the sparse graph lacks is added to it.
        """
        costs, tree, stride = self._costs, self.tree, 1 + _PAIRS_PER_SLICE // self._costs.size
        for first in range(0, costs.size, stride):
            trees.span_dense(costs, self.ceiling, self.penalties, tree, first, first + stride)
            self._poll()
        self.add_edges(np.append([0, 0], np.arange(2, costs.size)), tree.parent)
        terms = np.concatenate([tree.price, -2 * self.penalties, [costs.locks * self.ceiling]])
        return math.fsum(terms) - 1e-15 * np.abs(terms).sum()


def alpha_nearest(
    costs: Costs, count: int, poll: Callable[[], None], steps: int = 100
) -> Neighbours:
    """Return each node's `count` best neighbours by α-nearness, sorted by cost."""
    ascent = Ascent(costs, poll)
    ascent.climb(min(steps, max(10, 3_000_000 // costs.size)), 0.05, 0.005)
    edges, alphas = ascent.edges, np.empty(len(ascent.edges.others))
    trees.alpha_values(edges, ascent.penalties, ascent.tree, alphas)
    alphas[edges.prices < -ascent.ceiling / 2] = np.inf  # a locked edge is always there
    owners = np.repeat(np.arange(costs.size), np.diff(edges.bounds))
    ranked = np.lexsort((alphas + 1e-6 * edges.prices, owners))
    nodes = edges.others[
        ranked[edges.bounds[:-1, np.newaxis] + np.arange(min(count, costs.size - 3))]
    ]
    pairs = np.stack(np.broadcast_arrays(np.arange(costs.size)[:, np.newaxis], nodes), -1).astype(
        np.int32
    )
    doubled = np.empty(nodes.size, np.int64)
    tour_costs(costs._replace(locks=0), pairs.reshape(-1, 2), doubled)  # there and back
    prices = doubled.reshape(nodes.shape) // 2
    by_cost = prices.argsort(axis=1, kind="stable")
    return Neighbours(
        np.take_along_axis(nodes, by_cost, 1).astype(np.int32),
        np.take_along_axis(prices, by_cost, 1),
    )


def lower_bounds(problem: TourProblem, poll: Callable[[], None] = lambda: None) -> Iterator[float]:
    """Yield rising lower bounds on the route's length. Too large a problem yields none."""
    if (optimum := problem.obvious_optimum()) is not None:
        yield float(optimum[1][VALUE])
        return
    if len(problem) <= MOST_EXACT_STOPS:
        yield float(problem.exact_optimum()[1][VALUE])
        return
    if len(problem) > MAX_BOUND_STOPS:
        return
    is_rounded = problem.rule not in (Rule.PLANE, Rule.SPHERE, Rule.MATRIX)
    is_whole = is_rounded or (
        problem.matrix is not None and bool((problem.matrix == problem.matrix.round()).all())
    )
    best = -math.inf
    for scaled in _scaled_bounds(problem, not is_rounded and problem.costs.plain, poll):
        bound = scaled / (problem.costs.scale * problem.km_per_unit)
        if bound > best:
            best = bound
            yield float(math.ceil(bound)) if is_whole else bound


def _scaled_bounds(
    problem: TourProblem, merges_duplicates: bool, poll: Callable[[], None]
) -> Iterator[float]:
    if is_worth_assigning(problem.costs):
        yield assign(problem.costs, poll)[-1]
    costs = Graph(problem, merges_duplicates).costs
    ascent, most = Ascent(costs, poll), min(max(_NODE_STEPS // costs.size, 300), 12_000)
    for share, first_step in _CLIMBS if costs.size < 30_000 else [(1, 0.1)]:
        iterations = int(share * most)
        ascent.climb(iterations, first_step, 0.1 / iterations)
        yield ascent.proven()


def meets_bound(length: float, bound: float | None) -> bool:
    """Tell whether a lower bound proves a length optimal, allowing for rounding errors.

    Whole numbers have none, so then even one unit in billions counts.
    """
    if bound is None:
        return False
    return length - bound <= (0 if length % 1 == bound % 1 == 0 else 1e-9 * abs(length))
