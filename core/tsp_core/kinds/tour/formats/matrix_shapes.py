"""Finds every place in a grid where a cost matrix may lie, with or without labels."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tsp_core.errors import InputError, listed, quoted
from tsp_core.kinds.tour.formats.cost_cells import is_cost, is_zero
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import fit
from tsp_core.tables.numbers import NO_LEG, is_number
from tsp_core.tables.summaries import ends_with_exact_total, summary_rows
from tsp_core.tables.table import is_counting

MOST_LABEL_COLUMNS = 3
_MOST_TITLES = 10
_MOST_EXTRAS = 20  # rows and columns around the costs


@dataclass(frozen=True)
class Shape:
    """Records where a cost matrix lies in a grid, as the row and the column of each stop.

    A triangular matrix may lack the row or the column that would be empty. Its entry is then None.
    """

    grid: Grid
    rows: Sequence[int | None]
    columns: Sequence[int | None]
    top: Sequence[str] = ()
    side: Sequence[Sequence[str]] = ()  # the columns of labels
    is_flush_left: bool = False  # an upper triangle whose rows all begin in its first column
    skipped: Sequence[int] = ()  # the rows that are titles or remarks
    spare_columns: dict[str, list[str]] = field(default_factory=dict)  # they travel with the stops

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> str:
        return ("none", "top", "side", "both")[bool(self.top) + 2 * bool(self.side)]

    def cell(self, origin: int, destination: int) -> str:
        row, column = self.rows[origin], self.columns[destination]
        if row is None or column is None or (self.is_flush_left and destination < origin):
            return ""
        if self.is_flush_left and self.columns[0] is None and destination == origin:
            return ""
        return self.grid.cell(row, column - origin * self.is_flush_left)

    def row_cells(self, origin: int) -> list[str]:
        row, first, size = self.rows[origin], self.columns[0], len(self)
        if row is None or self.is_flush_left or not isinstance(self.columns, range):
            return [self.cell(origin, destination) for destination in range(size)]
        cells = self.grid.rows[row][first : self.columns.stop]
        return cells + [""] * (size - len(cells))


def name_key(label: str) -> str:
    """Return a key that matches names regardless of case, spacing or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".\0").split())


def is_near_square(grid: Grid, rows: list[int]) -> bool:
    return (
        1 < len(rows) <= max(len(grid.rows[row]) for row in rows[:60] + rows[-60:]) + _MOST_EXTRAS
    )


def shape_by_names(grid: Grid, rows: list[int]) -> Shape | None:
    """Match rows with columns by their names, in any order and among other rows and columns."""
    widest = max(len(grid.rows[row]) for row in rows)
    for top, side in itertools.product(rows[:_MOST_TITLES], dict.fromkeys([*range(8), widest - 1])):
        body, headings = [row for row in rows if row > top], grid.rows[top]
        row_of = {name_key(grid.cell(row, side)): row for row in body}
        if side < 8 and name_key(headings[0]) in row_of and len(headings) == widest - side - 1:
            headings = [""] * (side + 1) + headings  # the corner is missing
        column_of = {name_key(name): c for c, name in enumerate(headings) if c != side}
        shared = [key for key in row_of if key in column_of and key and not _is_cost_word(key)]
        others = [name_key(name) for c, name in enumerate(headings) if c != side]
        is_distinct = sum(map(set(shared).__contains__, others)) == len(shared)
        is_most = len(shared) >= max(min(3, len(body)), 2, min(len(body), len(column_of)) / 2)
        if is_most and is_distinct:
            stop_rows, stop_columns = [row_of[k] for k in shared], [column_of[k] for k in shared]
            spare_rows = sorted(set(body) - set(stop_rows))
            spare = sorted(set(range(len(headings))) - {side, *stop_columns})
            names = [grid.cell(row, side) for row in stop_rows]
            _check_spares(grid, headings, side, spare_rows, spare, stop_rows, stop_columns)
            extras = {
                headings[c] or f"Column {c + 1}": [grid.cell(row, c) for row in stop_rows]
                for c in spare
            }
            is_in_order = stop_columns == list(range(stop_columns[0], stop_columns[-1] + 1))
            return Shape(
                grid,
                stop_rows,
                range(stop_columns[0], stop_columns[-1] + 1) if is_in_order else stop_columns,
                names,
                [names],
                skipped=spare_rows,
                spare_columns={title: cells for title, cells in extras.items() if any(cells)},
            )
    return None


def _is_cost_word(key: str) -> bool:
    return is_cost(key) and key != "x"  # a stop may be called X


