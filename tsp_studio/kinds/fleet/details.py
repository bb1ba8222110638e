"""Edits each vehicle in a small table, and the roles of the stops' columns."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from tsp_core.errors import InputError
from tsp_core.kinds.fleet.formats.vehicle_table import HEADINGS, cells_of, vehicles_in
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_studio.kinds.fleet.forms import RolesForm
from tsp_studio.shell.widgets import STRETCH, button, column, label, named, row

_HINT = (
    'An empty cell sets no limit. A start or an end is a stop\'s name, or "no return". A shift is'
    " written as 08:00-17:00, and a duration in minutes or as 7:30."
)


class FleetDialog(QDialog):
    def __init__(self, parent: QWidget, problem: FleetProblem) -> None:
        super().__init__(parent)
        self.setWindowTitle("Vehicles and columns")
        self.problem, fleet = problem, problem.fleet
        self.table = named(QTableWidget(0, len(HEADINGS)), "Vehicles")
        self.table.setHorizontalHeaderLabels([each.capitalize() for each in HEADINGS])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for vehicle in fleet.vehicles:
            self._append(cells_of(vehicle, problem.places, fleet.has_clock))
        self.roles, self.error = RolesForm(), label(role="error", wrap=True)
        self.roles.show_roles(list(problem.places.listed.columns), fleet.roles)
        self.ok = button("OK", self.accept, "primary")
        self.ok.setDefault(True)
        rows = row(button("Add a vehicle", self.add), button("Remove", self.remove), STRETCH)
        ending = row(self.error, self.ok, button("Cancel", self.reject))
        ending.setStretch(0, 1)
        parts = (
            self.table,
            label(_HINT, "muted", wrap=True),
            rows,
            label("Columns of the stops", "heading"),
            self.roles,
            ending,
        )
        self.setLayout(column(*parts, margin=14))
        self.resize(860, 460)

    def _cells(self, line: int) -> list[str]:
        items = (self.table.item(line, each) for each in range(len(HEADINGS)))
        return [item.text() if item else "" for item in items]

    def _append(self, cells: list[str]) -> None:
        self.table.insertRow(line := self.table.rowCount())
        for index, text in enumerate(cells):
            self.table.setItem(line, index, QTableWidgetItem(text))

    def add(self) -> None:
        self._append(["", *self._cells(self.table.rowCount() - 1)[1:]])

    def remove(self) -> None:
        if (count := self.table.rowCount()) > 1:
            self.table.removeRow(self.table.currentRow() % count)

    def accept(self) -> None:
        self.ok.setFocus()  # that ends the editing of a cell
        rows, old = [self._cells(line) for line in range(self.table.rowCount())], self.problem
        columns = dict(zip(HEADINGS, zip(*rows, strict=True), strict=True))
        try:
            vehicles = vehicles_in(
                columns,
                len(rows),
                old.places,
                replace(old.fleet, roles=self.roles.roles()),
                lambda line: f"Vehicle {line + 1}",
            )
            problem = old.with_fleet(vehicles=vehicles, roles=self.roles.roles())
            if problem.can_run:
                problem.check()
        except InputError as error:
            self.error.setText(str(error))
        else:
            self.problem = problem
            super().accept()
