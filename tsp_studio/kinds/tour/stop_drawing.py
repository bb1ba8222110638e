"""Draws the marks of stops: their visit numbers and their names."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tsp_core.jit.decorators import Array
from tsp_studio.kinds.tour.street_drawing import use_small_font
from tsp_studio.shell.plots.plot import Pixels, pen
from tsp_studio.shell.theme import faded, theme


def draw_numbers(
    painter: QPainter, places: Array, marks: Mapping[int, tuple[int, str]]
) -> list[QRectF]:
    """Draw stops' numbers in their colours where they cover no other. Return the places taken."""
    use_small_font(painter, 0.78, is_bold=True)
    radius, taken = painter.fontMetrics().height() * 0.62 + 1, list[QRectF]()
    for stop, (number, color) in marks.items():
        x, y = places[stop]
        wider = radius * (1.3 if number > 99 else 1)
        box = QRectF(x - wider, y - radius, 2 * wider, 2 * radius)
        if not any(map(box.adjusted(2, 2, -2, -2).intersects, taken)):
            painter.setPen(pen(color, 1.6))
            painter.setBrush(QColor(theme.colors.canvas))
            painter.drawRoundedRect(box, radius, radius)
            painter.setPen(QColor(theme.colors.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(number))
            taken.append(box)
    return taken


def draw_labels(
    painter: QPainter, pixels: Pixels, places: Array, texts: Mapping[int, str], taken: list[QRectF]
) -> None:
    """Each label goes to the first corner of its stop where it covers no other."""
    use_small_font(painter, 0.92)
    painter.setPen(QColor(theme.colors.muted))
    metrics, gap = painter.fontMetrics(), max((box.width() / 2 + 1 for box in taken), default=7)
    taken = taken + [QRectF(x - 4, y - 4, 8, 8) for x, y in places[list(texts)].tolist()]
    for stop, whole in texts.items():
        text = metrics.elidedText(" ".join(whole[:99].split()), Qt.TextElideMode.ElideRight, 150)
        (x, y), width, height = places[stop], metrics.horizontalAdvance(text), metrics.height()
        corners = (gap, -height), (gap, 1), (-gap - width, -height), (-gap - width, 1)
        for left, top in corners if text else ():
            box = QRectF(x + left, y + top, width, height)
            if pixels.rect.contains(box) and not any(map(box.intersects, taken)):
                painter.fillRect(box.adjusted(-1, 2, 1, -2), faded(theme.colors.canvas, 0.65))
                painter.drawText(QPointF(box.left(), box.top() + metrics.ascent()), text)
                taken.append(box)
                break
