"""Everything that changes the stops or the demands of a route."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from tsp_core.compiled import Array
from tsp_core.errors import InputError
from tsp_core.problems.demands import Demands, Leg
from tsp_core.problems.globe import checked_degrees
from tsp_core.problems.stops import Stops
from tsp_core.tables.numbers import parse_degrees, parse_numbers
from tsp_studio.widgets import action
from tsp_studio.workspaces.base import MenuEntry

if TYPE_CHECKING:
    from tsp_studio.workspaces.route import RouteWorkspace


class RouteEditor(QObject):
    def __init__(self, space: "RouteWorkspace") -> None:
        super().__init__(space)
        self._space = space
        self._first_selected: int | None = None  # gives a one-way leg its direction
        canvas, stops = space.canvas, space.stops
        canvas.add_requested.connect(self.add)
        canvas.move_requested.connect(self.move)
        canvas.selected.connect(self.select)
        stops.selected.connect(self._select_from_table)
        canvas.menu_requested.connect(self._show_menu)
        stops.menu_requested.connect(self._show_menu)
        stops.model.cell_edited.connect(self.edit_cell, Qt.ConnectionType.QueuedConnection)
        stops.shape.chosen.connect(self.set_closed)
        stops.unit.chosen.connect(self.set_unit)

        keys = QKeySequence.StandardKey
        self.remove_action = action(self, "Re&move", self.remove)
        self.remove_action.setShortcuts([QKeySequence(keys.Delete), QKeySequence("Backspace")])
        self.start_action = action(self, "&Start here", self.toggle_start)
        self.end_action = action(self, "&End here", self.toggle_end)
        self.lock_action = action(
            self, "&Lock the leg between two stops", lambda: self.toggle_leg("locked")
        )
        self.forbid_action = action(
            self, "&Forbid the leg between two stops", lambda: self.toggle_leg("forbidden")
        )
        self.free_action = action(self, "Free all le&gs", self.free_legs)
        self.add_action = action(self, "Add a sto&p", self._add_in_view, "Ins")
        demands = [self.start_action, self.end_action, self.lock_action, self.forbid_action]
        for entry in demands:
            entry.setCheckable(True)
        self.context_menu = QMenu(space)
        self.context_menu.addAction(self.remove_action)
        self.context_menu.addSeparator()
        self.context_menu.addActions(demands)
        select_all = action(
            self, "Select &all", lambda: self.select(np.arange(len(space.problem))), keys.SelectAll
        )
        self.menu_entries: list[MenuEntry] = [
            self.add_action,
            self.remove_action,
            select_all,
            None,
            *demands,
            self.free_action,
        ]

    @property
    def _selection(self) -> Array:
        return self._space.canvas.selection

    def select(self, stops: Array) -> None:
        self._select_from_table(stops)
        self._space.stops.show_selection(stops)

    def _select_from_table(self, stops: Array) -> None:
        self._space.canvas.show_selection(stops)
        problem = self._space.problem
        if len(stops) == 1:
            self._first_selected = int(stops[0])
        self.add_action.setEnabled(problem.matrix is None)
        self.remove_action.setEnabled(len(stops) > 0)
        self.free_action.setEnabled(bool(problem.demands.locked or problem.demands.forbidden))
        for entry, stop in (
            (self.start_action, problem.demands.start),
            (self.end_action, problem.demands.end),
        ):
            entry.setEnabled(len(stops) == 1)
            entry.setChecked(len(stops) == 1 and stop == int(stops[0]))
        for entry, legs in (
            (self.lock_action, problem.demands.locked),
            (self.forbid_action, problem.demands.forbidden),
        ):
            entry.setEnabled(len(stops) == 2)
            entry.setChecked(len(stops) == 2 and not self._selected_legs().isdisjoint(legs))

    def _selected_leg(self) -> Leg:
        a, b = self._selection.tolist()
        return (b, a) if b == self._first_selected else (a, b)

    def _selected_legs(self) -> set[Leg]:
        a, b = self._selected_leg()
        return {(a, b)} if self._space.problem.directed else {(a, b), (b, a)}

    def _show_menu(self, stop: int, at: QPoint) -> None:
        if stop >= 0 and stop not in self._selection:
            self.select(np.array([stop]))
        if len(self._selection):
            self.context_menu.popup(at)

    # Stops.

    def _set_stops(self, stops: Stops, description: str) -> None:
        self._space.edit(self._space.problem.with_stops(stops), description)

    def add(self, points: Array) -> None:
        self._set_stops(self._space.problem.stops.plus(Stops.at(points)), "Add stop")

    def _add_in_view(self) -> None:
        """For the keyboard: add a stop, and open its name for typing."""
        canvas, table = self._space.canvas, self._space.stops.table
        self.add(canvas.unflatten(np.mean(canvas.view.viewRange(), axis=1)[np.newaxis]))
        table.setFocus()
        table.setCurrentIndex(table.model().index(len(self._space.problem) - 1, 0))
        table.edit(table.currentIndex())

    def move(self, stops: Array, points: Array) -> None:
        self._set_stops(self._space.problem.stops.moved(stops, points), "Move stop")

    def remove(self) -> None:
        stops = self._space.problem.stops
        self._set_stops(
            stops.only(np.delete(np.arange(len(stops)), self._selection)), "Remove stop"
        )

    def edit_cell(self, stop: int, axis: int, text: str) -> None:
        problem = self._space.problem
        if stop >= len(problem):
            return
        if axis < 0:
            self._set_stops(problem.stops.renamed(stop, text.strip()), "Rename stop")
            return
        point, parse = (
            problem.stops.points[[stop]],
            parse_degrees if problem.on_globe else parse_numbers,
        )
        try:
            point[0, axis] = parse([text.strip()], lambda _: problem.label(stop))[0]
            if problem.on_globe:
                point = checked_degrees(point, lambda _: problem.label(stop))
            self.move(np.array([stop]), point)
        except InputError as error:
            self._space.banner.fail(getattr(error, "question", error))

    def set_unit(self, unit: str) -> None:
        if unit != self._space.problem.unit:
            self._space.edit(replace(self._space.problem, unit=unit), "Change unit")

    # Demands.

    @property
    def _demands(self) -> Demands:
        return self._space.problem.demands

    def _set_demands(self, description: str, **changes: Any) -> None:
        space = self._space
        problem = replace(space.problem, demands=replace(self._demands, **changes))
        try:
            if len(problem):
                problem.check()
        except InputError as error:
            space.show_problem(is_new=False)  # puts the controls back
            space.fail(error)
        else:
            if problem.demands != self._demands:
                space.edit(problem, description)

    def set_closed(self, closed: bool) -> None:
        self._set_demands(
            "Make a loop" if closed else "Make a path",
            closed=closed,
            end=None if closed else self._demands.end,
        )

    def toggle_start(self) -> None:
        stop, demands = int(self._selection[0]), self._demands
        start, end = (
            None if stop == own else other
            for own, other in ((demands.start, stop), (demands.end, demands.end))
        )
        self._set_demands("Set start", start=start, end=end)

    def toggle_end(self) -> None:
        stop, demands = int(self._selection[0]), self._demands
        if stop == demands.start:
            self.set_closed(True)
        else:
            self._set_demands("Set end", closed=False, end=None if stop == demands.end else stop)

    def toggle_leg(self, kind: str) -> None:
        """`kind` is "locked" or "forbidden". A leg is never both."""
        chosen, demands = self._selected_legs(), self._demands
        legs = {
            name: tuple(leg for leg in getattr(demands, name) if leg not in chosen)
            for name in ("locked", "forbidden")
        }
        if legs[kind] == getattr(demands, kind):
            legs[kind] += (self._selected_leg(),)
        self._set_demands("Lock leg" if kind == "locked" else "Forbid leg", **legs)

    def free_legs(self) -> None:
        self._set_demands("Free all legs", locked=(), forbidden=())
