"""Reads times of day as people type them, and writes them. They are minutes after midnight."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.tables.numbers import Place, bad_cell

DAY = 1440.0
_NO_LIMIT = re.compile(r"[-–—*]*|any(?: ?time)?|all day|none|n/?a|24 ?h|24/7|egal|inf")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ t](?=\d)|\d\d?[./]\d\d?[./]\d{4} (?=\d)")
_TIME = re.compile(
    r"(\d\d?)(?:(?: ?h ?|[:.])([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)? ?(a|p)?(?:h|uhr)?"
)
_BARE = re.compile(r"\d+(?:[.,]\d+)?")
_SPAN = re.compile(r" ?(?:[-–—~]|\b(?:to|until|till|bis|and)\b) ?")
_UNTIL = re.compile(r"(?:before|by|vor|<=?) ?")
_FROM = re.compile(r"(?:after|from|between|ab|von|>=?) ?")
_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "24:00"}


def clock_text(minutes: float) -> str:
    """Write a time such as "08:05", or "01:30 +1" on the next day."""
    days, rest = divmod(math.floor(minutes + 1e-6), 1440)
    return f"{rest // 60:02}:{rest % 60:02}" + f" +{days}" * (days > 0)


def _plain(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", cell[:100]).casefold().split())
    text = re.sub(r"(?<=[\d ])([ap])\.? ?m\b\.?", r"\1", text)
    return "" if _NO_LIMIT.fullmatch(text) else text


def _is_bare(text: str) -> bool:
    return bool(_BARE.fullmatch(text))


def _minutes_of_numbers(texts: list[str], place: str) -> dict[str, float]:
    """Work out what the times without a colon mean. All of them must mean the same."""
    values = {text: float(text.replace(",", ".")) for text in texts}
    top, decimals = max(values.values(), default=0), [re.sub(r"^\d+.?", "", t) for t in texts]
    if top <= 1 and any(decimals):  # a spreadsheet's fractions of a day
        return {text: round(value * DAY, 0) for text, value in values.items()}
    if top <= 24 and all(re.fullmatch(r"(?:[0-5]\d)?", each) for each in decimals):  # as in 8.30
        return {t: v // 1 * 60 + round(v % 1 * 100) for t, v in values.items()}
    if top <= 24 and all(value * 4 % 1 == 0 for value in values.values()):
        return {text: value * 60 for text, value in values.items()}
    may_be_clock = all(v % 1 == 0 and v % 100 < 60 and v <= 2400 for v in values.values())
    is_clock = top > DAY or any(len(text) == 4 and text[0] == "0" for text in texts)
    if may_be_clock and (is_clock or all(value % 100 == 0 for value in values.values())):
        return {text: value // 100 * 60 + value % 100 for text, value in values.items()}
    if top > 24 and not may_be_clock:
        return values
    doubtful = max(texts, key=lambda text: (values[text] % 1 > 0, values[text]))
    raise InputError(f"{place}: {quoted(doubtful)} can mean several times. Write it as in 08:30.")


def _minutes(text: str) -> float | None:
    if (time := _TIME.fullmatch(re.sub(r" (?=uhr|h$)", "", _WORDS.get(text, text)))) is None:
        return None
    hour, half = int(time[1]), time[4]
    if hour > (12 if half else 48):
        return None
    hour = hour % 12 + 12 * (half == "p") if half else hour
    return hour * 60 + int(time[2] or 0) + float(time[3] or 0) / 60


def _ends_of(span: str) -> list[str]:
    if until := _UNTIL.match(span):
        return ["", span[until.end() :]]
    begins = _FROM.match(span)
    ends = _SPAN.split(span[begins.end() :] if begins else span)
    return [*ends, ""] if begins and len(ends) == 1 else ends


def parse_hours(
    opens: Sequence[str], closes: Sequence[str], spans: Sequence[str], place: Place, bare: bool
) -> Array:
    """Return when each row opens and closes, from two columns of times or from one of spans.

    A missing end is infinite. With `bare`, a plain number is taken as it stands.
    """
    pairs = []
    for row, (first, last, span) in enumerate(zip(opens, closes, spans, strict=True)):
        ends = _ends_of(text) if (text := _plain(span)) else [_plain(first), _plain(last)]
        if len(ends) != 2:
            raise bad_cell(place(row), span, "one span of time, such as 08:00-12:00")
        pairs.append(ends)
    dates = {found[0]: row for row, own in enumerate(pairs) if (found := _DATE.match(own[0]))}
    if len(dates) > 1:
        raise InputError(f"{place(max(dates.values()))} is on another day. Plan one day at a time.")
    pairs = [[_DATE.sub("", text) for text in own] for own in pairs]
    rows = {text: row for row, own in enumerate(pairs) for text in own if _is_bare(text)}
    known = {text: float(text.replace(",", ".")) for text in rows}
    if rows and not bare:
        known = _minutes_of_numbers(list(rows), place(rows[max(rows, key=known.__getitem__)]))
    hours = np.empty((len(pairs), 2))
    is_24_hours = any(re.match(r"(?:1[3-9]|2\d):", text) for own in pairs for text in own)
    for row, own in enumerate(pairs):
        for side, text in enumerate(own):
            value = known.get(text, _minutes(text)) if text else (-np.inf, np.inf)[side]
            if value is None:
                cell = spans[row] or (opens, closes)[side][row]
                raise bad_cell(place(row), cell, "a time, such as 08:30 or 1:30 PM")
            hours[row, side] = value
        if not bare and _may_be_afternoon(hours[row], own, is_24_hours):
            cell = quoted(spans[row] or opens[row] or closes[row])
            raise InputError(
                f"{place(row)}: {cell} can be in the morning or after noon. Write two digits, as in"
                " 05:00 or 17:00, or add AM or PM."
            )
        hours[row] = _in_order(hours[row, 0], hours[row, 1], own, bare, place(row))
    return hours


def _may_be_afternoon(hours: Array, texts: list[str], is_24_hours: bool) -> bool:
    """People write "1-5" and "after 2" for the afternoon, but a baker's "4-6" is at dawn."""
    first = re.fullmatch(r"[1-5]([:.]\d\d)?", texts[0] or texts[1])
    if not first or texts[1][-1:] in ("a", "p") or (is_24_hours and ":" in first[0]):
        return False
    return bool(hours[np.isfinite(hours)].max() < DAY / 2)


def _in_order(opens: float, closes: float, texts: list[str], bare: bool, place: str) -> list[float]:
    """Complete spans such as "1-4 PM", "9-5" and "22:00-02:00"."""
    has_half = [text[-1:] in ("a", "p") for text in texts]
    if has_half == [False, True] and 60 <= opens <= closes - DAY / 2:
        return [opens + DAY / 2, closes]
    if closes >= opens:
        return [opens, closes]
    if not bare and (closes == 0 or (opens >= 18 * 60 and closes < 12 * 60)):
        return [opens, closes + DAY]
    if not bare and not has_half[1] and texts[1][0] != "0" and opens - 720 < closes <= 7 * 60:
        return [opens, closes + DAY / 2]
    raise InputError(f"{place}: it closes before it opens.")


def parse_span(text: str, name: str, bare: bool = False) -> tuple[float, float]:
    opens, closes = parse_hours([""], [""], [text], lambda _: name, bare)[0].tolist()
    return opens, closes
