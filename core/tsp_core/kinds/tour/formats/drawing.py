"""Draws a route as an SVG for a pen plotter, or as a plain PNG."""

import io

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import Projection, great_circles
from tsp_core.kinds.tour.problem import TourProblem

_LONGER_SIDE_MM, _MARGIN_MM = 190.0, 10.0
_PIXELS_PER_MM = 8


def route_line(problem: TourProblem, route: Array, projection: Projection | None) -> Array:
    """Return the points to draw a route through. A row of NaN marks a break in the line."""
    points = problem.positions[problem.itinerary(route)]
    if projection is None:
        return points
    # The step grows with the stops, or a long random route would have millions of pieces.
    return projection.trace(great_circles(points, step=max(1.0, len(points) / 200)))


def _on_paper(problem: TourProblem, route: Array) -> tuple[list[Array], Array]:
    """Return the strokes in millimetres from the top left corner, and the size of the sheet."""
    projection = Projection.fitting(problem.positions) if problem.on_globe else None
    line = route_line(problem, route, projection) * [1, -1]
    line -= np.nanmin(line, axis=0)
    line = line / (np.nanmax(line) or 1.0) * _LONGER_SIDE_MM + _MARGIN_MM
    strokes = np.split(line, np.flatnonzero(np.isnan(line[:, 0])))
    return [stroke[~np.isnan(stroke[:, 0])] for stroke in strokes], np.nanmax(line, 0) + _MARGIN_MM


def svg_text(problem: TourProblem, route: Array) -> str:
    strokes, (width, height) = _on_paper(problem, route)
    closes = problem.constraints.closed and len(strokes) == 1 and len(route) > 1
    path = " ".join(
        "M " + " L ".join(f"{x:.4f},{y:.4f}" for x, y in stroke[: -1 if closes else None].tolist())
        for stroke in strokes
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.3f}mm" height="{height:.3f}mm"'
        f' viewBox="0 0 {width:.3f} {height:.3f}">\n'
        f'  <path fill="none" stroke="black" stroke-width="0.3" stroke-linejoin="round"'
        f' d="{path}{" Z" if closes else ""}"/>\n</svg>\n'
    )


def png_bytes(problem: TourProblem, route: Array) -> bytes:
    from PIL import Image, ImageDraw

    strokes, sheet = _on_paper(problem, route)
    scale = 2 * _PIXELS_PER_MM  # drawn at double size, then reduced, for smooth lines
    image = Image.new("RGB", (round(sheet[0] * scale), round(sheet[1] * scale)), "white")
    pen, few = ImageDraw.Draw(image), len(route) <= 2000
    for stroke in strokes:
        pen.line((stroke * scale).ravel().tolist(), "#0072b2", width=6 if few else 2)
    if few and not problem.on_globe:
        for centre in (strokes[0] * scale).tolist():
            pen.circle(centre, 9, "#222222")
    file = io.BytesIO()
    image.reduce(2).save(file, "PNG")
    return file.getvalue()
