"""Writes a route as a table, and recognises such a table when it is opened again."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Source
from tsp_core.tables.table import Table
from tsp_core.tables.writing import FORMULA_START, csv_text

_SUMS = re.compile(r"leg(?: \((.+)\))?\nrunning total(?: \(.+\))?")
_YOURS = " (yours)"  # marks a user's column whose heading the export uses too


def route_csv(problem: TourProblem, route: Array) -> str:
    stops, order = problem.stops, problem.itinerary(route)
    indices, legs = order.tolist(), np.append(0.0, problem.legs(route))
    columns: list[tuple[str, Iterable[Any]]] = [
        ("visit", range(1, len(order) + 1)),
        ("row", (order + 1).tolist()),
        ("name", [stops.label(stop) for stop in indices]),
    ]
    if problem.has_coordinates:
        axes = (("latitude", 1), ("longitude", 0)) if problem.on_globe else (("x", 0), ("y", 1))
        columns += [(title, stops.points[order, axis].tolist()) for title, axis in axes]

    def rounded(lengths: Array) -> list[float]:
        """Round to three decimals on the globe, and elsewhere remove only rounding errors."""
        return [
            round(each, 3) if problem.on_globe else float(f"{each:.12g}")
            for each in lengths.tolist()
        ]

    unit = f" ({problem.unit})" if problem.unit else ""
    sums = [(f"leg{unit}", rounded(legs)), (f"running total{unit}", rounded(np.cumsum(legs)))]
    taken = {title for title, _ in columns + sums}
    for title, cells in stops.columns.items():
        columns.append((title + _YOURS * (title in taken), [cells[stop] for stop in indices]))
    headings, values = zip(*columns, *sums, strict=True)
    return csv_text(headings, zip(*values, strict=True), *_style(problem.source or Source()))


def _style(source: Source) -> tuple[str, str]:
    """Return the separator and decimal mark of the user's table, to suit their spreadsheet."""
    if source.is_file and source.separator in (",", ";", "\t", "|"):
        return source.separator, source.decimal
    return ";" if source.decimal == "," else ",", source.decimal


def as_before_export(table: Table) -> tuple[Table, str | None]:
    """Remove what the export added to an exported route. Return the table and its unit.

    Any other table is returned as it is, with None for the unit.
    """
    sums = _SUMS.fullmatch("\n".join(table.headings[-2:]))
    if table.headings[:3] != ["visit", "row", "name"] or sums is None:
        return table, None
    rows = table.columns[1]
    if len(table) > 2 and rows[0] == rows[-1] != "":  # the way back to the start
        table = table.only(range(len(table) - 1))

    def unguarded(cell: str) -> str:
        return cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell[1:]) else cell

    columns = [list(map(unguarded, cells)) for cells in table.columns[2:-2]]
    columns[0] = [
        name * (name != f"Stop {row}") for name, row in zip(columns[0], rows, strict=False)
    ]
    blank = [""] * len(table)  # replaces the added columns, so the others keep their numbers
    headings = [unguarded(each).removesuffix(_YOURS) for each in table.headings[2:-2]]
    plain = replace(
        table,
        headings=["", "", *headings],
        columns=[blank, blank, *columns],
        numeric=[column for column in table.numeric if 2 <= column < len(columns) + 2],
    )
    return plain, sums[1] or ""