def _check_spares(
    grid: Grid,
    headings: list[str],
    side: int,
    spare_rows: list[int],
    spare_columns: list[int],
    rows: list[int],
    columns: list[int],
) -> None:
    """Refuse a row of costs that has no matching column, or a column that has no such row."""
    roles = ("total", "mean", "statistic", "id", "code", "lat", "lon", "x", "y")

    def holds_costs(name: str, cells: list[str]) -> bool:
        is_explained = not name or is_counting(cells) or any(fit(name, role) for role in roles)
        return not is_explained and sum(map(is_number, cells)) >= max(2, len(cells) / 2)

    lone_rows = [
        f"{quoted(grid.cell(row, side))} ({grid.place(row).lower()}) has no column"
        for row in spare_rows
        if holds_costs(grid.cell(row, side), [grid.cell(row, column) for column in columns])
    ]
    lone_columns = [
        f"{quoted(headings[column])} has no row"
        for column in spare_columns
        if holds_costs(headings[column], [grid.cell(row, column) for row in rows])
    ]
    if lone_rows or lone_columns:
        raise InputError(
            f"A cost matrix needs a row and a column for each stop, but"
            f" {listed(lone_rows + lone_columns, 4)}."
        )


def without_totals(grid: Grid, rows: list[int]) -> tuple[Grid, list[int]]:
    """Cut off the last rows and columns, if they sum up the others."""
    table = [grid.rows[row] for row in rows]
    starts = [at for at, row in enumerate(table[:_MOST_TITLES]) if len(row) > 2] or [0]
    for at in starts if table and table[-1] else ():
        if table[at][-1] == table[-1][0] != "" and ends_with_exact_total(table[at + 1 :]):
            table[at], table[-1] = [*table[at][:-1], "Total"], ["Total", *table[-1][1:]]
    headed = [
        at
        for at in starts
        if any(fit(cell, role) for cell in table[at][-3:] for role in ("total", "mean"))
    ]
    top, is_headed = (headed or starts)[0], bool(headed)
    first = top + (is_headed or not table[top][0] or not any(map(is_number, table[top])))
    cut_rows = [
        first + at for at in summary_rows(table[first:]) if any(map(is_number, table[first + at]))
    ]
    body = [row for at, row in enumerate(table) if at >= top and at not in cut_rows]
    across = list(itertools.zip_longest(*body, fillvalue="")) if is_headed else []
    margin = next(
        (
            at
            for at, cells in enumerate(across)
            if cells[0] and all(map(is_cost, cells[1:9])) and not is_counting(cells[1:])
        ),
        0,
    )
    cut_columns = [
        margin + at
        for at in summary_rows(across[margin:])
        if any(map(is_number, across[margin + at]))
    ]
    if not cut_rows and not cut_columns:
        return grid, rows
    cut = replace(
        grid, rows=[], lines=[], notes=[*grid.notes, "Totals and averages were left out."]
    )
    cut.extend(
        (grid.lines[row], [cell for c, cell in enumerate(grid.rows[row]) if c not in cut_columns])
        for at, row in enumerate(rows)
        if at not in cut_rows
    )
    return cut, list(range(len(cut.rows)))


def shapes_by_position(grid: Grid, rows: list[int]) -> Iterator[Shape]:
    """Yield each square or triangle that is left after some titles, remarks and labels."""
    margin = min(next(c for c, cell in enumerate(grid.rows[row]) if cell) for row in rows)
    titles = list(itertools.takewhile(lambda row: _is_remark(grid.rows[row]), rows[:_MOST_TITLES]))
    remarks = list(itertools.takewhile(lambda row: _is_remark(grid.rows[row]), rows[:-5:-1]))
    for first, last, has_top in itertools.product(
        range(len(titles) + 1), range(len(remarks) + 1), (False, True)
    ):
        body = rows[first + has_top : len(rows) - last]
        skipped = rows[:first] + rows[len(rows) - last :]
        lone = (grid.rows[row][-1] for row in skipped if sum(map(bool, grid.rows[row])) == 1)
        counts = set(filter(is_number, lone))
        heading = grid.rows[rows[first]] if has_top and body else None
        for indent, labels in itertools.product({0, margin}, range(MOST_LABEL_COLUMNS + 1)):
            side = [[grid.cell(row, indent + c) for row in body] for c in range(labels)]
            for shape in _squares(grid, body, indent + labels) if len(body) > 1 else ():
                labelled = _labelled(shape, heading, side, skipped)
                if labelled is not None and counts <= {str(len(shape))}:
                    yield labelled
    if (chart := _mileage_chart(grid, rows[len(titles[:-2]) :])) is not None:
        yield chart


def _is_remark(cells: list[str]) -> bool:
    """Tell whether a row is a title, a note, a count of the stops, or the column numbers."""
    filled = [cell for cell in cells if cell]
    if len(filled) > 2 and is_counting(filled):
        return True
    return sum(map(is_number, filled)) < 2 and (len(filled) == 1 or not is_number(filled[0]))


