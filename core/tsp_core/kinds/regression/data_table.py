"""Reads a table of measurements as a symbolic regression problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tsp_core.errors import InputError, counted, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.problem import DEFAULT_FUNCTIONS, FitProblem, variable_names_for
from tsp_core.tables.dates import is_date, parse_days
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import fit, words
from tsp_core.tables.numbers import MISSING, Notation, is_measure, is_number, parse_measures
from tsp_core.tables.options import Column, ReadOptions
from tsp_core.tables.reading import source_facts
from tsp_core.tables.table import Table, is_counting, table_of

_COUNTERS = {"no", "nr", "number", "num", "node"}  # these may also head a real quantity
_TRIALS = {("trial",), ("run",), ("sample",), ("test",), ("replicate",), ("experiment",)}
_MISSING_MARKS = (-999, -9999, -99999)  # instruments write these for a failed reading


@dataclass(frozen=True)
class DataReading:
    """Holds a regression problem, with an account of how it was read."""

    problem: FitProblem
    sentence: str
    notes: list[str] = field(default_factory=list)
    path: Path | None = None


def read_data(
    grid: Grid,
    options: ReadOptions,
    predict: Column | None = None,
    inputs: Sequence[Column] | None = None,
    functions: Sequence[str] = DEFAULT_FUNCTIONS,
) -> DataReading:
    """Make a problem from a table. By default, predict its last numeric column from the others."""
    table = table_of(grid, trusts_labels=True)
    notes, titles = list(table.notes), table.titles
    numbers, dates = _columns_of(table, _is_quantity), _columns_of(table, is_date)
    numbering = [column for column in numbers if _numbers_the_rows(table, column)]
    measured = [column for column in numbers if column not in numbering] or numbers
    target = measured[-1] if predict is None and measured else table.find(predict or 1)
    if target not in numbers:
        raise InputError(f"The column {quoted(titles[target])} does not hold numbers.")
    offered = sorted({*measured, *dates} - {target}) or [c for c in numbering if c != target]
    chosen = offered if inputs is None else [c for c in map(table.find, inputs) if c != target]
    notation = Notation.of(grid, options.decimal)
    values, meanings = {}, {}
    for column in (*chosen, target):
        values[column], meanings[column] = _values(
            table, column, column in dates, notation, options
        )

    constant = [c for c in chosen if not np.fmin.reduce(values[c]) < np.fmax.reduce(values[c])]
    reasons = {"one value only": constant}
    if inputs is None:
        filled = [c for c, cells in enumerate(table.columns) if any(cells) and c != target]
        reasons["text"] = [c for c in filled if c not in (*numbers, *dates)]
        reasons["row numbers"] = [c for c in numbering if c not in (*chosen, target)]
        reasons["dates that another column counts too"] = [
            date
            for date in dates
            if any(_are_in_step(values[date], values[c]) for c in chosen if c not in dates)
        ]
    notes += [
        f"Left out, as holding {why}: {table.named(own)}." for why, own in reasons.items() if own
    ]
    chosen = [column for column in chosen if not any(column in own for own in reasons.values())]
    if not chosen:
        raise InputError(
            f"There is no varying column of numbers to predict {quoted(titles[target])} from."
        )
    rows = np.column_stack([values[column] for column in (*chosen, target)])
    gaps = np.isnan(rows).any(axis=1)
    if gaps.any():
        first = table.line(int(gaps.argmax())).lower()
        notes.append(
            f"Rows with a missing value were left out: {gaps.sum():,}, the first at {first}."
        )
    names = variable_names_for([titles[column] for column in chosen])
    notes += [
        f"{name} is {quoted(titles[column])}{meanings[column]}."
        for name, column in zip([*names, titles[target]], [*chosen, target], strict=True)
        if name != titles[column] or meanings[column]
    ][:10]
    problem = FitProblem(
        rows[~gaps, :-1], rows[~gaps, -1], tuple(names), titles[target], tuple(functions)
    )
    problem.check()
    unused = [column for column in numbers if column not in (*chosen, target)]
    clauses = [
        f"{counted(len(problem.target), 'row')} to predict {table.named([target])}"
        f" from {table.named(chosen)}",
        *[f"the numbers in {table.named(unused)} are not used"] * bool(unused),
        *source_facts(grid),
    ]
    return DataReading(problem, f"Read {'; '.join(clauses)}.", notes)


def _is_quantity(cell: str) -> bool:
    return is_number(cell) or is_measure(cell)


def _columns_of(table: Table, test: Callable[[str], bool]) -> list[int]:
    def holds(cells: Sequence[str]) -> bool:
        filled = [cell for cell in cells[:500] if cell.lower() not in MISSING]
        return sum(map(test, filled)) > len(filled) / 2

    return [column for column, cells in enumerate(table.columns) if holds(cells)]


def _numbers_the_rows(table: Table, column: int) -> bool:
    """Return whether a column only numbers the rows.

    A column that counts under a heading such as t or day is a real input.
    """
    heading, cells = table.headings[column], table.columns[column]
    if heading in ("", "#"):
        return column == 0 and any(table.headings) and all(cell.isdecimal() for cell in cells)
    if heading.endswith("#") or words(heading) in _TRIALS:
        return is_counting(cells)
    if not fit(heading, "id") or len(set(cells)) < len(cells):
        return False
    is_plain = len(words(heading)) == 1 or words(heading)[-1] == "id" or "row" in words(heading)
    if is_plain and _COUNTERS.isdisjoint(words(heading)):
        return all(cell.isdecimal() for cell in cells)
    return is_counting(cells)


def _are_in_step(first: Array, second: Array) -> bool:
    known = np.isfinite(first + second)
    if known.sum() < 3 or not np.ptp(first[known]) or not np.ptp(second[known]):
        return False
    return bool(abs(np.corrcoef(first[known], second[known])[0, 1]) > 1 - 1e-12)


def _values(
    table: Table, column: int, holds_dates: bool, notation: Notation, options: ReadOptions
) -> tuple[Array, str]:
    """Return a column's numbers, with NaN where one is missing, and the end of a note on them."""
    cells, values = table.columns[column], np.full(len(table), np.nan)
    rows = [row for row, cell in enumerate(cells) if cell.lower() not in MISSING]
    filled = [cells[row] for row in rows]

    def place(index: int) -> str:
        return table.place(rows[index], column)

    if holds_dates:
        values[rows], first = parse_days(filled, place, options.dates)
        return values, f", in days since {first}"
    values[rows], unit = parse_measures(filled, place, notation)
    is_mark = np.isin(values, _MISSING_MARKS)
    if (
        is_mark.any()
        and not is_mark.all()
        and not (values[~is_mark] < values[is_mark].max() / 10).any()
    ):
        values[is_mark] = np.nan
    return values, f", in {unit}" * bool(unit)
