"""Searches for one Lin-Kernighan move, which is an improving chain of edge exchanges.

Removing an edge leaves a path from a free end to a fixed one. Each exchange links the free end to a
near node and cuts an edge there, which reverses a prefix of the path. The search only records the
lengths of those prefixes, and maps positions through them. The tour is changed only when a gain is
certain.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, signed, unsigned
from tsp_core.kinds.tour.algorithms.lk.array_tour import ArrayTour, activate, node_at, reverse_path
from tsp_core.kinds.tour.costs import Costs, cost
from tsp_core.kinds.tour.neighbours import Neighbours

MAX_DEPTH = 50
_MOST_OPTIONS = 8
# An option is a GAIN so far, the FREE end after it, and one to four prefix lengths, padded with 0.
GAIN, FREE, PREFIXES = range(3)
_OFFERED, _TAKEN, _FLIPS = range(3)


class Trail(NamedTuple):
    breadths: Array  # [level]: how many options to try; its length is the greatest depth
    options: Array  # [level, rank], best first
    levels: Array  # [level]: options _OFFERED and _TAKEN, and the _FLIPS made before it
    flips: Array  # the lengths of the prefixes reversed so far
    ends: Array


def new_trail(breadths: tuple[int, ...], depth: int) -> Trail:
    return Trail(
        breadths=np.array((breadths + (1,) * depth)[:depth]),
        options=np.empty((depth, _MOST_OPTIONS + 1, 6), np.int64),
        levels=np.empty((depth + 16, 3), np.int64),
        flips=np.empty(4 * depth + 16, np.int64),
        ends=np.empty(4 * depth + 16, np.int64),
    )


class _Path(NamedTuple):
    origin: int  # the slot of the free end before any exchange
    direction: int
    flips: int


@inline
def _first_place(tour: ArrayTour, path: _Path, node: int) -> int:
    place = (tour.position[unsigned(node)] - path.origin) * path.direction
    return place + len(tour.order) * (place < 0)


@inline
def _place_now(flips: Array, count: int, place: int) -> int:
    for flip in range(count):
        place = flips[flip] - 1 - place if place < flips[flip] else place
    return place


@inline
def _place_at_first(flips: Array, count: int, place: int) -> int:
    for flip in range(count - 1, -1, -1):
        length = flips[unsigned(flip)]
        place = length - 1 - place if place < length else place
    return place


@inline
def _cut_beside(tour: ArrayTour, path: _Path, flips: Array, first_place: int, place: int) -> int:
    """Return the node now at `place`, or -1 if its edge to the node at `first_place` is new."""
    other = _place_at_first(flips, path.flips, place)
    return (
        node_at(tour, path.origin + other * path.direction) if abs(other - first_place) == 1 else -1
    )


@inline
def _offer(
    options: Array, count: int, most: int, option: tuple[int, int, int, int, int, int]
) -> int:
    """Insert an option into a list that is sorted by gain, and return the new length."""
    rank = count
    while rank > 0 and options[rank - 1, GAIN] < option[GAIN]:
        for field in range(6):
            options[rank, field] = options[rank - 1, field]
        rank -= 1
    for field in range(6):
        options[rank, field] = option[field]
    return min(count + 1, most)


@inline
def _list_options(
    costs: Costs,
    near: Neighbours,
    tour: ArrayTour,
    trail: Trail,
    path: _Path,
    level: int,
    free: int,
    gain: int,
    floor: int,
) -> int:
    options, most, count = trail.options[level], trail.breadths[level], 0
    free_place = _first_place(tour, path, free)
    for rank in range(near.nodes.shape[1]):
        tied, left = (
            signed(near.nodes[unsigned(free), rank]),
            gain - near.costs[unsigned(free), rank],
        )
        if left <= floor:
            break
        first_place = _first_place(tour, path, tied)
        if abs(first_place - free_place) == 1:  # an edge of the tour, or one just removed
            continue
        place = _place_now(trail.flips, path.flips, first_place)
        if place < 2 or place == costs.size - 1:
            continue
        cut = _cut_beside(tour, path, trail.flips, first_place, place - 1)
        if cut >= 0 and not costs.split:
            count = _offer(
                options, count, most, (left + cost(costs, tied, cut), cut, place, 0, 0, 0)
            )
        if level == 0 or costs.split:
            cut = _cut_beside(tour, path, trail.flips, first_place, place + 1)
            if cut >= 0:
                left += cost(costs, tied, cut)
                count = _list_detours(
                    costs,
                    near,
                    tour,
                    trail,
                    path,
                    level,
                    count,
                    cut,
                    place + 1,
                    left - floor,
                    floor,
                )
    return count


@inline
def _list_detours(
    costs: Costs,
    near: Neighbours,
    tour: ArrayTour,
    trail: Trail,
    path: _Path,
    level: int,
    count: int,
    end: int,
    loop: int,
    room: int,
    floor: int,
) -> int:
    """Add the options that move a segment of the tour elsewhere, and return the new count.

    Cutting on the far side of the linked node closes the first `loop` places into a subtour, which
    a new edge from `end` must open again. This is the only move that suits one-way costs.
    """
    options, most = trail.options[level], trail.breadths[level]
    for rank in range(near.nodes.shape[1]):
        tied, left = signed(near.nodes[unsigned(end), rank]), room - near.costs[unsigned(end), rank]
        if left <= 0:
            break
        first_place = _first_place(tour, path, tied)
        place = _place_now(trail.flips, path.flips, first_place)
        if place >= loop - 1:
            continue
        cut = _cut_beside(tour, path, trail.flips, first_place, place + 1)
        if cut >= 0:
            gain = floor + left + cost(costs, tied, cut)
            count = _offer(options, count, most, (gain, cut, place + 1, loop, loop - place - 1, 0))
        cut = _cut_beside(tour, path, trail.flips, first_place, place - 1) if place > 0 else -1
        if cut >= 0 and not costs.split:
            gain = floor + left + cost(costs, tied, cut)
            count = _offer(options, count, most, (gain, cut, loop, loop - place, loop, place))
    return count


@inline
def improve_edge(
    costs: Costs, near: Neighbours, tour: ArrayTour, trail: Trail, free: int, direction: int
) -> int:
    """Apply an improving move that removes the edge between `free` and the node behind it.

    Return the gain, which is 0 if no such move was found.
    """
    origin = signed(tour.position[free])
    fixed = node_at(tour, origin - direction)
    gain, best_gain, best_flips, level, flips = cost(costs, fixed, free), 0, 0, 0, 0
    while True:
        state = trail.levels[level]
        state[_OFFERED], state[_TAKEN], state[_FLIPS] = 0, 0, flips
        if level < len(trail.breadths):
            path = _Path(origin, direction, flips)
            state[_OFFERED] = _list_options(
                costs, near, tour, trail, path, level, free, gain, best_gain
            )
        while trail.levels[level, _TAKEN] == trail.levels[level, _OFFERED]:
            if best_gain > 0:
                _carry_out(tour, trail, _Path(origin, direction, best_flips), fixed)
                return best_gain
            if level == 0:
                return 0
            level -= 1
        state = trail.levels[level]
        option, flips = trail.options[level, state[_TAKEN]], state[_FLIPS]
        state[_TAKEN] += 1
        for field in range(PREFIXES, 6):
            trail.flips[flips] = option[field]
            flips += option[field] > 0
        gain, free, level = option[GAIN], option[FREE], level + 1
        closed = gain - cost(costs, free, fixed)
        if closed > best_gain:
            best_gain, best_flips = closed, flips


@helper
def _carry_out(tour: ArrayTour, trail: Trail, path: _Path, fixed: int) -> None:
    for flip in range(path.flips):  # look up the nodes before the reversals move them
        place = _place_at_first(trail.flips, flip, trail.flips[flip] - 1)
        trail.ends[flip] = node_at(tour, path.origin + place * path.direction)
        place = _place_at_first(trail.flips, flip, trail.flips[flip])
        activate(tour, node_at(tour, path.origin + place * path.direction))
    free = node_at(tour, path.origin)
    activate(tour, free)
    activate(tour, fixed)
    for flip in range(path.flips):
        reverse_path(tour, fixed, free, trail.ends[flip])
        free = trail.ends[flip]
        activate(tour, free)
