"""Draws the numbered map of a driver's sheet as SVG."""

import contextlib
from html import escape

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.drawing import trip_line
from tsp_core.kinds.tour.formats.places import xml_safe
from tsp_core.kinds.tour.globe import Projection
from tsp_core.kinds.tour.markers import arrows_along, spread_out
from tsp_core.kinds.tour.trip import Trip
from tsp_core.roads.areas import METRES_PER_DEGREE, box_around
from tsp_core.roads.extract import CREDIT
from tsp_core.roads.scenery import Scenery, scale_bar, street_captions

_WIDTH, _LEAST_HEIGHT, _MOST_HEIGHT, _MARGIN = 640, 320, 760, 34
_RADIUS = 11
_MOST_NUMBERS = 250
_INKS = {
    "water": "#a9cfe8",
    "path": "#d9d4c7",
    "street": "#cdd1d6",
    "main": "#e3c993",
    "motorway": "#e0a98f",
}


class _Frame:
    """Fits a trip into the picture."""

    def __init__(self, trip: Trip) -> None:
        problem = trip.problem
        stops = problem.positions[trip.visits]
        self.projection = Projection.fitting(stops) if problem.on_globe else None
        line = trip_line(trip, self.projection)
        whole = np.vstack([line, self._flat(stops)])
        low, high = np.nanmin(whole, axis=0), np.nanmax(whole, axis=0)
        span = np.maximum(high - low, 0.002 if self.projection else (high - low).max() / 99 or 1)
        self.scale = min((np.array([_WIDTH, _MOST_HEIGHT]) - 2 * _MARGIN) / span)
        height = max(span[1] * self.scale + 2 * _MARGIN, _LEAST_HEIGHT)
        self.size, self._middle = np.array([_WIDTH, round(height)]), (low + high) / 2
        self.line = self._placed(line)

    def _flat(self, points: Array) -> Array:
        return self.projection.flatten(points) if self.projection else points

    def _placed(self, flat: Array) -> Array:
        return (flat - self._middle) * [self.scale, -self.scale] + self.size / 2

    def pixels(self, points: Array) -> Array:
        return self._placed(self._flat(points))

    def corners(self) -> Array:
        assert self.projection is not None
        signs = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
        return self.projection.unflatten(self._middle + signs * self.size / 2 / self.scale)


def _path(line: Array, size: Array) -> str:
    """Write the parts of a line that are in or near the picture. A row of NaN lifts the pen."""
    low, high = np.minimum(line[:-1], line[1:]), np.maximum(line[:-1], line[1:])
    is_drawn = ((high > -20) & (low < size + 20)).all(axis=1)
    ends_one = np.append(False, is_drawn)
    kept = np.flatnonzero(ends_one | np.append(is_drawn, False))
    pens = np.where(ends_one[kept], "L", "M").tolist()
    return "".join(
        f"{pen}{x:.1f} {y:.1f}" for pen, (x, y) in zip(pens, line[kept].tolist(), strict=True)
    )


def _streets(scenery: Scenery, frame: _Frame) -> list[str]:
    view, detail = box_around(frame.corners(), 0), METRES_PER_DEGREE / frame.scale
    parts = []
    for rings in scenery.lakes(view, detail):
        shores = (
            "M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in frame.pixels(r).tolist()) for r in rings
        )
        parts.append(f'<path d="{"Z".join(shores)}Z" fill="{_INKS["water"]}" fill-rule="evenodd"/>')
    for ink, width, line in scenery.lines(view, detail):
        path = _path(frame.pixels(line), frame.size)
        parts.append(f'<path d="{path}" stroke="{_INKS[ink]}" stroke-width="{width:.1f}"/>')
    return parts


def _street_names(scenery: Scenery, frame: _Frame) -> list[str]:
    view, detail = box_around(frame.corners(), 0), METRES_PER_DEGREE / frame.scale
    named = ((name, frame.pixels(points)) for name, points in scenery.names(view, detail))
    return [
        f'<g transform="translate({x:.0f} {y:.0f}) rotate({degrees:.0f})">'
        f"{_text(0, -5, name, 10, '#59636e')}</g>"
        for name, x, y, degrees in street_captions(named, frame.size, 5.6)
    ]


def _text(
    x: float, y: float, text: str, size: int, color: str, more: str = 'text-anchor="middle"'
) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{color}"'
    return f"<text {place} {more}>{escape(xml_safe(text))}</text>"


def _numbers(trip: Trip, frame: _Frame, color: str) -> list[str]:
    stops = frame.pixels(trip.problem.positions[trip.stops])
    parts = [
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="#1c2128"/>' for x, y in stops.tolist()
    ]
    shown = stops[: len(stops) if len(stops) <= _MOST_NUMBERS else 1]
    discs = spread_out(shown, 2 * _RADIUS + 1, frame.size)
    leaders = np.stack([shown, discs, np.full_like(discs, np.nan)], axis=1).reshape(-1, 2)
    parts.append(f'<path d="{_path(leaders, frame.size)}" stroke="#1c2128" stroke-width="0.7"/>')
    for visit, (x, y) in enumerate(discs.tolist()):
        fill, ink = ("#ffffff", "#1c2128") if visit else ("#1c2128", "#ffffff")
        number = str(visit + trip.first_number or "S")
        parts += [
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{_RADIUS}" fill="{fill}" stroke="{color}"'
            ' stroke-width="1.5"/>',
            _text(
                x,
                y + 4.3,
                number,
                10 if number[2:] else 13,
                ink,
                'text-anchor="middle" font-weight="bold"',
            ),
        ]
    return parts


def map_svg(trip: Trip, color: str) -> str:
    frame, roads, scenery = _Frame(trip), trip.problem.roads, None
    width, height = frame.size.tolist()
    if roads is not None:
        with contextlib.suppress(InputError):  # without the extract, the route is drawn alone
            scenery = roads.streets.router_for(roads.points).scenery
    arrows = (
        "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in each)
        for each in arrows_along(frame.line, frame.size).tolist()
    )
    parts = [
        f'<rect width="{width}" height="{height}" fill="#fbfaf5"/>',
        *(_streets(scenery, frame) if scenery else []),
        f'<path d="{_path(frame.line, frame.size)}" stroke="{color}" stroke-width="2.6"/>',
        f'<path d="{"Z".join([*arrows, ""])}" fill="{color}"/>',
        *(_street_names(scenery, frame) if scenery else []),
        *_numbers(trip, frame, color),
    ]
    if frame.projection and frame.projection.azimuthal:
        pixels, text = scale_bar(METRES_PER_DEGREE / frame.scale, trip.problem.unit)
        parts.append(f'<path d="M12 {height - 16}v6h{pixels:.0f}v-6" stroke="#1c2128"/>')
        parts.append(_text(12 + pixels / 2, height - 14, text, 11, "#1c2128"))
    if roads is not None:
        parts.append(_text(width - 6, height - 6, CREDIT, 10, "#59636e", 'text-anchor="end"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" fill="none"'
        ' stroke-linecap="round" stroke-linejoin="round" font-family="sans-serif" role="img"'
        f' aria-label="Map of the route">{"".join(parts)}</svg>'
    )
