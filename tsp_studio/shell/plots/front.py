"""Draws a Pareto front, on which one point is picked by a click or the arrow keys."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from tsp_core.jit.decorators import Array
from tsp_studio.shell.plots.plot import (
    AxesPlot,
    Layer,
    Pixels,
    draw_best,
    draw_dots,
    draw_line,
    pen,
)
from tsp_studio.shell.theme import faded, theme

_SHADES = 5


class FrontPlot(AxesPlot):
    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.view.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.points = np.empty((0, 2))  # a third column shows as the size of the dots
        self.chosen: int | None = None
        self.is_joined = False
        self._layer = Layer(self.view, self._draw)
        self.scene().sigMouseClicked.connect(self._click)
        self.restyle()

    def show_front(self, points: Array, chosen: int | None) -> None:
        self.points, self.chosen = points, chosen
        ranges = [self.range_of(points[:, axis]) for axis in range(2)]
        self.view.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self._layer.update()

    def _click(self, event: Any) -> None:
        if len(self.points):
            at = self.view.mapFromScene(event.scenePos())
            gaps = Pixels(self.view).of(self.points[:, :2]) - [at.x(), at.y()]
            self.picked.emit(int(np.hypot(*gaps.T).argmin()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if step is None or not len(self.points):
            event.ignore()
            return
        order = self.points[:, 0].argsort(kind="stable").tolist()
        place = 0 if self.chosen is None else order.index(self.chosen) + step
        self.picked.emit(order[min(max(place, 0), len(order) - 1)])

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        colors, flat = theme.colors, self.points[:, :2]
        if self.is_joined:
            painter.setPen(pen(faded(colors.accent, 0.5), 1.5))
            draw_line(painter, pixels, flat)
        if self.points.shape[1] == 2:
            draw_dots(painter, pixels, flat, colors.accent, 7)
        else:
            shades = self.points[:, 2].argsort().argsort() * _SHADES // max(len(flat), 1)
            for shade in range(_SHADES):
                draw_dots(
                    painter,
                    pixels,
                    flat[shades == shade],
                    faded(colors.accent, 0.7),
                    4 + 2.5 * shade,
                )
        if self.chosen is not None:
            draw_best(painter, pixels, flat[[self.chosen]])
