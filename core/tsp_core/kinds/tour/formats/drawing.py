"""Draws a route as an SVG for a pen plotter, or as a plain PNG."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.settings import Settings, setting
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import Projection
from tsp_core.kinds.tour.trip import Trip

_LONGER_SIDE_MM, _MARGIN_MM = 190.0, 10.0
_PAGES_MM = {"a4": (297.0, 210.0), "a3": (420.0, 297.0), "letter": (279.4, 215.9)}
_PIXELS_PER_MM = 8
# These tell vehicles apart on white. The first five are Okabe and Ito's, for the colour-blind.
COLORS = ("#0072b2", "#d98f00", "#00875f", "#b85c8f", "#c44e00", "#6a51a3", "#2a9db5", "#7a6a1f")


@dataclass(frozen=True)
class Paper(Settings):
    page: str = setting(
        "square",
        "Size",
        "The drawing fills a page but for a margin of 10 mm, or keeps its scale: 1 unit is 1 mm.",
        choices={
            "square": "190 mm on its longer side",
            "a4": "Fit A4",
            "a3": "Fit A3",
            "letter": "Fit US Letter",
            "true": "True scale, in mm",
        },
    )
    flip_y: bool = setting(False, "Flip y", "Draw y downwards, as pixel coordinates have it.")

    def check(self, problem: Any) -> None:
        if self.page == "true" and (problem.on_globe or not problem.has_coordinates):
            raise InputError("Only cities on a plane have a true scale. Choose a page to fit.")


def color_of(trip: Trip) -> str:
    return COLORS[trip.color % len(COLORS)]


def trip_line(trip: Trip, projection: Projection | None) -> Array:
    """Return the points to draw a trip through. A row of NaN marks a break in the line."""
    if projection is None:
        return trip.problem.positions[trip.visits]
    # The step grows with the stops, or a long random route would have millions of pieces.
    return projection.trace(trip.line(step=max(1.0, len(trip.visits) / 200)))


def _on_paper(trips: Sequence[Trip], paper: Paper) -> tuple[list[list[Array]], Array]:
    """Return each trip's strokes in millimetres from the top left, and the size of the sheet."""
    paper.check(problem := trips[0].problem)
    projection = Projection.fitting(problem.positions) if problem.on_globe else None
    lines = [trip_line(trip, projection) * [1, 1 if paper.flip_y else -1] for trip in trips]
    whole = np.concatenate(lines)
    low, size = np.nanmin(whole, axis=0), np.nanmax(whole, axis=0) - np.nanmin(whole, axis=0)
    units_per_mm = 1.0 if paper.page == "true" else (size.max() or 1.0) / _LONGER_SIDE_MM
    sheet = size / units_per_mm + 2 * _MARGIN_MM
    if paper.page in _PAGES_MM:
        sheet = np.array(_PAGES_MM[paper.page][:: 1 if size[0] > size[1] else -1])
        units_per_mm = (size / (sheet - 2 * _MARGIN_MM)).max() or 1.0
    lines = [(line - low - size / 2) / units_per_mm + sheet / 2 for line in lines]
    return list(map(strokes_of, lines)), sheet


def strokes_of(line: Array) -> list[Array]:
    strokes = np.split(line, np.flatnonzero(np.isnan(line[:, 0])))
    return [stroke[~np.isnan(stroke[:, 0])] for stroke in strokes]


def svg_text(trips: Sequence[Trip], paper: Paper) -> str:
    drawings, (width, height) = _on_paper(trips, paper)
    paths = []
    for trip, strokes in zip(trips, drawings, strict=True):
        color = color_of(trip)
        closes = trip.is_loop and len(strokes) == 1
        path = " ".join(
            "M " + " L ".join(f"{x:.4f},{y:.4f}" for x, y in own[: -1 if closes else None].tolist())
            for own in strokes
        )
        paths.append(
            f'  <path fill="none" stroke="{color if trips[1:] else "black"}" stroke-width="0.3"'
            f' stroke-linejoin="round" d="{path}{" Z" if closes else ""}"/>\n'
        )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.3f}mm" height="{height:.3f}mm"'
        f' viewBox="0 0 {width:.3f} {height:.3f}">\n{"".join(paths)}</svg>\n'
    )


def png_bytes(trips: Sequence[Trip]) -> bytes:
    from PIL import Image, ImageDraw

    drawings, sheet = _on_paper(trips, Paper())
    scale = 2 * _PIXELS_PER_MM  # drawn at double size, then reduced, for smooth lines
    image = Image.new("RGB", (round(sheet[0] * scale), round(sheet[1] * scale)), "white")
    pen, few = ImageDraw.Draw(image), len(trips[0].problem) <= 2000
    for strokes, color in zip(drawings, map(color_of, trips), strict=True):
        for stroke in strokes:
            pen.line((stroke * scale).ravel().tolist(), color, width=6 if few else 2)
        if few and not trips[0].problem.on_globe:
            for centre in (strokes[0] * scale).tolist():
                pen.circle(centre, 9, "#222222")
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG")
    return file.getvalue()
