"""Draws the convergence curve: best, mean and spread by generation."""

import itertools
import math
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from tsp_core.engine.history import BEST, COLUMNS, GENERATION, MEAN, SPREAD
from tsp_core.engine.snapshot import Snapshot
from tsp_core.jit.decorators import Array
from tsp_studio.shell.plots.plot import AxesPlot, Layer, Pixels, draw_line, pen, polygon
from tsp_studio.shell.theme import faded, theme

_MOST_POINTS = 600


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


class Curve(AxesPlot):
    scrubbed = Signal(int)

    def __init__(self) -> None:
        super().__init__("Convergence curve")
        self.view.setMouseEnabled(False, False)
        self.snapshot: Snapshot[Any] | None = None
        self.is_logarithmic = False
        self.bound: float | None = None
        self.cursor_at: int | None = None
        self.old_futures: list[Array] = []
        self.earlier: list[tuple[str, Array]] = []  # labelled curves of other runs
        self.setToolTip("Drag along the curve to see earlier generations.")
        self._rows = np.empty((0, len(COLUMNS)))
        self._layer = Layer(self.view, self._draw)
        self.restyle()
        self.show_run(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.scrubbed.emit(round(self.view.mapSceneToView(event.position()).x()))

    def set_logarithmic(self, is_logarithmic: bool) -> None:
        self.is_logarithmic = is_logarithmic
        self.getAxis("left").logMode = is_logarithmic
        self.getAxis("left").picture = None
        self.show_run(self.snapshot)

    def show_run(self, snapshot: Snapshot[Any] | None) -> None:
        self.snapshot = snapshot
        self._rows = rows = self._rows[:0] if snapshot is None else thinned(snapshot.history)
        heights = self._heights(
            np.append(
                rows[:, [BEST, MEAN]],
                [np.nan if self.bound is None else self.bound] * bool(len(rows)),
            )
        )
        others = [*self.old_futures, *(history for _, history in self.earlier)]
        ends = [each[[-1] if len(rows) else [0, -1], BEST] for each in others]
        heights = np.append(heights, self._heights(np.concatenate([np.empty(0), *ends])))
        self.getAxis("left").setStyle(showValues=bool(np.isfinite(heights).any()))
        last = max(
            (each[-1, GENERATION] for each in (rows, *self.old_futures) if len(each)), default=0
        )
        # A far longer earlier run is cut off, or it would squeeze this one against the axis.
        longest = max((each[-1, GENERATION] for each in others), default=0)
        last = max(last, min(longest, max(500, 10 * last)))
        # The axis grows in jumps, so that the curve is seen to advance along it.
        width = 20 * 1.25 ** math.ceil(math.log(max(last + 1, 20) / 20, 1.25))
        self.view.setRange(xRange=(0, width), yRange=self.range_of(heights), padding=0)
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
            self._draw_earlier(painter, pixels)
            painter.setPen(QColor(colors.muted))
            painter.drawText(
                pixels.rect,
                Qt.AlignmentFlag.AlignCenter,
                "Press Run to see the progress of each generation" * (not self.earlier),
            )
            return
        self._draw_spread(painter, pixels)
        self._draw_changes(painter, pixels, self.snapshot)
        painter.setPen(pen(faded(colors.accent, 0.35), 2))
        for future in map(thinned, self.old_futures):
            draw_line(painter, pixels, self._line(future, future[:, BEST]))
        if self.cursor_at is not None:
            painter.setPen(pen(colors.text, 2))
            draw_line(
                painter, pixels, np.column_stack([[self.cursor_at] * 2, self.view.viewRange()[1]])
            )
        if self.bound is not None:
            # The bound holds only since the last edit of the problem.
            left, right = self.view.viewRange()[0]
            steps: list[Any] = (
                [self.snapshot.origin, *self.snapshot.changes] if self.snapshot else []
            )
            for before, change in itertools.pairwise(steps):
                if before and before.problem is not change.problem:
                    left = change.generation
            painter.setPen(pen(colors.green, 1.5, dashed=True))
            draw_line(
                painter,
                pixels,
                np.column_stack([[left, right], self._heights(np.full(2, self.bound))]),
            )
        self._draw_earlier(painter, pixels)
        for index, color, width in ((MEAN, colors.orange, 1.0), (BEST, colors.accent, 2.2)):
            painter.setPen(pen(color, width))
            line = self._line(rows, rows[:, index])
            draw_line(painter, pixels, line)
            if np.isfinite(line[-1]).all():
                painter.setPen(pen(color, 6))
                painter.drawPoint(QPointF(*pixels.of(line[-1])))

    def _draw_earlier(self, painter: QPainter, pixels: Pixels) -> None:
        colors, metrics = theme.colors, painter.fontMetrics()
        inks = colors.purple, colors.green, colors.muted
        ends = [pixels.of(self._line(own[-1:], own[-1:, BEST]))[0, 1] for _, own in self.earlier]
        is_low = bool(ends) and np.nan_to_num(np.mean(ends)) < pixels.rect.height() / 2
        top = pixels.rect.height() - metrics.height() * (len(ends) + 0.5) if is_low else 0
        for (_, history), ink in zip(self.earlier, inks, strict=False):
            painter.setPen(pen(faded(ink, 0.55), 1.6))
            draw_line(painter, pixels, self._line(history, history[:, BEST]))
        for row, ((name, _), ink) in enumerate(zip(self.earlier, inks, strict=False)):
            text = metrics.elidedText(
                f"─ Earlier: {name}", Qt.TextElideMode.ElideRight, int(0.8 * pixels.rect.width())
            )
            painter.setPen(QColor(ink))
            left = pixels.rect.width() - metrics.horizontalAdvance(text) - 4
            box = QRectF(
                left, top + row * metrics.height(), pixels.rect.width() - left, metrics.height()
            )
            painter.fillRect(box, faded(colors.canvas, 0.85))
            painter.drawText(box, text)

    def _draw_spread(self, painter: QPainter, pixels: Pixels) -> None:
        """Shade one standard deviation to each side of the mean, but never beyond the best."""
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
        """Mark the newest first, so that a dragged slider is labelled with its last value."""
        metrics, width = painter.fontMetrics(), pixels.rect.width()
        free_until, last_x, last_word = [width] * 3, math.inf, ""
        for change in reversed(snapshot.changes[-500:]):
            x, word = (
                max(change.generation, 0) * pixels.scale[0] + pixels.shift[0],
                change.description[:6],
            )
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
