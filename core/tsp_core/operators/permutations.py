"""Crosses and mutates tours that are written as permutations (the path representation)."""

import functools

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel
from tsp_core.jit.randomness import below, shuffle, two_below, uniform
from tsp_core.operators.operator import NO_REPORT, Operator, Operators, Report

PMX, ORDER, EDGE = range(3)
SWAP, INVERSION, INSERTION = range(3)
_UNUSED = -1


def random_permutations(count: int, size: int, stream: Array) -> Array:
    tours = np.tile(np.arange(size, dtype=np.int32), (count, 1))
    _shuffle_rows(tours, stream)
    return tours


@kernel
def _shuffle_rows(tours: Array, stream: Array) -> None:
    for row in range(len(tours)):
        shuffle(stream, tours[row])


def _cross(
    method: int, parents: Array, rate: float, stream: Array, report: Report = NO_REPORT
) -> Array:
    """Return two children for each pair of rows. A pair that is not crossed is copied."""
    children = parents.copy()
    scratch = np.empty((parents.shape[1], 6), np.int32)
    cuts = report.table("cuts", len(parents) // 2, 2)
    _cross_pairs(method, parents, rate, stream, scratch, children, cuts)
    return children


@kernel
def _cross_pairs(
    method: int,
    parents: Array,
    rate: float,
    stream: Array,
    scratch: Array,
    children: Array,
    cuts: Array,
) -> None:
    for pair in range(0, len(parents) - 1, 2):
        if uniform(stream) >= rate:
            continue
        low, high = two_below(stream, parents.shape[1] + 1)
        if len(cuts):
            cuts[pair // 2, 0], cuts[pair // 2, 1] = low, low if method == EDGE else high
        for side in range(2):
            donor, other, child = (
                parents[pair + side],
                parents[pair + 1 - side],
                children[pair + side],
            )
            if method == PMX:
                partially_mapped(donor, other, low, high, scratch[:, 0], child)
            elif method == ORDER:
                order_crossover(donor, other, low, high, scratch[:, 0], child)
            else:
                edge_recombination(donor, other, stream, scratch, child)


@helper
def _take_slice(donor: Array, low: int, high: int, slot_in_slice: Array, child: Array) -> None:
    for city in range(len(donor)):
        slot_in_slice[city] = _UNUSED
    for slot in range(low, high):
        child[slot] = donor[slot]
        slot_in_slice[donor[slot]] = slot


@helper
def partially_mapped(
    donor: Array, other: Array, low: int, high: int, slot_in_slice: Array, child: Array
) -> None:
    """Apply PMX (Goldberg and Lingle, 1985): copy the donor's slice, and `other` around it."""
    _take_slice(donor, low, high, slot_in_slice, child)
    for slot in range(len(child)):
        if slot < low or slot >= high:
            city = other[slot]
            # A city that the slice already holds gives way to the one that it displaced there.
            while slot_in_slice[city] != _UNUSED:
                city = other[slot_in_slice[city]]
            child[slot] = city


@helper
def order_crossover(
    donor: Array, other: Array, low: int, high: int, slot_in_slice: Array, child: Array
) -> None:
    """Apply OX (Davis, 1985): copy the donor's slice, then the rest in the order of `other`."""
    _take_slice(donor, low, high, slot_in_slice, child)
    size, slot = len(child), high
    for source in range(high, high + size):
        city = other[source - size if source >= size else source]
        if slot_in_slice[city] == _UNUSED:
            child[slot - size if slot >= size else slot] = city
            slot += 1


@helper
def edge_recombination(
    first: Array, second: Array, stream: Array, scratch: Array, child: Array
) -> None:
    """Apply ERX (Whitley, 1989): follow the parents' edges to the city with the fewest left."""
    size = len(child)
    adjacent, edge_count, slot_of = scratch[:, :4], scratch[:, 4], scratch[:, 5]
    for city in range(size):
        edge_count[city] = 0
        child[city] = city  # the cities still to visit wait behind the visited ones
        slot_of[city] = city
    for parent in (first, second):
        for slot in range(size):
            _note_edge(adjacent, edge_count, parent[slot - 1], parent[slot])
            _note_edge(adjacent, edge_count, parent[slot], parent[slot - 1])
    city = first[0]
    for slot in range(size):
        waiting = child[slot]
        child[slot_of[city]], slot_of[waiting] = waiting, slot_of[city]
        child[slot] = city
        following, ties = _UNUSED, 0
        for neighbour in adjacent[city, : edge_count[city]]:
            _drop_edge(adjacent, edge_count, neighbour, city)
            if following == _UNUSED or edge_count[neighbour] < edge_count[following]:
                following, ties = neighbour, 1
            elif edge_count[neighbour] == edge_count[following]:
                ties += 1
                following = neighbour if below(stream, ties) == 0 else following
        if following == _UNUSED and slot + 1 < size:
            following = child[slot + 1 + below(stream, size - slot - 1)]
        city = following


@inline
def _note_edge(adjacent: Array, edge_count: Array, city: int, other: int) -> None:
    for slot in range(edge_count[city]):
        if adjacent[city, slot] == other:
            return
    adjacent[city, edge_count[city]] = other
    edge_count[city] += 1


@inline
def _drop_edge(adjacent: Array, edge_count: Array, city: int, other: int) -> None:
    edge_count[city] -= 1
    for slot in range(edge_count[city]):
        if adjacent[city, slot] == other:
            adjacent[city, slot] = adjacent[city, edge_count[city]]


@kernel
def _mutate_rows(move: int, tours: Array, rate: float, stream: Array) -> None:
    """Make one random move in each tour with probability `rate`."""
    for row in range(len(tours)):
        if uniform(stream) < rate:
            first, second = random_slots(move, tours.shape[1], stream)
            make_move(move, tours[row], first, second)


@inline
def random_slots(move: int, size: int, stream: Array) -> tuple[int, int]:
    """Draw two positions for a move, in rising order unless it is an insertion."""
    low, high = two_below(stream, size)
    return (high, low) if move == INSERTION and below(stream, 2) else (low, high)


@helper
def make_move(move: int, tour: Array, first: int, second: int) -> None:
    if move == SWAP:
        tour[first], tour[second] = tour[second], tour[first]
    elif move == INVERSION:
        for step in range((second - first + 1) // 2):
            tour[first + step], tour[second - step] = tour[second - step], tour[first + step]
    else:
        city, step = tour[first], 1 if second > first else -1
        for slot in range(first, second, step):
            tour[slot] = tour[slot + step]
        tour[second] = city


# Each takes parents, a rate, a stream and a report, and returns two children for each pair.
CROSSOVERS = Operators(
    Operator(
        "pmx",
        "PMX",
        "PMX takes A's genes between the cuts, and B's around them.",
        functools.partial(_cross, PMX),
        keeps_slice=True,
        mapping=lambda a, b, low, high: [*zip(a[low:high], b[low:high], strict=True)],
    ),
    Operator(
        "order",
        "Order",
        "The child takes A's genes between the cuts. From the second cut onwards and round to the"
        " first, it takes the others in B's order.",
        functools.partial(_cross, ORDER),
        keeps_slice=True,
    ),
    Operator(
        "edge",
        "Edge recombination",
        "The child follows the legs of its parents, always to the city with the fewest left.",
        functools.partial(_cross, EDGE),
    ),
)
# Each takes tours, a rate and a stream, and changes the tours in place.
MUTATIONS = Operators(
    *(
        Operator(name, name.capitalize(), help, functools.partial(_mutate_rows, move))
        for move, name, help in (
            (SWAP, "swap", "Two genes change places."),
            (INVERSION, "inversion", "A stretch is reversed."),
            (INSERTION, "insertion", "One gene moves to another place."),
        )
    )
)
