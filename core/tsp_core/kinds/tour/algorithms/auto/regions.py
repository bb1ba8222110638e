"""Improves a very long tour one region at a time.

Within a region, each stretch that the tour spends outside it becomes a locked leg. That makes a
small problem of the usual kind, whose every solution is a tour of the whole.
"""

import numpy as np

from tsp_core.jit.decorators import Array, kernel
from tsp_core.kinds.tour.algorithms.auto.rounds import Round, good_tours, new_local_search
from tsp_core.kinds.tour.algorithms.lk.local_search import Effort, LocalSearch, SearchContext
from tsp_core.kinds.tour.constraints import RouteConstraints
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.neighbours import nearest_neighbours
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops

_BORDER_WIDTH = 18  # in typical legs
_LONGEST_LEGS = 100
_DEEP = Effort((5, 5, 5, 5), 50)


def divide(points: Array, size: int, rng: np.random.Generator) -> list[Array]:
    """Divide the points into compact regions of about `size`, with new borders on each call.

    The first regions lie along the borders between the others, so they are best improved last.
    """
    axes = np.linalg.qr(rng.standard_normal((3, 3)))[0]
    if not points[:, 2].any():
        axes[:2, :2] = np.linalg.qr(rng.standard_normal((2, 2)))[0]
        axes[:, 2] = 0
    turned = np.einsum("ji,nj->in", axes, points)
    regions, waiting = [], [np.arange(len(points))]
    is_near_border = np.zeros(len(points), bool)
    while waiting:
        nodes = waiting.pop()
        parts = round(len(nodes) / size)
        if parts <= 1:
            regions.append(nodes)
            continue
        along = turned[np.ptp(turned[:, nodes[:: 1 + len(nodes) // 500]], axis=1).argmax(), nodes]
        cut = int(
            len(nodes)
            * (
                rng.integers(max(1, parts // 3), parts - parts // 3 + (parts > 2))
                + rng.uniform(-0.2, 0.2)
            )
            / parts
        )
        margin = min(int(_BORDER_WIDTH / 2 * len(nodes) ** 0.5), cut, len(nodes) - 1 - cut)
        order = along.argpartition([cut - margin, cut, cut + margin])
        is_near_border[nodes[order[cut - margin : cut + margin]]] = True
        waiting += [nodes[order[:cut]], nodes[order[cut:]]]
    borders = np.flatnonzero(is_near_border)  # in the order of the curve, so each piece is compact
    pieces = np.array_split(borders, 1 + len(borders) // size) if len(borders) > 100 else []
    return pieces + regions


class LongTour:
    def __init__(self, problem: TourProblem, graph: Graph, order: Array) -> None:
        self._problem, self._graph = problem, graph
        self.order, self._position = order.copy(), np.empty_like(order)
        self._position[order] = np.arange(len(order))

    def improve(self, context: SearchContext, region: Array, members: int) -> int:
        """Improve one region with a population of `members`. Return the number of tours tried."""
        slots = np.sort(self._position[region])
        graph = Graph(self._problem_within(slots))
        local_search, present = (
            new_local_search(graph, context),
            graph.from_problem(np.arange(len(slots))),
        )
        tours, tried = np.concatenate(list(good_tours(context, local_search, members))), members
        if members > 2:
            current = Round(local_search, tours, present[np.newaxis], patience=0)
            while not current.is_over:
                tried += sum(current.advance(context))
                context.poll()
            tours = current.population.best_tour()[np.newaxis]
        tours = np.vstack([tours, present])
        visits = graph.to_problem(tours[graph.lengths(tours).argmin()])
        order = np.empty_like(self.order)
        _splice(self.order, slots, visits, order, self._position)
        self.order = order
        return tried

    def shorten_longest_legs(self, context: SearchContext) -> None:
        """Search deeply from the longest legs, since no region can remove a leg that leaves it."""
        costs, tours = self._graph.costs, self.order[np.newaxis].copy()
        points = costs.points.take(self.order, 0, mode="clip")  # the dummy node has no place
        lengths = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
        slots = np.argpartition(-lengths, _LONGEST_LEGS)[:_LONGEST_LEGS]
        is_end = np.zeros(costs.size, bool)
        is_end[self.order[slots]] = is_end[self.order[slots - 1]] = True
        near = nearest_neighbours(costs, 6, around=True, pool=context.pool)
        LocalSearch(costs, near, _DEEP).improve(context, tours, start_at=is_end)
        self.order = tours[0]
        self._position[self.order] = np.arange(costs.size)

    def _problem_within(self, slots: Array) -> TourProblem:
        """Return the subproblem of the stops at the tour positions `slots`, in tour order."""
        problem, stops = self._problem, self._graph.stops[self.order[slots]]
        leaving = np.flatnonzero(np.diff(slots, append=slots[0] + len(self.order)) > 1).tolist()
        outside = {(stop, (stop + 1) % len(slots)) for stop in leaving}
        constraints = RouteConstraints()
        if problem.constraints.locked or problem.constraints.forbidden:
            new_index = np.full(len(problem), -1)
            new_index[stops] = np.arange(len(stops))
            constraints = problem.constraints.renumbered(new_index)
        forbidden = tuple(
            leg for leg in constraints.forbidden if outside.isdisjoint((leg, leg[::-1]))
        )
        constraints = RouteConstraints(locked=(*constraints.locked, *outside), forbidden=forbidden)
        return TourProblem(
            Stops.at(problem.stops.points[stops]), problem.rule, None, constraints, problem.unit
        )


@kernel
def _splice(old: Array, slots: Array, visits: Array, new: Array, position: Array) -> None:
    """Visit the nodes at `slots` in a new order, keeping the stretches between them."""
    size, count, filled = len(old), len(slots), 0
    for visit in range(count):
        here, there = visits[visit], visits[(visit + 1) % count]
        step, length = 1, 1
        if there == (here + 1) % count:
            length = (slots[there] - slots[here]) % size
        elif here == (there + 1) % count:
            step, length = -1, (slots[here] - slots[there]) % size
        for offset in range(length):
            slot = slots[here] + step * offset
            new[filled] = old[slot - size if slot >= size else slot]
            position[new[filled]] = filled
            filled += 1
