"""Parses numbers, measures and angles as people type them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tsp_core.errors import AmbiguousError, InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.tables.grid import Grid
from tsp_core.tables.units import UNIT, conversion, spelt_out_minutes

Place = Callable[[int], str]  # names the cell with some index, as in "Line 7, column x"

NO_LEG = {"", "-", "--", "—", "–", "x", "inf", "+inf", "infinity", "∞", "no road", "no route"}
MISSING = {"", "-", "?", "??", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "tbd", "unknown"}

_DIGITS = r"(?:\d{1,3}(?:[.,' ]\d{3})+|\d+)(?:[.,]\d*)?|[.,]\d+"
_NUMBER = re.compile(rf"[-+]?(?:{_DIGITS})(?:[eE][-+]?\d+)?")
_MEASURE = re.compile(rf"(?P<before>[$€£¥])? ?(?P<number>{_NUMBER.pattern}) ?(?P<after>{UNIT})?")
_MAY_BE_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = {mark: re.compile(rf"[-+]?\d{{1,3}}(?:[{mark}]\d{{3}})+(?![\d{mark}])") for mark in ".,"}
_PART = r"\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[-+])?(?P<degrees>{_PART}) ?"
    rf"(?:(?:[°o] ?| )(?:(?P<minutes>{_PART}) ?(?:['′’]? ?(?:(?<=['′’ ])(?P<seconds>{_PART})"
    rf" ?(?:\"|′′|''|”)?)?)?)?)? ?(?P<after>[NSEW])?"
)
_PAIR_SPLITS = [re.compile(rule) for rule in (r" ?[;/] ?", ", ", ",", r"(?<=[NSEW]) ", " ")]
_WKT_POINT = re.compile(r"POINT ?\((\S+) (\S+)\)", re.IGNORECASE)
_LONGEST = 80
_SIGNS = str.maketrans({"−": "-", "–": "-", "\u200b": "", "\u200e": "", "\u200f": "", "\0": ""})


def _plain(cell: str) -> str:
    """Replace full-width digits, typographic minus signs and odd spaces with ordinary ones."""
    return unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip().removeprefix("'")


def is_number(cell: str) -> bool:
    return len(cell) < _LONGEST and _NUMBER.fullmatch(_plain(cell)) is not None


def is_measure(cell: str) -> bool:
    """Tell whether a cell holds a number with its unit, such as "12 mm", "$4" or "1:30"."""
    return unit_of(cell) != ""


def unit_of(cell: str) -> str:
    return _number_and_unit(cell)[1] if len(cell) < _LONGEST else ""


def _number_and_unit(cell: str) -> tuple[str, str]:
    """Split off the unit. Clock times and the like become a number of minutes."""
    text = _plain(cell)
    if match := _MEASURE.fullmatch(text):
        return match["number"], match["before"] or match["after"] or ""
    minutes = spelt_out_minutes(text)
    return (text, "") if minutes is None else (f"{minutes:.17e}", "min")


def may_be_grouped(cell: str) -> bool:
    """Tell whether the mark in a number such as 1.200 may set off thousands or decimals."""
    return _MAY_BE_GROUPED.fullmatch(cell) is not None


def _angle(cell: str) -> re.Match[str] | None:
    return _ANGLE.fullmatch(_plain(cell)) if len(cell) < _LONGEST else None


def is_angle(cell: str) -> bool:
    """Tell whether a cell is marked as holding degrees. "N1" and "4E" count as names."""
    match = _angle(cell)
    if match is None:
        return False
    has_letter = bool(match["before"] or match["after"])
    return "°" in cell or "º" in cell or (has_letter and not match["degrees"].isdigit())


def compass_axis(cell: str) -> str | None:
    match = _angle(cell)
    letter = match and (match["before"] or match["after"])
    return None if not letter else "lat" if letter in "NS" else "lon"


def split_pair(cell: str) -> tuple[str, str] | None:
    """Split a cell such as "48.14, 11.58" into two coordinates, or return None.

    The coordinates of a WKT point get compass letters, which record their order.
    """
    if len(cell) >= _LONGEST or is_number(cell):
        return None
    if point := _WKT_POINT.fullmatch(cell):
        return point[1] + "E", point[2] + "N"
    text = _plain(cell).strip("()[] ")
    for separator in _PAIR_SPLITS:
        halves = separator.split(text)
        if len(halves) == 2 and all(is_number(half) or is_angle(half) for half in halves):
            looks_measured = text != cell or ", " in text or re.search(r"\d[.,]\d|°", text)
            return (halves[0], halves[1]) if looks_measured else None  # "1/2" is a name
    return None


def is_numeric(cell: str) -> bool:
    return is_number(cell) or is_angle(cell) or is_measure(cell) or split_pair(cell) is not None


def bad_cell(place: str, cell: str, wanted: str = "a number") -> InputError:
    found = f"{quoted(cell)} is not {wanted}" if cell else f"the cell is empty, but needs {wanted}"
    return InputError(f"{place}: {found}.")


def _finite_floats(cells: Sequence[str]) -> Array | None:
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


@dataclass(frozen=True)
class Notation:
    """Holds what is known of the decimal mark before a column of numbers is read."""

    stated: str | None = None  # by the user
    usual: str | None = None  # as other cells of the table prove it
    points_may_group: bool = False
    is_semicolon_table: bool = False  # such tables usually have a decimal comma

    @staticmethod
    def of(grid: Grid, stated: str | None) -> "Notation":
        cells = (cell for row in grid.rows[:200] for cell in row[:50])
        proven = _proven_marks(filter(_NUMBER.fullmatch, cells))
        usual = proven.pop() if len(proven) == 1 else None
        return Notation(stated, usual, grid.points_may_group, grid.separator == ";")

    @property
    def mark(self) -> str:
        return self.stated or self.usual or ("," if self.is_semicolon_table else ".")


PLAIN = Notation()


def parse_numbers(cells: Sequence[str], place: Place, notation: Notation = PLAIN) -> Array:
    """Read finite numbers that are all written with one decimal mark."""
    if (values := _plain_numbers(cells, notation)) is not None:
        return values
    texts = [cell if cell.isascii() and cell[:1] != "'" else _plain(cell) for cell in cells]
    for index, text in enumerate(texts):
        if not _NUMBER.fullmatch(text):
            raise bad_cell(place(index), cells[index])
    mark = notation.stated or _decimal_mark(texts, place, notation)
    values = np.array([number_in(text, mark) for text in texts])
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        raise bad_cell(place(index), cells[index])
    return values


def _plain_numbers(cells: Sequence[str], notation: Notation) -> Array | None:
    """Parse the cells quickly if each point is surely a decimal point, or else return None."""
    if notation.stated == ",":
        return None
    if notation.points_may_group and notation.stated is None:
        doubts = (may_be_grouped(cell) for cell in cells if "." in cell)
        if next(doubts, False) and all(doubts):
            return None
    return _finite_floats(cells)


def number_in(text: str, mark: str) -> float:
    """Read one number with the given decimal mark. Return NaN if the text is not a number."""
    grouping = "," if mark == "." else "."
    if grouping in text and _GROUPED[grouping].match(text):
        text = text.replace(grouping, "")
    try:
        return float(text.replace(" ", "").replace("'", "").replace(",", "."))
    except ValueError:
        return math.nan


def parse_measures(
    cells: Sequence[str], place: Place, notation: Notation = PLAIN
) -> tuple[Array, str]:
    """Read numbers that may carry units. Return them in the first unit found, and that unit."""
    if (values := _plain_numbers(cells, notation)) is not None:
        return values, ""
    if all(map(_NUMBER.fullmatch, cells)):
        return parse_numbers(cells, place, notation), ""
    texts, units = zip(*map(_number_and_unit, cells), strict=True)
    values, unit = parse_numbers(texts, place, notation), next(filter(None, units), "")
    # A bare number among several units, or among clock times, could be in any of them.
    is_bare_safe = len(set(units) - {""}) == 1 and not any(":" in cell for cell in cells)
    for index, own in enumerate(units):
        if own != unit and values[index]:
            factor = conversion(own, unit) if own else 1.0 if is_bare_safe else None
            if factor is None:
                raise bad_cell(place(index), cells[index], f"a measure in {unit} like the others")
            values[index] *= factor
    return values, unit


def _proven_marks(texts: Iterable[str]) -> set[str]:
    proven = set()
    for text in texts:
        last = max(text.rfind("."), text.rfind(","))
        if last >= 0 and not may_be_grouped(text):
            is_decimal = text.count(text[last]) == 1
            proven.add(text[last] if is_decimal else "." if text[last] == "," else ",")
    return proven


def _decimal_mark(texts: Sequence[str], place: Place, notation: Notation) -> str:
    """Find the mark that the unambiguous cells use, or else ask."""
    proven = _proven_marks(texts) or set(notation.usual or "")
    doubtful = next((index for index, text in enumerate(texts) if may_be_grouped(text)), None)
    if len(proven) == 1 or doubtful is None:
        return proven.pop() if len(proven) == 1 else "."
    if not any("," in text for text in texts):
        # A program that writes three decimals writes them for whole numbers too.
        has_bare = any("." not in text and text != "0" for text in texts)
        if not (notation.points_may_group and (has_bare or notation.is_semicolon_table)):
            return "."
    text = texts[doubtful]
    raise AmbiguousError(
        f"{place(doubtful)}: {quoted(text)} may have decimals or thousands.",
        'Name the decimal mark with --decimal "," or --decimal ".".',
        {
            f"It is {number_in(text, mark):g}": {"decimal": mark}
            for mark in (",." if notation.is_semicolon_table else ".,")
        },
    )


def parse_degrees(cells: Sequence[str], place: Place) -> Array:
    """Read decimal degrees, or degrees, minutes and seconds, with signs or compass letters."""
    values = _finite_floats([cell.replace(",", ".") for cell in cells])
    if values is not None:
        return values
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        if (number := _finite_floats([_plain(cell).replace(",", ".")])) is not None:
            values[index] = number[0]
            continue
        match = _angle(cell)
        if match is None:
            raise bad_cell(place(index), cell, "an angle in degrees")
        degrees, minutes, seconds = (
            float((match[part] or "0").replace(",", "."))
            for part in ("degrees", "minutes", "seconds")
        )
        if max(minutes, seconds) > 60 or (minutes and not degrees.is_integer()):
            raise bad_cell(place(index), cell, "an angle in degrees")
        negative = match["sign"] == "-" or (match["before"] or match["after"]) in ("S", "W")
        values[index] = (degrees + minutes / 60 + seconds / 3600) * (-1 if negative else 1)
    return values
