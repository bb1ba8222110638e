"""Defines the vehicle routing problem: stops with orders, and a fleet to serve them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION, Problem
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.local_search.improving import improved
from tsp_core.kinds.fleet.model import (
    ANY_VEHICLE,
    UNSERVED,
    Model,
    plan_of,
    routes_of,
    stops_in_order,
)
from tsp_core.kinds.fleet.modelling import STOP, VEHICLE, Travel, build_model
from tsp_core.kinds.fleet.orders import ROLES, Orders, depots_by_name, read_orders
from tsp_core.kinds.fleet.routes import Routes, lay_out
from tsp_core.kinds.fleet.vehicles import NO_RETURN, Fleet
from tsp_core.kinds.tour.distances import KM_PER_UNIT
from tsp_core.kinds.tour.problem import MAX_MATRIX_STOPS, TourProblem
from tsp_core.tables.amounts import amount
from tsp_core.tables.units import conversion

MAX_FLEET_STOPS = 100_000
USUAL_KMH = 30.0  # in straight lines, which is about 40 km/h on the roads
USUAL_START = 480.0
TOTAL = 2  # the column of scores that has the total cost, whatever the goal
NO_SUCH_VEHICLE = -2


@dataclass(frozen=True, eq=False)
class FleetProblem(Problem):
    """The start of `places` is the usual depot, and its end and shape are the usual ones too."""

    places: TourProblem
    fleet: Fleet

    def __len__(self) -> int:
        return len(self.places)

    @property
    def kind(self) -> str:
        return "fleet"

    @property
    def title(self) -> str:  # type: ignore[override]
        return self.places.title

    @property
    def numbers(self) -> int:
        return self.places.numbers

    @property
    def score_columns(self) -> int:
        return 3

    @property
    def is_blank(self) -> bool:
        return self.places.is_blank

    @property
    def can_run(self) -> bool:
        return len(self) > 1

    def with_places(self, places: TourProblem) -> "FleetProblem":
        return replace(self, places=places)

    def with_fleet(self, **changes: object) -> "FleetProblem":
        return replace(self, fleet=replace(self.fleet, **changes))  # type: ignore[arg-type]

    def with_tie(self, stops: Array, vehicle: int | None) -> "FleetProblem":
        """Tie some stops to a vehicle, or free them, by writing in the column for that."""
        places, title = self.places, self.fleet.roles.get("vehicle", ROLES["vehicle"])
        while title in places.listed.columns and "vehicle" not in self.fleet.roles:
            title = f"Tied {title.lower()}"
        text = "" if vehicle is None else self._given_names[vehicle] or str(vehicle + 1)
        listed = places.listed
        for row in places.rows[stops].tolist():
            listed = listed.with_cell(row, title, text)
        tied = self.with_places(places.with_listed(listed, places.is_skipped))
        pairs = zip(self.fleet.vehicles, self._given_names, strict=True)
        vehicles = tuple(replace(own, name=name) for own, name in pairs)  # so that they stay
        return tied.with_fleet(roles={**self.fleet.roles, "vehicle": title}, vehicles=vehicles)

    # What the stops and the fleet say.

    @cached_property
    def orders(self) -> Orders:
        places, fleet = self.places, self.fleet
        decimal = places.source.decimal if places.source else "."
        return read_orders(places.stops, fleet.roles, fleet.has_clock, decimal)

    @cached_property
    def depot(self) -> int:
        if (start := self.places.constraints.start) is not None:
            return start
        return next(iter(depots_by_name(self.places.stops)), 0)

    @cached_property
    def _given_names(self) -> list[str]:
        """Vehicles without a name take those that stops are tied to, such as drivers' names."""
        names = [each.name for each in self.fleet.vehicles]
        known = {name.casefold() for name in names}
        wanted = {each.casefold(): each for each in self.orders.vehicles if each}
        others = (own for key, own in wanted.items() if key not in known and not _number_in(key))
        return [name or next(others, "") for name in names]

    def vehicle_name(self, vehicle: int) -> str:
        return self._given_names[vehicle] or f"Vehicle {vehicle + 1}"

    @cached_property
    def ties(self) -> Array:
        by_name = {name.casefold(): index for index, name in enumerate(self._given_names)}

        def find(text: str) -> int:
            number = _number_in(text)
            by_number = number - 1 if 0 < number <= len(self.fleet.vehicles) else NO_SUCH_VEHICLE
            return by_name.get(text.casefold(), by_number) if text else ANY_VEHICLE

        return np.array(list(map(find, self.orders.vehicles)), int)

    @cached_property
    def vehicles(self) -> Array:
        """Return the terms of each vehicle, with all defaults filled in."""
        places, hours = self.places, self.orders.hours
        index_of = {own: stop for stop, own in enumerate(places.stops.identities.tolist())}
        index_of[NO_RETURN] = len(self)
        usual_end = None if places.constraints.closed else places.constraints.end
        usual_end = len(self) if usual_end is None and not places.constraints.closed else usual_end
        rows = []
        for index, own in enumerate(self.fleet.vehicles):
            if not {own.start, own.end} - {None} <= index_of.keys():
                name = quoted(self.vehicle_name(index))
                raise InputError(f"The start or the end of {name} has been removed or skipped.")
            start = self.depot if own.start is None else index_of[own.start]
            end = (
                (start if usual_end is None else usual_end)
                if own.end is None
                else index_of[own.end]
            )
            opens = max(hours[start, 0], _or(own.leaves_from, -np.inf))
            closes = min(hours[end, 1] if end < len(self) else np.inf, _or(own.back_by, np.inf))
            limits = _or(own.capacity, np.inf), opens, closes, _or(own.max_duration, np.inf)
            rate = _or(own.cost_per_km, 1 / self._cost_size)
            rows.append((*limits, own.fixed_cost or 0.0, rate, start, end))
        vehicles = np.array(rows, VEHICLE)
        for start in np.unique(vehicles["start"][np.isinf(vehicles["opens"])]).tolist():
            is_unset = (vehicles["start"] == start) & np.isinf(vehicles["opens"])
            vehicles["opens"][is_unset] = self._usual_start(start)
        return vehicles

    def _usual_start(self, depot: int) -> float:
        """Without a shift, the day begins at eight, or early enough for every stop's hours."""
        if not self.fleet.has_clock:
            return 0.0
        opens, closes = self.orders.hours.T
        way = self.minutes(np.full(len(self), depot), np.arange(len(self)))
        needed = np.where(np.isfinite(opens), opens, closes - 60) - np.nan_to_num(way, posinf=0)
        return max(
            0.0, min(USUAL_START, needed.min() // 15 * 15 if needed.min() < np.inf else np.inf)
        )

    @cached_property
    def customers(self) -> Array:
        """Return the stops that are no depot."""
        depots = [self.depot, *self.vehicles["start"], *self.vehicles["end"]]
        return np.setdiff1d(np.arange(len(self)), depots)

    @cached_property
    def unusable(self) -> dict[int, str]:
        """Map each stop that the streets cannot reach to the reason."""
        roads = self.places.roads
        return roads.unusable(self.places.rows) if roads else {}

    @cached_property
    def wanted(self) -> Array:
        """Return the stops that the search tries to serve."""
        hopeless = [*self.unusable, *np.flatnonzero(self.ties == NO_SUCH_VEHICLE)]
        return np.setdiff1d(self.customers, hopeless)

    # Travel.

    @property
    def _is_by_length(self) -> bool:
        """On streets, a cost per kilometre takes the place of the minutes."""
        is_priced = any(each.cost_per_km is not None for each in self.fleet.vehicles)
        return is_priced and self.places.is_timed

    @property
    def _cost_size(self) -> float:
        """Return the size of the user's unit of cost in that of the model."""
        return KM_PER_UNIT[self.places.unit] if self._is_by_length else self.places.km_per_unit

    @property
    def cost_unit(self) -> str:
        if self.fleet.goal == "longest":
            return "min" if self.has_times and self.fleet.has_clock else self.places.cost_unit
        return "" if self.fleet.is_priced else self.places.cost_unit

    @property
    def unit_size(self) -> float:
        return self.places.unit_size if self.cost_unit == self.places.unit else 1.0

    @cached_property
    def has_times(self) -> bool:
        """Tell whether times mean anything, or are only lengths by another name."""
        orders, fleet = self.orders, self.fleet
        shifts = ((each.leaves_from, each.back_by, each.max_duration) for each in fleet.vehicles)
        return bool(
            self.places.roads
            or fleet.speed
            or orders.services.any()
            or np.isfinite(orders.hours).any()
            or any(own != (None, None, None) for own in shifts)
        )

    @cached_property
    def pace(self) -> tuple[float, str]:
        """Return the minutes for each unit of cost without streets, and a clause that says so."""
        unit, speed = self.places.cost_unit, self.fleet.speed
        if not self.fleet.has_clock or not self.has_times or self.places.roads:
            return 1.0, ""
        if (minutes := conversion(unit, "min")) is not None:
            return minutes, ""
        if (kilometres := conversion(unit, "km")) is None and speed is None:
            return 1.0, "each unit of distance takes a minute, as no speed is given"
        clause = f"vehicles go at {amount(speed or USUAL_KMH)} km/h"
        clause += " in straight lines" * (self.places.matrix is None)
        clause += (
            ", as no speed is given"
            if speed is None
            else ", and distances are taken as km" * (kilometres is None)
        )
        return 60 * (kilometres or 1.0) / (speed or USUAL_KMH), clause

    def minutes(self, origins: Array, ends: Array) -> Array:
        places = self.places
        if places.roads is not None:
            return places.roads.minutes(places.rows[origins], places.rows[ends])
        return places.distances(origins, ends) * self.pace[0]

    @cached_property
    def model(self) -> Model:
        places, orders, stops = self.places, self.orders, np.empty(len(self), STOP)
        travel = Travel(places.matrix, None, self.pace[0] / places.km_per_unit)
        if places.roads is not None and (self._is_by_length or not places.is_timed):
            pairs = np.ix_(places.rows, places.rows)
            travel = Travel(places.roads.kilometres(*pairs), places.roads.minutes(*pairs), 1.0)
        stops["opens"], stops["closes"] = orders.hours[:, 0].clip(0), orders.hours[:, 1]
        stops["service"], stops["load"], stops["tie"] = orders.services, orders.loads, self.ties
        return build_model(places, travel, stops, self.vehicles, self.fleet.goal == "longest")

    # The engine's interface.

    def check(self) -> None:
        places, most = (
            self.places,
            MAX_MATRIX_STOPS if self.places.constraints.forbidden else MAX_FLEET_STOPS,
        )
        if not 1 < len(self) <= most:
            raise InputError(f"This fleet needs a depot and 1 to {most - 1:,} stops.")
        if places.constraints.locked:
            raise InputError(
                "A fleet cannot keep locked legs. Free them, and tie stops to a vehicle."
            )
        if places.matrix is not None and places.matrix.min() < 0:
            raise InputError("A fleet needs costs that are not negative.")
        if not len(self.customers):
            raise InputError("Every stop is a depot, so there is nothing to plan.")
        for stop, reason in self.unusable.items():
            if stop not in self.customers:
                raise InputError(f"The depot {places.label(stop)} is {reason}.")
        for vehicle in np.flatnonzero(self.vehicles["closes"] < self.vehicles["opens"]).tolist():
            name = quoted(self.vehicle_name(vehicle))
            raise InputError(f"The shift of {name} lies outside the hours of its depot.")

    def score(self, candidates: Array) -> Array:
        """The violation is the number of stops that are unserved, or in a route that is broken."""
        scores, model = np.empty((len(candidates), 3)), self.model
        for plan, row in zip(candidates, scores, strict=True):
            state = Routes.empty(model)
            lay_out(model, state, plan, stops_in_order(plan))
            used = state.routes[state.routes["size"] > 0]
            row[VALUE] = row[TOTAL] = (used["fixed_cost"] + used["rate"] * used["length"]).sum()
            row[VIOLATION] = len(self.customers) - used["size"].sum()
            if model.balance:
                row[VALUE] = used["work"].max(initial=0.0)
        return scores

    def is_better(self, candidate: Array, scores: Array, other: Array, other_scores: Array) -> bool:
        for column in (VIOLATION, VALUE, TOTAL):
            if abs(scores[column] - other_scores[column]) > 1e-10 * abs(scores[column]):
                return bool(scores[column] < other_scores[column])
        return False

    def is_same_task(self, other: Problem) -> bool:
        if not isinstance(other, FleetProblem) or not self.places.is_same_task(other.places):
            return False
        if self is other:
            return True
        mine, theirs = self.places.stops, other.places.stops
        return (
            self.fleet == other.fleet
            and (self.places.constraints.start is not None or self.depot == other.depot)
            and all(mine.columns.get(t) == theirs.columns.get(t) for t in self.fleet.roles.values())
        )

    def can_adopt(self, previous: Problem) -> bool:
        return isinstance(previous, FleetProblem) and self.places.can_adopt(previous.places)

    def adopt(self, candidates: Array, previous: "FleetProblem") -> Array:
        """Keep the routes that still fit, and insert the other stops where they cost least."""
        stops, old = self.places.stops, previous.places.stops
        new_index = stops.indices_of(old)
        is_moved = (stops.points[new_index] != old.points).any(axis=1)
        new_index[is_moved | ~np.isin(new_index, self.wanted)] = UNSERVED
        plans = []
        for plan in candidates:
            routes = {
                v: new_index[own] for v, own in routes_of(plan).items() if v < len(self.vehicles)
            }
            plan = plan_of({v: own[own >= 0] for v, own in routes.items()}, len(self))
            plans.append(improved(self.model, self.wanted, plan))
        return np.array(plans)


def _or(value: float | None, default: float) -> float:
    return default if value is None else value


def _number_in(text: str) -> int:
    """Read the number of a vehicle from "2", "2.0", "#2" or "Van 2", or return 0."""
    found = re.fullmatch(
        r"(?i)(?:v|van|vehicle|truck|driver|route|car|fahrzeug)?\W*(\d{1,5})(?:\.0)?", text
    )
    return int(found[1]) if found else 0
