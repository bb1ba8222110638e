"""Converts a tour problem to the graph that the fast searches need.

The graph is symmetric: with one-way costs, each stop is split into an arrival and a departure
(Jonker and Volgenant, 1983). Stops at the same place are one node, and nodes are numbered along a
Hilbert curve, so that neighbours in space are neighbours in memory.
"""

import numpy as np

from tsp_core.engine.problem import Immutable
from tsp_core.jit.decorators import Array, kernel
from tsp_core.kinds.tour.costs import NOBODY, Costs, scores_of, tabulated, tour_costs
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.problem import TourProblem

MIN_NODES = 8
_HILBERT_BITS = 31


@Immutable.register
class Graph:
    def __init__(
        self, problem: TourProblem, merges_duplicates: bool = True, costs: Costs | None = None
    ) -> None:
        """Build the graph. Any `costs` replace the problem's, and must keep tour lengths."""
        costs, self._km_per_unit = costs or problem.costs, problem.km_per_unit
        self.stops = np.empty(0, int)  # the stop of each node, if there are coordinates
        # `_node_of` maps each node of the problem's tours to a node of the graph.
        self._node_of = np.arange(costs.size)
        if costs.directed:
            costs = costs._replace(
                size=2 * costs.size,
                plain=False,
                directed=False,
                split=True,
                locks=costs.locks + costs.size,
            )
        elif problem.matrix is None:
            stops, node_of = _distinct_stops_in_curve_order(problem, merges_duplicates)
            self.stops = stops
            self._node_of = np.append(node_of, len(stops))[: costs.size]
            renumbered = np.append(self._node_of, NOBODY).astype(np.int32)
            costs = costs._replace(
                size=len(stops) + (costs.dummy != NOBODY),
                points=costs.points[stops],
                dummy=NOBODY if costs.dummy == NOBODY else len(stops),
                is_special=costs.is_special[np.append(stops, len(problem))],
                partners=renumbered[costs.partners[np.append(stops, len(problem))]],
            )
        self.costs = tabulated(costs)
        self.size = costs.size

    @property
    def problem_size(self) -> int:
        return len(self._node_of)

    def stop_of_each_node(self) -> Array:
        if self.costs.split:
            return np.arange(self.size) // 2
        stops = np.empty(self.size, int)
        stops[self._node_of] = np.arange(self.problem_size)
        return stops

    def lengths(self, tours: Array) -> Array:
        totals = np.empty(len(tours), np.int64)
        tour_costs(self.costs, tours, totals)
        return totals

    def scores(self, lengths: Array) -> Array:
        return scores_of(lengths, self.costs, self._km_per_unit)

    def to_problem(self, tour: Array) -> Array:
        """Convert a tour of the graph to a tour of the problem."""
        if self.costs.split:
            arrival = int(np.argmax(tour == 0))
            stops = tour[tour % 2 == 0] // 2
            return np.ascontiguousarray(stops[::-1] if tour[arrival - 1] == 1 else stops)
        position = np.empty(self.size, np.int64)
        position[tour] = np.arange(self.size)
        if self.size < len(self._node_of):
            return np.argsort(position[self._node_of], kind="stable").astype(np.int32)
        result = np.empty(self.size, np.int32)
        result[position[self._node_of]] = np.arange(self.size)
        return result

    def from_problem(self, tour: Array) -> Array:
        if self.costs.split:
            return np.column_stack([2 * tour, 2 * tour + 1]).ravel().astype(np.int32)
        nodes = self._node_of[tour]
        return nodes[np.sort(np.unique(nodes, return_index=True)[1])].astype(np.int32)


def _distinct_stops_in_curve_order(
    problem: TourProblem, merges_duplicates: bool
) -> tuple[Array, Array]:
    """Return the stop that each node stands for, and the node of each stop."""
    points = problem.stops.points if problem.on_globe else problem.costs.points[:, :2]
    span = np.ptp(points, axis=0).max() or 1.0
    cells = ((points - points.min(axis=0)) / span * (2**_HILBERT_BITS - 1)).astype(np.int64)
    keys = np.empty(len(points), np.int64)
    _hilbert_keys(cells, keys)
    order = np.argsort(keys, kind="stable")

    repeats = (
        np.append(False, (points[order[1:]] == points[order[:-1]]).all(axis=1)) & merges_duplicates
    )
    if problem.rule not in (Rule.PLANE, Rule.SPHERE):
        # Rounded distances can make it shorter to pass a place twice, so two copies stay.
        repeats[1:] &= repeats[:-1].copy()
    constrained = np.isin(order, list(problem.constraints.stops))
    repeats &= ~(constrained | np.roll(constrained, 1))
    # A stop with constraints may need its duplicates on the way; tiny graphs suit no search.
    if problem.constraints.forbidden or len(points) - repeats.sum() < MIN_NODES:
        repeats[np.flatnonzero(repeats)[: MIN_NODES + 2 * len(problem.constraints.forbidden)]] = (
            False
        )
    node_of = np.empty(len(points), np.int64)
    node_of[order] = np.cumsum(~repeats) - 1
    return order[~repeats], node_of


@kernel
def _hilbert_keys(cells: Array, keys: Array) -> None:
    for row in range(len(cells)):
        x, y, key = cells[row, 0], cells[row, 1], 0
        for bit in range(_HILBERT_BITS - 1, -1, -1):
            right, upper = (x >> bit) & 1, (y >> bit) & 1
            key = 4 * key + ((3 * right) ^ upper)
            # The lower quadrants hold the curve transposed, and the lower right one mirrored too.
            lower = upper - 1
            mirror = -right & lower
            transpose = (x ^ y) & lower
            x, y = x ^ mirror ^ transpose, y ^ mirror ^ transpose
        keys[row] = key
