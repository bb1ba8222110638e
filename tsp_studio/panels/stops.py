"""The list of stops, and the shape of the route."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QObject,
    QPoint,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QMenu, QTabWidget, QWidget

from tsp_core.compiled import Array
from tsp_core.problems.distances import Rule
from tsp_core.problems.stops import Stops
from tsp_core.problems.tour import TourProblem
from tsp_studio.panels.order import OrderTable
from tsp_studio.theme import theme
from tsp_studio.widgets import (
    Choice,
    button,
    by_keyboard,
    column,
    label,
    menu_button,
    plain_table,
    row,
    show_text,
    tooltip,
)
from tsp_studio.wording import counted

Role = Qt.ItemDataRole
_MOST_SELECTED_RANGES = 500


def coordinate_axes(problem: TourProblem) -> list[tuple[str, int]]:
    """The heading and the axis of each coordinate column."""
    if problem.matrix is not None:
        return []
    return [("Lat", 1), ("Lon", 0)] if problem.on_globe else [("x", 0), ("y", 1)]


class StopsModel(QAbstractTableModel):
    cell_edited = Signal(int, int, str)  # the stop, the axis or -1 for its name, the text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.problem = TourProblem(Stops.at([]))

    def show_problem(self, problem: TourProblem) -> None:
        old, self.problem = self.problem, problem
        if len(old) != len(problem) or coordinate_axes(old) != coordinate_axes(problem):
            self.beginResetModel()
            self.endResetModel()
        elif len(problem):
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(problem) - 1, self.columnCount() - 1)
            )

    def rowCount(self, parent: Any = None) -> int:
        return len(self.problem)

    def columnCount(self, parent: Any = None) -> int:
        return 1 + len(coordinate_axes(self.problem))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return ["Name", *(title for title, _ in coordinate_axes(self.problem)), "", ""][section]
        return None

    def flags(self, index: Any) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def _axis(self, column: int) -> int:
        return coordinate_axes(self.problem)[column - 1][1] if column else -1

    def data(self, index: Any, role: int = 0) -> Any:
        stops, stop, axis = self.problem.stops, index.row(), self._axis(index.column())
        if role == Role.DisplayRole:
            return stops.label(stop) if axis < 0 else f"{stops.points[stop, axis]:.6g}"
        if role == Role.EditRole:
            return stops.names[stop] if axis < 0 else repr(float(stops.points[stop, axis]))
        if role == Role.ToolTipRole:
            return tooltip(describe_stop(self.problem, stop))
        if role == Role.ForegroundRole and axis >= 0:
            return QColor(theme.colors.muted)
        return None

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        if value != self.data(index, Role.EditRole):
            self.cell_edited.emit(index.row(), self._axis(index.column()), str(value))
        return True


def describe_stop(problem: TourProblem, stop: int) -> str:
    stops = problem.stops
    place = ", ".join(f"{stops.points[stop, axis]:.8g}" for _, axis in coordinate_axes(problem))
    extras = [f"{title}: {cells[stop]}" for title, cells in stops.columns.items() if cells[stop]]
    return "\n".join(line[:200] for line in [stops.label(stop), place, *extras[:8]] if line)


class StopsPanel(QWidget):
    selected = Signal(object)
    menu_requested = Signal(int, QPoint)

    def __init__(self, open_file: Callable[[], None], samples: QMenu, generators: QMenu) -> None:
        super().__init__()
        self.model = StopsModel(self)
        self.table = table = plain_table("Stops", self.model)
        table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._request_menu)
        table.selectionModel().selectionChanged.connect(self._announce_selection)
        width = self.fontMetrics().horizontalAdvance("-888.888") + 10
        table.horizontalHeader().setDefaultSectionSize(width)
        self._is_echoing = False
        self.shape = Choice("Shape", {True: "Loop: back to the start", False: "Path: one way"})
        self.unit = Choice("Unit", {"km": "Kilometres", "mi": "Miles"})
        self.demands = label(wrap=True)
        self.remark = label(role="muted", wrap=True)
        sources = row(
            button("Open…", open_file),
            menu_button("Examples", samples),
            menu_button("Make", generators),
            spacing=4,
        )
        self.order = OrderTable()
        self.order.selected.connect(self.selected)
        self.order.selected.connect(self.show_selection)
        self.pages = QTabWidget(documentMode=True)
        by_keyboard(self.pages.tabBar())
        self.pages.addTab(table, "Stops")
        self.pages.addTab(self.order, "Visiting order")
        self.setLayout(
            column(sources, self.pages, self.shape, self.unit, self.demands, self.remark, margin=12)
        )

    def show_problem(self, problem: TourProblem) -> None:
        self.model.show_problem(problem)
        header, modes = self.table.horizontalHeader(), QHeaderView.ResizeMode
        longest = max(map(len, problem.stops.names[:200]), default=0)
        if longest > 8 and problem.has_coordinates:  # names matter more; coordinates can scroll
            header.setSectionResizeMode(0, modes.Interactive)
            header.resizeSection(0, min(longest + 3, 27) * self.fontMetrics().averageCharWidth())
        else:
            header.setSectionResizeMode(0, modes.Stretch)
        self.shape.set_value(problem.demands.closed)
        self.unit.set_value(problem.unit)
        self.unit.setVisible(problem.rule == Rule.SPHERE)
        show_text(self.demands, _describe_demands(problem))
        show_text(self.remark, _remark(problem))

    def show_selection(self, stops: Array) -> None:
        runs = np.split(stops, np.flatnonzero(np.diff(stops) != 1) + 1) if len(stops) else []
        selection, last_column = QItemSelection(), self.model.columnCount() - 1
        for run in runs if len(runs) <= _MOST_SELECTED_RANGES else []:  # Qt crawls beyond that
            selection.select(self.model.index(run[0], 0), self.model.index(run[-1], last_column))
        self._is_echoing = True
        self.table.selectionModel().select(
            selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        self._is_echoing = False
        if len(stops) == 1:
            self.table.scrollTo(self.model.index(stops[0], 0))

    def _announce_selection(self) -> None:
        if not self._is_echoing:
            parts = self.table.selectionModel().selection()
            rows = [np.arange(part.top(), part.bottom() + 1) for part in parts]  # type: ignore[attr-defined]
            self.selected.emit(np.unique(np.concatenate([np.empty(0, int), *rows])))

    def _request_menu(self, at: QPoint) -> None:
        if (index := self.table.indexAt(at)).isValid():
            self.menu_requested.emit(index.row(), self.table.viewport().mapToGlobal(at))


def _describe_demands(problem: TourProblem) -> str:
    demands = problem.demands
    ends = (("Starts", demands.start), ("Ends", demands.end))
    lines = [
        f"{verb} at {problem.stops.label(stop)[:60]}" for verb, stop in ends if stop is not None
    ]
    legs = (("locked leg", demands.locked), ("forbidden leg", demands.forbidden))
    return "\n".join(lines + [counted(len(some), noun) for noun, some in legs if some])


def _remark(problem: TourProblem) -> str:
    if problem.on_globe:
        hint = "Right-click a stop to start there. " * (problem.demands.start is None)
        return f"{hint}Distances are straight lines; for road distances, open a cost matrix."
    if not problem.has_coordinates:
        return "The file gives costs but no places, so the picture is approximate."
    return "Right-click a stop to start or end there, or to remove it." if len(problem) else ""
