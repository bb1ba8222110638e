"""Reads the items of a knapsack, or the times of a flow shop, from a table."""

import numpy as np

from tsp_core.errors import InputError, counted, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.exercises.flow_shop import FlowShop
from tsp_core.kinds.function.exercises.knapsack import Knapsack
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import words
from tsp_core.tables.numbers import Notation, parse_measures
from tsp_core.tables.table import Table, is_counting, table_of
from tsp_core.tables.units import conversion

_WEIGHT = {"weight", "weights", "mass", "size", "volume", "w", "kg", "gewicht", "poids", "peso"}
_VALUE = {"value", "values", "profit", "profits", "worth", "benefit", "price", "utility", "v", "p"}
_VALUE |= {"wert", "valeur", "valor", "valore"}
_CAPACITY = {"capacity", "limit", "kapazitat", "capacite", "capacidad"}
_NAME = {"job", "jobs", "item", "name", "id", "no", "nr", "order", "auftrag"}
_MACHINE = {"machine", "machines", "maschine", "stage", "station", "m"}
_NO_TIME = {"total", "sum", "due", "deadline", "priority", "weight", "release"}


def _says(text: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(word.rstrip("0123456789") for word in words(text))


def _measures(table: Table, column: int) -> tuple[Array, str]:
    cells = table.columns[column]
    return parse_measures(
        cells, lambda row: table.place(row, column), Notation.of(table.grid, None)
    )


def _name_column(table: Table) -> int | None:
    texts = [c for c, cells in enumerate(table.columns) if c not in table.numeric and any(cells)]
    return next(iter(texts), 0 if _numbers_the_rows(table) else None)


def _numbers_the_rows(table: Table) -> bool:
    heading, cells = table.headings[0], table.columns[0]
    is_unnamed = heading in ("", "#") and any(table.headings) and is_counting(cells)
    return is_unnamed or (
        len(words(heading)) <= 2 and _says(heading, _NAME) and not _says(heading, _WEIGHT | _VALUE)
    )


def _names(table: Table) -> tuple[str, ...]:
    column = _name_column(table)
    cells = [""] * len(table) if column is None else table.columns[column]
    return tuple(cell or str(row) for row, cell in enumerate(cells, 1))


def _only_column(table: Table, vocabulary: set[str], role: str) -> int:
    named = [c for c, heading in enumerate(table.headings) if _says(heading, vocabulary)]
    plain = [c for c in named if words(table.headings[c])[0] == role]
    if len(found := plain or named) != 1:
        cause = f"{table.named(found)} could each hold it" if found else "no heading names it"
        raise InputError(f"Each item needs a {role}, but {cause}. Head one column {quoted(role)}.")
    return found[0]


def read_knapsack(grid: Grid, capacity: float) -> tuple[Knapsack, str]:
    """Return the exercise and a sentence on how it was read. A row may give another `capacity`."""
    table = table_of(grid, trusts_labels=True)
    weight, value = _only_column(table, _WEIGHT, "weight"), _only_column(table, _VALUE, "value")
    names, source = _names(table), "The table has no row called capacity, so set it on the left."
    items = [row for row, name in enumerate(names) if not _says(name, _CAPACITY)]
    weights = _measures(table, weight)[0]
    for row in set(range(len(table))) - set(items):
        capacity, source = float(weights[row]), f"{table.line(row)} gives the capacity."
    table = table.only(items)
    numbers = tuple(weights[items].tolist()), tuple(_measures(table, value)[0].tolist())
    sentence = f"Read {counted(len(table), 'item')} from {table.named([weight, value])}. {source}"
    return Knapsack(_names(table), *numbers, capacity), " ".join([sentence, *table.notes])


def read_flow_shop(grid: Grid) -> tuple[FlowShop, str]:
    """Rows are jobs, unless their names or the heading above those say that they are machines."""
    table = table_of(grid, trusts_labels=True)
    names, name_column = _names(table), _name_column(table)
    first = table.headings[0]
    if first.casefold() in _MACHINE - {"m"}:
        names, name_column = tuple(table.columns[0]), 0
    others = [c for c in table.numeric if c != name_column and (c or not _numbers_the_rows(table))]
    columns = [c for c in others if not _says(table.headings[c], _NO_TIME)]
    if not columns:
        raise InputError("The table needs a row for each job, with its time on each machine.")
    measured = [_measures(table, column) for column in columns]
    unit = next((unit for _, unit in measured if unit), "")
    factors = [conversion(own, unit) if own and own != unit else 1.0 for _, own in measured]
    if None in factors:
        raise InputError(f"The times must all be in one kind of unit, such as {unit}.")
    times = np.column_stack(
        [own * factor for (own, _), factor in zip(measured, factors, strict=True)]
    )
    headings = tuple(table.headings[c] or str(number) for number, c in enumerate(columns, 1))
    is_turned = first.casefold() in _MACHINE - {"m"} or all(_says(name, _MACHINE) for name in names)
    if is_turned:
        names, headings, times = headings, names, times.T
    sentence = (
        f"Read {counted(len(names), 'job')} on {counted(len(headings), 'machine')}, with a"
        f" {'column' if is_turned else 'row'} for each job."
    )
    unused = [c for c in others if c not in columns]
    notes = [f"The numbers in {table.named(unused)} are not used."] * bool(unused) + table.notes
    return FlowShop(names, headings, tuple(map(tuple, times.tolist()))), " ".join(
        [sentence, *notes]
    )
