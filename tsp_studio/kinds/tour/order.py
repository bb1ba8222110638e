"""Lists the stops in the order in which the route visits them."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_studio.shell.widgets import column, plain_table, tooltip
from tsp_studio.shell.wording import distance

Role = Qt.ItemDataRole


class _Visits(QAbstractTableModel):
    problem: TourProblem | None = None
    stops: Array = np.empty(0, int)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.stops)

    def columnCount(self, parent: Any = None) -> int:
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return (
            ("Stop", (self.problem and self.problem.unit) or "Leg")[section] if is_wanted else None
        )

    def data(self, index: Any, role: int = 0) -> Any:
        visit, problem = index.row(), self.problem
        if problem is None or role not in (Role.DisplayRole, Role.ToolTipRole, Role.EditRole):
            return None
        if index.column() == 0:
            text = f"{visit + 1}. {problem.stops.label(self.stops[visit])[:200]}"
        else:
            leg = problem.distances(self.stops[[visit - 1]], self.stops[[visit]])[0]
            text = distance(leg, problem.unit, digits=5).removesuffix(problem.unit).strip() * bool(
                visit
            )
        return tooltip(text) if role == Role.ToolTipRole else text


class OrderTable(QWidget):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.model = _Visits(self)
        self.table = plain_table("Visiting order", self.model)
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        self.table.selectionModel().currentRowChanged.connect(self._announce)
        header = self.table.horizontalHeader()
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("88,888,888") + 12)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setLayout(column(self.table))

    def show_route(self, problem: TourProblem, route: Array | None) -> None:
        model, stops = self.model, np.empty(0, int) if route is None else problem.itinerary(route)
        if problem is model.problem and len(stops) == len(model.stops):
            model.stops = stops
            self.table.viewport().update()
        else:
            model.beginResetModel()
            model.problem, model.stops = problem, stops
            model.endResetModel()

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid():
            self.selected.emit(self.model.stops[[index.row()]])
