"""Finds the rows of a table that sum up the others, such as totals and averages."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tsp_core.tables.headings import fit, words
from tsp_core.tables.numbers import MISSING, is_number, is_numeric, number_in

_MOST_ROWS_SEARCHED = 5_200  # in a longer table, summaries are looked for only at its ends
_STATISTICS: dict[str, list[Callable[..., Any]]] = {
    "total": [np.sum],
    "mean": [np.mean],
    "statistic": [
        *(np.median, np.min, np.max, np.ptp, len, np.std, np.var),
        lambda values: np.std(values, ddof=1),
        lambda values: np.var(values, ddof=1),
        lambda values: np.std(values, ddof=1) / len(values) ** 0.5,
    ],
}
Row = Sequence[str]


def summary_rows(rows: Sequence[Row], trusts_labels: bool = False) -> list[int]:
    """Return the indices of the rows that hold totals, averages or other statistics.

    A stop may really be called Total or Max, so the numbers must agree with the label, unless
    the caller `trusts_labels` such as Total and Average in the last rows.
    """
    end = len(rows)
    while end > 2 and (_role(rows[end - 1]) or (trusts_labels and _is_odd(rows[end - 1], rows[1]))):
        end -= 1
    if not any(map(_role, rows[end:])):
        end = len(rows)  # odd text alone is more likely a slip, which its cell will report
    if trusts_labels and end == len(rows) and ends_with_exact_total(rows):
        return [end - 1]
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
        is_trusted |= trusts_labels and _is_odd(rows[index], rows[1])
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
    if len(words(label)) > 3:
        label = words(label)[0] * bool(fit(words(label)[0], "total"))  # "Total for all samples"
    return next((role for role in _STATISTICS if fit(label, role)), None)


def _is_odd(row: Row, usual: Row) -> bool:
    """Tell whether a row begins with a word where the rows of data have a number."""
    return (
        bool(row and usual)
        and row[0][:1].isalpha()
        and is_number(usual[0])
        and row[0].lower() not in MISSING
    )


def ends_with_exact_total(rows: Sequence[Row]) -> bool:
    """Tell whether the last row adds up two or more columns to the digit, whatever its label."""
    columns = (
        [column for column, cell in enumerate(rows[-1][:30]) if is_number(cell)] if rows else []
    )
    if len(columns) < 2 or not 4 < len(rows) <= _MOST_ROWS_SEARCHED:
        return False
    for column in columns:
        *terms, total = (number_in(row[column], ".") if row[column:] else 0.0 for row in rows)
        if not (total > np.nanmax([0, *terms]) and np.isclose(np.nansum(terms), total, 1e-9, 0)):
            return False
    return True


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
