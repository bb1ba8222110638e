"""Draws a route as an SVG for a pen plotter, or as a plain PNG."""

import io
from collections.abc import Sequence

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import Projection
from tsp_core.kinds.tour.trip import Trip

_LONGER_SIDE_MM, _MARGIN_MM = 190.0, 10.0
_PIXELS_PER_MM = 8
# These tell vehicles apart on white. The first five are Okabe and Ito's, for the colour-blind.
COLORS = ("#0072b2", "#d98f00", "#00875f", "#b85c8f", "#c44e00", "#6a51a3", "#2a9db5", "#7a6a1f")


def color_of(trip: Trip) -> str:
    return COLORS[trip.color % len(COLORS)]


def trip_line(trip: Trip, projection: Projection | None) -> Array:
    """Return the points to draw a trip through. A row of NaN marks a break in the line."""
    if projection is None:
        return trip.problem.positions[trip.visits]
    # The step grows with the stops, or a long random route would have millions of pieces.
    return projection.trace(trip.line(step=max(1.0, len(trip.visits) / 200)))


def _on_paper(trips: Sequence[Trip]) -> tuple[list[list[Array]], Array]:
    """Return each trip's strokes in millimetres from the top left, and the size of the sheet."""
    problem = trips[0].problem
    projection = Projection.fitting(problem.positions) if problem.on_globe else None
    lines = [trip_line(trip, projection) * [1, -1] for trip in trips]
    whole = np.concatenate(lines)
    low, size = np.nanmin(whole, axis=0), np.nanmax(whole, axis=0) - np.nanmin(whole, axis=0)
    extent = size.max() or 1.0
    lines = [(line - low) / extent * _LONGER_SIDE_MM + _MARGIN_MM for line in lines]
    return list(map(strokes_of, lines)), size / extent * _LONGER_SIDE_MM + 2 * _MARGIN_MM


def strokes_of(line: Array) -> list[Array]:
    strokes = np.split(line, np.flatnonzero(np.isnan(line[:, 0])))
    return [stroke[~np.isnan(stroke[:, 0])] for stroke in strokes]


def svg_text(trips: Sequence[Trip]) -> str:
    drawings, (width, height) = _on_paper(trips)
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

    drawings, sheet = _on_paper(trips)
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
