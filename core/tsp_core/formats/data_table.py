"""A table of measurements, as a problem of fitting."""

from collections.abc import Sequence

import numpy as np

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.formats.grid import Grid
from tsp_core.formats.numbers import is_number, parse_numbers
from tsp_core.formats.options import Column, ReadOptions
from tsp_core.formats.reading import parse
from tsp_core.formats.table import Table, table_of
from tsp_core.problems.fit import DEFAULT_FUNCTIONS, FitProblem, variable_names_for

_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"}


def parse_table(data: bytes, options: ReadOptions) -> Table:
    grid = parse(data, options)
    if not isinstance(grid, Grid):
        raise InputError("This is not a table.")
    return table_of(grid)


def number_columns(table: Table) -> list[int]:
    def holds_numbers(cells: Sequence[str]) -> bool:
        filled = [cell for cell in cells[:500] if cell.lower() not in _MISSING]
        return sum(map(is_number, filled)) > len(filled) / 2

    return [column for column, cells in enumerate(table.columns) if holds_numbers(cells)]


def fit_problem(
    table: Table,
    predict: Column | None = None,
    inputs: Sequence[Column] | None = None,
    functions: Sequence[str] = DEFAULT_FUNCTIONS,
    decimal: str | None = None,
) -> tuple[FitProblem, list[str]]:
    """The problem, and notes on what was left out. By default the last column is predicted."""
    usable, titles, notes = number_columns(table), table.titles, list(table.notes)
    target = usable[-1] if predict is None and usable else table.find(predict or 1)
    if target not in usable:
        raise InputError(f"The column {quoted(titles[target])} does not hold numbers.")
    chosen = [c for c in (usable if inputs is None else map(table.find, inputs)) if c != target]
    values = {column: _values(table, column, decimal) for column in (*chosen, target)}
    constant = [c for c in chosen if np.fmin.reduce(values[c]) == np.fmax.reduce(values[c])]
    texts = [c for c, cells in enumerate(table.columns) if c not in usable and any(cells)] * (
        inputs is None
    )
    for left_out, reason in ((texts, "text"), (constant, "one value only")):
        if left_out:
            notes.append(
                f"Left out, as holding {reason}:"
                f" {', '.join(quoted(titles[c]) for c in left_out[:10])}."
            )
    chosen = [column for column in chosen if column not in constant]
    if not chosen:
        raise InputError(
            f"There is no varying column of numbers to predict {quoted(titles[target])} from."
        )
    rows = np.column_stack([values[column] for column in (*chosen, target)])
    gaps = np.isnan(rows).any(axis=1)
    if gaps.any():
        first = f"{table.line_word.lower()} {table.lines[gaps.argmax()]}"
        notes.append(
            f"Rows with a missing value were left out: {gaps.sum():,}, the first at {first}."
        )
    names = variable_names_for([titles[column] for column in chosen])
    notes += [
        f"{name} is {quoted(titles[c])}."
        for name, c in zip(names, chosen, strict=True)
        if name != titles[c]
    ][:10]
    problem = FitProblem(
        rows[~gaps, :-1], rows[~gaps, -1], tuple(names), titles[target], tuple(functions)
    )
    problem.check()
    return problem, notes


def _values(table: Table, column: int, decimal: str | None) -> Array:
    cells = table.columns[column]
    gaps = np.array([cell.lower() in _MISSING for cell in cells])
    filled = ["0" if gap else cell for cell, gap in zip(cells, gaps.tolist(), strict=True)]
    return np.where(
        gaps, np.nan, parse_numbers(filled, lambda row: table.place(row, column), decimal)
    )
