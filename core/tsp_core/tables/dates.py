"""Reads calendar dates in the cells of a table."""

import datetime
import re
from collections.abc import Sequence

import numpy as np

from tsp_core.errors import AmbiguousError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.tables.numbers import Place, bad_cell

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = rf"(\d{{1,4}}|(?:{'|'.join(_MONTHS)})[a-z]*)"
_DATE = re.compile(
    rf"{_PART}(?:[-./] ?| ){_PART}(?:[-./,] ?| )(\d{{1,4}})"
    r"(?:[T, ] ?(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?(?:Z|([-+]\d\d):?(\d\d))?)?",
    re.IGNORECASE,
)

# These spell out 20240126, 2024-01 and Jan 2024. A month stands for its first day.
_SHORT_FORMS = [
    (re.compile(r"^((?:19|20)\d\d)([01]\d)([0-3]\d)$"), r"\1-\2-\3"),
    (re.compile(r"^(?:19|20)\d\d-[01]\d$"), r"\g<0>-01"),
    (re.compile(r"^([A-Za-z]{3,9})[- ](\d{4})$"), r"\1 1, \2"),
]


def is_date(cell: str) -> bool:
    return any(_moment(cell, order) for order in ("dmy", "mdy"))


def _moment(cell: str, order: str) -> datetime.datetime | None:
    """Read a date. `order` matters only where the cell does not settle it by itself."""
    for short, full in _SHORT_FORMS:
        cell = short.sub(full, cell)
    match = _DATE.fullmatch(cell) if len(cell) < 60 else None
    if match is None or (" " in cell[:3] and cell.replace(" ", "").isdecimal()):
        return None
    parts = list(match.groups()[:3])
    if len(parts[0]) == 4 and parts[0].isdecimal():
        order = "ymd"
    elif len(parts[2]) not in (2, 4):
        return None
    elif parts[0].isalpha():
        order = "mdy"
    elif parts[1].isalpha() or "." in cell[:3]:
        order = "dmy"
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    hours, minutes, seconds, half, zone_hours, zone_minutes = match.groups("")[3:]
    try:
        date = datetime.datetime(
            int(year) + (0 if len(year) == 4 else 2000 if int(year) < 69 else 1900),
            int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1,
            int(day),
        )
        return date + datetime.timedelta(
            hours=(int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours or 0))
            - int(zone_hours or 0),
            minutes=int(minutes or 0) - int(zone_hours[:1] + zone_minutes or 0),
            seconds=float(seconds or 0),
        )
    except (ValueError, OverflowError):
        return None


def parse_days(cells: Sequence[str], place: Place, order: str | None) -> tuple[Array, str]:
    """Return the days since the earliest date, and that date in ISO form."""
    orders = [order] if order else ["dmy", "mdy"]
    readings = [[_moment(cell, each) for cell in cells] for each in orders]
    best = min(readings, key=lambda moments: moments.count(None))
    if None in best:
        raise bad_cell(place(best.index(None)), cells[best.index(None)], "a date")
    if None not in readings[-1] and readings[-1] != best:
        index = next(i for i, moment in enumerate(best) if moment != readings[-1][i])
        raise AmbiguousError(
            f"{place(index)}: {quoted(cells[index])} may begin with the day or with the month.",
            "Say which with --dates dmy or --dates mdy.",
            {"Day first": {"dates": "dmy"}, "Month first": {"dates": "mdy"}},
        )
    moments = np.array(best, "datetime64[us]")
    first = moments.min().astype("datetime64[s]").item().isoformat(" ").removesuffix(" 00:00:00")
    return (moments - moments.min()) / np.timedelta64(1, "D"), first
