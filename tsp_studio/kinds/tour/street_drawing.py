"""Draws a street map: water, streets by class, their names, a scale bar and the credit."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QApplication

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import Projection
from tsp_core.roads.areas import METRES_PER_DEGREE, box_around
from tsp_core.roads.extract import CREDIT
from tsp_core.roads.scenery import Scenery, scale_bar, street_captions
from tsp_studio.shell.plots.plot import Pixels, draw_line, pen, polygon
from tsp_studio.shell.theme import faded, theme

_MOST_WIDE_POINTS = 15_000  # more of one class are drawn as hairlines, which is far quicker


def metres_per_pixel(pixels: Pixels) -> float:
    return METRES_PER_DEGREE / abs(pixels.scale[0])


def use_small_font(painter: QPainter, share: float, is_bold: bool = False) -> None:
    font = QApplication.font()
    font.setPointSizeF(max(font.pointSizeF() * share, 7))
    font.setBold(is_bold)
    painter.setFont(font)


def draw_streets(
    painter: QPainter, pixels: Pixels, projection: Projection, scenery: Scenery
) -> None:
    colors, detail = theme.colors, metres_per_pixel(pixels)
    corners = pixels.points_at(pixels.size * np.mgrid[:1:3j, :1:3j].reshape(2, -1).T)
    view = box_around(projection.unflatten(corners), 0)

    def placed(points: Array) -> Array:
        return pixels.of(projection.flatten(points))

    for rings in scenery.lakes(view, detail):
        lake = QPainterPath()
        for ring in rings:
            lake.addPolygon(polygon(placed(ring)))
        painter.fillPath(lake, QColor(colors.water))
    for color, width, line in scenery.lines(view, detail):
        is_thin = width < 1.1 or len(line) > _MOST_WIDE_POINTS
        painter.setPen(pen(getattr(colors, color), 1 if is_thin else width))
        draw_line(painter, pixels, projection.flatten(line))
    use_small_font(painter, 0.82)
    painter.setPen(QColor(colors.muted))
    metrics, named = painter.fontMetrics(), scenery.names(view, detail)
    streets = ((name, placed(points)) for name, points in named)
    for name, x, y, degrees in street_captions(
        streets, pixels.size, metrics.horizontalAdvance("n") * 0.92
    ):
        painter.save()
        painter.translate(x, y)
        painter.rotate(degrees)
        painter.drawText(QPointF(-metrics.horizontalAdvance(name) / 2, metrics.xHeight() / 2), name)
        painter.restore()


def draw_map_margins(painter: QPainter, pixels: Pixels, unit: str) -> None:
    """Draw the scale bar at the bottom left, and the credit at the bottom right."""
    colors, (width, height) = theme.colors, pixels.size
    use_small_font(painter, 0.82)
    metrics, (length, text) = painter.fontMetrics(), scale_bar(metres_per_pixel(pixels), unit)
    line = metrics.height() + 4
    credit = metrics.horizontalAdvance(CREDIT) + 10
    for box, words in (
        (QRectF(10, height - line - 8, length, line), text),
        (QRectF(width - credit, height - line, credit, line), CREDIT),
    ):
        painter.fillRect(box, faded(colors.canvas, 0.7))
        painter.setPen(QColor(colors.muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
    painter.setPen(pen(colors.text, 1.3))
    bar = [[0, -6], [0, 0], [length, 0], [length, -6]]
    painter.drawPolyline(polygon(np.array(bar) + np.array([10, height - 8])))
