"""Lets the user say how many vehicles there are, and on what terms they work."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from tsp_core.engine.problem import Problem
from tsp_core.errors import InputError
from tsp_core.kinds.fleet.formats.vehicle_table import shift_text
from tsp_core.kinds.fleet.loading import fleet_facts, fleet_notes
from tsp_core.kinds.fleet.orders import amounts_in, chosen_roles
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.vehicles import Fleet, Vehicle
from tsp_core.session.session import Session
from tsp_core.tables.clock import parse_span
from tsp_core.tables.records import cell_text
from tsp_studio.kinds.fleet.details import FleetDialog
from tsp_studio.kinds.fleet.forms import count_box
from tsp_studio.shell.widgets import Choice, button, column, label, named


class VehiclesPanel(QWidget):
    def __init__(self, session: Session, plan_list: QWidget) -> None:
        super().__init__()
        self._session, self._list = session, plan_list
        self._last: tuple[Problem, Fleet] | None = None  # to come back to, after one route
        self.dialog: FleetDialog | None = None
        self.count = count_box()
        self.count.valueChanged.connect(self.set_count)
        self.capacity = self._field("Capacity", "What each vehicle can carry.", self._set_capacity)
        self.shift = self._field(
            "Shift", "Such as 08:00-17:00. Empty: the depot's hours.", self._set_shift
        )
        self.speed = self._field("Speed", "In km/h, where there are no streets.", self._set_speed)
        self.goal = Choice("Minimise", {"cost": "Total cost", "longest": "Longest route"})
        self.goal.chosen.connect(lambda goal: self._edit("Change the goal", lambda: {"goal": goal}))
        self.details = button("Each vehicle, columns…", self.show_details)
        self.summary = label(role="muted", wrap=True)
        self._form = form = QFormLayout(verticalSpacing=4)
        for caption, part in zip(
            ("Vehicles", "Capacity", "Shift", "Speed", "Minimise"),
            (self.count, self.capacity, self.shift, self.speed, self.goal),
            strict=True,
        ):
            form.addRow(caption, part)
        layout = column(form, self.details, self.summary, plan_list, spacing=4)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setStretch(3, 100)
        layout.addStretch(1)
        self.setLayout(layout)

    def _field(self, name: str, tip: str, take: Callable[[str], dict[str, Any]]) -> QLineEdit:
        field = named(QLineEdit(), name, tip)

        def finish() -> None:
            if field.isModified():
                field.setModified(False)
                self._edit(f"Change the {name.lower()}", lambda: take(field.text().strip()))

        field.editingFinished.connect(finish)
        self._session.input_wanted.connect(finish)
        return field

    def show_problem(self, problem: Any) -> None:
        fleet = problem.fleet if isinstance(problem, FleetProblem) else None
        with QSignalBlocker(self.count):
            self.count.setValue(len(fleet.vehicles) if fleet else 0)
        for part in (self.capacity, self.shift, self.speed, self.goal):
            self._form.setRowVisible(part, fleet is not None)
        self.details.setVisible(fleet is not None)
        self._list.setVisible(fleet is not None)
        self.summary.setText(
            "Give a number to share the stops among vehicles, with loads and opening hours."
        )
        if fleet is None:
            return
        self._last = problem.places, fleet
        self._form.setRowVisible(self.speed, fleet.has_clock and problem.places.roads is None)
        for field, values, usual in (
            (self.capacity, {cell_text(each.capacity) for each in fleet.vehicles}, "no limit"),
            (
                self.shift,
                {shift_text(each, fleet.has_clock) for each in fleet.vehicles},
                "any time",
            ),
            (self.speed, {cell_text(fleet.speed)}, "km/h"),
        ):
            field.setPlaceholderText("various" if len(values) > 1 else usual)
            field.setText(values.pop() if len(values) == 1 else "")
        self.goal.set_value(fleet.goal)
        try:
            text = (
                f"{'; '.join(fleet_facts(problem))}. {' '.join(fleet_notes(problem))}"
                if problem.can_run
                else ""
            )
        except InputError as error:
            text = str(error)
        self.summary.setText(text)

    def set_count(self, count: int) -> None:
        problem = self._session.problem
        places = problem.places
        if isinstance(problem, FleetProblem):
            edited = replace(problem, fleet=problem.fleet.resized(count)) if count else places
        elif count and self._last is not None and places.can_adopt(self._last[0]):
            edited = FleetProblem(places, self._last[1].resized(count))
        elif count:
            roles = chosen_roles(places.listed.columns, {})
            edited = FleetProblem(places, Fleet((Vehicle(),) * count, roles))
        else:
            return
        self._session.edit(edited, "Change the number of vehicles")

    def _edit(self, description: str, changes: Callable[[], dict[str, Any]]) -> None:
        if not isinstance(problem := self._session.problem, FleetProblem):
            return
        try:
            edited = problem.with_fleet(**changes())
        except InputError as error:
            self.show_problem(problem)
            self._session.failed.emit(error)
        else:
            if edited.fleet != problem.fleet:
                self._session.edit(edited, description)

    @staticmethod
    def _amount(text: str, name: str) -> float | None:
        value = float(amounts_in([text.removesuffix("km/h")], lambda _: name)[0][0])
        return None if math.isnan(value) else value

    def _set_capacity(self, text: str) -> dict[str, Any]:
        capacity, old = self._amount(text, "The capacity"), self._session.problem.fleet.vehicles
        return {"vehicles": tuple(replace(each, capacity=capacity) for each in old)}

    def _set_shift(self, text: str) -> dict[str, Any]:
        fleet = self._session.problem.fleet
        shift = parse_span(text, "The shift", not fleet.has_clock)
        return {"vehicles": tuple(each.with_shift(shift) for each in fleet.vehicles)}

    def _set_speed(self, text: str) -> dict[str, Any]:
        return {"speed": self._amount(text, "The speed")}

    def show_details(self) -> None:
        self.dialog = dialog = FleetDialog(self.window(), self._session.problem)
        dialog.accepted.connect(
            lambda: self._edit("Change the vehicles", lambda: vars(dialog.problem.fleet))
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
