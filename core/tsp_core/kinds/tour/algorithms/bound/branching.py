"""Breaks the loops of an assignment by branch and bound (Carpaneto and Toth, 1980).

A tour lacks at least one leg of each loop, so each branch forbids one of them and keeps those
before it. Where costs have little geometry, an assignment has few loops, and this soon finds the
optimum.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, inline, kernel
from tsp_core.kinds.tour.algorithms.bound import trees

_LEGS_PER_STOP = 12
_MOST_WORK = 60_000_000  # branches times stops
_MOST_DEPTH = 100
_FORBIDDEN = 2**61
# The rows of a branch. Its node penalties come on top of those of the first assignment.
_SUCCESSOR, _PREDECESSOR, _LEAVING, _ARRIVING, _IS_KEPT = range(5)


class _Legs(NamedTuple):
    """Holds each stop's cheapest legs, with their prices less the node penalties."""

    targets: Array
    prices: Array


class LoopBreaker:
    def __init__(self, reduced: Array, excess: int, poll: Callable[[], None]) -> None:
        """Look for a tour whose `reduced` prices add up to less than `excess`."""
        ranked = np.vstack(
            [row.argpartition(_LEGS_PER_STOP)[: _LEGS_PER_STOP + 1] for row in reduced]
        )
        prices = np.take_along_axis(reduced, ranked, 1)
        self._legs = _Legs(ranked[:, :-1].copy(), prices[:, :-1].copy())
        self._cheapest_left_out = int(prices[:, -1].min())
        self._tree, self._poll = trees.new_tree(len(reduced)), poll
        self._branches_left = _MOST_WORK // len(reduced)
        self.excess = excess
        self.successor: Array | None = None

    def run(self, successor: Array) -> int:
        """Search from an assignment. Return a lower bound on the excess of all tours."""
        root = np.zeros((5, len(successor)), np.int64)
        root[_SUCCESSOR], root[_PREDECESSOR] = successor, successor.argsort()
        self._branch(root, 0, 0)
        return min(self.excess, self._cheapest_left_out) if self._branches_left > 0 else 0

    def _branch(self, parent: Array, excess: int, depth: int) -> None:
        self._poll()
        loop = np.empty(parent.shape[1], np.int64)
        loop = loop[: max(0, _shortest_loop(parent, loop, self._tree.slot))]
        self._branches_left = self._branches_left - len(loop) if depth < _MOST_DEPTH else 0
        extras = [self._child(parent, loop[: count + 1], excess)[1] for count in range(len(loop))]
        for index in np.argsort(extras, kind="stable").tolist():
            if excess + extras[index] >= self.excess or self._branches_left <= 0:
                return
            origin, (targets, prices) = loop[index], self._legs
            child, own = self._child(parent, loop[: index + 1], excess)[0], prices[origin].copy()
            prices[origin, targets[origin] == parent[_SUCCESSOR, origin]] = _FORBIDDEN
            self._branch(child, excess + extras[index], depth + 1)
            prices[origin] = own

    def _child(self, parent: Array, stops: Array, excess: int) -> tuple[Array, int]:
        """Give the last of the stops another successor. Return that branch and its extra price."""
        child = parent.copy()
        child[_IS_KEPT, stops[:-1]] = True
        extra = _reassign(self._legs, child, stops[-1], self.excess - excess, self._tree)
        if (
            excess + extra < self.excess
            and _shortest_loop(child, self._tree.order, self._tree.slot) < 0
        ):
            self.excess, self.successor = excess + extra, child[_SUCCESSOR]
        return child, extra


@kernel
def _shortest_loop(branch: Array, stops: Array, is_seen: Array) -> int:
    """Find the loop with the fewest legs that may go, and put their origins into `stops`.

    Return their number, or -1 if the only loop is a whole tour.
    """
    fewest, start, loops = len(stops) + 1, 0, 0
    for stop in range(len(stops)):
        is_seen[stop] = False
    for first in range(len(stops)):
        if not is_seen[first]:
            count, loops = _walk(branch, first, stops, is_seen), loops + 1
            if count < fewest:
                fewest, start = count, first
    return _walk(branch, start, stops, is_seen) if loops > 1 else -1


@inline
def _walk(branch: Array, first: int, stops: Array, is_seen: Array) -> int:
    stop, count = first, 0
    while True:
        is_seen[stop], stops[count] = True, stop
        count += 1 - branch[_IS_KEPT, stop]
        stop = branch[_SUCCESSOR, stop]
        if stop == first:
            return count


@kernel
def _reassign(legs: _Legs, branch: Array, origin: int, limit: int, tree: trees.Tree) -> int:
    """Move `origin` off its leg along a shortest augmenting path, by Dijkstra's algorithm.

    Return the extra price, or `limit` if no path costs less.
    """
    for target in range(len(tree.slot)):
        tree.slot[target], tree.price[target] = trees.UNSEEN, limit
    goal, holder, way, waiting, reached = branch[_SUCCESSOR, origin], origin, 0, 0, 0
    while reached == 0 or holder != origin:
        for rank in range(legs.targets.shape[1]):
            target = legs.targets[holder, rank]
            if (
                target != branch[_SUCCESSOR, holder]
                and not branch[_IS_KEPT, branch[_PREDECESSOR, target]]
            ):
                price = (
                    legs.prices[holder, rank] - branch[_LEAVING, holder] - branch[_ARRIVING, target]
                )
                waiting = trees.reach(tree, waiting, target, holder, float(way + price))
        if waiting == 0:
            return limit
        waiting -= 1
        target = tree.order[reached] = trees.pop(tree, waiting)
        holder, way, reached = branch[_PREDECESSOR, target], int(tree.price[target]), reached + 1
    for target in tree.order[:reached]:
        shift = way - int(tree.price[target])
        branch[_ARRIVING, target] -= shift
        branch[_LEAVING, branch[_PREDECESSOR, target]] += shift
    branch[_LEAVING, origin] += way
    target, holder = goal, -1
    while holder != origin:
        holder = branch[_PREDECESSOR, target] = tree.parent[target]
        branch[_SUCCESSOR, holder], target = target, branch[_SUCCESSOR, holder]
    return way
