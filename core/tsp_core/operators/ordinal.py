"""Implements the ordinal representation of tours (Grefenstette and others, 1985).

Gene i is an index into the list of cities not yet visited, so it lies below size - i, and cutting
two such strings at the same point always gives a valid tour. A Fenwick tree stands in for the list,
which makes a conversion O(n log n).
"""

import numpy as np

from tsp_core.jit.decorators import Array, helper, kernel, signed
from tsp_core.jit.randomness import below, uniform


def encode(tours: Array) -> Array:
    genes = np.empty_like(tours)
    _encode(tours, np.empty(tours.shape[1] + 1, np.int32), genes)
    return genes


def decode(genes: Array) -> Array:
    tours = np.empty_like(genes)
    _decode(genes, np.empty(genes.shape[1] + 1, np.int32), tours)
    return tours


@helper
def _list_every_city(unvisited: Array) -> None:
    for node in range(len(unvisited)):
        unvisited[node] = node & -node


@helper
def _strike_out(unvisited: Array, city: int) -> None:
    node = city + 1
    while node < len(unvisited):
        unvisited[node] -= 1
        node += node & -node


@kernel
def _encode(tours: Array, unvisited: Array, genes: Array) -> None:
    for row in range(len(tours)):
        _list_every_city(unvisited)
        for slot in range(tours.shape[1]):
            earlier, node = 0, signed(tours[row, slot])
            while node > 0:
                earlier += unvisited[node]
                node -= node & -node
            genes[row, slot] = earlier
            _strike_out(unvisited, tours[row, slot])


@kernel
def _decode(genes: Array, unvisited: Array, tours: Array) -> None:
    size, widest = genes.shape[1], 1
    while 2 * widest <= size:
        widest *= 2
    for row in range(len(genes)):
        _list_every_city(unvisited)
        for slot in range(size):
            city, to_skip, stride = 0, genes[row, slot], widest
            while stride > 0:
                if city + stride <= size and unvisited[city + stride] <= to_skip:
                    city += stride
                    to_skip -= unvisited[city]
                stride >>= 1
            tours[row, slot] = city
            _strike_out(unvisited, city)


@kernel
def cross_at_one_point(genes: Array, rate: float, stream: Array) -> None:
    """Exchange the tails of each pair of rows with probability `rate`."""
    size = genes.shape[1]
    for pair in range(0, len(genes) - 1, 2):
        if uniform(stream) < rate:
            for slot in range(1 + below(stream, size - 1), size):
                genes[pair, slot], genes[pair + 1, slot] = genes[pair + 1, slot], genes[pair, slot]


@kernel
def redraw_one_gene(genes: Array, rate: float, stream: Array) -> None:
    size = genes.shape[1]
    for row in range(len(genes)):
        if uniform(stream) < rate:
            slot = below(stream, size - 1)
            genes[row, slot] = below(stream, size - slot)
