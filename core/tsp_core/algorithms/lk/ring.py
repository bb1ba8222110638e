"""A tour under repair: an array whose changes can be undone, and the nodes still to look at."""

from typing import NamedTuple

import numpy as np

from tsp_core.compiled import Array, helper, inline, signed, unsigned

HEAD, WAITING, LOGGED = range(3)
LOG_SIZE = 4096


class Ring(NamedTuple):
    order: Array
    position: Array
    queue: Array  # circular: the nodes whose edges have changed since their last search
    is_queued: Array
    log: Array  # the first slot and the length of each reversal since the last kick
    counts: Array  # HEAD of the queue, nodes WAITING in it, reversals LOGGED


def new_ring(size: int) -> Ring:
    order, position, queue = np.empty((3, size), np.int32)
    log = np.empty((LOG_SIZE, 2), np.int32)
    return Ring(order, position, queue, np.zeros(size, bool), log, np.zeros(16, np.int64))


@inline
def wrapped(slot: int, size: int) -> int:
    """For slots from -size to 2 size - 1, without a division."""
    return slot + size * (slot < 0) - size * (slot >= size)


@inline
def node_at(ring: Ring, slot: int) -> int:
    return signed(ring.order[unsigned(wrapped(slot, len(ring.order)))])


@inline
def wake(ring: Ring, node: int) -> None:
    if not ring.is_queued[unsigned(node)]:
        ring.is_queued[unsigned(node)] = True
        ring.queue[wrapped(ring.counts[HEAD] + ring.counts[WAITING], len(ring.queue))] = node
        ring.counts[WAITING] += 1


@inline
def next_awake(ring: Ring) -> int:
    node = signed(ring.queue[ring.counts[HEAD]])
    ring.counts[HEAD] = wrapped(ring.counts[HEAD] + 1, len(ring.queue))
    ring.counts[WAITING] -= 1
    ring.is_queued[unsigned(node)] = False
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
def reverse_path(ring: Ring, outside: int, first: int, last: int) -> None:
    """Turn round the path from `first` to `last`, where `outside` is the node before `first`."""
    size, low, high = len(ring.order), signed(ring.position[first]), signed(ring.position[last])
    if node_at(ring, low - 1) != outside:
        low, high = high, low
    length = wrapped(high - low, size) + 1
    if 2 * length > size:  # turning the rest gives the same tour
        low, length = wrapped(high + 1, size), size - length
    _reverse_slots(ring.order, ring.position, low, length)
    entry = ring.log[min(ring.counts[LOGGED], LOG_SIZE - 1)]
    entry[0], entry[1] = low, length
    ring.counts[LOGGED] += 1


@inline
def undo(ring: Ring) -> None:
    for entry in range(ring.counts[LOGGED] - 1, -1, -1):
        _reverse_slots(
            ring.order, ring.position, signed(ring.log[entry, 0]), signed(ring.log[entry, 1])
        )
