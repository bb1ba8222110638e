"""Draws charts that set configurations side by side."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tsp_core.experiments.statistics import Summary
from tsp_core.jit.decorators import Array
from tsp_core.tables.amounts import amount
from tsp_studio.shell.plots.plot import AxesPlot, Layer, Pixels, draw_line, pen, polygon
from tsp_studio.shell.theme import faded, theme

_MOST_KEYS = 8


def series_color(index: int) -> str:
    return theme.colors.series[index % len(theme.colors.series)]


class BandsPlot(AxesPlot):
    def __init__(self) -> None:
        super().__init__("Best value by effort")
        self.bands: dict[str, Array] = {}  # rows of effort, lower quartile, median, upper quartile
        self._layer = Layer(self.view, self._draw)
        self.restyle()

    def show_bands(self, effort: str, bands: dict[str, Array]) -> None:
        self.bands = {label: rows[np.isfinite(rows).all(axis=1)] for label, rows in bands.items()}
        known = np.vstack([np.empty((0, 4)), *self.bands.values()])
        self.name_axes(effort, "best value")
        self.view.setRange(
            xRange=(0, known[:, 0].max(initial=0) or 1),
            yRange=self.range_of(known[:, 1:]),
            padding=0.01,
        )
        self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        metrics = painter.fontMetrics()
        for index, (label, rows) in enumerate(self.bands.items()):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(series_color(index), 0.18))
            if len(self.bands) <= _MOST_KEYS and (rows[:, 1] != rows[:, 3]).any():
                painter.drawPolygon(
                    polygon(pixels.of(np.vstack([rows[:, [0, 1]], rows[::-1, [0, 3]]])))
                )
            painter.setPen(pen(series_color(index), 2))
            draw_line(painter, pixels, rows[:, [0, 2]])
            if index < _MOST_KEYS:
                left = pixels.rect.width() - metrics.horizontalAdvance(label) - 6
                painter.drawText(QPointF(left, (index + 1) * metrics.height()), label)


class BoxPlot(AxesPlot):
    def __init__(self) -> None:
        super().__init__("Final values")
        self._boxes: dict[str, Array] = {}
        self._layer = Layer(self.view, self._draw)
        self.name_axes("final value: range, quartiles and median", "")
        self.hideAxis("left")
        self.restyle()

    def show_summaries(self, summaries: list[Summary]) -> None:
        self._boxes = {each.label: np.array(each.box, float) for each in summaries}
        values = np.array(list(self._boxes.values()))
        self.view.setRange(
            xRange=self.range_of(values), yRange=(-max(len(values), 4) + 0.5, 0.8), padding=0
        )
        self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        half = min(abs(pixels.scale[1]) * 0.2, 11)
        for index, (label, box) in enumerate(self._boxes.items()):
            xs, y = (
                box * pixels.scale[0] + pixels.shift[0],
                pixels.shift[1] - index * pixels.scale[1],
            )
            painter.setPen(pen(series_color(index), 2))
            if abs(pixels.scale[1]) > 22:
                painter.drawText(QPointF(8, y - half - 3), label)
            if np.isfinite(xs).all():
                painter.fillRect(
                    QRectF(xs[1], y - half, xs[3] - xs[1], 2 * half),
                    faded(series_color(index), 0.3),
                )
                painter.drawLine(QPointF(xs[0], y), QPointF(xs[4], y))
                painter.drawLine(QPointF(xs[2], y - half), QPointF(xs[2], y + half))


def draw_heat_map(
    names: list[str],
    values: list[list[str]],
    medians: Array,
    sign: float,
    painter: QPainter,
    area: QRectF,
) -> None:
    """The first row and column hold the settings' values. Stronger colour is better."""
    colors, (rows, columns) = theme.colors, np.add(medians.shape, 1)
    width, height = area.width() / columns, min(area.height() / rows, 70)
    ranks = np.searchsorted(np.unique(sign * medians), sign * medians)
    for row, column in np.ndindex(rows, columns):
        box = QRectF(area.left() + column * width, area.top() + row * height, width - 2, height - 2)
        text = "\n".join(f"{name} {arrow}" for name, arrow in zip(names, "↓→", strict=True) if name)
        if row and column:
            painter.fillRect(
                box,
                faded(
                    colors.accent,
                    0.6 * (1 - ranks[row - 1, column - 1] / max(ranks.max(), 1)) + 0.03,
                ),
            )
            text = (
                "" if np.isnan(median := medians[row - 1, column - 1]) else amount(median, digits=5)
            )
        elif row or column:
            text = values[0][row - 1] if row else values[1][column - 1]
        painter.setPen(QColor(colors.text if row and column else colors.muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
