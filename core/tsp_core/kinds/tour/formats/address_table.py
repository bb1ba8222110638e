"""Reads a table whose stops have addresses in the place of coordinates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tsp_core.errors import AmbiguousError, InputError, counted, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.layouts import Evidence, Reading
from tsp_core.kinds.tour.formats.stop_columns import (
    coordinate_candidates,
    is_street_address,
    name_column,
    street_column,
)
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Source, Stops, checked_points
from tsp_core.roads.addresses import FOUND, AddressBook, Match
from tsp_core.roads.costs import MAX_ROAD_STOPS
from tsp_core.roads.extract import Extract, Progress, no_progress
from tsp_core.roads.gazetteer import read_gazetteer
from tsp_core.tables.address_columns import address_columns, joined_address
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import coordinate_pairs, fit
from tsp_core.tables.numbers import Notation, parse_degrees
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import source_facts
from tsp_core.tables.table import MOST_LEADING_ROWS, Table, table_of

_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class AddressTable:
    table: Table
    lines: list[list[int]]  # the columns of each line of the address
    named: int | None  # the column of names
    coordinates: tuple[int, ...]  # the columns of those that some rows have
    points: Array  # longitude and latitude; NaN where a row has to be looked up
    decimal: str

    @property
    def addresses(self) -> list[str]:
        return [joined_address(self.lines, row) for row in zip(*self.table.columns, strict=True)]

    @property
    def names(self) -> list[str]:
        return self.addresses if self.named is None else list(self.table.columns[self.named])

    @property
    def unplaced(self) -> list[int]:
        return np.flatnonzero(np.isnan(self.points[:, 0])).tolist()

    def look_up(self, extract: Extract, progress: Progress = no_progress) -> dict[int, Match]:
        """Return the match of each row that has no coordinates."""
        rows, addresses, matches = self.unplaced, self.addresses, dict[int, Match]()
        if len(rows) > MAX_ROAD_STOPS:
            raise InputError(f"There are {len(rows):,} addresses; the limit is {MAX_ROAD_STOPS:,}.")
        book = AddressBook(read_gazetteer(extract, progress))
        for row in rows:
            progress("Looking up addresses", len(matches) / len(rows))
            matches[row] = book.find(addresses[row])
        return matches

    def sure_points(self, matches: Mapping[int, Match]) -> Array:
        points = self.points.copy()
        for row, match in matches.items():
            if match.status == FOUND:
                points[row] = match.candidates[0].lon, match.candidates[0].lat
        return points

    def describe(self, row: int) -> str:
        name = "" if self.named is None else self.table.columns[self.named][row]
        return self.table.line(row).lower() + f" ({quoted(name)})" * bool(name)

    def reading(self, points: Array, extract: Extract) -> Reading:
        """Make stops of the rows that have points, and name the others in a note."""
        table, is_placed = self.table, ~np.isnan(points[:, 0])
        if not is_placed.any():
            raise InputError(f"None of the addresses was found in {extract.path.name}.")
        unused = (self.named, *self.coordinates)
        columns = {
            table.titles[c]: cells
            for c, cells in enumerate(table.columns)
            if c not in unused and any(cells)
        }
        stops = Stops.at(np.nan_to_num(points), self.names, columns).only(np.flatnonzero(is_placed))
        source = Source(table.grid.separator, self.decimal)
        where = table.named(column for line in self.lines for column in line)
        what = f"{counted(len(stops), 'stop')} by the addresses in {where}"
        what += f", looked up in {extract.path.name}"
        left = listed(map(self.describe, np.flatnonzero(~is_placed).tolist()), _MOST_NAMED)
        notes = table.notes + [f"Left out for lack of a sure address: {left}."] * bool(left)
        problem = TourProblem(stops, Rule.SPHERE, unit="km", source=source)
        return Reading(problem, what, source_facts(table.grid), notes)


def addresses_in(grid: Grid, options: ReadOptions) -> AddressTable | None:
    """Return the table if it has addresses, and some of its rows have no coordinates."""
    if options.kind not in (None, "stops"):
        return None
    try:
        table = _with_headings(_with_whole_lines(grid, options))
        pairs = coordinate_candidates(table, options)
    except InputError:
        return None
    street = street_column(table)
    guess = [] if street is None else [[column] for column in range(street, len(table.columns))]
    if not (lines := address_columns(table.headings) or guess[: 1 if any(table.headings) else 3]):
        return None
    points, columns = np.full((len(table), 2), np.nan), tuple[int, ...]()
    if pairs and pairs[0][2] > Evidence.POSSIBLE:
        columns, kind = pairs[0][0], options.coordinates or pairs[0][1]
        if kind not in ("latlon", "lonlat") or len(columns) != 2:
            return None
        cells = zip(*(table.columns[column] for column in columns), strict=True)
        rows = [row for row, pair in enumerate(cells) if any(pair)]
        if len(rows) == len(table):
            return None
        given = table.only(rows)
        both = [parse_degrees(given.columns[c], lambda row: given.line(row)) for c in columns]
        degrees = np.column_stack(both[::-1] if kind == "latlon" else both)
        points[rows] = checked_degrees(degrees, given.line)
    used = (*columns, *(column for line in lines for column in line))
    named = name_column(table, used, options)
    if options.name_column is None and named is not None and not _are_names(table, named):
        named = None
    return AddressTable(
        table, lines, named, columns, points, Notation.of(grid, options.decimal).mark
    )


def _with_whole_lines(grid: Grid, options: ReadOptions) -> Grid:
    """Undo the splitting at spaces if it has only taken addresses apart."""
    if grid.separator != " " or options.columns or options.coordinates:
        return grid
    lines = [" ".join(row).strip() for row in grid.rows]
    has_degrees = any(re.search(r"\d[.,]\d{3}", line) for line in lines)
    return grid if has_degrees else replace(grid, rows=[[line] for line in lines], separator=",")


def _are_names(table: Table, column: int) -> bool:
    """Notes are text too, but many of them are missing or the same."""
    return bool(fit(table.headings[column], "name")) or len(set(table.columns[column])) == len(
        table
    )


def _with_headings(grid: Grid) -> Table:
    """Find the table. Among cells of text alone, only their words tell headings from data."""
    rows = grid.rows[:MOST_LEADING_ROWS]
    for index, row in enumerate(rows):
        if _is_heading_row(row) and 2 * len(row) > len(rows[-1]):
            rest = replace(grid, rows=grid.rows[index:], lines=grid.lines[index:])
            return table_of(replace(rest, has_headings=True))
    table = table_of(grid)
    if table.heading_line is None or coordinate_pairs(table.headings):
        return table
    if not any(map(is_street_address, table.headings)):
        return table
    blank = replace(grid, rows=[[""], *grid.rows], lines=[0, *grid.lines], has_headings=True)
    return replace(table_of(blank), heading_line=None)


def _is_heading_row(cells: list[str]) -> bool:
    """The cell "Street" is a heading, and "12 High Street" is not."""
    return bool(address_columns(cells)) and not any(map(is_street_address, cells))


def settled_points(
    addresses: AddressTable,
    matches: Mapping[int, Match],
    places: Mapping[str, Sequence[float]],
    may_skip: bool,
) -> Array:
    """Return the points that are sure or that the user gave. Refuse to guess the others."""
    points, names = addresses.sure_points(matches), addresses.names
    for name, lat_lon in places.items():
        rows = [
            r for r, own in enumerate(zip(names, addresses.addresses, strict=True)) if name in own
        ]
        if not rows:
            raise InputError(f"No stop has the name or the address {quoted(name)}.")
        point = checked_points([lat_lon])[:, ::-1]
        points[rows] = checked_degrees(point, lambda _, name=name: quoted(name))  # type: ignore[misc]
    open_rows = np.flatnonzero(np.isnan(points[:, 0])).tolist()
    if open_rows and not may_skip:
        doubts = [f"{addresses.describe(row)}, {_doubt(matches[row])}" for row in open_rows]
        more = f"; and {len(doubts) - _MOST_NAMED:,} more" * (len(doubts) > _MOST_NAMED)
        raise AmbiguousError(
            f"{counted(len(doubts), 'address is', 'addresses are')} not sure:"
            f" {'; '.join(doubts[:_MOST_NAMED])}{more}.",
            'Correct the table, give --place "NAME=LAT,LON", or leave them out with --skip-empty.',
        )
    return points


def _doubt(match: Match) -> str:
    options = (f"{quoted(c.label, 60)} at {c.lat},{c.lon}" for c in match.candidates[:3])
    choices = f", and may be {listed(options, joint='or')}" * bool(match.candidates)
    return f"{quoted(match.address, 60)}, is {match.status} as {match.reason}{choices}"
