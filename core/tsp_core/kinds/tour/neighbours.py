"""Finds each node's nearest neighbours, which are the candidate edges of the fast searches."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsp_core.engine.problem import Immutable
from tsp_core.jit.decorators import Array, helper, inline, kernel
from tsp_core.jit.threads import ThreadPool, next_task
from tsp_core.kinds.tour.costs import LOCK_SLOTS, NOBODY, Costs, cost
from tsp_core.kinds.tour.distances import MATRIX

_LEAF = 8
_NODES_PER_TASK = 128
_PAIRS_PER_SLICE = 5_000_000
_NO_COST = np.iinfo(np.int64).max


@Immutable.register
class Neighbours(NamedTuple):
    """Holds each node's neighbours and their costs in one row, cheapest first."""

    nodes: Array
    costs: Array


def nearest_neighbours(
    costs: Costs,
    count: int,
    around: bool = False,
    pool: ThreadPool | None = None,
    poll: Callable[[], None] = lambda: None,
) -> Neighbours:
    """Return each node's `count` nearest neighbours.

    With `around`, they include the nearest node in each quadrant, so that a cluster has edges to
    other clusters. Any numbering of the nodes works, but one along a Hilbert curve is quickest.
    """
    count = min(count, costs.size - 1 - LOCK_SLOTS)
    found = Neighbours(
        np.full((costs.size, count), NOBODY, np.int32), np.full((costs.size, count), _NO_COST)
    )
    points = costs.points[: 0 if costs.rule == MATRIX else None]
    boxes = np.empty((2 << max(0, (len(points) - 1) // _LEAF).bit_length(), 2, 3))
    _bound_boxes(points, boxes)

    def work(nodes: range, _: int, counter: Array) -> None:
        others, gaps, stack = (
            np.empty(count + 4, np.int64),
            np.empty(count + 4),
            np.empty(128, np.int64),
        )
        _find_all(
            costs,
            points,
            boxes,
            around,
            others,
            gaps,
            stack,
            found,
            nodes.start,
            nodes.stop,
            counter,
        )

    stride = costs.size if len(points) else 1 + _PAIRS_PER_SLICE // costs.size
    for first in range(0, costs.size, stride):
        nodes = range(costs.size)[first : first + stride]
        (pool or ThreadPool(1)).share(
            functools.partial(work, nodes), 1 + len(nodes) // _NODES_PER_TASK
        )
        poll()
    return found


@kernel
def _bound_boxes(points: Array, boxes: Array) -> None:
    """Fill `boxes` with a binary tree of bounding boxes over runs of consecutive points.

    Box b has the children 2b and 2b + 1.
    """
    leaves = len(boxes) // 2
    for box in range(len(boxes) - 1, 0, -1):
        for axis in range(3):
            low, high = np.inf, -np.inf
            if box >= leaves:
                for point in points[(box - leaves) * _LEAF : (box - leaves + 1) * _LEAF]:
                    low, high = min(low, point[axis]), max(high, point[axis])
            else:
                low = min(boxes[2 * box, 0, axis], boxes[2 * box + 1, 0, axis])
                high = max(boxes[2 * box, 1, axis], boxes[2 * box + 1, 1, axis])
            boxes[box, 0, axis], boxes[box, 1, axis] = low, high


@kernel
def _find_all(
    costs: Costs,
    points: Array,
    boxes: Array,
    around: bool,
    others: Array,
    gaps: Array,
    stack: Array,
    found: Neighbours,
    begin: int,
    end: int,
    counter: Array,
) -> None:
    count = found.nodes.shape[1]
    # Arrivals lead to departures only, but the lists of a tiny graph need the others to fill up.
    stride = 2 if costs.split and costs.size > 4 * count else 1
    while True:
        first = begin + next_task(counter) * _NODES_PER_TASK
        if first >= end:
            return
        for node in range(first, min(first + _NODES_PER_TASK, end)):
            if node >= len(points):
                for step in range(1, costs.size, stride):
                    _consider(costs, found, node, (node + step) % costs.size)
                continue
            _search(points, boxes, node, around, others, gaps, stack)
            listed = _consider(costs, found, node, costs.dummy)
            for slot in range(len(others)):  # the quadrants first, then the nearest
                if listed < count:
                    listed += _consider(costs, found, node, others[(slot + count) % len(others)])
            for step in range(1, costs.size if listed < count else 0):  # locks took some places
                _consider(costs, found, node, (node + step) % costs.size)


@inline
def _search(
    points: Array, boxes: Array, node: int, around: bool, others: Array, gaps: Array, stack: Array
) -> None:
    """Fill `others` with the nearest nodes, followed by the nearest in each of the quadrants."""
    count, leaves, here = len(others) - 4, len(boxes) // 2, points[node]
    for slot in range(len(others)):
        others[slot], gaps[slot] = NOBODY, np.inf if around or slot < count else 0.0
    box, height = leaves + node // _LEAF, 1
    stack[0] = box
    while height > 0 or box > 1:
        if height == 0:  # outwards from the node's own leaf
            stack[0], height, box = box ^ 1, 1, box >> 1
        height -= 1
        visited = stack[height]
        if not _may_hold_nearer(boxes[visited], here, gaps[count - 1 :]):
            continue
        if visited < leaves:
            nearer = 2 * visited + (
                _gap_to(boxes[2 * visited + 1], here) < _gap_to(boxes[2 * visited], here)
            )
            stack[height], stack[height + 1], height = nearer ^ 1, nearer, height + 2
            continue
        for other in range(
            (visited - leaves) * _LEAF, min((visited - leaves + 1) * _LEAF, len(points))
        ):
            dx, dy, dz = (
                points[other, 0] - here[0],
                points[other, 1] - here[1],
                points[other, 2] - here[2],
            )
            gap = dx * dx + dy * dy + dz * dz
            if gap < gaps[count - 1] and other != node:
                insert_ranked(others[:count], gaps[:count], other, gap)
            quadrant = count + 2 * (dy + dx > 0) + (dy - dx > 0)
            if 0 < gap < gaps[quadrant]:
                others[quadrant], gaps[quadrant] = other, gap


@inline
def _gap_to(box: Array, point: Array) -> float:
    gap = 0.0
    for axis in range(3):
        gap += max(box[0, axis] - point[axis], point[axis] - box[1, axis], 0.0) ** 2
    return gap


@inline
def _may_hold_nearer(box: Array, point: Array, gaps: Array) -> bool:
    """Tell whether a box may hold a point that is nearer than those found so far.

    `gaps` holds the squared distances to beat: that of the farthest listed neighbour, and then
    those of the quadrants below, left, right and above.
    """
    gap = _gap_to(box, point)
    left, right = point[0] - box[0, 0], box[1, 0] - point[0]
    below, above = point[1] - box[0, 1], box[1, 1] - point[1]
    x_gap, y_gap = max(-left, -right, 0.0), max(-below, -above, 0.0)
    return (
        (gap < gaps[0])
        | ((gap < gaps[1]) & (below >= x_gap))
        | ((gap < gaps[2]) & (left >= y_gap))
        | ((gap < gaps[3]) & (right >= y_gap))
        | ((gap < gaps[4]) & (above >= x_gap))
    )


@helper
def _consider(costs: Costs, found: Neighbours, node: int, other: int) -> int:
    """List `other` as a neighbour of `node` if it is cheap enough. Return 1 if so, or else 0.

    A locked partner is never listed, because that edge is in every tour.
    """
    if other == node or other == NOBODY:  # noqa: SIM109
        return 0
    price = cost(costs, node, other)
    if not -costs.penalty // 2 < price < found.costs[node, found.costs.shape[1] - 1]:
        return 0
    for present in found.nodes[node]:
        if present == other:
            return 0
    insert_ranked(found.nodes[node], found.costs[node], other, price)
    return 1


@inline
def insert_ranked(nodes: Array, keys: Array, node: int, key: float) -> None:
    """Put a node into a list that is sorted by key, pushing out the last."""
    slot = len(nodes) - 1
    while slot > 0 and keys[slot - 1] > key:
        nodes[slot], keys[slot] = nodes[slot - 1], keys[slot - 1]
        slot -= 1
    nodes[slot], keys[slot] = node, key
