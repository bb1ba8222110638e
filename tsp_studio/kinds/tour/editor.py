"""Turns gestures and menu entries into edits of a route's stops and constraints."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import Leg, RouteConstraints
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.stops import Stops
from tsp_core.tables.numbers import parse_degrees, parse_numbers
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.places import Places
from tsp_studio.kinds.tour.stop_list import NAME, Field
from tsp_studio.kinds.tour.stops import StopsPanel
from tsp_studio.shell.questions import ask_text
from tsp_studio.shell.widgets import action
from tsp_studio.shell.workspace import MenuEntry


class RouteEditor(QObject):
    """The canvas knows stops by index, and the table by their rows in the whole list."""

    def __init__(self, places: Places, canvas: RouteCanvas, stops: StopsPanel) -> None:
        super().__init__(canvas)
        self._places, self._canvas, self._stops = places, canvas, stops
        self._rows = np.empty(0, int)  # those that are selected
        places.reverted.connect(self._show_again)
        self._first_selected: int | None = None  # gives a one-way leg its direction
        canvas.add_requested.connect(self.add)
        canvas.move_requested.connect(self.move)
        canvas.selected.connect(self.select)
        stops.selected.connect(self._select_from_table)
        canvas.menu_requested.connect(
            lambda stop, at: self._show_menu(-1 if stop < 0 else int(places.problem.rows[stop]), at)
        )
        stops.menu_requested.connect(self._show_menu)
        stops.model.cell_edited.connect(self.edit_cell, Qt.ConnectionType.QueuedConnection)
        stops.shape.chosen.connect(self.set_closed)
        stops.unit.chosen.connect(self.set_unit)

        keys = QKeySequence.StandardKey
        self.remove_action = action(self, "Re&move", self.remove)
        self.remove_action.setShortcuts([QKeySequence(keys.Delete), QKeySequence("Backspace")])
        self.skip_action = action(self, "S&kip today", self.toggle_skip)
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
        for entry in (*constraints, self.skip_action):
            entry.setCheckable(True)
        self.context_menu = QMenu(canvas)
        self.context_menu.addActions([self.skip_action, self.remove_action])
        self.context_menu.addSeparator()
        self.context_menu.addActions(constraints)
        select_all = action(
            self,
            "Select &all",
            lambda: self.select(np.arange(len(places.problem))),
            keys.SelectAll,
        )
        self.menu_entries: list[MenuEntry] = [
            self.add_action,
            self.remove_action,
            self.skip_action,
            select_all,
            action(self, "Add a colum&n…", self._ask_for_column),
            None,
            *constraints,
            self.free_action,
        ]

    @property
    def _selection(self) -> Array:
        return self._canvas.selection

    def select(self, stops: Array) -> None:
        self.select_rows(self._places.problem.rows[stops])

    def select_rows(self, rows: Array) -> None:
        self._select_from_table(rows)
        self._stops.show_selection(rows)

    def _select_from_table(self, rows: Array) -> None:
        problem, self._rows = self._places.problem, rows
        stops = np.searchsorted(problem.rows, rows[~problem.is_skipped[rows]])
        self._canvas.show_selection(stops)
        if len(stops) == 1:
            self._first_selected = int(stops[0])
        self.add_action.setEnabled(not problem.has_given_costs)
        self.remove_action.setEnabled(len(rows) > 0)
        self.skip_action.setEnabled(len(rows) > 0)
        self.skip_action.setChecked(len(rows) > 0 and len(stops) == 0)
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
        return {(a, b)} if self._places.problem.directed else {(a, b), (b, a)}

    def _show_menu(self, row: int, at: QPoint) -> None:
        if row >= 0 and row not in self._rows:
            self.select_rows(np.array([row]))
        if len(self._rows):
            self.context_menu.popup(at)

    def _show_again(self) -> None:
        """Put the controls and a dragged stop back, after an edit was refused."""
        self._canvas.show_problem(self._places.problem)
        self._stops.show_problem(self._places.problem)
        self.select(self._selection)

    # Stops.

    def _set_stops(self, stops: Stops, description: str) -> None:
        self._places.edit_stops(*self._places.problem.listed_with(stops), description)

    def _set_listed(self, listed: Stops, description: str) -> None:
        self._places.edit_stops(listed, self._places.problem.is_skipped, description)

    def add(self, points: Array) -> None:
        self._set_stops(self._places.problem.stops.plus(Stops.at(points)), "Add stop")

    def _add_in_view(self) -> None:
        """Add a stop from the keyboard, and open its name for typing."""
        canvas, table = self._canvas, self._stops.table
        self.add(canvas.unflatten(np.mean(canvas.view.viewRange(), axis=1)[np.newaxis]))
        self._stops.search.clear()
        if not len(self._stops.model.rows):  # the streets for it are still being read
            return
        table.setFocus()
        table.setCurrentIndex(table.model().index(int(self._stops.model.rows.argmax()), 0))
        table.edit(table.currentIndex())

    def move(self, stops: Array, points: Array) -> None:
        self._set_stops(self._places.problem.stops.moved(stops, points), "Move stop")

    def remove(self) -> None:
        problem = self._places.problem
        kept = np.delete(np.arange(len(problem.listed)), self._rows)
        self._places.edit_stops(problem.listed.only(kept), problem.is_skipped[kept], "Remove stop")

    def toggle_skip(self) -> None:
        problem, rows = self._places.problem, self._rows
        is_skipped = problem.is_skipped.copy()
        is_skipped[rows] = skips = not is_skipped[rows].all()
        self._places.edit_stops(problem.listed, is_skipped, "Skip stop" if skips else "Visit stop")
        self.select_rows(rows)

    def _ask_for_column(self) -> None:
        title = ask_text(self._stops, "The heading of the new column:", "Notes")
        listed = self._places.problem.listed
        if title and len(listed) and title not in listed.columns:
            self._set_listed(listed.with_cell(0, title, ""), "Add column")

    def edit_cell(self, row: int, field: Field, text: str) -> None:
        problem, text = self._places.problem, text.strip()
        if row >= len(listed := problem.listed):
            return
        if isinstance(field, str):
            self._set_listed(listed.with_cell(row, field, text), "Edit cell")
        elif field == NAME:
            self._set_listed(listed.renamed(row, text), "Rename stop")
        else:
            point, name = listed.points[[row]], quoted(listed.label(row))
            parse = parse_degrees if problem.on_globe else parse_numbers
            try:
                point[0, field] = parse([text], lambda _: name)[0]
                point = checked_degrees(point, lambda _: name) if problem.on_globe else point
                self._set_listed(listed.moved(np.array([row]), point), "Move stop")
            except InputError as error:
                self._places.fail(InputError(getattr(error, "question", error)))

    def set_unit(self, unit: str) -> None:
        if unit != self._places.problem.unit:
            self._places.edit(replace(self._places.problem, unit=unit), "Change unit")

    # Constraints.

    @property
    def _constraints(self) -> RouteConstraints:
        return self._places.problem.constraints

    def _set_constraints(self, description: str, **changes: Any) -> None:
        problem = replace(self._places.problem, constraints=replace(self._constraints, **changes))
        try:
            if len(problem):
                self._places.check(problem)
        except InputError as error:
            self._places.fail(error)
        else:
            if problem.constraints != self._constraints:
                self._places.edit(problem, description)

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
