"""Lists the stops in the order of their visits, which the user can change by dragging."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.reordering import free_positions, moved_in_route
from tsp_core.kinds.tour.trip import Trip
from tsp_core.tables.amounts import distance
from tsp_studio.shell.widgets import column, label, plain_table, row, tooltip
from tsp_studio.shell.wording import change_phrase

Role = Qt.ItemDataRole
_HINT = "Drag a stop to visit it earlier or later."


class _Visits(QAbstractTableModel):
    problem: TourProblem | None = None
    stops: Array = np.empty(0, int)
    units: tuple[str, ...] = ("",)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.stops)

    def columnCount(self, parent: Any = None) -> int:
        return 1 + len(self.units)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return "".join(("Stop", *self.units)[section : section + 1]) or "Leg" if is_wanted else None

    def data(self, index: Any, role: int = 0) -> Any:
        visit, problem = index.row(), self.problem
        if problem is None or role not in (Role.DisplayRole, Role.ToolTipRole, Role.EditRole):
            return None
        if index.column() == 0:
            text = f"{visit + 1}. {problem.stops.label(self.stops[visit])[:200]}"
        else:
            unit = self.units[index.column() - 1]
            leg = problem.measures(self.stops[[visit - 1, visit]])[unit][0]
            text = f"{leg:.1f}" if unit == "min" else distance(leg, unit, digits=5)
            text = text.removesuffix(unit).strip() * bool(visit)
        return tooltip(text) if role == Role.ToolTipRole else text


class OrderTable(QWidget):
    selected = Signal(object)  # rows of the whole list of stops
    previewed = Signal(object)  # the route that dropping would give, or None
    move_requested = Signal(int, int)  # from one position in the route to another

    def __init__(self) -> None:
        super().__init__()
        self.model = _Visits(self)
        self.table = plain_table("Visiting order", self.model)
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(self.table.SelectionMode.SingleSelection)
        self.table.selectionModel().currentRowChanged.connect(self._announce)
        self.table.viewport().installEventFilter(self)
        self.hint, self.buttons = label(role="muted", wrap=True), row()
        self._route: Array | None = None
        self._drag: tuple[Array, int, int] | None = None  # a route, and two positions in it
        self.setLayout(column(self.table, self.hint, self.buttons, spacing=4))

    def show_route(self, problem: TourProblem, route: Array | None) -> None:
        if self._drag is not None and route is self._route and problem is self.model.problem:
            return
        self._route, self._drag = route, None
        self.hint.setText("Press Run to get an order." if route is None else _HINT)
        self._list(problem, route)

    def _list(self, problem: TourProblem, route: Array | None) -> None:
        model, stops = self.model, np.empty(0, int) if route is None else problem.itinerary(route)
        if problem is model.problem and len(stops) == len(model.stops):
            model.stops = stops
            self.table.viewport().update()
            return
        model.beginResetModel()
        model.problem, model.stops, model.units = problem, stops, (*problem.measures(stops[:0]),)
        model.endResetModel()
        header, widest = self.table.horizontalHeader(), "888.8" if problem.roads else "88,888,888"
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance(widest) + 12)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid() and self.model.problem is not None:
            self.selected.emit(self.model.problem.rows[self.model.stops[[index.row()]]])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        problem, route = self.model.problem, self._route
        if not isinstance(event, QMouseEvent) or problem is None or route is None:
            return False
        y, free = round(event.position().y()), free_positions(problem)
        position = self.table.rowAt(min(max(y, 0), self.table.viewport().height() - 1))
        if event.type() == QEvent.Type.MouseButtonPress:
            is_held = event.button() == Qt.MouseButton.LeftButton and position in free
            self._drag = (route, position, position) if is_held else None
        elif self._drag is not None and event.type() == QEvent.Type.MouseMove:
            beyond = (y >= self.table.viewport().height()) - (y < 0)  # that scrolls the list
            self._preview(
                problem,
                int(np.clip(position + beyond if position >= 0 else free[-1], free[0], free[-1])),
            )
            return True
        elif self._drag is not None and event.type() == QEvent.Type.MouseButtonRelease:
            (_, old, new), self._drag = self._drag, None
            self.previewed.emit(None)
            self.hint.setText(_HINT)
            if new != old:
                self.move_requested.emit(old, new)
        return False

    def _preview(self, problem: TourProblem, new: int) -> None:
        assert self._drag is not None
        route, old, _ = self._drag
        self._drag, moved = (route, old, new), moved_in_route(problem, route, old, new)
        self._list(problem, moved)
        self.table.selectRow(new)
        self.previewed.emit(moved)
        self.hint.setText(f"Here it {cost_of_change(problem, route, moved)}.")


def cost_of_change(problem: TourProblem, old: Array, new: Array) -> str:
    return change_phrase(Trip.of(problem, old).totals, Trip.of(problem, new).totals)
