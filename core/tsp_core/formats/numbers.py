"""Numbers and angles as people type them."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from tsp_core.compiled import Array
from tsp_core.errors import AmbiguousError, InputError, quoted

Place = Callable[[int], str]  # names the cell with some index, as in "Line 7, column x"

_DIGITS = r"(?:\d{1,3}(?:[.,' ]\d{3})+|\d+)(?:[.,]\d*)?|[.,]\d+"
_NUMBER = re.compile(rf"[-+]?(?:{_DIGITS})(?:[eE][-+]?\d+)?")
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
    """Full-width digits, typographic minus signs and odd spaces, made ordinary."""
    return unicodedata.normalize("NFKC", cell).translate(_SIGNS).strip().removeprefix("'")


def is_number(cell: str) -> bool:
    return len(cell) < _LONGEST and _NUMBER.fullmatch(_plain(cell)) is not None


def _angle(cell: str) -> re.Match[str] | None:
    return _ANGLE.fullmatch(_plain(cell)) if len(cell) < _LONGEST else None


def is_angle(cell: str) -> bool:
    """Whether a cell says by itself that it holds degrees. "N1" and "4E" are names."""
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
    """The halves of a cell such as "48.14, 11.58". WKT points get their compass letters."""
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
    return is_number(cell) or is_angle(cell) or split_pair(cell) is not None


def bad_cell(place: str, cell: str, wanted: str = "a number") -> InputError:
    found = f"{quoted(cell)} is not {wanted}" if cell else f"the cell is empty, but needs {wanted}"
    return InputError(f"{place}: {found}.")


def _finite_floats(cells: Sequence[str]) -> Array | None:
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def parse_numbers(cells: Sequence[str], place: Place, decimal: str | None = None) -> Array:
    """Finite numbers, all written with one decimal mark."""
    values = None if decimal == "," else _finite_floats(cells)
    if values is not None:
        return values
    texts = [cell if cell.isascii() and cell[:1] != "'" else _plain(cell) for cell in cells]
    for index, text in enumerate(texts):
        if not _NUMBER.fullmatch(text):
            raise bad_cell(place(index), cells[index])
    mark = decimal or _decimal_mark(texts, place)
    grouping = "," if mark == "." else "."
    values = np.empty(len(texts))
    for index, text in enumerate(texts):
        if grouping in text and _GROUPED[grouping].match(text):
            text = text.replace(grouping, "")
        try:
            values[index] = float(text.replace(" ", "").replace("'", "").replace(",", "."))
        except ValueError:
            values[index] = math.nan
        if not math.isfinite(values[index]):
            raise bad_cell(place(index), cells[index])
    return values


def _decimal_mark(texts: Sequence[str], place: Place) -> str:
    """The mark that the unambiguous cells use."""
    proven, doubtful = set(), None
    for index, text in enumerate(texts):
        last = max(text.rfind("."), text.rfind(","))
        if last < 0:
            continue
        if _MAY_BE_GROUPED.fullmatch(text):
            doubtful = index if doubtful is None else doubtful
        elif text.count(text[last]) == 1:
            proven.add(text[last])
        else:
            proven.add("." if text[last] == "," else ",")
    if len(proven) == 1 or doubtful is None:
        return proven.pop() if len(proven) == 1 else "."
    if not any("," in text for text in texts):
        return "."
    raise AmbiguousError(
        f"{place(doubtful)}: {quoted(texts[doubtful])} may have decimals or thousands.",
        'Name the decimal mark with --decimal "," or --decimal ".".',
    )


def parse_degrees(cells: Sequence[str], place: Place) -> Array:
    """Decimal degrees, or degrees, minutes and seconds, with signs or compass letters."""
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
