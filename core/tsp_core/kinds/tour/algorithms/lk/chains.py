"""Takes tours to a local optimum and applies double-bridge kicks to them, on several threads."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.jit.randomness import below, new_stream
from tsp_core.jit.threads import next_task
from tsp_core.kinds.tour.algorithms.lk.array_tour import (
    LOG_SIZE,
    LOGGED,
    WAITING,
    ArrayTour,
    activate,
    new_tour,
    next_active,
    node_at,
    reverse_path,
    undo,
)
from tsp_core.kinds.tour.algorithms.lk.moves import Trail, improve_edge, new_trail
from tsp_core.kinds.tour.algorithms.moves import copy_into
from tsp_core.kinds.tour.costs import Costs, cost
from tsp_core.kinds.tour.neighbours import Neighbours

_WALK = 12


class Scratch(NamedTuple):
    """Holds the scratch buffers of one thread."""

    tour: ArrayTour
    trail: Trail
    stream: Array
    cuts: Array


def new_scratch(size: int, breadths: tuple[int, ...], depth: int) -> Scratch:
    return Scratch(new_tour(size), new_trail(breadths, depth), new_stream(), np.empty(16, np.int64))


@kernel
def improve_tours(
    costs: Costs,
    near: Neighbours,
    tours: Array,
    unsettled: Array,
    trusted: Array,
    seeds: Array,
    searches: int,
    kicks: int,
    scratch: Scratch,
    counter: Array,
) -> None:
    """Search from up to `searches` of each tour's `unsettled` nodes.

    A tour that has no unsettled node left is then kicked `kicks` times. No search begins by
    removing a `trusted` edge; those are given as two partners for each node, or for none.
    """
    tour = scratch.tour
    while True:
        row = next_task(counter)
        if row >= len(tours):
            return
        scratch.stream[0] = seeds[row]
        copy_into(tour.order, tours[row])
        for slot in range(costs.size):
            node = signed(tour.order[slot])
            tour.position[node] = slot
            if unsettled[row, node]:
                unsettled[row, node] = False
                activate(tour, node)
        _settle(costs, near, trusted, scratch, searches, np.iinfo(np.int64).max)
        for _ in range(0 if tour.counts[WAITING] else kicks):
            _kick_and_settle(costs, near, trusted, scratch)
        while tour.counts[WAITING]:
            unsettled[row, next_active(tour)] = True
        copy_into(tours[row], tour.order)


@helper
def _settle(
    costs: Costs, near: Neighbours, trusted: Array, scratch: Scratch, searches: int, undoing: int
) -> int:
    """Search from up to `searches` of the queued nodes, and return the total gain.

    Stop early at a gain of exactly `undoing`, which almost surely means that a kick was undone.
    """
    total, tour = 0, scratch.tour
    for _ in range(searches):
        if tour.counts[WAITING] == 0 or total == undoing:
            break
        node = next_active(tour)
        for direction in range(-1, 2, 2):
            behind = node_at(tour, tour.position[node] - direction)
            if len(trusted) and (trusted[node, 0] == behind or trusted[node, 1] == behind):
                continue
            gain = improve_edge(costs, near, tour, scratch.trail, node, direction)
            total += gain
            if gain:
                break
    return total


@inline
def _kick_and_settle(costs: Costs, near: Neighbours, trusted: Array, scratch: Scratch) -> None:
    tour = scratch.tour
    tour.counts[LOGGED] = 0
    loss = _double_bridge(costs, near, tour, scratch.cuts, scratch.stream)
    # The searches are limited so that the log of their reversals cannot overflow.
    gain = _settle(costs, near, trusted, scratch, LOG_SIZE // len(scratch.trail.flips), loss)
    while tour.counts[WAITING]:
        next_active(tour)
    if gain < loss:
        undo(tour)


@helper
def _double_bridge(
    costs: Costs, near: Neighbours, tour: ArrayTour, cuts: Array, stream: Array
) -> int:
    """Apply a double-bridge kick, and return the length that it adds.

    A random walk picks four edges to cut, and the segments A B C D become A D C B.
    """
    node, found = below(stream, costs.size), 0
    for _ in range(12):
        slot = signed(tour.position[node])
        is_usable = cost(costs, node, node_at(tour, slot + 1)) > -costs.penalty // 2
        for earlier in range(found):
            is_usable &= cuts[earlier] != slot
        if is_usable:
            rank, found = found, found + 1
            while rank > 0 and cuts[rank - 1] > slot:
                cuts[rank], rank = cuts[rank - 1], rank - 1
            cuts[rank] = slot
            if found == 4:
                return _bridge(costs, tour, cuts)
        for _ in range(1 + below(stream, _WALK)):
            node = signed(near.nodes[unsigned(node), below(stream, near.nodes.shape[1])])
    return 0


@inline
def _bridge(costs: Costs, tour: ArrayTour, cuts: Array) -> int:
    ends, starts, loss = cuts[4:8], cuts[8:12], 0  # the nodes before and after each cut
    for cut in range(4):
        ends[cut], starts[cut] = node_at(tour, cuts[cut]), node_at(tour, cuts[cut] + 1)
    for cut in range(4):
        loss += cost(costs, ends[cut], starts[cut ^ 2]) - cost(costs, ends[cut], starts[cut])
        activate(tour, ends[cut])
        activate(tour, starts[cut])
    reverse_path(tour, ends[0], starts[0], ends[3])
    outside = ends[0]
    for cut in range(3, 0, -1):
        reverse_path(tour, outside, ends[cut], starts[cut - 1])
        outside = ends[cut]
    return loss
