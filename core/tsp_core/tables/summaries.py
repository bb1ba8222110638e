"""Finds the rows of a table that sum up the others, such as totals and averages."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tsp_core.tables.headings import fit, words
from tsp_core.tables.numbers import is_number, is_numeric, number_in

_MOST_ROWS_SEARCHED = 5_200  # in a longer table, summaries are looked for only at its ends
_STATISTICS: dict[str, list[Callable[..., Any]]] = {
    "total": [np.sum],
    "mean": [np.mean],
    "statistic": [np.median, np.min, np.max, len, np.std, lambda values: np.std(values, ddof=1)],
}
Row = Sequence[str]


def summary_rows(rows: Sequence[Row], trusts_labels: bool = False) -> list[int]:
    """Return the indices of the rows that hold totals, averages or other statistics.

    A stop may really be called Total or Max, so the numbers must agree with the label, unless
    the caller `trusts_labels` such as Total and Average in the last rows.
    """
    end = len(rows)
    while end > 2 and _role(rows[end - 1]):
        end -= 1
    if end == len(rows) > 3 and _is_unlabelled(rows):
        return [end - 1] if _sums_up(rows[-1], "total", rows[:-1]) else []
    within, begin = [], 0
    for index in range(end if end <= _MOST_ROWS_SEARCHED else 1):
        role = _role(rows[index])
        if role in ("total", "mean") and _sums_up(
            rows[index], role, rows[begin:index] or rows[1:end]
        ):
            within.append(index)
            begin = index + 1
    # A lone row in the middle that happens to add up is more likely a coincidence.
    found = within if trusts_labels or within == [0] or len(within) > 1 else []
    plain, at_end = [row for index, row in enumerate(rows[:end]) if index not in found], []
    for index in range(end, len(rows)):
        role = _role(rows[index]) or ""
        is_trusted = role != "statistic" and (
            trusts_labels or not any(map(is_numeric, rows[index]))
        )
        if is_trusted or any(
            _sums_up(rows[index], role, own) for own in (plain, rows[begin:index])
        ):
            at_end.append(index)
        else:
            plain.append(rows[index])
    # One customer called Max may well be the farthest out.
    is_lone = [_role(rows[index]) for index in at_end] == ["statistic"] and not trusts_labels
    return found + at_end * (not is_lone)


def _role(row: Row) -> str | None:
    label = next((cell for cell in row if cell and not cell[0].isdigit()), "")
    return next((role for role in _STATISTICS if len(words(label)) <= 3 and fit(label, role)), None)


def _is_unlabelled(rows: Sequence[Row]) -> bool:
    return not rows[-1][0] and all(row[0] and not is_number(row[0]) for row in rows[-4:-1])


def _sums_up(row: Row, role: str, others: Sequence[Row]) -> bool:
    """Tell whether each number in `row` is the statistic `role` of its column in `others`.

    Averages may stand among them, as they often do in a row of totals.
    """
    columns = [column for column, cell in enumerate(row[:30]) if is_number(cell)]
    if len(others) < 2 or not columns:
        return False
    for mark in ".,":
        fitting = []
        for column in columns:
            values = np.array([number_in(each[column], mark) for each in others if each[column:]])
            fitting.append(_roles_that_fit(row[column], mark, values[np.isfinite(values)]))
        if any(role in each for each in fitting) and all(each & {role, "mean"} for each in fitting):
            return True
    return False


def _roles_that_fit(cell: str, mark: str, values: Any) -> set[str]:
    if len(values) < 2:
        return {"mean", "total"} if values.sum() == number_in(cell, mark) else set()
    shown, decimals = number_in(cell, mark), re.search(rf"[{mark}](\d+)$", cell)
    rounding = 0.51 * 10.0 ** -len(decimals[1] if decimals else "") + 1e-9 * abs(shown)
    # The rounding errors of the terms add up in a sum.
    room = {"total": min(rounding * len(values), max(rounding, 0.01 * abs(shown)))}
    with np.errstate(all="ignore"):
        return {
            role
            for role, statistics in _STATISTICS.items()
            if any(abs(each(values) - shown) <= room.get(role, rounding) for each in statistics)
        }
