"""Reads a table with one stop in each row."""

import functools
import re
import unicodedata
from dataclasses import replace

import numpy as np

from tsp_core.errors import AmbiguousError, counted, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule
from tsp_core.kinds.tour.formats.degree_columns import Axis, axis_at, degrees_of
from tsp_core.kinds.tour.formats.layouts import Evidence, Layout, Reading, unused_numbers
from tsp_core.kinds.tour.formats.plausibility import check_plane, far_stop_notes, placeholders
from tsp_core.kinds.tour.formats.spreadsheet import as_before_export
from tsp_core.kinds.tour.formats.stop_columns import coordinate_candidates, name_column
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import MAX_COORDINATE, Source, Stops
from tsp_core.tables import numbers
from tsp_core.tables.numbers import Notation
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import Table
from tsp_core.tables.units import LENGTHS

_LENGTH_WORDS = {*LENGTHS - {"in"}, "inch", "inches", "feet", "meter", "meters", "metre", "metres"}
_LENGTH_WORDS |= {"millimeters", "millimetres", "mils", "pixel", "pixels"}


def stop_layouts(table: Table, options: ReadOptions) -> list[Layout]:
    table, export_unit = as_before_export(table)
    candidates = coordinate_candidates(table, options)
    return [
        Layout(
            # Saying what the coordinates are confirms the only columns that could hold them.
            Evidence.STATED if options.coordinates and not candidates[1:] else evidence,
            f"coordinates in {table.named(columns)}",
            {"kind": "stops", "columns": tuple(column + 1 for column in columns)},
            functools.partial(_read, table, columns, kind, export_unit),
            doubt,
        )
        for columns, kind, evidence, doubt in candidates
    ]


def _read(
    table: Table,
    columns: tuple[int, ...],
    named_kind: str | None,
    export_unit: str | None,
    options: ReadOptions,
) -> Reading:
    """Read the stops. `export_unit` is None unless the table is an exported route."""
    kind = options.coordinates or _kind_by_compass(table, columns) or named_kind
    on_globe = kind in ("latlon", "lonlat")
    axes = []
    if on_globe and len(columns) == 2:
        roles = ("lat", "lon") if kind == "latlon" else ("lon", "lat")
        axes = [axis_at(table, column, role) for column, role in zip(columns, roles, strict=True)]
    used = tuple(dict.fromkeys(c for axis in axes for c in axis.columns)) or columns
    named = name_column(table, used, options)
    empty = [np.array(table.columns[c], object) == "" for c in columns if "" in table.columns[c]]
    table = _without(table, np.any(empty, axis=0), columns, named, options)
    notation = Notation.of(table.grid, options.decimal)
    if on_globe:
        points, unit = (
            _degrees(table, columns, axes, kind),
            export_unit if export_unit in KM_PER_UNIT else "km",
        )
        if export_unit is None and (unknown := placeholders(points)).any():
            table, points = _without(table, unknown, columns, named, options), points[~unknown]
    else:
        has_names = named is not None and named not in table.numeric
        is_settled = options.coordinates or export_unit is not None or _states_unit(table, columns)
        if not is_settled:
            _check_plane(table, columns, has_names, is_headed=kind is not None)
        points, unit = _plane(table, columns, notation)
    names = None if named is None else [_name(cell) for cell in table.columns[named]]
    others = [c for c, cells in enumerate(table.columns) if c not in (*used, named) and any(cells)]
    stops = Stops.at(points, names, {table.titles[c]: table.columns[c] for c in others})
    source = Source(
        decimal=notation.mark,
        separator=table.grid.separator,
        headings=tuple(table.headings),
        columns=tuple(column + 1 for column in columns),
        coordinates=kind or "xy",
        name_column=0 if named is None else named + 1,
    )
    rule = Rule.SPHERE if on_globe else Rule.PLANE
    order = {"latlon": "latitude and longitude", "lonlat": "longitude and latitude"}
    what = f"{counted(len(stops), 'stop')} on {'the globe' if on_globe else 'a plane'}"
    what += f", with {order.get(kind or '', 'x and y')} in {table.named(used)}"
    what += "" if named is None else f" and names in {table.named([named])}"
    unused = [column for column in others if column in table.numeric]
    problem = TourProblem(stops, rule, unit=unit or export_unit or "", source=source)
    notes = table.notes + far_stop_notes(problem, table.line)
    return Reading(problem, what, unused_numbers(table.named(unused), len(unused)), notes)


def _name(cell: str) -> str:
    return (
        cell
        if cell.isascii() and "\0" not in cell
        else unicodedata.normalize("NFC", cell).replace("\0", "")
    )


