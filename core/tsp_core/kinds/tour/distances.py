"""Computes distances between stops. The same formulas serve numpy arrays and compiled code."""

from enum import IntEnum
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array, inline

EARTH_RADIUS_KM = 6371.0088  # the IUGG mean radius
KM_PER_UNIT = {"km": 1.0, "mi": 1.609344}
_TSPLIB_EARTH_RADIUS = 6378.388
_TSPLIB_PI = 3.141592


class Rule(IntEnum):
    PLANE = 0  # never rounded
    EUC_2D = 1  # this and the next three round as TSPLIB prescribes
    CEIL_2D = 2
    ATT = 3
    GEO = 4
    SPHERE = 5  # great-circle kilometres
    MATRIX = 6


# Compiled code compares plain integers.
PLANE, EUC_2D, CEIL_2D, ATT, GEO, SPHERE, MATRIX = (int(rule) for rule in Rule)


def embed(rule: Rule, points: Array) -> Array:
    """Return points in 3D space whose straight-line distances rank pairs as the rule does.

    Longitude and latitude become unit vectors, so the poles and ±180° need no special handling.
    """
    if rule not in (GEO, SPHERE):
        return np.column_stack([points, np.zeros(len(points))])
    lon, lat = (points * ((_TSPLIB_PI if rule == GEO else np.pi) / 180)).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


@inline
def plane_distance(rule: int, squared_gap: Any) -> Any:
    if rule == ATT:
        return np.ceil(np.sqrt(squared_gap / 10.0))
    gap = np.sqrt(squared_gap)
    if rule == EUC_2D:
        return np.floor(gap + 0.5)  # halves round up, not to even
    return np.ceil(gap) if rule == CEIL_2D else gap


@inline
def distance(rule: int, squared_gap: Any) -> Any:
    """Return the rule's distance, given the squared straight-line gap of two embedded points."""
    if rule < GEO:
        return plane_distance(rule, squared_gap)
    angle = 2.0 * np.arcsin(np.minimum(np.sqrt(squared_gap) / 2.0, 1.0))
    if rule == GEO:
        return np.floor(_TSPLIB_EARTH_RADIUS * angle + 1.0)
    return EARTH_RADIUS_KM * angle
