"""Finds the table in a grid: its headings, and the rows of data among titles and remarks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from tsp_core.errors import InputError, listed, quoted
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import coordinate_pairs, leg_ends
from tsp_core.tables.numbers import MISSING, is_number, is_numeric
from tsp_core.tables.options import Column
from tsp_core.tables.summaries import summary_rows

_SAMPLE_ROWS = 200
MOST_LEADING_ROWS = 50
_UNIT = re.compile(r"[(\[].*[)\]]|°.?|%|-|deg\w*|grad|dd|[kcm]?m|mi|ft|in|px|k?g|s|h|units?|", re.I)


@dataclass(frozen=True)
class Table:
    grid: Grid
    headings: list[str]  # "" where there is none
    columns: list[Sequence[str]]
    numeric: list[int]  # the columns that mostly hold numbers, measures or angles
    lines: list[int]
    notes: list[str]
    heading_line: int | None = None  # None without headings, and if they stand in a comment
    preamble: str = ""  # the titles, comments and units above the data

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def titles(self) -> list[str]:
        """Return a distinct name for each column."""
        titles: dict[str, None] = {}
        for column, heading in enumerate(self.headings):
            title = heading or f"Column {column + 1}"
            titles[f"{title} ({column + 1})" if title in titles else title] = None
        return list(titles)

    def named(self, columns: Iterable[int]) -> str:
        """List some columns for a message."""
        return listed(
            quoted(self.titles[c]) if self.headings[c] else f"column {c + 1}" for c in columns
        )

    def only(self, rows: Sequence[int], *notes: str) -> "Table":
        columns: list[Sequence[str]] = [[cells[row] for row in rows] for cells in self.columns]
        lines = [self.lines[row] for row in rows]
        return replace(self, columns=columns, lines=lines, notes=[*self.notes, *notes])

    def line(self, row: int) -> str:
        return f"{self.grid.line_word} {self.lines[row]}"

    def place(self, row: int, column: int) -> str:
        name = quoted(self.headings[column]) if self.headings[column] else column + 1
        return f"{self.line(row)}, column {name}"

    def find(self, column: Column) -> int:
        """Find a column by its heading, or by its number from 1."""
        titles = self.titles
        if isinstance(column, str):
            for spelling in (str.strip, lambda text: text.strip().casefold()):
                for index, title in enumerate(titles):
                    if spelling(title) == spelling(column):
                        return index
        if str(column).strip().isdecimal() and 1 <= int(column) <= len(titles):
            return int(column) - 1
        known = ", ".join(map(quoted, titles[:20]))
        raise InputError(f"There is no column {quoted(str(column))}. The columns: {known}.")


def is_counting(cells: Sequence[str], allows_gaps: bool = False) -> bool:
    """Tell whether the cells hold consecutive whole numbers.

    With `allows_gaps`, they may be distinct whole numbers in any order, with a few left out.
    """
    if not cells or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    values = np.array([int(cell) for cell in cells])
    if not allows_gaps:
        return bool((np.diff(values) == 1).all())
    return len(set(cells)) == len(cells) and np.ptp(values) < 1.5 * len(values)


def table_of(grid: Grid, trusts_labels: bool = False) -> Table:
    """Find the headings and the rows of data in a grid.

    With `trusts_labels`, a last row called Total is left out even if it does not add up.
    """
    notes = list(grid.notes)
    kept = rows_without_comments(grid, notes)
    if not kept:
        raise InputError("The file is empty." if not grid.rows else "There are only comments.")
    rows = [grid.rows[index] for index in kept[: _SAMPLE_ROWS + MOST_LEADING_ROWS]]
    numeric = _numeric_columns(rows[grid.has_headings :] or rows)
    heading_row = 0 if grid.has_headings else _heading_row(rows, numeric, grid.separator)
    if heading_row is None:
        headings, first = _heading_in_comment(grid, kept[0]), _skip_titles(grid, kept, numeric)
    else:
        headings, first = list(rows[heading_row]), heading_row + 1
        if first < len(rows) - 1 and _is_units_row(rows[first], numeric):
            notes.append(f"{grid.place(kept[first])} was read as a row of units.")
            first += 1
    body = _without_remarks(grid, kept[first:], notes)
    if not body:
        raise InputError(f"{grid.place(kept[-1])} holds headings, but no rows of data follow.")
    data = [grid.rows[index] for index in body]
    if summaries := summary_rows(data, trusts_labels):
        places = listed(grid.place(body[row]).lower() for row in summaries)
        notes.append(f"Left out as totals or averages: {places}.")
        for row in reversed(summaries):
            del body[row], data[row]
    if grid.separator == " " and _lacks_first_heading(headings, data):
        headings.insert(0, "")
    width = _check_widths(grid, body, headings)
    columns: list[Sequence[str]] = list(zip_longest(*data, fillvalue=""))
    columns += [("",) * len(data)] * (width - len(columns))
    return Table(
        grid,
        headings + [""] * (width - len(headings)),
        columns,
        _numeric_columns(data[:_SAMPLE_ROWS]),
        [grid.lines[index] for index in body],
        notes,
        None if heading_row is None else grid.lines[kept[heading_row]],
        " ".join(cell for row in grid.rows[: min(body[0], MOST_LEADING_ROWS)] for cell in row[:50]),
    )


def rows_without_comments(grid: Grid, notes: list[str]) -> list[int]:
    """Return the indices of the rows that are not comments.

    A row that starts with # is a comment, unless that is a name such as "#12", a heading or a
    spreadsheet's error value.
    """
    marked = {index for index, row in enumerate(grid.rows) if row[0].startswith("#")}
    others = [index for index in range(len(grid.rows)) if index not in marked]
    if not marked or grid.has_headings:
        return list(range(len(grid.rows)))
    numbered = any(is_number(grid.rows[index][0]) for index in others[1:5])
    width = len(grid.rows[others[-1]]) if others else 0
    comments = set()
    for index in marked:
        first, *rest = grid.rows[index]
        if first == "#" and index < MOST_LEADING_ROWS and coordinate_pairs(rest):
            is_comment = bool(others) and width <= len(rest)
        elif re.fullmatch(r"#N/A|#[A-Z/0]+[!?]", first):  # a spreadsheet's error
            is_comment = False
        else:
            is_comment = numbered or not (first[1:2].isdigit() and any(map(is_numeric, rest)))
        if is_comment:
            comments.add(index)
    like_data = sorted(i for i in comments if sum(map(is_numeric, grid.rows[i][:20])) >= 2)
    if like_data:
        count = f" and {len(like_data) - 1} more" if len(like_data) > 1 else ""
        notes.append(f"{grid.place(like_data[0])}{count}: left out as a # comment.")
    return [index for index in range(len(grid.rows)) if index not in comments]


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    marks = [[is_numeric(cell) for cell in row] for row in rows]
    most = max(map(sum, marks))
    data = [row for row in marks if sum(row) >= max(1, most / 2)]
    counts = [sum(column) for column in zip_longest(*data, fillvalue=False)]
    return [column for column, count in enumerate(counts) if count >= len(data) / 2]


def _cells(row: list[str], columns: list[int]) -> list[str]:
    return [row[column] if column < len(row) else "" for column in columns]


def _heading_row(rows: list[list[str]], numeric: list[int], separator: str) -> int | None:
    """Find the heading row, preferring one that names coordinates or the ends of legs.

    Failing that, take a row before the data that has words above the columns of numbers.
    """
    if _is_column_numbers(rows):
        return 0
    named = plausible = None
    for index, row in enumerate(rows[:MOST_LEADING_ROWS]):
        cells = _cells(row, numeric)
        numbers = sum(map(is_numeric, cells))
        if numeric and numbers >= min(2, len(numeric)):
            break
        found = not numbers and (coordinate_pairs(row) or leg_ends(row))
        if found and (len(row) > 1 or len(numeric) <= 1) and named is None:
            named = index
        # "n/a" or a spreadsheet's error over a column of numbers is a bad value, not its heading.
        words = [cell for cell in cells if cell.lower() not in MISSING and not _is_error(cell)]
        is_full = not numbers and len(words) >= min(2, len(cells)) and len(row) > 1
        is_full &= separator != " " or len(rows[-1]) - len(row) in (0, 1)  # or else it is a title
        if is_full and (plausible is None or not _is_units_row(row, numeric)):
            plausible = index if numeric else 0
    return plausible if named is None else named


def _is_error(cell: str) -> bool:
    return cell[:1] == "#" and cell[-1] in "!?"


def _is_column_numbers(rows: list[list[str]]) -> bool:
    """Tell whether the first row is the headings 0, 1, 2 that pandas gives unnamed columns.

    The signs of this are an empty corner cell, or decimals in the rows below.
    """
    first, below = rows[0], rows[1:]
    labels = first[1:] if first[0] == "" else first
    if len(labels) < 2 or labels[0] != "0" or not is_counting(labels) or len(below) < 2:
        return False
    if first[0] == "":
        return all(row[0] for row in below)
    return all("." in cell for row in below for cell in row[-2:])


def _heading_in_comment(grid: Grid, first_row: int) -> list[str]:
    """Find headings in a comment, as in "# lon lat", which numpy and gnuplot write."""
    fitting = []
    for first, *rest in grid.rows[max(0, first_row - MOST_LEADING_ROWS) : first_row]:
        names = [name for name in [first.lstrip("# ")] if name] + rest
        for row in (names, " ".join(names).split()):
            if len(row) == len(grid.rows[first_row]) and not any(map(is_numeric, row)):
                fitting.append(row)
    return next(filter(coordinate_pairs, fitting), fitting[-1] if fitting else [])


def _lacks_first_heading(headings: list[str], data: list[list[str]]) -> bool:
    """Tell whether the rows begin with names that have no heading, as R and pandas print them."""
    return bool(headings) and all(len(row) == len(headings) + 1 for row in data[:_SAMPLE_ROWS])


def _skip_titles(grid: Grid, kept: list[int], numeric: list[int]) -> int:
    """Find where a table without headings begins: after titles, and after a count of its rows."""
    for first, index in enumerate(kept[:MOST_LEADING_ROWS]):
        row, following = grid.rows[index], len(kept) - first - 1
        if (
            grid.separator == " "
            and following
            and not any(map(is_numeric, row))
            and len(row) != len(grid.rows[kept[-1]])
        ):
            continue
        if len(row) > 1 or following == 0 or len(grid.rows[kept[-1]]) < 2:
            return first
        if row[0].isdecimal() and row[0].lstrip("0") != str(following):
            raise InputError(
                f"{grid.place(index)} has only {quoted(row[0])}. That is not the number of rows"
                f" that follow ({following:,}), so a row or a cell is missing."
            )
        if is_numeric(row[0]) and not row[0].isdecimal():
            return first
        # A short name with empty cells, right above other names, is a row that lacks its numbers.
        is_adjacent = grid.lines[kept[first + 1]] == grid.lines[index] + 1
        is_name = len(row[0].split()) <= 2 and not row[0].isdecimal() and row[0][-1] != ":"
        if grid.is_rectangular and is_adjacent and is_name and 0 not in numeric:
            return first
    return 0


def _is_units_row(row: list[str], numeric: list[int]) -> bool:
    cells = _cells(row, numeric)
    return any(cells) and all(_UNIT.fullmatch(cell) for cell in cells) and set(cells) != {"-"}


def _without_remarks(grid: Grid, body: list[int], notes: list[str]) -> list[int]:
    """Leave out lone cells that an empty line sets apart from the end of the table."""
    end = len(body)
    while end > 2 and sum(map(bool, grid.rows[body[end - 1]])) == 1 and len(body) - end < 20:
        end -= 1
    for first in range(end, len(body)) if len(grid.rows[body[0] if body else 0]) > 1 else ():
        gap = grid.lines[body[first]] - grid.lines[body[first - 1]]
        if gap > grid.lines[body[1]] - grid.lines[body[0]]:
            remarks = (
                f"{grid.place(i).lower()} ({quoted(grid.rows[i][-1])})" for i in body[first:]
            )
            notes.append(f"Left out as a remark below the table: {listed(remarks, 3)}.")
            return body[:first]
    return body


def _check_widths(grid: Grid, body: list[int], headings: list[str]) -> int:
    """Refuse a row with a separator too many: its cells would land in the wrong columns."""
    widths = [len(grid.rows[index]) for index in body]
    widest = max(widths)
    grid.check_size(body)
    # Some columns may end before the others, and then the first rows are the widest.
    usual = len(headings) or max(sorted(widths)[(len(widths) - 1) // 2], min(widths[:2]))
    is_suspect = widest > usual and grid.separator and not grid.is_rectangular
    for index, width in zip(body, widths, strict=True) if is_suspect else ():
        if width > usual and is_number(grid.rows[index][width - 1]):
            raise InputError(
                f"{grid.place(index)} has {width} cells where {usual} are expected; the last is"
                f" {quoted(grid.rows[index][-1])}. Put quotes around a value that holds the"
                " separator, or give each column a heading."
            )
    return max(widest, len(headings))