def _without(
    table: Table, lacking: Array, columns: tuple[int, ...], named: int | None, options: ReadOptions
) -> Table:
    """Leave out the stops that lack coordinates, if the user has agreed to it."""
    rows = np.flatnonzero(lacking).tolist()
    if len(rows) in (0, len(table)):
        return table
    if not options.skip_empty:
        empty = [column for column in columns if not table.columns[column][rows[0]]]
        cause = (
            f"{table.place(rows[0], empty[0])}: the cell is empty."
            if empty
            else f"{table.line(rows[0])} is at exactly 0, 0, which stands for an unknown place."
        )
        raise AmbiguousError(
            cause,
            "Fill it in, or leave out such stops with --skip-empty.",
            {f"Leave out {counted(len(rows), 'such stop')}": {"skip_empty": True}},
        )
    names = [""] * len(table) if named is None else table.columns[named]
    places = (table.line(r).lower() + f" ({quoted(names[r])})" * bool(names[r]) for r in rows)
    kept = np.flatnonzero(~lacking).tolist()
    return table.only(kept, f"Left out for lack of coordinates: {listed(places, 5)}.")


def _coordinate_cells(table: Table, columns: tuple[int, ...]) -> tuple[list[str], numbers.Place]:
    """Return all first coordinates and then all second ones, and a way to name each cell."""

    def place(index: int) -> str:
        return table.place(index % len(table), columns[0 if index < len(table) else -1])

    if len(columns) == 2:
        return [*table.columns[columns[0]], *table.columns[columns[1]]], place
    pairs = []
    for row, cell in enumerate(table.columns[columns[0]]):
        pair = numbers.split_pair(cell) or numbers.split_pair(f"({cell})")
        if pair is None:
            raise numbers.bad_cell(place(row), cell, "a pair of coordinates")
        pairs.append(pair)
    return [pair[side] for side in (0, 1) for pair in pairs], place


def _degrees(table: Table, columns: tuple[int, ...], axes: list[Axis], kind: str | None) -> Array:
    if axes:
        degrees = np.column_stack([degrees_of(table, axis) for axis in axes])
    else:
        degrees = numbers.parse_degrees(*_coordinate_cells(table, columns)).reshape(2, -1).T
    return checked_degrees(degrees[:, ::-1] if kind == "latlon" else degrees, table.line)


def _plane(table: Table, columns: tuple[int, ...], notation: Notation) -> tuple[Array, str]:
    cells, place = _coordinate_cells(table, columns)
    units = [re.sub(r".*[(\[](\w+)[)\]]$", r"\1", table.headings[c]) for c in columns]
    if len(set(units) & set(LENGTHS)) == 2 and all(map(numbers.is_number, cells)):
        cells = [f"{cell} {units[index >= len(table)]}" for index, cell in enumerate(cells)]
    values, unit = numbers.parse_measures(cells, place, notation)
    for index in np.flatnonzero(np.abs(values) > MAX_COORDINATE).tolist():
        raise numbers.bad_cell(place(index), cells[index], "a usable coordinate")
    return values.reshape(2, -1).T, unit


def _check_plane(table: Table, columns: tuple[int, ...], has_names: bool, is_headed: bool) -> None:
    """Ask the user whether the coordinates are degrees, if they may be.

    This comes before any question about the decimal mark, because degrees have no thousands.
    """
    sample = (
        table.only(range(0, len(table), 1 + len(table) // 2000)) if len(table) > 2000 else table
    )
    cells, _ = _coordinate_cells(sample, columns)
    if all(numbers.is_number(cell) or numbers.is_angle(cell) for cell in cells):
        is_marked = any(map(numbers.is_angle, cells))
        points = np.array(
            [numbers.number_in(re.sub("[°º]", "", cell).replace(",", "."), ".") for cell in cells]
        )
        check_plane(points.reshape(2, -1).T, has_names or is_marked, is_headed)


def _states_unit(table: Table, columns: tuple[int, ...]) -> bool:
    """Tell whether a heading, a title, a comment or a row of units names a length."""
    others = {heading for c, heading in enumerate(table.headings) if c not in columns and heading}
    text = table.preamble
    for heading in sorted(others, key=len, reverse=True):
        text = text.replace(heading, " ", 1)
    return not _LENGTH_WORDS.isdisjoint(re.findall(r"[^\W\d_]+", text.lower())) or "(in)" in text


def _kind_by_compass(table: Table, columns: tuple[int, ...]) -> str | None:
    cell = next(filter(None, table.columns[columns[0]]), "")
    pair = numbers.split_pair(cell) if len(columns) == 1 else None
    axis = numbers.compass_axis(pair[0] if pair else cell)
    return axis and ("latlon" if axis == "lat" else "lonlat")


def under_headings(table: Table, problem: TourProblem) -> Reading | None:
    """Read rows without headings as more rows of the table that a problem came from."""
    source = problem.source
    if source is None or not source.columns or table.heading_line is not None:
        return None
    width = len(source.headings)
    if len(table.columns) > width or not {c - 1 for c in source.columns} <= set(table.numeric):
        return None
    columns = table.columns + [("",) * len(table)] * (width - len(table.columns))
    headed = replace(table, headings=list(source.headings), columns=columns)
    options = ReadOptions(coordinates=source.coordinates, name_column=source.name_column)
    return _read(headed, tuple(column - 1 for column in source.columns), None, None, options)
