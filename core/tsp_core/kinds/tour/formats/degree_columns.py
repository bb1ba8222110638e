"""Reads latitudes and longitudes that span columns of degrees, minutes and compass letters."""

import re
from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.tables.headings import fit, words
from tsp_core.tables.numbers import bad_cell, is_number, parse_degrees
from tsp_core.tables.table import Table

_COMPASS = {"lat": {"n": 1, "north": 1, "s": -1, "south": -1}}
_COMPASS["lon"] = {"e": 1, "east": 1, "w": -1, "west": -1}
_OTHER_HEMISPHERE = {
    "lat": r"\bsouth\b|[(°] ?s\b|deg\w* s\b",
    "lon": r"\bwest\b|[(°] ?w\b|deg\w* w\b",
}


class Axis(NamedTuple):
    role: str  # "lat" or "lon"
    parts: tuple[int, ...]  # the degrees, and perhaps minutes and seconds
    compass: int | None = None

    @property
    def columns(self) -> tuple[int, ...]:
        return self.parts if self.compass is None else (*self.parts, self.compass)


def axis_at(table: Table, column: int, role: str) -> Axis:
    """Gather the columns that belong to a column of degrees."""
    parts, headings = [column], table.headings
    compasses = [c for c in range(len(headings)) if _is_compass(table, c, role)]
    has_range = any("max" in words(heading) and fit(heading, role) for heading in headings)
    for part in () if has_range else ("minutes", "seconds"):
        # A part names its axis, or else follows the part before it.
        following = [
            c
            for c, heading in enumerate(headings)
            if c not in parts and c in table.numeric
            if (
                fit(heading, part)
                and (fit(heading, role) or (c == parts[-1] + 1 and len(words(heading)) == 1))
            )
            or (
                c == parts[-1] + 1
                and heading in ("", "'", '"')
                and (headings[column] or any(c < end <= column + 3 for end in compasses))
            )
        ]
        if not following or not _are_whole(table, parts[-1]):
            break
        parts.append(following[0])
    other = "lon" if role == "lat" else "lat"
    has_both = any(_is_compass(table, c, other) for c in range(len(headings)))
    belonging = [
        c
        for c in compasses
        if fit(headings[c], role)
        or "".join(words(headings[c])) in ("ns", "ew", "northsouth", "eastwest", "hemisphere")
        or (
            c in (parts[-1] + 1, column - 1)
            and (has_both or not headings[c] or fit(headings[c], "compass"))
        )
    ]
    return Axis(role, tuple(parts), min(belonging, key=lambda c: abs(c - column), default=None))


def columns_before_compasses(table: Table) -> tuple[tuple[int, int], str] | None:
    """Find the coordinate columns, and their order, from the N/S and E/W columns after them."""
    ends = {
        role: next((c for c in range(len(table.columns)) if _is_compass(table, c, role)), None)
        for role in _COMPASS
    }
    if ends["lat"] is None or ends["lon"] is None:
        return None
    first, second = sorted((ends["lat"], ends["lon"]))
    count = second - first - 1
    if not 1 <= count <= min(3, first) or not {first - count, first + 1} <= set(table.numeric):
        return None
    return (first - count, first + 1), "latlon" if first == ends["lat"] else "lonlat"


def _is_compass(table: Table, column: int, role: str) -> bool:
    cells = [cell.lower() for cell in table.columns[column][:50] if cell]
    if sum(cell in _COMPASS[role] for cell in cells) > 0.8 * len(cells):
        return True
    heading = table.headings[column]
    is_named = "".join(words(heading)) == {"lat": "ns", "lon": "ew"}[role]
    is_named |= bool(fit(heading, role) and fit(heading, "compass"))
    return is_named and bool(cells) and all(len(cell) == 1 and cell.isalpha() for cell in cells)


def _are_whole(table: Table, column: int) -> bool:
    cells = [cell for cell in table.columns[column][:200] if is_number(cell)]
    return all(re.fullmatch(r"[-+−]?\d+(?:[.,]0*)?", cell) for cell in cells)


def degrees_of(table: Table, axis: Axis) -> Array:
    def values(column: int) -> Array:
        cells = table.columns[column]
        if column != axis.parts[0]:
            cells = [cell.rstrip("'\"′″") or "0" for cell in cells]
        return parse_degrees(cells, lambda row: table.place(row, column))

    def refuse(is_bad: Array, column: int, wanted: str) -> None:
        for row in np.flatnonzero(is_bad).tolist():
            raise bad_cell(table.place(row, column), table.columns[column][row], wanted)

    degrees = values(axis.parts[0])
    if not {"rad", "radians"}.isdisjoint(words(table.headings[axis.parts[0]])):
        degrees = np.degrees(degrees)
    size, is_negative = np.abs(degrees), np.signbit(degrees)  # "-0" with minutes is negative
    for power, column in enumerate(axis.parts[1:], 1):
        part = values(column)
        refuse(np.abs(part) > 60, column, "a number of minutes or seconds")
        size, is_negative = size + np.abs(part) / 60**power, is_negative | (part < 0)
    if axis.compass is not None:
        signs = np.array(
            [_COMPASS[axis.role].get(c.lower(), 0) for c in table.columns[axis.compass]]
        )
        refuse(
            (signs == 0) & (size > 0), axis.compass, "N or S" if axis.role == "lat" else "E or W"
        )
        refuse((signs > 0) & (degrees < 0), axis.compass, "the side of a negative angle")
        is_negative = signs < 0
    elif re.search(
        _OTHER_HEMISPHERE[axis.role], table.headings[axis.parts[0]].lower().replace("_", " ")
    ):
        is_negative |= not is_negative.any()  # the heading gives the sign, as in "Longitude (W)"
    return np.where(is_negative & (size > 0), -size, size)
