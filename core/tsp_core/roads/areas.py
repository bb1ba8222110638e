"""Measures on the ground, and chooses the part of a large extract to read.

A box is its west, south, east and north, in degrees.
"""

import numpy as np

from tsp_core.jit.decorators import Array

Box = tuple[float, float, float, float]
WORLD: Box = (-180.0, -90.0, 180.0, 90.0)
METRES_PER_DEGREE = 111_195.08
_LEAST_MARGIN_METRES = 10_000


def offsets(origins: Array, ends: Array) -> Array:
    """Return the metres east and north from points to others nearby."""
    steps = ends - origins
    steps[..., 0] -= 360 * np.rint(steps[..., 0] / 360)
    steps[..., 0] *= np.cos(np.radians(origins[..., 1] + steps[..., 1] / 2))
    return steps * METRES_PER_DEGREE


def metres_between(origins: Array, ends: Array) -> Array:
    return np.hypot(*offsets(origins, ends).T)


def box_around(points: Array, metres: float, step: float = 0.0) -> Box:
    """Return a box with a margin around the points, widened to multiples of `step` degrees."""
    squeeze = max(np.cos(np.radians(np.abs(points[:, 1]).max())), 0.01)
    margin = metres / METRES_PER_DEGREE * np.array([1 / squeeze, 1])
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    if step:
        low, high = np.floor(low / step) * step, np.ceil(high / step) * step
    west, south, east, north = (
        np.clip([*low, *high], WORLD[:2] * 2, WORLD[2:] * 2).round(7).tolist()
    )
    return west, south, east, north


def area_for(points: Array, detour: float = 1.0) -> Box:
    """Return the area in which ways between the points are sought. `detour` scales its margin."""
    extent = float(metres_between(points.min(axis=0), points.max(axis=0)))
    return box_around(points, detour * max(_LEAST_MARGIN_METRES, 0.3 * extent), step=0.05)


def overlaps(boxes: Array, box: Box | Array) -> Array:
    west, south, east, north = boxes.T
    return (west <= box[2]) & (east >= box[0]) & (south <= box[3]) & (north >= box[1])


def contains(box: Box | Array, points: Array) -> Array:
    return overlaps(np.hstack([points, points]), box)
