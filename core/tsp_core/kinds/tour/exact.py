"""Finds the shortest route through a few stops by dynamic programming (Held and Karp, 1962).

It uses Python's whole numbers, which have as many digits as any mix of costs needs, and no
compiled code, so it answers at once on a first launch.
"""

from fractions import Fraction

import numpy as np

from tsp_core.jit.decorators import Array

MOST_EXACT_STOPS = 12


def shortest_loop(lengths: Array, faults: Array) -> Array:
    """Find the loop through all nodes with the fewest `faults`, and of those the shortest."""
    others = len(lengths) - 1
    if others < 2:
        return np.arange(len(lengths), dtype=np.int32)
    exact = [[Fraction(length) for length in row] for row in lengths.tolist()]
    denominator = max(length.denominator for row in exact for length in row)  # a power of two
    costs = np.array([[int(length * denominator) for length in row] for row in exact], object)
    penalty = 2 * np.abs(costs).sum() + 1
    costs += faults.astype(object) * penalty

    # best[subset, last] is the cheapest path from node 0 through a subset of the other nodes.
    subsets, singles = np.arange(1 << others), 1 << np.arange(others)
    best = np.full((len(subsets), others), 8 * len(costs) * penalty, object)
    before = np.zeros(best.shape, int)
    best[singles, np.arange(others)] = costs[0, 1:]
    for size in range(2, others + 1):
        layer = subsets[np.bitwise_count(subsets) == size]
        for last, single in enumerate(singles.tolist()):
            having = layer[layer & single > 0]
            paths = best[having ^ single] + costs[1:, last + 1]
            before[having, last] = paths.argmin(axis=1)
            best[having, last] = paths[np.arange(len(having)), before[having, last]]
    subset, last, backwards = subsets[-1], int((best[-1] + costs[1:, 0]).argmin()), []
    while subset:
        backwards.append(last + 1)
        subset, last = subset ^ singles[last], before[subset, last]
    return np.array([0, *backwards[::-1]], np.int32)


def order_along_line(space: Array) -> Array | None:
    """Return the shortest loop if the points lie on one line, and otherwise None."""
    # On a line, the way is out and back. Any bend must be tiny beside the smallest gap.
    offsets = space - np.sort(space, axis=0)[len(space) // 2]
    offsets -= offsets[np.abs(offsets).sum(axis=1).argmin()]
    axis = offsets[np.argmax((offsets**2).sum(axis=1))]
    bend = np.abs(np.cross(offsets, axis)).max()
    if bend > 1e-14 * (axis @ axis):
        return None
    along = offsets @ axis
    tour = np.argsort(along, kind="stable").astype(np.int32)
    gaps = np.diff(along[tour])
    if bend > 1e-6 * gaps.min(initial=np.inf, where=gaps > 0):
        return None
    return tour
