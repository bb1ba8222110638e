"""Reads and writes the table of vehicles, from a file or from the window."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.orders import amounts_in, load_unit, minutes_in, weight_unit
from tsp_core.kinds.fleet.vehicles import NO_RETURN, Fleet, Vehicle, checked_count
from tsp_core.kinds.tour.distances import KM_PER_UNIT
from tsp_core.kinds.tour.loading import find_stop
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.clock import parse_hours
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import words
from tsp_core.tables.numbers import Notation, Place
from tsp_core.tables.records import cell_text
from tsp_core.tables.units import conversion

HEADINGS = (
    "name",
    "capacity",
    "start",
    "end",
    "shift",
    "max duration",
    "fixed cost",
    "cost per km",
)
_OTHER_NAMES = {
    "name": "vehicle van driver id vehiclename",
    "capacity": "maxload",
    "start": "depot startdepot from",
    "end": "enddepot to",
    "shift": "hours workinghours",
    "shift start": "shiftfrom starttime",
    "shift end": "shiftuntil shiftto endtime",
    "max duration": "maximumduration longestduration duration maxtime maxhours maxminutes",
    "fixed cost": "fixed fixedcosts",
    "cost per km": "costkm perkm runningcost costperunit costpermi costpermile",
    "count": "number quantity",
    "notes": "note comment remark remarks plate",
}
_FIELDS = {
    key: name
    for name, keys in _OTHER_NAMES.items()
    for key in (name.replace(" ", ""), *keys.split())
}
_NO_RETURN_WORDS = ("none", "open", "no", "no return", "anywhere", "any", "-", "last stop")


def _field_of(heading: str) -> str | None:
    """A unit may follow, as in "Capacity (kg)"."""
    own = words(heading)
    return _FIELDS.get("".join(own)) or _FIELDS.get(
        "".join(own[:-1]) * ("(" in heading or own[-1:] in _UNITS)
    )


_UNITS = [
    (unit,)
    for unit in ("min", "minutes", "h", "hours", "kg", "t", "lb", "parcels", "eur", "usd", "chf")
]


def read_vehicles(grid: Grid, places: TourProblem, fleet: Fleet) -> tuple[Vehicle, ...]:
    first = next(
        (index for index, row in enumerate(grid.rows[:20]) if any(map(_field_of, row))), None
    )
    if first is None:
        raise InputError(f"The table of vehicles needs headings, such as {', '.join(HEADINGS)}.")
    rows, lines = grid.rows[first + 1 :], grid.lines[first + 1 :]
    checked_count(len(rows))
    columns, titles = {}, {}
    for column in range(max(map(len, grid.rows[first:]))):
        heading = "".join(grid.rows[first][column : column + 1])
        cells = ["".join(row[column : column + 1]) for row in rows]
        if not any(cells):
            continue
        if (name := _field_of(heading)) is None or name in columns:
            raise InputError(
                f"{quoted(heading)} is there twice, or is not one of {', '.join(HEADINGS)}."
            )
        columns[name], titles[name] = cells, heading
    decimal = Notation.of(grid, None).mark
    return vehicles_in(
        columns,
        len(rows),
        places,
        fleet,
        lambda row: f"{grid.line_word} {lines[row]}",
        titles,
        decimal,
    )


def vehicles_in(
    columns: Mapping[str, Sequence[str]],
    count: int,
    places: TourProblem,
    fleet: Fleet,
    line: Place,
    titles: Mapping[str, str] | None = None,
    decimal: str | None = None,
) -> tuple[Vehicle, ...]:
    """Read vehicles for `fleet`, whose column of loads gives the unit of their capacities."""

    def cells(name: str) -> list[str]:
        return [cell.strip() for cell in columns.get(name, [""] * count)]

    def place(name: str) -> Place:
        return lambda row: f"{line(row)}, column {quoted(name)}"

    def numbers(values: Array) -> list[float | None]:
        return [None if np.isnan(each) else each for each in values.tolist()]

    def stop(row: int, name: str) -> int | None:
        text = cells(name)[row]
        if name == "end" and text.lower() in _NO_RETURN_WORDS and text not in places.stops.names:
            return NO_RETURN
        try:
            return int(places.stops.identities[find_stop(places, text)]) if text else None
        except InputError as error:
            raise InputError(f"{place(name)(row)}: {error}") from error

    titles = titles or {}
    (capacities, unit), (fixed_costs, _), (rates, _), (counts, _) = (
        amounts_in(cells(name), place(name), decimal)
        for name in ("capacity", "fixed cost", "cost per km", "count")
    )
    unit = weight_unit(titles.get("capacity", ""), unit)
    capacities *= conversion(unit, load_unit(places, fleet.roles)) or 1
    if (
        places.on_globe
        and not places.has_given_costs
        and {"mi", "mile"} & set(words(titles.get("cost per km", "")))
    ):
        rates /= KM_PER_UNIT["mi"]
    capacity, fixed, rate, copies = map(numbers, (capacities, fixed_costs, rates, counts))
    title = titles.get("max duration", "")
    longest = numbers(minutes_in(cells("max duration"), title, place("max duration"), decimal))
    shifts = parse_hours(
        cells("shift start"),
        cells("shift end"),
        cells("shift"),
        place("shift"),
        not fleet.has_clock,
    )
    vehicles, names = list[Vehicle](), cells("name")
    for row, name in enumerate(names):
        own = Vehicle(
            name,
            capacity[row],
            stop(row, "start"),
            stop(row, "end"),
            None,
            None,
            longest[row],
            fixed[row],
            rate[row],
        )
        own, times = (
            own.with_shift(shifts[row].tolist()),
            1 if copies[row] is None else int(copies[row] or 0),
        )
        checked_count(len(vehicles) + times or 1)
        vehicles += [
            replace(own, name=f"{name} {n + 1}" if name and times > 1 else name)
            for n in range(times)
        ]
    if None in rate and any(rate):
        raise InputError(
            f"{place('cost per km')(rate.index(None))}: give it for every vehicle or for none."
        )
    named = [each.name.casefold() for each in vehicles if each.name]
    if len(set(named)) < len(named):
        raise InputError("Two vehicles have the same name.")
    return tuple(vehicles)


def shift_text(vehicle: Vehicle, has_clock: bool) -> str:
    write = _wrapped_clock if has_clock else cell_text
    first, last = (
        "" if each is None else write(each) for each in (vehicle.leaves_from, vehicle.back_by)
    )
    return (
        f"{first}-{last}"
        if first and last
        else f"from {first}" * bool(first) + f"by {last}" * bool(last)
    )


def _wrapped_clock(minutes: float) -> str:
    return f"{int(minutes) // 60:02}:{int(minutes) % 60:02}"


def cells_of(vehicle: Vehicle, places: TourProblem, has_clock: bool) -> list[str]:
    """Write a vehicle in the order of HEADINGS, so that `vehicles_in` reads it again."""
    listed = places.listed

    def stop(identity: int | None) -> str:
        if identity is None or identity == NO_RETURN:
            return "no return" * (identity is not None)
        rows = np.flatnonzero(listed.identities == identity).tolist()
        is_unique = rows and listed.names.count(listed.names[rows[0]]) == 1
        return (
            "removed"
            if not rows
            else listed.label(rows[0])
            if is_unique or not listed.names[rows[0]]
            else str(rows[0])
        )

    amounts = map(cell_text, (vehicle.max_duration, vehicle.fixed_cost, vehicle.cost_per_km))
    ends = stop(vehicle.start), stop(vehicle.end)
    return [
        vehicle.name,
        cell_text(vehicle.capacity),
        *ends,
        shift_text(vehicle, has_clock),
        *amounts,
    ]
