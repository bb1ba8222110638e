"""Computes dominance, crowding distance and hypervolume for objectives that are all minimised."""

import numpy as np

from tsp_core.jit.decorators import Array, inline, kernel

_SAMPLES = 4000


def front_ranks(values: Array, violations: Array) -> Array:
    """Return each row's front, counting from 0 for the non-dominated. Infeasible rows come last."""
    ranks, links = np.empty(len(values), np.int64), np.empty((2, len(values) + 1), np.int64)
    _rank_fronts(values, violations, np.lexsort((*values.T[::-1], violations)), links, ranks)
    return ranks


@kernel
def _rank_fronts(
    values: Array, violations: Array, order: Array, links: Array, ranks: Array
) -> None:
    """Rank by the efficient non-dominated sort (Zhang and others, 2015).

    The rows are visited in lexicographic order, so only earlier rows can dominate.
    """
    newest, previous, fronts = links[0], links[1], 0
    for row in order:
        low, high = 0, fronts
        while low < high:
            middle = (low + high) // 2
            member = newest[middle]
            while member >= 0 and not _covers(values, violations, member, row):
                member = previous[member] if values.shape[1] > 2 else -1
            low, high = (middle + 1, high) if member >= 0 else (low, middle)
        previous[row] = newest[low] if low < fronts else -1
        newest[low], ranks[row], fronts = row, low, max(fronts, low + 1)


@inline
def _covers(values: Array, violations: Array, earlier: int, later: int) -> bool:
    """Return whether the earlier row dominates the later one.

    An equal row counts too, which keeps copies from crowding the first front.
    """
    is_no_worse = True
    for objective in range(1, values.shape[1]):
        is_no_worse &= values[earlier, objective] <= values[later, objective]
    return is_no_worse or violations[later] > 0


def crowded_keys(values: Array, violations: Array) -> Array:
    """Return each row's front, plus up to a half if its crowding distance is small.

    This gives the order of the crowded comparison (Deb and others, 2002).
    """
    ranks, crowding = front_ranks(values, violations), np.zeros(len(values))
    for column in values.T:
        _add_crowding(column, ranks, np.lexsort((column, ranks)), crowding)
    return ranks + 0.5 / (1.0 + crowding)


@kernel
def _add_crowding(column: Array, ranks: Array, order: Array, crowding: Array) -> None:
    first = 0
    for last in range(len(order)):
        if last + 1 < len(order) and ranks[order[last + 1]] == ranks[order[last]]:
            continue
        span = column[order[last]] - column[order[first]]
        for slot in range(first + 1, last if 0 < span < np.inf else 0):
            crowding[order[slot]] += (column[order[slot + 1]] - column[order[slot - 1]]) / span
        crowding[order[first]] = crowding[order[last]] = np.inf
        first = last + 1


def hypervolume(values: Array, reference: Array) -> float:
    """Return the volume between a front and the reference point.

    Beyond three objectives, it is a Monte Carlo estimate.
    """
    values = values[(values < reference).all(axis=1)]
    if len(values) == 0:
        return 0.0
    if values.shape[1] <= 3:
        depths = (
            np.append(np.sort(values[:, 2]), reference[2])
            if len(reference) == 3
            else np.arange(2.0)
        )
        return _slab_volumes(values[values[:, 0].argsort()], reference, depths)
    low = values.min(axis=0)
    samples = low + np.random.default_rng(0).random((_SAMPLES, len(low))) * (reference - low)
    return _count_covered(values, samples) / _SAMPLES * float(np.prod(reference - low))


@kernel
def _slab_volumes(values: Array, reference: Array, depths: Array) -> float:
    volume = 0.0
    for slab in range(len(depths) - 1):
        area, ceiling = 0.0, reference[1]
        for row in values:
            if row[1] < ceiling and (len(row) == 2 or row[2] <= depths[slab]):
                area += (reference[0] - row[0]) * (ceiling - row[1])
                ceiling = row[1]
        volume += area * (depths[slab + 1] - depths[slab])
    return volume


@kernel
def _count_covered(values: Array, samples: Array) -> int:
    count = 0
    for sample in samples:
        for row in values:
            covers = True
            for objective in range(len(row)):
                covers &= row[objective] <= sample[objective]
            if covers:
                count += 1
                break
    return count
