"""Reads what each stop needs from the user's columns: a load, service, hours and a vehicle."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tsp_core.errors import AmbiguousError, InputError, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.tables.clock import parse_hours
from tsp_core.tables.headings import fit, words
from tsp_core.tables.numbers import Notation, Place, bad_cell, is_numeric, parse_measures
from tsp_core.tables.units import conversion

ROLES = {
    "load": "Load",
    "service": "Service time",
    "opens": "Open from",
    "closes": "Open until",
    "hours": "Opening hours",
    "vehicle": "Vehicle",
}
_BLANKS = ("", "-", "–", "—", "any", "none", "n/a")


@dataclass(frozen=True, eq=False)
class Orders:
    loads: Array
    services: Array  # minutes
    hours: Array  # when service may start, at the earliest and the latest; infinite without a limit
    vehicles: Sequence[str]  # the one that each stop is tied to, or ""


def _role_of(title: str, cells: Sequence[str]) -> str | None:
    """Go by the heading, but only if the cells agree: "To" may head times, or towns."""
    sample = [cell for cell in cells if cell.lower() not in _BLANKS][:30]
    has_digits = 2 * sum(bool(re.search(r"\d|(?i:noon|day)", cell)) for cell in sample) > len(
        sample
    )
    are_numbers = 2 * sum(map(is_numeric, sample)) > len(sample)
    is_date = any(re.fullmatch(r"\d+([-./])\d+\1\d+", cell) for cell in sample)
    are_spans = any(re.search(r"[\dmMh] ?(?:[-–—]|to|bis) ?\d+(?![-\d])", cell) for cell in sample)
    has_clock = any(re.search(r"\d:\d\d|\d ?[ap]\.?m", cell, re.I) for cell in sample)
    is_timely = has_digits and not is_date
    if not sample or fit(title, "phone") or fit(title, "street"):
        return None
    # Other cells beside a span, such as "mornings", are then refused and not passed over.
    if (
        are_spans
        and not is_date
        and (has_digits or has_clock)
        and any(fit(title, role) for role in ("hours", "opens"))
    ):
        return "hours"
    if fit(title, "service") and are_numbers and not fit(title, "not an amount"):
        return "service"
    is_plain = all(any(fit(w, r) for r in ("opens", "closes", "hours")) for w in words(title))
    for role in ("closes", "opens"):
        if fit(title, role) and is_timely and (has_clock or is_plain):
            return role
    if fit(title, "load") and are_numbers and not fit(title, "not an amount"):
        return "load"
    return "vehicle" if fit(title, "vehicle") and not fit(title, "not a vehicle") else None


def roles_of(columns: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Return the titles of the columns that could have each role, the likeliest first."""
    found: dict[str, list[str]] = {}
    for title, cells in columns.items():
        if role := _role_of(title, cells):
            found.setdefault(role, []).append(title)
    return {
        role: sorted(found[role], key=lambda title: (fit(title, role) or (True, 99))[::-1])
        for role in ROLES
        if role in found
    }


def chosen_roles(
    columns: Mapping[str, Sequence[str]], given: Mapping[str, str | None]
) -> dict[str, str]:
    """Combine the roles that the user gave with those that the headings say."""
    by_key, roles = {title.strip().casefold(): title for title in columns}, {}
    for role, title in given.items():
        if role not in ROLES:
            raise InputError(f"There is no role {quoted(role)}. The roles: {', '.join(ROLES)}.")
        if (key := (title or "none").strip().casefold()) in by_key:
            roles[role] = by_key[key]
        elif key != "none":
            known = listed(map(quoted, columns), 20) or "none"
            raise InputError(
                f"There is no column {quoted(key)} for the {role}. There are: {known}."
            )
    for role, titles in roles_of(columns).items():
        if role not in given and (free := [each for each in titles if each not in roles.values()]):
            roles[role] = free[0]
    return {role: roles[role] for role in ROLES if role in roles}


def unread_hours(columns: Mapping[str, Sequence[str]], roles: Mapping[str, str]) -> list[str]:
    """Return the titles that announce opening hours, above cells that do not look like any."""
    if not roles.keys().isdisjoint(("opens", "closes", "hours")):
        return []
    is_telling = re.compile(r"(?i)hours|window|slot|opens|closes|zeitfenster|ffnungszeit").search
    return [
        title
        for title, cells in columns.items()
        if is_telling(title) and any(cells) and title not in roles.values()
    ]


