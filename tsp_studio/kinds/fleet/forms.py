"""Provides the fields for the roles of columns, and the offer of vehicles in a table's preview."""

from collections.abc import Mapping

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QSpinBox, QWidget

from tsp_core.kinds.fleet.orders import ROLES, chosen_roles, depots_by_name
from tsp_core.kinds.fleet.vehicles import MAX_VEHICLES, Fleet, Vehicle
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.stops import Stops
from tsp_studio.shell.widgets import Choice, column, ignore_passing_wheel, label, named, row


def count_box() -> QSpinBox:
    box = QSpinBox(minimum=0, maximum=MAX_VEHICLES)
    box.setSpecialValueText("One route")
    box.setKeyboardTracking(False)
    ignore_passing_wheel(box)
    return named(box, "Vehicles", "With one vehicle or more, loads and opening hours are kept to.")


class RolesForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.choices = {role: Choice(caption) for role, caption in ROLES.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, (role, choice) in enumerate(self.choices.items()):
            grid.addWidget(label(ROLES[role]), index % 2, index // 2 * 2)
            grid.addWidget(choice, index % 2, index // 2 * 2 + 1)
            grid.setColumnStretch(index // 2 * 2 + 1, 1)

    def show_roles(self, titles: list[str], roles: Mapping[str, str]) -> None:
        for role, choice in self.choices.items():
            choice.set_options({None: "None"} | {title: title[:60] for title in titles[:200]})
            choice.set_value(roles.get(role))

    def roles(self) -> dict[str, str]:
        return {role: own.value() for role, own in self.choices.items() if own.value()}


class FleetOffer(QWidget):
    """This appears in the preview of a table that has loads, hours or vehicles."""

    def __init__(self) -> None:
        super().__init__()
        self.roles, self.count, self.depot = RolesForm(), count_box(), Choice("Depot")
        self.capacity = named(QDoubleSpinBox(maximum=1e12), "Capacity")
        self.capacity.setSpecialValueText("No limit")
        self.capacity.textFromValue = lambda value: f"{value:g}"  # type: ignore[method-assign]
        self.capacity.setFixedWidth(7 * self.fontMetrics().height())
        self.hint = label(
            "Give the number of vehicles to plan with these columns.", "muted", wrap=True
        )
        self.count.valueChanged.connect(lambda count: self.hint.setVisible(not count))
        terms = row(
            label("Vehicles", "heading"),
            self.count,
            label("Capacity"),
            self.capacity,
            label("Depot"),
            self.depot,
            self.hint,
        )
        terms.setStretch(6, 1)
        self.depot.setMinimumContentsLength(12)
        terms.addStretch()
        self.setLayout(column(terms, self.roles, spacing=6))

    def show_reading(self, reading: Reading | None) -> None:
        stops = reading.problem.listed if reading else Stops.at([])
        roles, depots = chosen_roles(stops.columns, {}), depots_by_name(stops)
        self.setVisible(bool(roles or (depots and stops.columns)))
        self.roles.show_roles(list(stops.columns), roles)
        self.depot.set_options(
            {stop: stops.label(stop)[:60] for stop in [*depots, *range(min(len(stops), 500))]}
        )

    def wishes(self) -> tuple[Fleet, int] | None:
        """Return the fleet and its depot, if the user has asked for vehicles."""
        self.count.interpretText()
        self.capacity.interpretText()
        if self.isHidden() or not self.count.value():
            return None
        vehicles = (Vehicle(capacity=self.capacity.value() or None),) * self.count.value()
        return Fleet(vehicles, self.roles.roles()), self.depot.value()