def _squares(grid: Grid, body: list[int], first: int) -> Iterator[Shape]:
    """Yield the squares and triangles whose costs begin in the column `first`."""
    count, widths = len(body), [len(grid.rows[row]) - first for row in body]
    columns = range(first, first + count)
    is_lower = all(width <= index for index, width in enumerate(widths))
    if max(widths) == count or (max(widths) == count - 1 and is_lower):
        yield Shape(grid, body, columns)
    # Without its diagonal, a triangle has an empty row and an empty column, which may be missing.
    if widths == list(range(1, count + 1)):
        yield Shape(grid, [None, *body], range(first, first + count + 1))
    elif widths == list(range(count, 0, -1)):
        yield Shape(grid, body, columns, is_flush_left=True)
        yield Shape(grid, [*body, None], [None, *columns], is_flush_left=True)
    elif widths == list(range(count - 1, -1, -1)):
        yield Shape(grid, body, [None, *columns[:-1]], is_flush_left=True)
    elif max(widths) == count and not any(
        any(grid.rows[row][first : first + index]) for index, row in enumerate(body)
    ):
        yield Shape(grid, [*body, None], [None, *columns])
    elif max(widths) == count + 1 and not any(
        any(grid.rows[row][first : first + index + 1]) for index, row in enumerate(body)
    ):
        yield Shape(grid, [*body, None], range(first, first + count + 1))


def _labelled(
    shape: Shape, heading: list[str] | None, side: list[list[str]], skipped: list[int]
) -> Shape | None:
    """Give a shape these labels, or return None if they cannot be its labels."""
    size, top = len(shape), []
    if side and not (all(side[0]) and all(map(_are_labels, side))):
        return None
    if heading is not None:
        top = _top_labels(heading, side, shape)
        if not top or not all(top) or not _are_labels(top):
            return None
    # If only zeros or blanks stand beside the diagonal, they are the true diagonal.
    beside = (
        cell
        for stop in range(size - 1)
        for cell in (shape.cell(stop, stop + 1), shape.cell(stop + 1, stop))
    )
    is_full = shape.cell(0, size - 1) and shape.cell(size - 1, 0)
    if not is_full and all(is_zero(cell) or cell.lower() in NO_LEG for cell in beside):
        return None
    if None in shape.rows and side:  # the top must name the stop that has no row
        lacks_first = shape.rows[0] is None
        names = [top[0], *side[-1]] if lacks_first and top else [*side[-1], *top[-1:]]
        if top not in (names, names[:-1] if lacks_first else names[1:]):
            return None
        side, top = [names], names
    if top and len(top) != size:
        return None
    columns = _columns_in_order(shape, top, side)
    named = {name_key(name) for names in side for name in names if not is_number(name)}
    if columns is None or any(
        len(named.intersection(map(name_key, shape.grid.rows[row]))) > 1 for row in skipped
    ):
        return None
    return Shape(shape.grid, shape.rows, columns, top, side, shape.is_flush_left, skipped)


def _top_labels(heading: list[str], side: list[list[str]], shape: Shape) -> list[str]:
    """Return the labels above the costs, allowing for a missing corner and for split names."""
    if side and shape.grid.separator == " " and " ".join(heading).endswith(" ".join(side[-1])):
        return side[-1]
    count = sum(column is not None for column in shape.columns)
    first = next(column for column in shape.columns if column is not None)
    if shape.columns[0] is None and len(heading) in (len(shape), first + len(shape)):
        return heading[-len(shape) :] if heading[-len(shape)] and not side else heading[-count:]
    if len(heading) == count - (shape.rows[0] is None) and side and heading[0]:
        return heading
    return heading[first:] if heading[first:] and len(heading) > count - (first == 0) - 1 else []


def _are_labels(cells: Sequence[str]) -> bool:
    """Tell whether cells can be labels: they are mostly words, or distinct whole numbers."""
    if sum(not is_cost(cell) or cell.lower() == "x" for cell in cells) > len(cells) / 2:
        return len(set(cells)) > 1
    return all(cell.isalnum() for cell in cells) and len(set(cells)) == len(cells)


def _columns_in_order(
    shape: Shape, top: Sequence[str], side: list[list[str]]
) -> Sequence[int | None] | None:
    """Return the columns in the order of the side labels, or None if the labels conflict."""
    above = list(map(name_key, top))
    for keys in (list(map(name_key, names)) for names in side if top):
        if keys == above:
            break
        if sorted(keys) == sorted(above) and len(set(keys)) == len(keys):
            return [shape.columns[above.index(key)] for key in keys]
        is_shifted = is_counting(keys) and is_counting(above)  # one side counts from 0
        if not is_shifted and any(a != b and a in above for a, b in zip(keys, above, strict=True)):
            return None
    return shape.columns


def _mileage_chart(grid: Grid, rows: list[int]) -> Shape | None:
    """Recognise a road atlas chart, which has each name at the end of its row of distances."""
    for body in (rows, rows[1:], rows[2:]):
        names = [grid.rows[row][-1] for row in body]
        widths = [len(grid.rows[row]) for row in body]
        if (
            len(body) > 2
            and widths == list(range(1, len(body) + 1))
            and not any(map(is_cost, names))
        ):
            return Shape(grid, body, range(len(body)), side=[names])
    return None