def check_one_load(columns: Mapping[str, Sequence[str]]) -> None:
    """A capacity of 80 could mean parcels or kilograms."""
    if len(titles := roles_of(columns).get("load", [])) > 1:
        raise AmbiguousError(
            f"The capacity could apply to {listed(map(quoted, titles), joint='or')}.",
            f'Say which with --role "load={titles[0]}".',
        )


def describe_roles(roles: Mapping[str, str]) -> str:
    return listed(f"{ROLES[role].lower()} in {quoted(title)}" for role, title in roles.items())


def amounts_in(cells: Sequence[str], place: Place, decimal: str | None = None) -> tuple[Array, str]:
    """Read amounts that are not negative, and their unit. A blank cell gives NaN."""
    rows = [row for row, cell in enumerate(cells) if cell.strip().lower() not in _BLANKS]
    values, unit = np.full(len(cells), np.nan), ""
    if rows:
        filled = [cells[row].strip() for row in rows]
        notation = Notation(usual=decimal, points_may_group=decimal == ",")
        values[rows], unit = parse_measures(filled, lambda index: place(rows[index]), notation)
    for row in np.flatnonzero((values < 0) | (values > 1e15)).tolist():
        raise bad_cell(place(row), cells[row], "an amount of 0 or more")
    return values, unit


def minutes_in(cells: Sequence[str], title: str, place: Place, decimal: str | None = None) -> Array:
    """Read durations. They are minutes, unless the cells or the heading name another unit."""
    values, unit = amounts_in(cells, place, decimal)
    unit = unit or next((word for word in words(title) if conversion(word, "min")), "min")
    if (factor := conversion("min" if unit == "m" else unit, "min")) is None:
        row = int(np.flatnonzero(~np.isnan(values))[0])
        raise bad_cell(place(row), cells[row], "a duration, such as 5 or 1:30")
    return values * factor


def weight_unit(title: str, unit: str) -> str:
    """Return the unit of weight that a column's cells or its heading name, if any."""
    return next((word for word in (unit, *words(title)) if conversion(word, "kg")), "")


def load_unit(places: TourProblem, roles: Mapping[str, str]) -> str:
    title = roles.get("load", "")
    endings = (
        re.sub(r"^.*\d\s*", "", cell.strip()) for cell in places.listed.columns.get(title, ())
    )
    return weight_unit(title, next((each for each in endings if conversion(each, "kg")), ""))


def read_orders(stops: Stops, roles: Mapping[str, str], has_clock: bool, decimal: str) -> Orders:
    def cells(role: str) -> Sequence[str]:
        return stops.columns.get(roles.get(role, ""), [""] * len(stops))

    def place(*own: str) -> Place:
        titles = listed((quoted(roles[role]) for role in own if role in roles), joint="or")
        return lambda row: f"{quoted(stops.label(row))}, column {titles}"

    loads, _ = amounts_in(cells("load"), place("load"), decimal)
    services = minutes_in(cells("service"), roles.get("service", ""), place("service"), decimal)
    timed = "opens", "closes", "hours"
    is_bare = not has_clock or _are_minutes(roles.get(role, "") for role in timed)
    hours = np.tile([-np.inf, np.inf], (len(stops), 1))
    if not roles.keys().isdisjoint(timed):
        hours = parse_hours(cells("opens"), cells("closes"), cells("hours"), place(*timed), is_bare)
    vehicles = [cell.strip() * (cell.strip().lower() not in _BLANKS) for cell in cells("vehicle")]
    return Orders(np.nan_to_num(loads), np.nan_to_num(services), hours, vehicles)


def _are_minutes(titles: Iterable[str]) -> bool:
    return any(re.search(r"(?i)\bmin(?:ute)?s?\W*$", title) for title in titles)


def depots_by_name(stops: Stops) -> list[int]:
    """Find the rows that are called depot. "Home Depot" is a customer."""
    named = {row: words(name) for row, name in enumerate(stops.names) if name}
    rows = [row for row, own in named.items() if own and fit(own[0], "depot")]
    rows = rows or [row for row, own in named.items() if own in _OTHER_DEPOTS]
    return [row for row in rows if len(named[row]) == 1] or rows


_OTHER_DEPOTS = [("main", "depot"), ("our", "depot"), ("the", "depot"), ("central", "depot")]
