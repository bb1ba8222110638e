"""Builds starting tours, and repairs any tour so that it contains its locked legs."""

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed
from tsp_core.jit.randomness import below, new_stream, uniform
from tsp_core.jit.threads import ThreadPool, next_task
from tsp_core.kinds.tour.algorithms.moves import copy_into
from tsp_core.kinds.tour.costs import LOCK_SLOTS, NOBODY, Costs, cost
from tsp_core.kinds.tour.distances import MATRIX
from tsp_core.kinds.tour.neighbours import Neighbours

_CURVE_REACH = 24
_VISITED = -2
_NO_ODDS = np.empty((0, 0))


def nearest_neighbour_tours(
    costs: Costs, near: Neighbours, seeds: Array, pool: ThreadPool, odds: Array = _NO_ODDS
) -> Array:
    """Build a tour for each seed. With `odds`, each step draws a neighbour by them."""
    tours = np.empty((len(seeds), costs.size), np.int32)

    def work(_: int, counter: Array) -> None:
        _build_all(
            costs,
            near,
            odds,
            seeds,
            new_stream(),
            np.empty((costs.size, 2), np.int32),
            tours,
            counter,
        )

    pool.share(work, len(tours))
    keep_locks(costs, tours)
    return tours


def greedy_tour(costs: Costs, pool: ThreadPool) -> Array:
    """Build a tour of a cost matrix that always goes on to the nearest node."""
    nobody = Neighbours(np.empty((costs.size, 0), np.int32), np.empty((costs.size, 0), np.int64))
    return nearest_neighbour_tours(costs, nobody, np.zeros(1, np.uint64), pool)[0]


@kernel
def _build_all(
    costs: Costs,
    near: Neighbours,
    odds: Array,
    seeds: Array,
    stream: Array,
    waiting: Array,
    tours: Array,
    counter: Array,
) -> None:
    while True:
        row = next_task(counter)
        if row >= len(tours):
            return
        stream[0] = seeds[row]
        _build(costs, near, odds, stream, waiting, tours[row])


@inline
def _build(
    costs: Costs, near: Neighbours, odds: Array, stream: Array, waiting: Array, tour: Array
) -> None:
    """Build a nearest-neighbour tour from a random node, sometimes skipping the nearest.

    `waiting` is a scratch buffer of shape (size, 2). It holds the unvisited nodes as a circular
    doubly linked list in numerical order.
    """
    size = costs.size
    for node in range(size):
        waiting[node, 0], waiting[node, 1] = node - 1, node + 1
    waiting[0, 0], waiting[size - 1, 1] = size - 1, 0
    node = below(stream, size) & ~signed(costs.split)
    for slot in range(size):
        tour[slot] = node
        lower, higher = waiting[node, 0], waiting[node, 1]
        waiting[lower, 1], waiting[higher, 0] = higher, lower
        waiting[node, 0] = _VISITED
        following, total = _locked_onward(costs, waiting, node), 0.0
        for rank in range(near.nodes.shape[1] if following == NOBODY else 0):
            if (
                waiting[near.nodes[node, rank], 0] != _VISITED
                and near.nodes[node, rank] != costs.dummy
            ):
                if len(odds):  # one pass draws among all, as in reservoir sampling
                    total += odds[node, rank]
                    is_drawn = uniform(stream) * total <= odds[node, rank]
                    following = near.nodes[node, rank] if is_drawn else following
                    continue
                following = near.nodes[node, rank]
                if below(stream, 8) > 0:
                    break
        if following == NOBODY and slot + 1 < size:
            following = _nearest_waiting(costs, waiting, node, lower, higher, size - slot - 1)
        node = following


@inline
def _locked_onward(costs: Costs, waiting: Array, node: int) -> int:
    if costs.split:
        return node ^ 1 if waiting[node ^ 1, 0] != _VISITED else NOBODY
    for slot in range(LOCK_SLOTS if costs.locks else 0):
        partner = signed(costs.partners[node, slot])
        if partner != NOBODY and waiting[partner, 0] != _VISITED:
            return partner
    return NOBODY


@helper
def _nearest_waiting(
    costs: Costs, waiting: Array, node: int, lower: int, higher: int, left: int
) -> int:
    """Return a near unvisited node. With a cost matrix, it is the nearest one.

    Nodes with coordinates are numbered along a Hilbert curve, so only those with similar numbers
    are searched.
    """
    reach = left // 2 + 1 if costs.rule == MATRIX else min(left, _CURVE_REACH)
    nearest, cheapest = lower, cost(costs, node, lower)
    for _ in range(reach):
        for other in (lower, higher):
            price = cost(costs, node, other)
            if price < cheapest and other != costs.dummy:
                nearest, cheapest = other, price
        lower, higher = waiting[lower, 0], waiting[higher, 1]
    return nearest


def keep_locks(costs: Costs, tours: Array) -> None:
    """Reorder each tour in place so that it contains every locked leg.

    Each chain of locked legs is placed where the tour first reaches an end of that chain.
    """
    if costs.locks == 0:
        return
    chained = np.full((costs.size, LOCK_SLOTS), NOBODY, np.int32)
    one_way = costs.directed or costs.split
    if one_way:  # column 0 leads forwards, column 1 backwards
        origins = np.flatnonzero(costs.partners[:, 0] != NOBODY)
        targets = costs.partners[origins, 0]
        if costs.split:
            arrivals = np.arange(0, costs.size, 2)
            origins = np.append(2 * origins + 1, arrivals)
            targets = np.append(2 * targets, arrivals + 1)
        chained[origins, 0], chained[targets, 1] = targets, origins
    else:
        chained[:] = costs.partners[: costs.size, :LOCK_SLOTS]
    _gather_chains(chained, one_way, tours, np.empty((2, costs.size), np.int32))


@kernel
def _gather_chains(chained: Array, one_way: bool, tours: Array, scratch: Array) -> None:
    gathered, placed = scratch[0], scratch[1]
    for row in range(len(tours)):
        for node in range(len(placed)):
            placed[node] = False
        count = 0
        for may_enter_anywhere in (False, True):  # the locks may form one whole loop, with no end
            for first in tours[row]:
                node = first if may_enter_anywhere or chained[first, 1] == NOBODY else NOBODY
                while node != NOBODY and not placed[node]:
                    gathered[count], placed[node] = node, True
                    count += 1
                    ahead = chained[node, 0]
                    node = (
                        ahead
                        if one_way or ahead == NOBODY or not placed[ahead]
                        else chained[node, 1]
                    )
        copy_into(tours[row], gathered)
