"""A table with one stop per row."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsp_core.compiled import Array
from tsp_core.errors import AmbiguousError, InputError, quoted
from tsp_core.formats import numbers
from tsp_core.formats.headings import best_column, coordinate_columns, fit
from tsp_core.formats.options import Reading, ReadOptions
from tsp_core.formats.table import Table
from tsp_core.problems.distances import Rule
from tsp_core.problems.globe import checked_degrees
from tsp_core.problems.stops import MAX_COORDINATE, Stops
from tsp_core.problems.tour import TourProblem

SKIPPED = "Left out for lack of coordinates: "


@dataclass(frozen=True)
class Layout:
    columns: tuple[int, ...]  # two, or one whose cells hold both coordinates
    coordinates: str | None  # None where neither headings nor cells tell
    name_column: int | None
    doubt: str | None = None  # why the columns are only a guess


def read_stops(table: Table, options: ReadOptions) -> Reading:
    layout = layout_of(table, options)
    if layout.doubt:
        raise AmbiguousError(layout.doubt, "Name the two with --columns FIRST,SECOND.")
    table = _without_empty_rows(table, layout, options.skip_empty)
    cells = _coordinate_cells(table, layout.columns)

    def place(index: int) -> str:
        return table.place(index % len(table), layout.columns[0 if index < len(table) else -1])

    if layout.coordinates in ("latlon", "lonlat"):
        degrees = numbers.parse_degrees(cells, place).reshape(2, -1).T
        lon_lat = degrees[:, ::-1] if layout.coordinates == "latlon" else degrees
        points = checked_degrees(lon_lat, lambda row: f"{table.line_word} {table.lines[row]}")
    else:
        values = numbers.parse_numbers(cells, place, options.decimal)
        for index in np.flatnonzero(np.abs(values) > MAX_COORDINATE).tolist():
            raise numbers.bad_cell(place(index), cells[index], "a usable coordinate")
        points = values.reshape(2, -1).T
        if layout.coordinates is None and _may_be_degrees(points):
            raise AmbiguousError(
                f"These may be degrees or points on a plane: the first stop is at"
                f" {cells[0]}, {cells[len(table)]}.",
                "Say which with --coordinates latlon, --coordinates lonlat or --coordinates xy.",
            )
    names = None if layout.name_column is None else _names(table.columns[layout.name_column])
    extras = {
        title: table.columns[column]
        for column, title in enumerate(table.titles)
        if column not in (*layout.columns, layout.name_column) and any(table.columns[column])
    }
    stops = Stops.at(points, names, extras)
    flat = layout.coordinates in (None, "xy")
    problem = TourProblem(stops) if flat else TourProblem(stops, Rule.SPHERE, unit="km")
    return Reading(problem, table.notes + ([] if flat else _swap_notes(table, points)))


def _without_empty_rows(table: Table, layout: Layout, may_skip: bool) -> Table:
    columns = [table.columns[column] for column in layout.columns]
    empty = sorted(
        {row for cells in columns if "" in cells for row, cell in enumerate(cells) if not cell}
    )
    if len(empty) in (0, len(table)):
        return table
    if not may_skip:
        column = next(column for column in layout.columns if not table.columns[column][empty[0]])
        raise AmbiguousError(
            f"{table.place(empty[0], column)}: the cell is empty.",
            "Fill it in, or leave out such stops with --skip-empty.",
        )
    names = [""] * len(table) if layout.name_column is None else table.columns[layout.name_column]
    listed = [
        f"{table.line_word.lower()} {table.lines[row]}"
        + f" ({quoted(names[row])})" * bool(names[row])
        for row in empty[:5]
    ]
    more = f" and {len(empty) - 5:,} more" * (len(empty) > 5)
    kept = np.delete(np.arange(len(table)), empty).tolist()
    return table.only(kept, f"{SKIPPED}{', '.join(listed)}{more}.")


def _swap_notes(table: Table, lon_lat: Array) -> list[str]:
    """For stops that are far from the rest, but would be among them the other way round."""
    centre = np.median(lon_lat, axis=0)
    gaps, swapped = (np.abs(each - centre).max(axis=1) for each in (lon_lat, lon_lat[:, ::-1]))
    reach = np.quantile(gaps, 0.75)
    return [
        f"{table.line_word} {table.lines[row]} is far from the other stops. Are its latitude and"
        " longitude swapped?"
        for row in np.flatnonzero((gaps > 10 * reach) & (swapped < 3 * reach))[:3]
    ]


def layout_of(table: Table, options: ReadOptions) -> Layout:
    columns, kind = coordinate_columns(table.headings) or ((), None)
    doubt = None
    if options.columns is not None:
        columns = tuple(map(table.find, options.columns))
        if len(set(columns)) != len(columns) or len(columns) not in (1, 2):
            raise InputError("Choose two different columns, or one that holds both coordinates.")
        named = coordinate_columns([table.headings[column] for column in columns])
        kind = named[1] if named else None
    elif not columns:
        columns, doubt = _unnamed_columns(table)
    kind = options.coordinates or _kind_by_compass(table, columns) or kind
    if options.name_column is None:
        return Layout(columns, kind, _name_column(table, columns), doubt)
    name_column = table.find(options.name_column) if options.name_column else None
    return Layout(columns, kind, name_column, doubt)


def _unnamed_columns(table: Table) -> tuple[tuple[int, ...], str | None]:
    def holds(column: int, test: object) -> bool:
        return any(map(test, table.columns[column][:20]))  # type: ignore[call-overload]

    for column in table.numeric:
        if all(numbers.split_pair(cell) for cell in table.columns[column][:3]):
            return (column,), None
    angles = [column for column in table.numeric if holds(column, numbers.is_angle)]
    candidates = angles if len(angles) == 2 else table.numeric
    if len(candidates) < 2:
        return _columns_with_bad_cells(table), None
    if len(candidates) > 2 and _is_index(table, candidates[0]):
        candidates = candidates[1:]
    if len(candidates) == 2:
        has_ids = any(fit(table.headings[column], "id") for column in candidates)
        return tuple(
            candidates
        ), "A column of coordinates seems to be missing." if has_ids else None
    decimal = [c for c in candidates if holds(c, lambda cell: "." in cell or "," in cell)]
    if len(decimal) == 2 and decimal[1] == decimal[0] + 1 and len(candidates) > 3:
        return tuple(decimal), None
    titles = ", ".join(quoted(table.titles[column]) for column in candidates[:8])
    guess = decimal if len(decimal) >= 2 else candidates
    doubt = f"Several columns could hold the coordinates: {titles}."
    return tuple(guess[:2]), None if decimal == candidates[1:] and len(decimal) == 2 else doubt


def _columns_with_bad_cells(table: Table) -> tuple[int, ...]:
    """Where coordinates would usually be, so that the error names a cell there."""
    if len(table.columns) < 2:
        found = quoted(table.columns[0][0])
        raise InputError(f"{table.line_word} {table.lines[0]}: {found} is not two coordinates.")
    return len(table.columns) - 2, len(table.columns) - 1


def _is_index(table: Table, column: int) -> bool:
    cells = table.columns[column]
    if fit(table.headings[column], "id"):
        return True
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    values = np.sort(np.array([int(cell) for cell in cells]))
    return bool((np.diff(values) > 0).all()) and values[-1] - values[0] < 1.5 * len(values)


def _name_column(table: Table, coordinates: tuple[int, ...]) -> int | None:
    others = [c for c, cells in enumerate(table.columns) if c not in coordinates and any(cells)]
    texts = [column for column in others if column not in table.numeric]
    exact = [c for c in others if (quality := fit(table.headings[c], "name")) and not quality[0]]
    for among in (texts, exact):
        if (named := best_column(table.headings, "name", among)) is not None:
            return named
    texts = [column for column in texts if len(set(table.columns[column])) > 1 or len(table) == 1]
    if texts:
        # Without headings, the most varied text is the name; a region comes before its town.
        sign = -1 if any(table.headings) else 1
        return max(texts, key=lambda column: (len(set(table.columns[column])), sign * column))
    return best_column(table.headings, "id", others)


def _names(cells: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", cell).replace("\0", "") for cell in cells]


def _coordinate_cells(table: Table, columns: tuple[int, ...]) -> list[str]:
    """All first coordinates, then all second ones."""
    if len(columns) == 2:
        return [*table.columns[columns[0]], *table.columns[columns[1]]]
    pairs = []
    for row, cell in enumerate(table.columns[columns[0]]):
        pair = numbers.split_pair(cell) or numbers.split_pair(f"({cell})")
        if pair is None:
            raise numbers.bad_cell(table.place(row, columns[0]), cell, "a pair of coordinates")
        pairs.append(pair)
    return [pair[side] for side in (0, 1) for pair in pairs]


def _kind_by_compass(table: Table, columns: tuple[int, ...]) -> str | None:
    cell = table.columns[columns[0]][0]
    pair = numbers.split_pair(cell) if len(columns) == 1 else None
    first = pair[0] if pair else cell
    if numbers.compass_axis(first):
        return "latlon" if numbers.compass_axis(first) == "lat" else "lonlat"
    return None


def _may_be_degrees(points: Array) -> bool:
    smaller, larger = sorted(np.abs(points).max(axis=0))
    return smaller <= 90 and larger <= 180 and not (points == points.round()).all()
