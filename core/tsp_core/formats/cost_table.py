"""Tables of costs: a square matrix, or a list of legs."""

import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.formats.grid import NO_LEG, Grid
from tsp_core.formats.headings import best_column, coordinate_columns, fit, names_legs
from tsp_core.formats.numbers import Place, is_number, parse_numbers
from tsp_core.formats.options import Reading, ReadOptions
from tsp_core.formats.table import Table, rows_without_comments
from tsp_core.problems.tour import MAX_MATRIX_STOPS, TourProblem, check_matrix_size


@dataclass(frozen=True)
class Square:
    """Where a matrix lies in a grid."""

    rows: list[int]
    first_column: int
    top_labels: list[str] | None
    side_labels: list[str] | None


def without_extras(grid: Grid) -> Grid:
    """A matrix with names on two sides, cut free from totals, remarks and rows of units."""
    if not 4 <= len(grid.rows) <= MAX_MATRIX_STOPS + 100:
        return grid
    for top, side in itertools.product(range(3), (0, -1)):
        headings, body = grid.rows[top], range(top + 1, len(grid.rows))
        names = {grid.rows[row][side] for row in body} & set(headings)
        names = {name for name in names if name and not is_number(name) and not _is_total(name)}
        rows = [row for row in body if grid.rows[row][side] in names]
        columns = [column for column, name in enumerate(headings) if name in names]
        if (
            len(names) < 3
            or not len(rows) == len(columns) == len(names)
            or len(grid.rows[rows[0]]) > len(headings)
        ):
            continue
        spare_rows = [grid.rows[row] for row in body if grid.rows[row][side] not in names]
        spare_columns = [
            [name, *(cell for row in rows[:20] for cell in grid.rows[row][column : column + 1])]
            for column, name in enumerate(headings)
            if name not in names
        ]
        spare = spare_rows + spare_columns
        if all(any(map(_is_total, cells)) or not any(map(is_number, cells)) for cells in spare):
            cut = Grid(line_word=grid.line_word, sheets=grid.sheets, notes=list(grid.notes))
            cut.notes += ["Rows and columns that name no stop were left out."] * (len(spare) > 1)
            padded = ((row, grid.rows[row] + [""] * len(headings)) for row in (top, *rows))
            return cut.extend(
                (
                    grid.lines[row],
                    [grid.rows[row][side] * (row != top), *(cells[c] for c in columns)],
                )
                for row, cells in padded
            )
    return grid


def _is_total(cell: str) -> bool:
    return fit(cell, "total") is not None and len(cell.split()) == 1


def find_square(grid: Grid, insist: bool = False) -> Square | None:
    """The layout of a matrix, if the grid holds one. Unless we insist, it must look like one."""
    if len(grid.rows) > MAX_MATRIX_STOPS + 100:
        return None
    rows = rows_without_comments(grid, [])
    while len(rows) > 2 and _is_title(grid.rows[rows[0]], len(rows) - 1):
        rows = rows[1:]
    if not rows or (
        not insist and coordinate_columns(grid.rows[rows[0]]) and not _has_twin(grid, rows)
    ):
        return None
    if not insist and names_legs(grid.rows[rows[0]]):
        return None
    margin = min(next(c for c, cell in enumerate(grid.rows[row]) if cell) for row in rows)
    fitting = [
        square
        for has_top, has_side in ((True, True), (False, False), (True, False), (False, True))
        for indent in {0, margin}
        if (square := _square(grid, rows, indent, has_top, has_side))
    ]
    convincing = [square for square in fitting if _is_convincing(grid, square)]
    return next(iter(convincing or (fitting if insist else [])), None)


def _is_title(row: list[str], following: int) -> bool:
    return len(row) == 1 and (row[0] == str(following) or not is_number(row[0]))


def _has_twin(grid: Grid, rows: list[int]) -> bool:
    """Whether the side repeats the top, as when stops are called X, Y and Z."""
    return [grid.rows[row][0] for row in rows[1:]] == grid.rows[rows[0]][1:]


def _square(
    grid: Grid, rows: list[int], indent: int, has_top: bool, has_side: bool
) -> Square | None:
    body, first = rows[has_top:], indent + has_side
    size = len(body)
    if size < 2 or max(len(grid.rows[row]) for row in body) - first not in (size, size - 1):
        return None
    top = None
    if has_top:
        top = grid.rows[rows[0]][indent:]
        if len(top) not in (size, size + has_side):  # the corner cell may be missing
            return None
        top = top[-size:]
    side = [grid.rows[row][indent] for row in body] if has_side else None
    return Square(body, first, top, side) if all(top or side or "-") else None


def _is_convincing(grid: Grid, square: Square) -> bool:
    size, top, side = len(square.rows), square.top_labels, square.side_labels
    if top and side and sorted(top) == sorted(side):
        return True
    rows = [_cost_cells(grid, square, row) for row in range(size)]
    sample = [cell for row in rows[-3:] for cell in row[:20]]
    if sum(is_number(cell) or cell.lower() in NO_LEG for cell in sample) < 0.8 * len(sample):
        return False
    if not top and size > 2 and not any(map(is_number, rows[0])) and any(map(str.isalpha, rows[0])):
        return False  # that first row holds labels
    diagonal = {cells[row].lower() for row, cells in enumerate(rows)}
    hollow = all(cell in NO_LEG or not cell.strip("0.,") for cell in diagonal)
    return (
        (hollow and size >= 3 and any(row[-1] for row in rows))
        or (hollow and size > 3)
        or (size >= 6 and len(diagonal) == 1)
    )


def _cost_cells(grid: Grid, square: Square, row: int) -> list[str]:
    cells = grid.rows[square.rows[row]][square.first_column :]
    return cells + [""] * (len(square.rows) - len(cells))


