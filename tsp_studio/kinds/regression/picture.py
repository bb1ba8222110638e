"""Draws a formula against its data, and its syntax tree."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from tsp_core.engine.formulas.operations import OPERATIONS
from tsp_core.engine.formulas.postfix import Postfix
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.formula import Formula
from tsp_core.kinds.regression.problem import FitProblem
from tsp_studio.shell.plots.plot import AxesPlot, Layer, Pixels, draw_dots, draw_line, pen
from tsp_studio.shell.plots.sketch import Sketch
from tsp_studio.shell.plots.trees import Node, draw_tree
from tsp_studio.shell.theme import theme

MOST_DRAWN_ROWS = 3000


def prediction_line(problem: FitProblem, formula: Formula) -> Array:
    """Return points of the curve or, for several inputs, of actual against predicted values."""
    if len(problem.names) > 1:
        return np.column_stack(
            [problem.target[:MOST_DRAWN_ROWS], formula.predict(problem.inputs[:MOST_DRAWN_ROWS])]
        )
    margin = np.ptp(problem.inputs) * 0.3
    places = np.linspace(problem.inputs.min() - margin, problem.inputs.max() + margin, 1200)
    return np.column_stack([places, formula.predict(places)])


class DataPlot(AxesPlot):
    add_requested = Signal(float, float)
    remove_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__("Data and formula")
        self.problem = FitProblem()
        self._prediction = np.empty((0, 2))
        self._layer = Layer(self.view, self._draw)
        self.scene().sigMouseClicked.connect(self._click)
        self.restyle()

    @property
    def _is_curve(self) -> bool:
        return len(self.problem.names) == 1

    def show_problem(self, problem: FitProblem, refit: bool) -> None:
        self.problem, name = problem, problem.target_name
        self.name_axes(
            *((problem.names[0], name) if self._is_curve else (f"actual {name}", "predicted"))
        )
        self.show_prediction(np.empty((0, 2)))
        if refit:
            self.fit()

    def fit(self) -> None:
        problem = self.problem
        across, up = problem.inputs[:, 0] if self._is_curve else problem.target, problem.target
        ranges = [self.range_of(values) if len(values) else (-5, 5) for values in (across, up)]
        self.view.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def show_prediction(self, points: Array) -> None:
        self._prediction = points
        self._layer.update()

    def _data(self) -> Array:
        return np.column_stack(
            [self.problem.inputs[:MOST_DRAWN_ROWS, 0], self.problem.target[:MOST_DRAWN_ROWS]]
        )

    def _click(self, event: Any) -> None:
        if (
            not self._is_curve
            or event.double()
            or not self.view.sceneBoundingRect().contains(event.scenePos())
        ):
            return
        at = self.view.mapFromScene(event.scenePos())
        if event.button() == Qt.MouseButton.LeftButton:
            point = self.view.mapToView(at)
            self.add_requested.emit(float(f"{point.x():.6g}"), float(f"{point.y():.6g}"))
        elif not self.problem.is_blank:
            gaps = np.hypot(*(Pixels(self.view).of(self._data()) - [at.x(), at.y()]).T)
            if gaps.min() < 12:
                self.remove_requested.emit(int(gaps.argmin()))

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        colors, (low, high) = theme.colors, self.view.viewRange()[1]
        dots = self._data() if self._is_curve else self._prediction
        line = self._prediction.copy() if self._is_curve else np.array([[low, low], [high, high]])
        line[~(np.abs(line[:, 1] - (low + high) / 2) < 20 * (high - low))] = np.nan  # poles
        held_out, size = self.problem.held_out[: len(dots)], 7 if len(dots) < 400 else 3
        draw_dots(painter, pixels, dots[~held_out], colors.text, size)
        draw_dots(painter, pixels, dots[held_out], colors.orange, size)
        painter.setPen(pen(colors.accent, 2.2))
        draw_line(painter, pixels, line)


class ResidualPlot(AxesPlot):
    """A pattern in the residuals shows what a formula has missed."""

    def __init__(self) -> None:
        super().__init__("Residuals")
        self.view.setMouseEnabled(False, False)
        self.dots = np.empty((0, 2))
        self._layer = Layer(self.view, self._draw)
        self.restyle()
        self.hide()

    def show_formula(self, problem: FitProblem, formula: Formula | None) -> None:
        self.setVisible(formula is not None)
        if formula is None:
            return
        stride = 1 + len(problem.target) // MOST_DRAWN_ROWS
        inputs, target = problem.inputs[::stride], problem.target[::stride]
        predicted, is_curve = formula.predict(inputs), len(problem.names) == 1
        misses = (target - predicted) * (100 / np.abs(target) if problem.is_relative else 1)
        self.dots = np.column_stack([inputs[:, 0] if is_curve else predicted, misses])
        self.name_axes(
            problem.names[0] if is_curve else "predicted", "residual" + " (%)" * problem.is_relative
        )
        self.view.setRange(
            xRange=self.range_of(self.dots[:, 0]),
            yRange=self.range_of(np.append(misses, -misses)),
            padding=0,
        )
        self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        painter.setPen(pen(theme.colors.accent, 1.5))
        draw_line(painter, pixels, np.column_stack([self.view.viewRange()[0], [0, 0]]))
        draw_dots(painter, pixels, self.dots, theme.colors.text, 5 if len(self.dots) < 400 else 3)


class TreePlot(Sketch):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Syntax tree")
        self.setMinimumSize(120, 80)
        self.labels: list[tuple[str, int]] = []  # each with its number of operands

    def show_steps(self, steps: Postfix) -> None:
        self.labels = [
            (step.kind, OPERATIONS[step.kind].arity)
            if step.kind in OPERATIONS
            else (step.name or f"{step.number:.5g}", 0)
            for step in steps
        ]
        self.show_drawing(self._draw)

    def _draw(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors
        looks = (colors.hover, colors.text), (colors.accent, colors.on_accent)
        nodes = [Node(text, arity, *map(QColor, looks[arity > 0])) for text, arity in self.labels]
        draw_tree(nodes, painter, area)
