"""Builds tours, takes them to a local optimum, and kicks them out of it again, on every core."""

from typing import NamedTuple

import numpy as np

from tsp_core.algorithms.lk.moves import Trail, improve_edge, new_trail
from tsp_core.algorithms.lk.ring import (
    LOG_SIZE,
    LOGGED,
    WAITING,
    Ring,
    new_ring,
    next_awake,
    node_at,
    reverse_path,
    undo,
    wake,
)
from tsp_core.compiled import Array, helper, inline, kernel, signed, unsigned
from tsp_core.operators.tour_moves import copy_into
from tsp_core.problems.costs import Costs, cost
from tsp_core.problems.neighbours import Neighbours
from tsp_core.randomness import below, new_stream
from tsp_core.threads import next_task

_WALK = 12


class Forge(NamedTuple):
    """One thread's scratch space."""

    ring: Ring
    trail: Trail
    stream: Array
    cuts: Array


def new_forge(size: int, breadths: tuple[int, ...], depth: int) -> Forge:
    return Forge(new_ring(size), new_trail(breadths, depth), new_stream(), np.empty(16, np.int64))


@kernel
def improve_tours(
    costs: Costs,
    near: Neighbours,
    tours: Array,
    unsettled: Array,
    seeds: Array,
    searches: int,
    kicks: int,
    forge: Forge,
    counter: Array,
) -> None:
    """Search from up to `searches` of each tour's `unsettled` nodes; if none is left, kick it."""
    ring = forge.ring
    while True:
        row = next_task(counter)
        if row >= len(tours):
            return
        forge.stream[0] = seeds[row]
        copy_into(ring.order, tours[row])
        for slot in range(costs.size):
            node = signed(ring.order[slot])
            ring.position[node] = slot
            if unsettled[row, node]:
                unsettled[row, node] = False
                wake(ring, node)
        _settle(costs, near, ring, forge.trail, searches, np.iinfo(np.int64).max)
        for _ in range(0 if ring.counts[WAITING] else kicks):
            _kick_and_settle(costs, near, forge)
        while ring.counts[WAITING]:
            unsettled[row, next_awake(ring)] = True
        copy_into(tours[row], ring.order)


@helper
def _settle(
    costs: Costs, near: Neighbours, ring: Ring, trail: Trail, searches: int, undoing: int
) -> int:
    """Returns the gain. A gain of exactly `undoing` has almost surely just undone a kick."""
    total = 0
    for _ in range(searches):
        if ring.counts[WAITING] == 0 or total == undoing:
            break
        node = next_awake(ring)
        for direction in range(-1, 2, 2):
            gain = improve_edge(costs, near, ring, trail, node, direction)
            total += gain
            if gain:
                break
    return total


@inline
def _kick_and_settle(costs: Costs, near: Neighbours, forge: Forge) -> None:
    ring = forge.ring
    ring.counts[LOGGED] = 0
    loss = _double_bridge(costs, near, ring, forge.cuts, forge.stream)
    # So few searches that the log of their reversals cannot overflow.
    gain = _settle(costs, near, ring, forge.trail, LOG_SIZE // len(forge.trail.flips), loss)
    while ring.counts[WAITING]:
        next_awake(ring)
    if gain < loss:
        undo(ring)


@helper
def _double_bridge(costs: Costs, near: Neighbours, ring: Ring, cuts: Array, stream: Array) -> int:
    """Cut four edges that a random walk finds, and turn A B C D into A D C B. Returns the loss."""
    node, found = below(stream, costs.size), 0
    for _ in range(12):
        slot = signed(ring.position[node])
        is_usable = cost(costs, node, node_at(ring, slot + 1)) > -costs.penalty // 2
        for earlier in range(found):
            is_usable &= cuts[earlier] != slot
        if is_usable:
            rank, found = found, found + 1
            while rank > 0 and cuts[rank - 1] > slot:
                cuts[rank], rank = cuts[rank - 1], rank - 1
            cuts[rank] = slot
            if found == 4:
                return _bridge(costs, ring, cuts)
        for _ in range(1 + below(stream, _WALK)):
            node = signed(near.nodes[unsigned(node), below(stream, near.nodes.shape[1])])
    return 0


@inline
def _bridge(costs: Costs, ring: Ring, cuts: Array) -> int:
    ends, starts, loss = cuts[4:8], cuts[8:12], 0  # the nodes before and after each cut
    for cut in range(4):
        ends[cut], starts[cut] = node_at(ring, cuts[cut]), node_at(ring, cuts[cut] + 1)
    for cut in range(4):
        loss += cost(costs, ends[cut], starts[cut ^ 2]) - cost(costs, ends[cut], starts[cut])
        wake(ring, ends[cut])
        wake(ring, starts[cut])
    reverse_path(ring, ends[0], starts[0], ends[3])
    outside = ends[0]
    for cut in range(3, 0, -1):
        reverse_path(ring, outside, ends[cut], starts[cut - 1])
        outside = ends[cut]
    return loss