def read_matrix(grid: Grid, square: Square, options: ReadOptions) -> Reading:
    size, top, side = len(square.rows), square.top_labels, square.side_labels
    check_matrix_size(size)
    column_of = list(range(size))
    if top and side and top != side and sorted(top) == sorted(side) and len(set(top)) == size:
        column_of = [top.index(label) for label in side]
    cells = [cell for row in range(size) for cell in _cost_cells(grid, square, row)]
    for row, column in enumerate(column_of):
        cells[row * size + column] = "0"

    def place(index: int) -> str:
        row, column = divmod(index, size)
        name = quoted(top[column]) if top else square.first_column + column + 1
        return f"{grid.place(square.rows[row])}, column {name}"

    matrix = _parse_costs(cells, place, options.decimal).reshape(size, size)[:, column_of]
    notes = list(grid.notes)
    upper = np.triu(np.ones((size, size), bool), 1)
    for half in (upper, upper.T):
        if np.isnan(matrix[half]).all() or not matrix[half].any():
            matrix[half] = matrix.T[half]
            break
    if gaps := int(np.isnan(matrix).sum()):
        notes.append(f"Empty cells are legs that cannot be used. There are {gaps:,}.")
    return Reading(
        TourProblem.from_matrix(np.nan_to_num(matrix, nan=np.inf, posinf=np.inf), side or top),
        notes,
    )


def _parse_costs(cells: Sequence[str], place: Place, decimal: str | None) -> Array:
    """Empty cells become NaN, and those that say that there is no leg become infinite."""
    gaps = [index for index, cell in enumerate(cells) if not cell[-1:].isdigit()]
    gaps = [index for index in gaps if cells[index].lower() in NO_LEG]
    filled = list(cells)
    for index in gaps:
        filled[index] = "0"
    costs = parse_numbers(filled, place, decimal)
    costs[gaps] = [np.nan if cells[index] in ("", "-", "—", "–") else np.inf for index in gaps]
    return costs


def leg_columns(table: Table, options: ReadOptions) -> tuple[int, int, int] | None:
    """The from, to and cost columns, if the table is a list of legs."""
    insist = options.kind == "legs" or options.cost_column is not None
    if len(table.columns) < 3 or (not insist and coordinate_columns(table.headings)):
        return None
    ends = [best_column(table.headings, role) for role in ("from", "to")]
    if insist and options.columns is not None and len(options.columns) == 2:
        origin, destination = map(table.find, options.columns)
    elif ends[0] is not None and ends[1] is not None and ends[0] != ends[1]:
        origin, destination = ends[0], ends[1]
    else:
        texts = [column for column in range(len(table.columns)) if column not in table.numeric]
        origin, destination = texts[:2] if len(texts) >= 2 else (0, 1)
        if not insist and not _look_like_legs(
            table.columns[origin], table.columns[destination], texts
        ):
            return None
    if options.cost_column is not None:
        return origin, destination, table.find(options.cost_column)
    costs = [column for column in table.numeric if column not in (origin, destination)]
    costs.sort(key=lambda column: column < destination)  # an index column comes before the stops
    if not costs:
        raise InputError("The table lists legs, but none of its other columns holds numbers.")
    return origin, destination, costs[0]


def _look_like_legs(origins: Sequence[str], destinations: Sequence[str], texts: list[int]) -> bool:
    labels = {*origins, *destinations}
    legs = {(a, b) for a, b in zip(origins, destinations, strict=True) if a != b}
    if len(texts) < 2:  # numbered stops are easily confused with coordinates
        return len(labels) >= 4 and len(legs) >= len(labels) * (len(labels) - 1) / 2
    shared = set(origins) & set(destinations)
    return len(legs) >= len(labels) >= 3 and len(shared) >= len(labels) / 3


def read_legs(table: Table, columns: tuple[int, int, int], options: ReadOptions) -> Reading:
    index_of: dict[str, int] = {}  # by every spelling seen, and by what the spellings share
    names: list[str] = []
    ends = np.empty((len(table), 2), int)
    for row, labels in enumerate(zip(*(table.columns[c] for c in columns[:2]), strict=True)):
        for side, label in enumerate(labels):
            if not label:
                raise InputError(f"{table.place(row, columns[side])}: the stop has no name.")
            if label not in index_of:
                plain = "\n" + unicodedata.normalize("NFKC", label).casefold().rstrip(".\0")
                index_of[label] = index_of.setdefault(plain, len(names))
                names += [unicodedata.normalize("NFC", label)] * (index_of[label] == len(names))
            ends[row, side] = index_of[label]
    check_matrix_size(len(names))

    def place(row: int) -> str:
        return table.place(row, columns[2])

    costs = _parse_costs(table.columns[columns[2]], place, options.decimal)
    costs[np.isnan(costs)] = np.inf
    matrix = np.full((len(names),) * 2, np.nan)
    matrix[ends[:, 0], ends[:, 1]] = costs
    for row in np.flatnonzero(matrix[ends[:, 0], ends[:, 1]] != costs).tolist():
        raise InputError(f"{place(row)}: this leg is listed again further down, at another cost.")
    np.fill_diagonal(matrix, np.nan)
    listed, notes = ~np.isnan(matrix), list(table.notes)
    one_way, both_ways = int((listed & ~listed.T).sum()), int((listed & listed.T).sum()) // 2
    if one_way > both_ways:  # the list names each pair once, perhaps with exceptions
        matrix = np.where(listed, matrix, matrix.T)
    if one_way and both_ways:
        meaning = "cost the same both ways" if one_way > both_ways else "are one-way"
        notes.append(f"The {one_way:,} legs listed in one direction only {meaning}.")
    matrix[np.isnan(matrix)] = np.inf
    return Reading(TourProblem.from_matrix(matrix, names), notes)
