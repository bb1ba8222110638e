"""Shows the trials of a file or a program: as a table, and against each parameter."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGridLayout, QWidget

from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.grading import OUTPUTS
from tsp_core.kinds.function.parameters import value_text
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.trials import Call
from tsp_studio.kinds.function.landscape import extent, name_ticks
from tsp_studio.shell.plots.plot import AxesPlot, Layer, Pixels, draw_best, draw_dots
from tsp_studio.shell.theme import faded, theme
from tsp_studio.shell.widgets import column, plain_table, tooltip

Role = Qt.ItemDataRole
_MOST_PLOTS, _MOST_DOTS = 12, 2000


class _Model(QAbstractTableModel):
    problem, headings = FunctionProblem(), list[str]()
    rows: Sequence[tuple[int, Call]] = ()
    sorting = 0, Qt.SortOrder.DescendingOrder

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return "".join(self.headings[section : section + 1]) if is_wanted else None

    def cells(self, number: int, call: Call) -> list[Any]:
        outputs = (call.outputs.get(name, math.nan) for name in self.problem.caller.names)
        return [
            number,
            *outputs,
            *self.problem.space.params(call.values).values(),
            call.seconds,
            call.failure,
        ]

    def data(self, index: Any, role: int = 0) -> Any:
        number, call = self.rows[index.row()]
        if role == Role.ForegroundRole and call.failure:
            return QColor(theme.colors.red)
        if role == Role.ToolTipRole:
            return tooltip(call.failure)
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        cell = self.cells(number, call)[index.column()]
        is_missing = isinstance(cell, float) and math.isnan(cell)
        return "" if is_missing else value_text(cell, 5 if role == Role.DisplayRole else None)[:500]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sorting, is_falling = (column, order), order == Qt.SortOrder.DescendingOrder

        def key(row: tuple[int, Call]) -> tuple[bool, float, str]:
            cell = self.cells(*row)[column] if 0 < column < len(self.headings) else row[0]
            if not isinstance(cell, int | float):
                return is_falling, 0.0, value_text(cell)
            return math.isnan(cell) != is_falling, 0.0 if math.isnan(cell) else cell, ""

        self.layoutAboutToBeChanged.emit()
        self.rows = sorted(self.rows, key=key, reverse=is_falling)
        self.layoutChanged.emit()


class TrialTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.model = _Model(self)
        self.table = plain_table("Trials", self.model)
        header = self.table.horizontalHeader()
        header.setSectionsClickable(True)
        header.setStretchLastSection(True)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("-8.8888e-88") + 8)
        header.setSortIndicator(*self.model.sorting)
        self.table.setSortingEnabled(True)
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        self.setLayout(column(self.table))

    def show_trials(self, problem: FunctionProblem, calls: list[Call], first: int) -> None:
        model, scrolled = self.model, self.table.verticalScrollBar().value()
        model.beginResetModel()
        model.problem, model.rows = problem, list(enumerate(calls, first))
        model.headings = [
            "trial",
            *problem.caller.names,
            *problem.space.columns,
            "seconds",
            "failure",
        ]
        model.endResetModel()
        model.sort(*model.sorting)
        self.table.verticalScrollBar().setValue(scrolled)


class _Scatter(AxesPlot):
    def __init__(self) -> None:
        super().__init__("Value against a parameter")
        self.view.setMouseEnabled(False, False)
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("-88.888"))
        self.dots, self.best = np.empty((0, 2)), np.empty((0, 2))
        self.layer = Layer(self.view, self._draw)
        self.restyle()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        (low, high), is_failed = self.view.viewRange()[1], ~np.isfinite(self.dots[:, 1])
        dots = self.dots.copy()
        dots[:, 1] = np.where(is_failed, np.inf, dots[:, 1]).clip(low, high - (high - low) * 0.03)
        draw_dots(painter, pixels, dots[~is_failed], faded(theme.colors.accent, 0.7), 6)
        draw_dots(painter, pixels, dots[is_failed], theme.colors.red, 6)
        draw_best(painter, pixels, self.best)


class ParameterPlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots: list[_Scatter] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(1)

    def show_trials(self, problem: FunctionProblem, points: Array, scores: Array) -> None:
        count, stride = min(len(problem.variables), _MOST_PLOTS), 1 + len(points) // _MOST_DOTS
        across = 1 if count == 1 else 2 if count in (2, 4) else 3 if count < 10 else 4
        self.plots += [_Scatter() for _ in range(count - len(self.plots))]
        values, best = scores[:, OUTPUTS], np.lexsort(scores[:, :OUTPUTS].T)[:1]
        for index, plot in enumerate(self.plots):
            self._grid.addWidget(plot, index // across, index % across)
            plot.setVisible(index < count)
            if index < count:
                dots = np.column_stack([points[:, index], values])
                plot.dots, plot.best = dots[::stride], dots[best]
                plot.name_axes(problem.names[index], "")
                name_ticks(plot, "bottom", problem.variables[index])
                plot.view.setRange(
                    xRange=extent(problem, index), yRange=plot.range_of(values), padding=0.03
                )
                plot.layer.update()
