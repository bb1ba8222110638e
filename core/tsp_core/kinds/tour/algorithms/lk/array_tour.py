"""Stores a tour as an array, with an undo log and a queue of nodes to search (don't-look bits)."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, signed, unsigned

HEAD, WAITING, LOGGED = range(3)
LOG_SIZE = 4096


class ArrayTour(NamedTuple):
    order: Array
    position: Array
    queue: Array  # circular: the nodes whose edges have changed since their last search
    is_queued: Array
    log: Array  # the first slot and the length of each reversal since the last kick
    counts: Array  # HEAD of the queue, nodes WAITING in it, reversals LOGGED


def new_tour(size: int) -> ArrayTour:
    order, position, queue = np.empty((3, size), np.int32)
    log = np.empty((LOG_SIZE, 2), np.int32)
    return ArrayTour(order, position, queue, np.zeros(size, bool), log, np.zeros(16, np.int64))


@inline
def wrapped(slot: int, size: int) -> int:
    """Return `slot` modulo `size` without dividing, for slots from -size to 2 * size - 1."""
    return slot + size * (slot < 0) - size * (slot >= size)


@inline
def node_at(tour: ArrayTour, slot: int) -> int:
    return signed(tour.order[unsigned(wrapped(slot, len(tour.order)))])


@inline
def activate(tour: ArrayTour, node: int) -> None:
    if not tour.is_queued[unsigned(node)]:
        tour.is_queued[unsigned(node)] = True
        tour.queue[wrapped(tour.counts[HEAD] + tour.counts[WAITING], len(tour.queue))] = node
        tour.counts[WAITING] += 1


@inline
def next_active(tour: ArrayTour) -> int:
    node = signed(tour.queue[tour.counts[HEAD]])
    tour.counts[HEAD] = wrapped(tour.counts[HEAD] + 1, len(tour.queue))
    tour.counts[WAITING] -= 1
    tour.is_queued[unsigned(node)] = False
    return node


@helper
def _reverse_slots(order: Array, position: Array, first: int, length: int) -> None:
    size = len(order)
    low, high, left = first, wrapped(first + length - 1, size), length // 2
    while left > 0:  # in up to three stretches, none of which crosses the end of the array
        stretch = min(left, size - low, high + 1)
        for step in range(stretch):
            here, there = unsigned(low + step), unsigned(high - step)
            a, b = order[here], order[there]
            order[here], order[there] = b, a
            position[unsigned(b)], position[unsigned(a)] = here, there
        low, high, left = (
            wrapped(low + stretch, size),
            wrapped(high - stretch, size),
            left - stretch,
        )


@inline
def reverse_path(tour: ArrayTour, outside: int, first: int, last: int) -> None:
    """Reverse the path from `first` to `last`, where `outside` is the node before `first`."""
    size, low, high = len(tour.order), signed(tour.position[first]), signed(tour.position[last])
    if node_at(tour, low - 1) != outside:
        low, high = high, low
    length = wrapped(high - low, size) + 1
    if 2 * length > size:  # reversing the rest gives the same tour
        low, length = wrapped(high + 1, size), size - length
    _reverse_slots(tour.order, tour.position, low, length)
    entry = tour.log[min(tour.counts[LOGGED], LOG_SIZE - 1)]
    entry[0], entry[1] = low, length
    tour.counts[LOGGED] += 1


@inline
def undo(tour: ArrayTour) -> None:
    for entry in range(tour.counts[LOGGED] - 1, -1, -1):
        _reverse_slots(
            tour.order, tour.position, signed(tour.log[entry, 0]), signed(tour.log[entry, 1])
        )
