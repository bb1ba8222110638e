"""Notices coordinates that are probably not what they seem."""

from collections.abc import Callable

import numpy as np

from tsp_core.errors import AmbiguousError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem

_TOWN_DEGREES = 3.0
_FAR = 40  # times the distance within which most stops lie


def check_plane(points: Array, has_names: bool, is_headed: bool) -> None:
    """Ask the user whether points that were read as x and y are really degrees.

    Under x and y headings, ask only if the stops have names or lie as close together as in a town.
    """
    first, second = np.abs(points).max(axis=0)
    if not (min(first, second) <= 90 and max(first, second) <= 180) or not (points % 1).any():
        return
    spread = np.ptp(points, axis=0).max()
    is_town = spread <= _TOWN_DEGREES and np.abs(points).min(axis=0).max() > max(3 * spread, 1)
    if is_headed and not has_names and not is_town:
        return
    orders = [("Latitude, longitude", "latlon", first), ("Longitude, latitude", "lonlat", second)]
    answers = {
        caption: {"coordinates": order}
        for caption, order, latitude in (orders[::-1] if is_headed else orders)
        if latitude <= 90
    }
    raise AmbiguousError(
        "These may be degrees or points on a plane: the first stop is at"
        f" {points[0, 0]:.10g}, {points[0, 1]:.10g}.",
        "Say which with --coordinates latlon, --coordinates lonlat or --coordinates xy.",
        answers | {"A plane": {"coordinates": "xy"}},
    )


def placeholders(lon_lat: Array) -> Array:
    """Mark the stops at exactly 0, 0, which programs write for a place that they do not know.

    That point is in the open sea. It counts as a real stop only if another stop is near it, or if
    all coordinates are whole numbers and so look made up.
    """
    at_zero = ~lon_lat.any(axis=1)
    others = lon_lat[~at_zero]
    is_real = bool((others % 1).any() and np.abs(others).max(axis=1).min() > _TOWN_DEGREES)
    return np.logical_and(at_zero, is_real)


def far_stop_notes(problem: TourProblem, place: Callable[[int], str]) -> list[str]:
    """Point out the few stops that lie very far from all the others."""
    points = problem.stops.points
    if len(points) < 5:
        return []
    centre = np.median(points, axis=0)
    gaps, swapped = (np.abs(each - centre).max(axis=1) for each in (points, points[:, ::-1]))
    reach = np.quantile(gaps, 0.75)
    is_swapped = (gaps > 10 * reach) & (swapped < 3 * reach) & problem.on_globe
    far = np.flatnonzero(is_swapped | (gaps > _FAR * reach))
    if reach == 0 or len(far) > max(3, len(points) // 20):
        return []
    notes, middle = [], gaps.argmin(keepdims=True)
    for stop in far[:3].tolist():
        name = f" ({problem.label(stop)})" * bool(problem.stops.names[stop])
        distance = problem.distances(middle, np.array([stop]))[0]
        hint = (
            "Are its latitude and longitude swapped?"
            if is_swapped[stop]
            else "Is it meant to be there?"
        )
        away = f"{distance:,.0f}" if 100 <= distance < 1e9 else f"{distance:.3g}"
        away += f" {problem.unit}" * bool(problem.unit)
        notes.append(f"{place(stop)}{name} is far from the other stops: {away} away. {hint}")
    return notes
