"""Writes a route as a table, and recognises such a table when it is opened again."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.stops import Source
from tsp_core.kinds.tour.trip import LeftOut, Trip
from tsp_core.tables.table import Table
from tsp_core.tables.writing import FORMULA_START, csv_text, xlsx_bytes

_SUMS = re.compile(
    r"(?m)^leg(?: \((.+)\))?\nrunning total(?: \(.+\))?(?:\nleg \(min\)\nrunning total \(min\))?\Z"
)
_YOURS = " (yours)"  # marks a user's column whose heading the export uses too


def _columns(trip: Trip) -> list[tuple[str, Sequence[Any]]]:
    problem, order, indices = trip.problem, trip.visits, trip.visits.tolist()
    stops = problem.stops
    columns: list[tuple[str, Sequence[Any]]] = [
        ("visit", range(trip.first_number, len(order) + trip.first_number)),
        ("row", (problem.rows[order] + 1).tolist()),
        ("name", [stops.label(stop) for stop in indices]),
    ]
    if problem.has_coordinates:
        axes = (("latitude", 1), ("longitude", 0)) if problem.on_globe else (("x", 0), ("y", 1))
        columns += [(title, stops.points[order, axis].tolist()) for title, axis in axes]

    def rounded(lengths: Array) -> list[float]:
        """Round to three decimals on the globe, and elsewhere remove only rounding errors."""
        is_ours = problem.on_globe and not problem.has_given_costs
        return [round(each, 3) if is_ours else float(f"{each:.12g}") for each in lengths.tolist()]

    sums = list(trip.columns.items())
    for name, legs in trip.legs.items():
        unit, legs = f" ({name})" if name else "", np.append(0.0, legs)
        sums += [(f"leg{unit}", rounded(legs)), (f"running total{unit}", rounded(np.cumsum(legs)))]
    columns[:0] = [("vehicle", [trip.vehicle] * len(order))] * bool(trip.vehicle)
    taken = {title for title, _ in columns + sums}
    for title, cells in stops.columns.items():
        columns.append((title + _YOURS * (title in taken), [cells[stop] for stop in indices]))
    return columns + sums


def _table(
    trips: Sequence[Trip], left_out: Sequence[LeftOut]
) -> tuple[list[str], Iterator[Sequence[Any]]]:
    tables = list(map(_columns, trips))
    rows = (zip(*(cells for _, cells in table), strict=True) for table in tables)
    titles = [title for title, _ in tables[0]]
    blanks = [""] * (len(titles) - 4)
    left = ([f"not served: {why}", "", index + 1, name, *blanks] for index, name, why in left_out)
    return titles, itertools.chain(*rows, left)


def route_csv(trips: Sequence[Trip], left_out: Sequence[LeftOut] = ()) -> str:
    return csv_text(*_table(trips, left_out), *_style(trips[0].problem.source or Source()))


def route_xlsx(trips: Sequence[Trip], left_out: Sequence[LeftOut] = ()) -> bytes:
    return xlsx_bytes(*_table(trips, left_out), (trips[0].problem.source or Source()).decimal)


def _style(source: Source) -> tuple[str, str]:
    """Return the separator and decimal mark of the user's table, to suit their spreadsheet."""
    if source.is_file and source.separator in (",", ";", "\t", "|"):
        return source.separator, source.decimal
    return ";" if source.decimal == "," else ",", source.decimal


def as_before_export(table: Table) -> tuple[Table, str | None]:
    """Remove what the export added to an exported route. Return the table and its unit.

    Any other table is returned as it is, with None for the unit.
    """
    sums = _SUMS.search("\n".join(table.headings[-4:]))
    if table.headings[:3] != ["visit", "row", "name"] or sums is None:
        return table, None
    rows, own = table.columns[1], slice(2, -1 - sums[0].count("\n"))
    if len(table) > 2 and rows[0] == rows[-1] != "":  # the way back to the start
        table = table.only(range(len(table) - 1))

    def unguarded(cell: str) -> str:
        return cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell[1:]) else cell

    columns = [list(map(unguarded, cells)) for cells in table.columns[own]]
    columns[0] = [
        name * (name != f"Stop {row}") for name, row in zip(columns[0], rows, strict=False)
    ]
    blank = [""] * len(table)  # replaces the added columns, so the others keep their numbers
    headings = [unguarded(each).removesuffix(_YOURS) for each in table.headings[own]]
    plain = replace(
        table,
        headings=["", "", *headings],
        columns=[blank, blank, *columns],
        numeric=[column for column in table.numeric if 2 <= column < len(columns) + 2],
    )
    return plain, sums[1] or ""
