"""The convergence curve: best, mean and spread by generation."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from tsp_core.compiled import Array
from tsp_core.history import BEST, COLUMNS, GENERATION, MEAN, SPREAD
from tsp_core.run import Snapshot
from tsp_studio.theme import faded, theme
from tsp_studio.views.plot import Layer, Pixels, Plot, draw_line, pen, polygon

_MOST_POINTS = 600


class NumberAxis(pg.AxisItem):
    """Ticks such as 25,000, which readers know better than 2.5e4."""

    def tickStrings(self, values: list[float], scale: float, spacing: float | None) -> list[str]:
        numbers = [10.0**value for value in values] if self.logMode else values
        digits = 4 if self.logMode else 10
        return [
            f"{n:,.0f}" if 1000 <= abs(n) < 1e10 else f"{round(n, 300) + 0.0:.{digits}g}"
            for n in numbers
        ]

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[Any, list[float]]]:
        if not self.logMode:
            return super().tickValues(low, high, size)
        if high - low < 0.7:
            levels = super().tickSpacing(10**low, 10**high, size)
            step = levels[0][0]
            return [
                (
                    None,
                    np.log10(np.arange(math.ceil(10**low / step), 10**high / step) * step).tolist(),
                )
            ]
        stride = max(1, math.ceil((high - low) / (size / 28)))
        decades = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
        factors = (1, 2, 5) if size / (high - low) > 70 else (1,)
        ticks = [decade + math.log10(factor) for decade in decades for factor in factors]
        return [(None, [tick for tick in ticks if low <= tick <= high])]


def thinned(rows: Array) -> Array:
    """No more rows than there are pixels to tell apart."""
    if len(rows) <= _MOST_POINTS:
        return rows
    wanted = np.linspace(rows[0, GENERATION], rows[-1, GENERATION], _MOST_POINTS)
    # Bisection by hand: searchsorted would first copy the whole column.
    low, high = np.zeros(_MOST_POINTS, int), np.full(_MOST_POINTS, len(rows) - 1)
    for _ in range(len(rows).bit_length()):
        middle = (low + high) // 2
        is_before = rows[middle, GENERATION] < wanted
        low, high = np.where(is_before, middle + 1, low), np.where(is_before, high, middle)
    return rows[np.unique(high)]


class Curve(Plot):
    def __init__(self) -> None:
        super().__init__("Convergence curve")
        self.setAxisItems({side: NumberAxis(side) for side in ("left", "bottom")})
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("88,888,888") + 6)
        self.getPlotItem().layout.setContentsMargins(0, 4, 14, 2)
        self.view.setMouseEnabled(False, False)
        self.snapshot: Snapshot[Any] | None = None
        self.is_logarithmic = False
        self._rows = np.empty((0, len(COLUMNS)))
        self._layer = Layer(self.view, self._draw)
        self.restyle()
        self.show_run(None)

    def set_logarithmic(self, is_logarithmic: bool) -> None:
        self.is_logarithmic = is_logarithmic
        self.getAxis("left").logMode = is_logarithmic
        self.getAxis("left").picture = None
        self.show_run(self.snapshot)

    def show_run(self, snapshot: Snapshot[Any] | None) -> None:
        self.snapshot = snapshot
        self._rows = rows = self._rows[:0] if snapshot is None else thinned(snapshot.history)
        heights = self._heights(rows[:, [BEST, MEAN]])
        heights = heights[np.isfinite(heights)]
        self.getAxis("left").setStyle(showValues=len(heights) > 0)
        low, high = (heights.min(), heights.max()) if len(heights) else (0.0, 1.0)
        margin = (high - low) * 0.07 or abs(high) * 0.05 or 1.0
        last = rows[-1, GENERATION] if len(rows) else 0
        # The axis grows in jumps, so that the curve is seen to advance along it.
        width = 20 * 1.25 ** math.ceil(math.log(max(last + 1, 20) / 20, 1.25))
        self.view.setRange(xRange=(0, width), yRange=(low - margin, high + margin), padding=0)
        self._layer.update()

    def _heights(self, values: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            heights = np.log10(values) if self.is_logarithmic else values.clip(-1e150, 1e150)
        return np.where(np.isfinite(heights), heights, np.nan)

    def _line(self, rows: Array, values: Array) -> Array:
        return np.column_stack([rows[:, GENERATION], self._heights(values)])

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        colors, rows = theme.colors, self._rows
        if self.snapshot is None or len(rows) == 0:
            painter.setPen(QColor(colors.muted))
            painter.drawText(
                pixels.rect,
                Qt.AlignmentFlag.AlignCenter,
                "Press Run to see the progress of each generation",
            )
            return
        self._draw_spread(painter, pixels)
        self._draw_changes(painter, pixels, self.snapshot)
        for index, color, width in ((MEAN, colors.orange, 1.0), (BEST, colors.accent, 2.2)):
            painter.setPen(pen(color, width))
            line = self._line(rows, rows[:, index])
            draw_line(painter, pixels, line)
            if np.isfinite(line[-1]).all():
                painter.setPen(pen(color, 6))
                painter.drawPoint(QPointF(*pixels.of(line[-1])))

    def _draw_spread(self, painter: QPainter, pixels: Pixels) -> None:
        """One standard deviation to each side of the mean, but never beyond the best."""
        rows = self._rows[np.isfinite(self._rows[:, [MEAN, SPREAD]]).all(axis=1)]
        lower, upper = rows[:, MEAN] - rows[:, SPREAD], rows[:, MEAN] + rows[:, SPREAD]
        lower = np.where(rows[:, BEST] <= rows[:, MEAN], np.fmax(lower, rows[:, BEST]), lower)
        upper = np.where(rows[:, BEST] >= rows[:, MEAN], np.fmin(upper, rows[:, BEST]), upper)
        band = pixels.of(np.vstack([self._line(rows, upper), self._line(rows, lower)[::-1]]))
        bottom = pixels.rect.height() + 1
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(theme.colors.orange, 0.2))
        band[:, 1] = np.nan_to_num(band[:, 1], nan=bottom).clip(-1, bottom)
        painter.drawPolygon(polygon(band))
        painter.restore()

    def _draw_changes(self, painter: QPainter, pixels: Pixels, snapshot: Snapshot[Any]) -> None:
        """Newest first, so that a slider dragged through many values is labelled with its last."""
        metrics, width = painter.fontMetrics(), pixels.rect.width()
        free_until, last_x, last_word = [width] * 3, math.inf, ""
        for change in reversed(snapshot.changes[-500:]):
            x, word = change.generation * pixels.scale[0] + pixels.shift[0], change.description[:6]
            is_same_drag = word == last_word and last_x - x < 24
            last_x, last_word = x, word
            if is_same_drag:
                continue
            painter.setPen(pen(theme.colors.muted, dashed=True))
            painter.drawLine(QPointF(x, 0), QPointF(x, pixels.rect.height()))
            text_width = metrics.horizontalAdvance(change.description)
            left = x + 4 if x + 4 + text_width <= width else x - 4 - text_width
            for level, limit in enumerate(free_until):
                if left + text_width <= limit:
                    painter.drawText(
                        QPointF(left, (level + 1) * metrics.height()), change.description
                    )
                    free_until[level] = left - 8
                    break
