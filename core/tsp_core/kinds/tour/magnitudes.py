"""Shrinks huge costs and distances, so that the ordinary ones keep their precision.

Searches add costs as 64-bit whole numbers. A cost of 1e18 for "no road", or one stop that is 1e15
away, would leave no digits for the rest. The searches therefore work on smaller substitutes, called
stand-ins, that rank tours alike. A stand-in never exceeds the true cost, which keeps lower bounds
valid.
"""

import numpy as np

from tsp_core.jit.decorators import Array

_FAR = 2.0**20  # times the size of the cluster; from there, it hardly matters how far a stop is


def narrowed_costs(matrix: Array) -> tuple[Array, float]:
    """Return the matrix to search, and its least stand-in, or 0 if nothing had to change."""
    size, is_positive = len(matrix), np.isfinite(matrix) & (matrix > 0)
    cheapest = matrix.min(axis=1, initial=np.inf, where=is_positive)
    if not is_positive.any():
        return matrix, 0.0
    # One cost that is `step` times larger than the others outweighs a whole tour of them.
    step, lowest = 8.0 * size, -float(matrix.min())
    typical = max(float(np.quantile(cheapest[np.isfinite(cheapest)], 0.25)), lowest)
    if matrix.max(initial=0.0, where=is_positive) <= step * typical:
        return matrix, 0.0
    levels = np.unique(np.append(matrix[is_positive & (matrix > typical)], typical))
    narrowed = _with_gaps_closed(levels, step)
    # Far above the costliest leg that a tour must use, a rough order of the costs is enough.
    needed = np.interp(_bottleneck(matrix), levels, narrowed)
    ceiling = 256 * step * max(needed, typical)
    above = narrowed > ceiling
    narrowed[above] = ceiling * (1 + np.log(narrowed[above] / ceiling) / 4)
    if not (changed := narrowed < levels).any():
        return matrix, 0.0
    result, is_changed = matrix.copy(), is_positive & (matrix >= levels[changed][0])
    result[is_changed] = narrowed[np.searchsorted(levels, matrix[is_changed])]
    return result, float(narrowed[changed][0])


def _with_gaps_closed(levels: Array, step: float) -> Array:
    """Bring each tier of costs down until it is only `step` times the tier below."""
    narrowed = levels.copy()
    gaps = np.flatnonzero(levels[1:] > step * levels[:-1]) + 1
    for first, end in zip(gaps, [*gaps[1:], len(levels)], strict=False):
        below, rises = narrowed[first - 1], np.diff(levels[first:end], prepend=levels[first])
        # Small rises are real costs on top of a surcharge. Large ones need room to stay apart.
        is_small = rises <= step * below
        base = min(levels[first], step * below * (1 if is_small.all() else 64))
        scaled = np.where(is_small, rises, rises * (base / levels[first]))
        narrowed[first:end] = np.minimum(base + np.cumsum(scaled), levels[first:end])
    return narrowed


def _bottleneck(matrix: Array) -> float:
    """Find a cost that any tour must reach: the costliest edge of a minimum spanning tree."""
    reach, waiting, dearest, stop = np.full(len(matrix), np.inf), np.arange(1, len(matrix)), 0.0, 0
    while len(waiting):
        reach[waiting] = np.minimum(
            reach[waiting], np.minimum(matrix[stop, waiting], matrix[waiting, stop])
        )
        nearest = reach[waiting].argmin()
        stop, waiting = waiting[nearest], np.delete(waiting, nearest)
        dearest = max(dearest, reach[stop] if reach[stop] < np.inf else 0.0)
    # Each stop must also be entered and left.
    for axis in (0, 1):
        ways = np.partition(matrix, 1, axis=axis).take(1, axis)
        dearest = max(dearest, ways.max(initial=0.0, where=np.isfinite(ways)))
    return float(dearest)


def narrowed_points(points: Array) -> Array:
    """Pull stops that are extremely far out towards the others, keeping their direction."""
    sample = points[:: 1 + len(points) // 1000]
    centre = np.median(sample, axis=0)
    typical = np.median(np.abs(sample - centre).max(axis=1))
    if not np.ptp(points, axis=0).max() > 4 * _FAR * typical > 0:
        return points
    offsets = points - centre
    radii = np.hypot(*offsets.T)
    is_far = radii > _FAR * typical
    nearest, wanted = radii[is_far].min(), _FAR * radii[~is_far].max()
    if nearest <= wanted:
        return points
    # Far stops that lie together move together, so that the way through them stays as it is.
    cells = np.round(offsets[is_far] / (nearest * 1e-4))
    _, firsts, groups = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    anchors = offsets[is_far][firsts][groups.ravel()]
    factors = wanted / np.maximum(nearest, np.hypot(*anchors.T) / 8)
    offsets[is_far] = anchors * factors[:, np.newaxis] + (offsets[is_far] - anchors)
    return offsets
