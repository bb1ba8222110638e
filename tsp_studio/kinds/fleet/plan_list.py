"""Lists each vehicle with its totals and its stops. Dragging a stop to another ties it there."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from tsp_core.errors import counted
from tsp_core.kinds.fleet.result import Plan
from tsp_core.tables.amounts import measures_phrase
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import named, tooltip

_STOP, _VEHICLE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_MOST_SPARE = 20  # unused vehicles that are listed
_LEFT = -1  # stands for a vehicle in the group of stops that are not served


class PlanList(QTreeWidget):
    selected = Signal(object)
    tie_requested = Signal(object, object)  # stops, and a vehicle

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setIndentation(12)
        named(self, "Vehicles and their stops")
        self.setDragDropMode(self.DragDropMode.InternalMove)
        self._plan: Plan | None = None
        self._open = {_LEFT}
        self.dragged: int | None = None
        self.itemExpanded.connect(self._fill)
        self.itemCollapsed.connect(lambda item: self._open.discard(item.data(0, _VEHICLE)))
        self.itemPressed.connect(self._select)

    def show_plan(self, plan: Plan | None) -> None:
        self._plan, scrolled = plan, self.verticalScrollBar().value()
        self.clear()
        if plan is None:
            return
        if plan.unserved:
            self._add(_LEFT, f"Not served: {counted(len(plan.unserved), 'stop')}", theme.colors.red)
        for own in plan.rounds:
            lengths = measures_phrase(dict([next(iter(own.trip.totals.items()))]))
            lines = (
                f"{own.name[:30]} · {counted(len(own.stops), 'stop')}",
                " · ".join([lengths, *own.trip.facts[:-1]]),
                *own.trip.facts[-1:],
            )
            self._add(own.vehicle, "\n".join(lines), theme.colors.of_vehicle(own.vehicle))
        spare = np.setdiff1d(np.arange(len(plan.problem.vehicles)) + 1, plan.vehicles) - 1
        for vehicle in spare[:_MOST_SPARE].tolist():
            self._add(
                vehicle,
                f"{plan.problem.vehicle_name(vehicle)[:30]} · not used",
                theme.colors.of_vehicle(vehicle),
            )
        self.verticalScrollBar().setValue(scrolled)

    def _add(self, vehicle: int, text: str, color: str) -> None:
        item = QTreeWidgetItem(self, [text])
        item.setData(0, _VEHICLE, vehicle)
        item.setData(0, Qt.ItemDataRole.DecorationRole, QColor(color))
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsDragEnabled)
        item.setSizeHint(
            0, QSize(0, (text.count("\n") + 1) * self.fontMetrics().lineSpacing() + 10)
        )
        item.setChildIndicatorPolicy(item.ChildIndicatorPolicy.ShowIndicator)
        item.setExpanded(vehicle in self._open)

    def _stops_of(self, vehicle: int) -> list[tuple[int, str]]:
        assert self._plan is not None
        places = self._plan.problem.places
        if vehicle == _LEFT:
            return [
                (int(np.searchsorted(places.rows, row)), f"{name}: {reason}")
                for row, name, reason in self._plan.unserved
            ]
        return [
            (
                stop,
                f"{time}  {places.stops.label(stop)}"
                + " (tied)" * bool(own.problem.ties[stop] >= 0),
            )
            for own in self._plan.rounds
            if own.vehicle == vehicle
            for stop, time in zip(
                own.stops.tolist(),
                own.trip.columns.get("arrival", range(len(own.visits)))[1:],
                strict=False,
            )
        ]

    def _fill(self, item: QTreeWidgetItem) -> None:
        """A vehicle's stops are listed only once it is opened, as a large plan has thousands."""
        self._open.add(vehicle := item.data(0, _VEHICLE))
        for stop, text in self._stops_of(vehicle) if not item.childCount() else ():
            child = QTreeWidgetItem(item, [text[:300]])
            child.setData(0, _STOP, stop)
            child.setData(0, _VEHICLE, vehicle)
            child.setToolTip(0, tooltip(text[:1000]))

    def _select(self, item: QTreeWidgetItem) -> None:
        self.dragged = item.data(0, _STOP)
        stops = [stop for stop, _ in self._stops_of(item.data(0, _VEHICLE))]
        self.selected.emit(np.array(stops if self.dragged is None else [self.dragged], int))

    def dropEvent(self, event: QDropEvent) -> None:
        target = self.itemAt(event.position().toPoint())
        if self.dragged is not None and target is not None and target.data(0, _VEHICLE) != _LEFT:
            self.tie_requested.emit(np.array([self.dragged]), target.data(0, _VEHICLE))
        event.setDropAction(Qt.DropAction.IgnoreAction)  # the new plan fills the list afresh
