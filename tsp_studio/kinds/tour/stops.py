"""Shows the list of stops, and the shape of the route."""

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
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from tsp_core.errors import counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_studio.kinds.tour.order import OrderTable
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import (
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
from tsp_studio.shell.wording import amount

Role = Qt.ItemDataRole
_MOST_SELECTED_RANGES = 500
_MOST_IN_TOOLTIP = 40  # more lines would not fit on a screen
_SAMPLE_ROWS = 50


def coordinate_axes(problem: TourProblem) -> list[tuple[str, int]]:
    """Return the heading and the axis of each coordinate column."""
    if problem.matrix is not None:
        return []
    return [("Lat", 1), ("Lon", 0)] if problem.on_globe else [("x", 0), ("y", 1)]


class StopsModel(QAbstractTableModel):
    cell_edited = Signal(int, int, str)  # the stop, the axis or -1 for its name, the text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.problem = TourProblem(Stops.at([]))
        self._axes, self._headings = [-1], ["Name"]

    def show_problem(self, problem: TourProblem) -> None:
        old_shape, self.problem = (self.rowCount(), self._headings), problem
        self._axes = [-1, *(axis for _, axis in coordinate_axes(problem))]
        self._headings = [
            "Name",
            *(title for title, _ in coordinate_axes(problem)),
            *problem.stops.columns,
        ]
        if old_shape != (len(problem), self._headings):
            self.beginResetModel()
            self.endResetModel()
        elif len(problem):
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(problem) - 1, self.columnCount() - 1)
            )

    def rowCount(self, parent: Any = None) -> int:
        return len(self.problem)

    def columnCount(self, parent: Any = None) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return "".join(self._headings[section : section + 1])
        return None

    def flags(self, index: Any) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usable | Qt.ItemFlag.ItemIsEditable if index.column() < len(self._axes) else usable

    def data(self, index: Any, role: int = 0) -> Any:
        stops, stop, column = self.problem.stops, index.row(), index.column()
        if role == Role.ToolTipRole:
            return tooltip(describe_stop(self.problem, stop))
        if role == Role.ForegroundRole and 0 < column < len(self._axes):
            return QColor(theme.colors.muted)
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if column >= len(self._axes):
            return stops.columns[self._headings[column]][stop]
        if column == 0:
            return stops.label(stop) if role == Role.DisplayRole else stops.names[stop]
        value = float(stops.points[stop, self._axes[column]])
        return amount(value, digits=6).replace(",", "") if role == Role.DisplayRole else repr(value)

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        if value != self.data(index, Role.EditRole):
            self.cell_edited.emit(index.row(), self._axes[index.column()], str(value))
        return True


def describe_stop(problem: TourProblem, stop: int) -> str:
    stops = problem.stops
    place = ", ".join(f"{stops.points[stop, axis]:.8g}" for _, axis in coordinate_axes(problem))
    extras = [f"{title}: {cells[stop]}" for title, cells in stops.columns.items() if cells[stop]]
    return "\n".join(
        line[:200] for line in [stops.label(stop), place, *extras[:_MOST_IN_TOOLTIP]] if line
    )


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
        table.horizontalHeader().setResizeContentsPrecision(_SAMPLE_ROWS)
        table.setHorizontalScrollMode(table.ScrollMode.ScrollPerPixel)
        table.resized.connect(self._fit_columns)
        self._is_echoing = False
        self.shape = Choice("Shape", {True: "Loop: back to the start", False: "Path: one way"})
        self.unit = Choice("Unit", {"km": "Kilometres", "mi": "Miles"})
        self.constraints = label(wrap=True)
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
            column(
                sources, self.pages, self.shape, self.unit, self.constraints, self.remark, margin=12
            )
        )

    def show_problem(self, problem: TourProblem) -> None:
        self.model.show_problem(problem)
        self._fit_columns()
        self.shape.set_value(problem.constraints.closed)
        self.unit.set_value(problem.unit)
        self.unit.setVisible(problem.rule == Rule.SPHERE)
        show_text(self.constraints, _describe_constraints(problem))
        show_text(self.remark, _remark(problem))

    def _fit_columns(self) -> None:
        """The name and both coordinates share the width. The user's other columns follow."""
        table, axes = self.table, len(coordinate_axes(self.model.problem))
        least = self.fontMetrics().horizontalAdvance("-88.888")
        for index in range(1, min(self.model.columnCount(), _MOST_IN_TOOLTIP)):
            wanted = max(
                table.sizeHintForColumn(index), table.horizontalHeader().sectionSizeHint(index)
            )
            table.setColumnWidth(index, min(max(wanted, least), 4 * least))
        room = table.viewport().width() - sum(map(table.columnWidth, range(1, axes + 1)))
        if self.model.columnCount() > axes + 1:
            room = min(room, table.sizeHintForColumn(0) + 8)
        table.setColumnWidth(0, max(room, least))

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


def _describe_constraints(problem: TourProblem) -> str:
    constraints = problem.constraints
    ends = (("Starts", constraints.start), ("Ends", constraints.end))
    lines = [
        f"{verb} at {problem.stops.label(stop)[:60]}" for verb, stop in ends if stop is not None
    ]
    legs = (("locked leg", constraints.locked), ("forbidden leg", constraints.forbidden))
    return "\n".join(lines + [counted(len(some), noun) for noun, some in legs if some])


def _remark(problem: TourProblem) -> str:
    if problem.on_globe:
        hint = "Right-click a stop to start there. " * (problem.constraints.start is None)
        return f"{hint}Distances are straight lines; for road distances, open a cost matrix."
    if not problem.has_coordinates:
        return "The file gives costs but no places, so the picture is approximate."
    return "Right-click a stop to start or end there, or to remove it." if len(problem) else ""
