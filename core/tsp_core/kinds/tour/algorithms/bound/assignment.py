"""Solves the assignment relaxation of a problem with asymmetric (one-way) costs.

The relaxation gives each stop a successor at the least total cost, and may form several loops.
Joining them makes a first tour (Karp, 1979), which is often the best one where costs have little
geometry. The relaxation also gives each stop one node penalty for leaving and one for arriving.
Every tour pays each penalty once, so subtracting them from the legs keeps the ranking of tours,
while a stop's cheapest legs become those most likely to be in a shortest tour.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, inline, kernel
from tsp_core.kinds.tour.algorithms.bound.branching import LoopBreaker
from tsp_core.kinds.tour.costs import NOBODY, Costs, cost

# With fewer stops, node penalties would not be small beside the penalty for a broken constraint.
_FEWEST_STOPS = 30
_BRANCHING_FROM = 200  # with fewer stops, evolution finds the optimum as soon
_FEW_LOOPS = 25
_PRICES_PER_SLICE = 20_000_000


class Relaxation(NamedTuple):
    costs: Costs  # less the node penalties; each tour is as long as before
    tour: Array
    floor: int  # no tour costs less


class _Assignment(NamedTuple):
    successor: Array
    predecessor: Array
    arrival_penalties: Array


class _Search(NamedTuple):
    """Holds the scratch buffers for one shortest-path search."""

    distance: Array
    came_from: Array
    targets: Array  # those already reached come first


def relax(costs: Costs, poll: Callable[[], None]) -> Relaxation | None:
    """Solve the assignment relaxation, or return None for symmetric costs or few stops."""
    if not is_worth_assigning(costs):
        return None
    prices, found, floor = assign(costs, poll)
    chosen, arriving = prices[np.arange(costs.size), found.successor], found.arrival_penalties
    leaving, loops = chosen - arriving[found.successor], loops_of(found.successor.tolist())
    tour = _joined(prices, loops, poll)
    if costs.size >= _BRANCHING_FROM and 1 < len(loops) <= _FEW_LOOPS:
        prices -= leaving[:, np.newaxis]
        prices -= arriving
        breaker = LoopBreaker(prices, int(prices[tour, np.roll(tour, -1)].sum()), poll)
        floor += breaker.run(found.successor)
        tour = tour if breaker.successor is None else loops_of(breaker.successor.tolist())[0]
    del prices  # it is as large as the matrix that comes next
    return Relaxation(_less_penalties(costs, leaving, arriving), tour.astype(np.int32), floor)


def is_worth_assigning(costs: Costs) -> bool:
    return costs.directed and costs.size >= _FEWEST_STOPS


def assign(costs: Costs, poll: Callable[[], None]) -> tuple[Array, _Assignment, int]:
    """Return the cost of each leg, the cheapest assignment, and a lower bound on tour costs."""
    size = costs.size
    # A constraint counts as two long legs here, so that the node penalties stay small.
    most = costs.penalty // (2 * size)
    prices, stride = np.empty((size, size), np.int64), 1 + _PRICES_PER_SLICE // (10 * size)
    for first in range(0, size, stride):
        _fill_prices(costs, most, first, prices[first : first + stride])
        poll()
    found = _Assignment(np.full(size, NOBODY), np.full(size, NOBODY), prices.min(axis=0))
    search, origin = _Search(*np.empty((3, size), np.int64)), 0
    while origin < size:
        origin = _assign_from(prices, origin, found, search)
        poll()
    return prices, found, int(prices[np.arange(size), found.successor].sum()) + costs.locks * most


def _less_penalties(costs: Costs, leaving: Array, arriving: Array) -> Costs:
    """Return the costs with the node penalties subtracted.

    The dummy node has penalties too, so it becomes a stop like the others.
    """
    share, rest = divmod(int(leaving.sum() + arriving.sum()), len(leaving))
    # Shift the node penalties so that they add up to zero.
    leaving = leaving - share - (np.arange(len(leaving)) < rest)
    matrix = np.pad(costs.matrix, (0, len(leaving) - len(costs.matrix)))
    matrix *= costs.scale
    np.trunc(matrix, out=matrix)  # as `cost` does; whole numbers this small are exact as floats
    matrix -= leaving[:, np.newaxis]
    matrix -= arriving
    matrix /= costs.scale
    return costs._replace(matrix=matrix, dummy=NOBODY)


@kernel
def _fill_prices(costs: Costs, most: int, first: int, rows: Array) -> None:
    for row in range(len(rows)):
        for target in range(costs.size):
            price = cost(costs, first + row, target)
            penalties = int(price > costs.penalty // 2) - int(price < -costs.penalty // 2)
            rows[row, target] = price + penalties * (most - costs.penalty)
        rows[row, first + row] = most


@kernel
def _assign_from(prices: Array, origin: int, found: _Assignment, search: _Search) -> int:
    """Assign origins from `origin` on, for a limited amount of work. Return the next origin."""
    work = 0
    while origin < len(prices) and work < _PRICES_PER_SLICE:
        work += _add_origin(prices, origin, found, search) * len(prices)
        origin += 1
    return origin


@inline
def _add_origin(prices: Array, origin: int, found: _Assignment, search: _Search) -> int:
    """Assign `origin` along a shortest augmenting path (Jonker and Volgenant, 1987).

    Return the number of targets that the search reached.
    """
    penalties, distance, targets = found.arrival_penalties, search.distance, search.targets
    for target in range(len(prices)):
        targets[target], distance[target] = target, np.iinfo(np.int64).max
    holder, detour, reached = origin, 0, 0
    while holder != NOBODY:
        nearest, least = reached, np.iinfo(np.int64).max
        for slot in range(reached, len(prices)):
            target = targets[slot]
            way = detour + prices[holder, target] - penalties[target]
            if way < distance[target]:
                distance[target], search.came_from[target] = way, holder
            rank = 2 * distance[target] + (found.predecessor[target] != NOBODY)  # free ones first
            if rank < least:
                nearest, least = slot, rank
        last = targets[nearest]
        targets[nearest], targets[reached] = targets[reached], last
        holder, reached = found.predecessor[last], reached + 1
        detour = distance[last] - prices[holder, last] + penalties[last]
    for target in targets[:reached]:
        penalties[target] += distance[target] - distance[last]
    while last != NOBODY:
        holder = found.predecessor[last] = search.came_from[last]
        found.successor[holder], last = last, found.successor[holder]
    return reached


def _joined(prices: Array, loops: list[Array], poll: Callable[[], None]) -> Array:
    """Join the loops into one tour, largest first, inserting each where that costs least."""
    tour, *loops = sorted(loops, key=len, reverse=True)
    for loop in loops:
        onward, around = np.roll(tour, -1), np.roll(loop, -1)
        extra = prices[np.ix_(loop, onward)] + prices[np.ix_(tour, around)].T
        extra -= prices[loop, around][:, np.newaxis] + prices[tour, onward]
        exit_, entry = divmod(int(extra.argmin()), len(tour))
        tour = np.insert(tour, entry + 1, np.roll(around, -exit_))
        poll()
    return tour


def loops_of(successor: list[int]) -> list[Array]:
    loops, seen = [], set[int]()
    for stop in range(len(successor)):
        loop = []
        while stop not in seen:
            seen.add(stop)
            loop.append(stop)
            stop = successor[stop]
        loops += [np.array(loop)] if loop else []
    return loops
