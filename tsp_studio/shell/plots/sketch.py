"""Draws pictures with plain functions, and the bits of a population among them."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tsp_core.engine.birth import BOTH, NEW, PLAIN, A, B
from tsp_core.jit.decorators import Array
from tsp_studio.shell.theme import faded, theme

_CENTRED = Qt.AlignmentFlag.AlignCenter
_MOST_GENE_ROWS = 60


def origin_color(origin: str) -> QColor:
    colors = theme.colors
    return QColor(
        {
            A: colors.accent,
            B: colors.green,
            NEW: colors.orange,
            BOTH: colors.muted,
            PLAIN: colors.border,
        }[origin]
    )


class Sketch(QWidget):
    """Draws with whatever function it was last given."""

    def __init__(self) -> None:
        super().__init__()
        self.draw: Callable[[QPainter, QRectF], None] | None = None

    def show_drawing(self, draw: Callable[[QPainter, QRectF], None] | None) -> None:
        self.draw = draw
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors.canvas))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.draw is not None:
                self.draw(painter, QRectF(self.rect()).adjusted(12, 10, -12, -10))


def write(
    painter: QPainter, box: QRectF, text: str, color: str, alignment: Qt.AlignmentFlag = _CENTRED
) -> None:
    """Text that does not fit is left out."""
    metrics = painter.fontMetrics()
    if metrics.horizontalAdvance(text) <= box.width() and metrics.ascent() <= box.height():
        painter.setPen(QColor(color))
        painter.drawText(box, alignment, text)


def draw_genes(bits: Array, points: Array, values: Array, painter: QPainter, area: QRectF) -> None:
    """Draw one member per row, best first: its bits, what they decode to, and its value."""
    colors, bits = theme.colors, bits[:_MOST_GENE_ROWS, :200]
    line = painter.fontMetrics().height()
    height, width = (
        min((area.height() - line) / len(bits), 2.2 * line),
        min(0.56 * area.width() / max(bits.shape[1], 1), 36),
    )
    left = area.left() + 0.58 * area.width()
    columns = (
        QRectF(left, area.top(), 0.24 * area.width(), line),
        QRectF(left + 0.24 * area.width(), area.top(), 0.18 * area.width(), line),
    )
    for box, title in zip(columns, ("decoded", "value"), strict=True):
        write(painter, box, title, colors.muted)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    stride = int(np.ceil(line / height))
    for row, genes in enumerate(bits.tolist()):
        top = area.top() + line + row * height
        for slot, bit in enumerate(genes):
            box = QRectF(
                area.left() + slot * width, top, width - (width > 4), height - (height > 4)
            )
            painter.fillRect(box, faded(colors.accent, 1.0 if bit else 0.12))
            if width > 9:
                write(painter, box, str(bit), colors.on_accent if bit else colors.muted)
        decoded = ", ".join(f"{value:.3g}" for value in points[row, :2]) + "…" * (
            points.shape[1] > 2
        )
        for box, text in (
            zip(columns, (decoded, f"{values[row]:.4g}"), strict=True) if row % stride == 0 else ()
        ):
            write(
                painter, QRectF(box.left(), top, box.width(), max(height, line)), text, colors.text
            )
