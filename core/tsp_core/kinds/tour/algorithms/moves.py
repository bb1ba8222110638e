"""Improves a tour by simple moves, either in a random walk or by 2-opt."""

from collections.abc import Callable

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel
from tsp_core.jit.randomness import below, two_below, uniform
from tsp_core.kinds.tour.costs import Costs, cost, tour_cost
from tsp_core.kinds.tour.neighbours import Neighbours
from tsp_core.operators.permutations import INSERTION, INVERSION, SWAP, make_move, random_slots
from tsp_core.operators.walk import metropolis

ANY_MOVE = 3


@helper
def move_cost(costs: Costs, move: int, tour: Array, first: int, second: int) -> int:
    """Return the change in the tour's cost that `make_move` would cause."""
    size = len(tour)
    low, high = min(first, second), max(first, second)
    before, a, b, after = tour[low - 1], tour[low], tour[high], tour[(high + 1) % size]
    if high - low == size - 1:  # a and b are neighbours across the end of the array
        if move == INSERTION:
            return 0
        if move == INVERSION:
            return _turning_cost(costs, tour, low, high) + cost(costs, a, b) - cost(costs, b, a)
        return _bridge(costs, tour[high - 1], b, a, tour[1]) + cost(costs, a, b) - cost(costs, b, a)
    if move == INVERSION or high - low == 1:
        return _bridge(costs, before, a, b, after) + _turning_cost(costs, tour, low, high)
    next_to_a, next_to_b = tour[low + 1], tour[high - 1]
    if move == SWAP:
        return _bridge(costs, before, a, b, after) + _bridge(costs, next_to_b, b, a, next_to_a)
    if first < second:
        return _detour(costs, b, a, after) - _detour(costs, before, a, next_to_a)
    return _detour(costs, before, b, a) - _detour(costs, next_to_b, b, after)


@helper
def _bridge(costs: Costs, before: int, a: int, b: int, after: int) -> int:
    """Return the change in the two outer edges when before → a … b → after swaps a and b."""
    new = cost(costs, before, b) + cost(costs, a, after)
    return new - cost(costs, before, a) - cost(costs, b, after)


@helper
def _detour(costs: Costs, origin: int, via: int, destination: int) -> int:
    around = cost(costs, origin, via) + cost(costs, via, destination)
    return around - cost(costs, origin, destination)


@helper
def _turning_cost(costs: Costs, tour: Array, low: int, high: int) -> int:
    """Return the change in cost from travelling the segment from `low` to `high` backwards."""
    change = 0
    if costs.directed:
        for slot in range(low, high):
            a, b = tour[slot], tour[slot + 1]
            change += cost(costs, b, a) - cost(costs, a, b)
    return change


@kernel
def walk(
    costs: Costs, move: int, temperature: float, tries: int, stream: Array, tour: Array, best: Array
) -> tuple[int, int]:
    """Try random moves under the Metropolis rule; at temperature 0, take only improvements.

    Leave the cheapest tour that was seen in `best`, and return the costs of `tour` and `best`.
    """
    current = cheapest = tour_cost(costs, tour)
    best_is_unsaved = True
    for _ in range(tries):
        this_move = below(stream, ANY_MOVE) if move == ANY_MOVE else move
        first, second = random_slots(this_move, len(tour), stream)
        change = move_cost(costs, this_move, tour, first, second)
        is_chancy = 0 <= change < 40 * temperature  # other moves need no random number
        if not metropolis(change, temperature, uniform(stream) if is_chancy else 0.0):
            continue
        if change >= 0 and best_is_unsaved:  # copy only when about to leave the best
            copy_into(best, tour)
            best_is_unsaved = False
        make_move(this_move, tour, first, second)
        current += change
        if current < cheapest:
            cheapest, best_is_unsaved = current, True
    if best_is_unsaved:
        copy_into(best, tour)
    return current, cheapest


@inline
def copy_into(target: Array, source: Array) -> None:
    for slot in range(len(source)):
        target[slot] = source[slot]


def two_opt(costs: Costs, near: Neighbours, tours: Array, poll: Callable[[], None]) -> None:
    """Improve each tour until no reversal towards a near neighbour helps."""
    settled, position = np.zeros(tours.shape, bool), np.empty(costs.size, np.int64)
    moves_per_slice = 100 + 20_000_000 // (costs.size + 500)
    while _two_opt_pass(costs, near, tours, settled, position, moves_per_slice):
        poll()


@kernel
def _two_opt_pass(
    costs: Costs, near: Neighbours, tours: Array, settled: Array, position: Array, most_moves: int
) -> bool:
    """Make up to `most_moves` 2-opt moves, and tell whether there may be more to make.

    `settled` holds each tour's don't-look bits. They mark the cities whose edges have not changed
    since they were last tried.
    """
    moves = 0
    for row in range(len(tours)):
        tour, moves_before = tours[row], -1
        for slot in range(len(tour)):
            position[tour[slot]] = slot
        while moves > moves_before:
            moves_before = moves
            for city in range(len(tour)):
                while not settled[row, city]:
                    settled[row, city] = True
                    moves += _uncross_at(costs, near, tour, position, settled[row], city)
                    if moves >= most_moves:
                        return True
    return False


@helper
def _uncross_at(
    costs: Costs, near: Neighbours, tour: Array, position: Array, settled: Array, city: int
) -> bool:
    size, here = len(tour), position[city]
    for step in (1, -1):
        present = cost(costs, city, tour[(here + step) % size])
        for rank in range(near.nodes.shape[1]):
            if near.costs[city, rank] >= present and not costs.directed:
                break
            there = position[near.nodes[city, rank]]
            low, high = min(here, there) + (step > 0), max(here, there) - (step < 0)
            if low < high and move_cost(costs, INVERSION, tour, low, high) < 0:
                for slot in (low - 1, low, high, high + 1):
                    settled[tour[slot % size]] = False
                make_move(INVERSION, tour, low, high)
                for slot in range(low, high + 1):
                    position[tour[slot]] = slot
                return True
    return False


@kernel
def swap_stretches(costs: Costs, tours: Array, stream: Array) -> None:
    """Swap two adjacent segments of each tour, without reversing any or cutting a locked leg."""
    size = tours.shape[1]
    for tour in tours:
        for _ in range(20):
            low, high = two_below(stream, size)
            if high - low < 2:
                continue
            middle = low + 1 + below(stream, high - low - 1)
            cheapest_cut = 0
            for cut in (low, middle, high):
                cheapest_cut = min(cheapest_cut, cost(costs, tour[cut - 1], tour[cut]))
            if cheapest_cut > -costs.penalty // 2:
                for first, end in ((low, middle), (middle, high), (low, high)):
                    make_move(INVERSION, tour, first, end - 1)
                break
