"""Shows the list of stops, and the shape of the route."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QPoint,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QLineEdit, QMenu, QTabWidget, QWidget

from tsp_core.errors import counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.problem import TourProblem
from tsp_studio.kinds.tour.order import OrderTable
from tsp_studio.kinds.tour.stop_list import MOST_IN_TOOLTIP, StopsModel, coordinate_axes
from tsp_studio.shell.widgets import (
    Choice,
    button,
    by_keyboard,
    column,
    holder,
    label,
    menu_button,
    named,
    plain_table,
    row,
    show_text,
)

_MOST_SELECTED_RANGES = 500
_SAMPLE_ROWS = 50


class StopsPanel(QWidget):
    """It knows stops by their rows in the whole list, which has the skipped ones too."""

    selected = Signal(object)
    menu_requested = Signal(int, QPoint)

    def __init__(
        self, open_file: Callable[[], None], samples: QMenu, generators: QMenu, travel: QWidget
    ) -> None:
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
        header = table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setSectionsClickable(True)
        table.setSortingEnabled(True)
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.search.textChanged.connect(self.model.search)
        self._is_echoing = False
        self.shape = Choice("Shape", {True: "Round trip", False: "One way"})
        self.unit = Choice("Unit", {"km": "km", "mi": "miles"})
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
        self.pages.addTab(holder(column(self.search, table, spacing=4)), "Stops")
        self.pages.addTab(self.order, "Order")
        self.shape_row = row(self.shape, self.unit)
        self.shape_row.setStretch(0, 1)
        self.setLayout(
            column(
                sources,
                self.pages,
                self.shape_row,
                travel,
                self.constraints,
                self.remark,
                margin=12,
            )
        )

    def show_problem(self, problem: TourProblem, is_new: bool = False) -> None:
        if is_new:
            self.search.clear()
            self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        stops = problem.listed
        self.search.setVisible(bool(self.search.text() or stops.columns or any(stops.names[:99])))
        self.model.show_problem(problem)
        self._fit_columns()
        self.shape.set_value(problem.constraints.closed)
        self.unit.set_value(problem.unit)
        self.unit.setVisible(problem.rule == Rule.SPHERE and not problem.has_given_costs)
        show_text(self.constraints, _describe_constraints(problem))
        show_text(self.remark, _remark(problem))

    def _fit_columns(self) -> None:
        """The name and both coordinates share the width. The user's other columns follow."""
        table, axes = self.table, len(coordinate_axes(self.model.problem))
        least = self.fontMetrics().horizontalAdvance("-88.888")
        for index in range(1, min(self.model.columnCount(), MOST_IN_TOOLTIP)):
            wanted = max(
                table.sizeHintForColumn(index), table.horizontalHeader().sectionSizeHint(index)
            )
            table.setColumnWidth(index, min(max(wanted, least), 4 * least))
        beside = [each for each in range(1, axes + 1) if self.model.is_coordinate(each)]
        room = table.viewport().width() - sum(map(table.columnWidth, beside))
        if self.model.columnCount() > axes + 1:
            room = min(room, table.sizeHintForColumn(0) + 8)
        table.setColumnWidth(0, max(room, least))

    def show_selection(self, rows: Array) -> None:
        stops = np.flatnonzero(np.isin(self.model.rows, rows))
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
            self.selected.emit(
                np.unique(self.model.rows[np.concatenate([np.empty(0, int), *rows])])
            )

    def _request_menu(self, at: QPoint) -> None:
        if (index := self.table.indexAt(at)).isValid():
            self.menu_requested.emit(
                self.model.rows[index.row()], self.table.viewport().mapToGlobal(at)
            )


def _describe_constraints(problem: TourProblem) -> str:
    constraints = problem.constraints
    ends = (("Starts", constraints.start), ("Ends", constraints.end))
    lines = [
        f"{verb} at {problem.stops.label(stop)[:60]}" for verb, stop in ends if stop is not None
    ]
    legs = (("locked leg", constraints.locked), ("forbidden leg", constraints.forbidden))
    lines += [f"{problem.is_skipped.sum():,} skipped today"] * (problem.skipped is not None)
    return "\n".join(lines + [counted(len(some), noun) for noun, some in legs if some])


def _remark(problem: TourProblem) -> str:
    if problem.on_globe:
        is_unset = problem.constraints.start is None and len(problem) > 0
        return "Right-click a stop to start there, or to skip it." * is_unset
    if not problem.has_coordinates:
        return "The file gives costs but no places, so the picture is approximate."
    return "Right-click a stop to start or end there, or to remove it." if len(problem) else ""
