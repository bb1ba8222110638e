"""Turns gestures and menu entries into edits of a route's stops and constraints."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import Leg, RouteConstraints
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.stops import Stops
from tsp_core.session.session import Session
from tsp_core.tables.numbers import parse_degrees, parse_numbers
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.stops import StopsPanel
from tsp_studio.shell.widgets import action
from tsp_studio.shell.workspace import MenuEntry


class RouteEditor(QObject):
    def __init__(self, session: Session, canvas: RouteCanvas, stops: StopsPanel) -> None:
        super().__init__(canvas)
        self._session, self._canvas, self._stops = session, canvas, stops
        self._first_selected: int | None = None  # gives a one-way leg its direction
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
        constraints = [self.start_action, self.end_action, self.lock_action, self.forbid_action]
        for entry in constraints:
            entry.setCheckable(True)
        self.context_menu = QMenu(canvas)
        self.context_menu.addAction(self.remove_action)
        self.context_menu.addSeparator()
        self.context_menu.addActions(constraints)
        select_all = action(
            self,
            "Select &all",
            lambda: self.select(np.arange(len(session.problem))),
            keys.SelectAll,
        )
        self.menu_entries: list[MenuEntry] = [
            self.add_action,
            self.remove_action,
            select_all,
            None,
            *constraints,
            self.free_action,
        ]

    @property
    def _selection(self) -> Array:
        return self._canvas.selection

    def select(self, stops: Array) -> None:
        self._select_from_table(stops)
        self._stops.show_selection(stops)

    def _select_from_table(self, stops: Array) -> None:
        self._canvas.show_selection(stops)
        problem = self._session.problem
        if len(stops) == 1:
            self._first_selected = int(stops[0])
        self.add_action.setEnabled(problem.matrix is None)
        self.remove_action.setEnabled(len(stops) > 0)
        self.free_action.setEnabled(
            bool(problem.constraints.locked or problem.constraints.forbidden)
        )
        for entry, stop in (
            (self.start_action, problem.constraints.start),
            (self.end_action, problem.constraints.end),
        ):
            entry.setEnabled(len(stops) == 1)
            entry.setChecked(len(stops) == 1 and stop == int(stops[0]))
        for entry, legs in (
            (self.lock_action, problem.constraints.locked),
            (self.forbid_action, problem.constraints.forbidden),
        ):
            entry.setEnabled(len(stops) == 2)
            entry.setChecked(len(stops) == 2 and not self._selected_legs().isdisjoint(legs))

    def _selected_leg(self) -> Leg:
        a, b = self._selection.tolist()
        return (b, a) if b == self._first_selected else (a, b)

    def _selected_legs(self) -> set[Leg]:
        a, b = self._selected_leg()
        return {(a, b)} if self._session.problem.directed else {(a, b), (b, a)}

    def _show_menu(self, stop: int, at: QPoint) -> None:
        if stop >= 0 and stop not in self._selection:
            self.select(np.array([stop]))
        if len(self._selection):
            self.context_menu.popup(at)

    # Stops.

    def _set_stops(self, stops: Stops, description: str) -> None:
        self._session.edit(self._session.problem.with_stops(stops), description)

    def add(self, points: Array) -> None:
        self._set_stops(self._session.problem.stops.plus(Stops.at(points)), "Add stop")

    def _add_in_view(self) -> None:
        """Add a stop from the keyboard, and open its name for typing."""
        canvas, table = self._canvas, self._stops.table
        self.add(canvas.unflatten(np.mean(canvas.view.viewRange(), axis=1)[np.newaxis]))
        table.setFocus()
        table.setCurrentIndex(table.model().index(len(self._session.problem) - 1, 0))
        table.edit(table.currentIndex())

    def move(self, stops: Array, points: Array) -> None:
        self._set_stops(self._session.problem.stops.moved(stops, points), "Move stop")

    def remove(self) -> None:
        stops = self._session.problem.stops
        self._set_stops(
            stops.only(np.delete(np.arange(len(stops)), self._selection)), "Remove stop"
        )

    def edit_cell(self, stop: int, axis: int, text: str) -> None:
        problem = self._session.problem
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
            self._session.failed.emit(InputError(getattr(error, "question", error)))

    def set_unit(self, unit: str) -> None:
        if unit != self._session.problem.unit:
            self._session.edit(replace(self._session.problem, unit=unit), "Change unit")

    # Constraints.

    @property
    def _constraints(self) -> RouteConstraints:
        return self._session.problem.constraints

    def _set_constraints(self, description: str, **changes: Any) -> None:
        session = self._session
        problem = replace(session.problem, constraints=replace(self._constraints, **changes))
        try:
            if len(problem):
                problem.check()
        except InputError as error:
            self._stops.show_problem(session.problem)  # puts the controls back
            self.select(self._selection)
            session.failed.emit(error)
        else:
            if problem.constraints != self._constraints:
                session.edit(problem, description)

    def set_closed(self, closed: bool) -> None:
        self._set_constraints(
            "Make a loop" if closed else "Make a path",
            closed=closed,
            end=None if closed else self._constraints.end,
        )

    def toggle_start(self) -> None:
        stop, constraints = int(self._selection[0]), self._constraints
        start, end = (
            None if stop == own else other
            for own, other in ((constraints.start, stop), (constraints.end, constraints.end))
        )
        self._set_constraints("Set start", start=start, end=end)

    def toggle_end(self) -> None:
        stop, constraints = int(self._selection[0]), self._constraints
        if stop == constraints.start:
            self.set_closed(True)
        else:
            self._set_constraints(
                "Set end", closed=False, end=None if stop == constraints.end else stop
            )

    def toggle_leg(self, kind: str) -> None:
        """`kind` is "locked" or "forbidden". A leg is never both."""
        chosen, constraints = self._selected_legs(), self._constraints
        legs = {
            name: tuple(leg for leg in getattr(constraints, name) if leg not in chosen)
            for name in ("locked", "forbidden")
        }
        if legs[kind] == getattr(constraints, kind):
            legs[kind] += (self._selected_leg(),)
        self._set_constraints("Lock leg" if kind == "locked" else "Forbid leg", **legs)

    def free_legs(self) -> None:
        self._set_constraints("Free all legs", locked=(), forbidden=())
