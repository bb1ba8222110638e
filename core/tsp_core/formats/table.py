"""Finds the table in a grid: its headings, and the rows of data among titles and remarks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from tsp_core.errors import InputError, quoted
from tsp_core.formats.grid import MAX_CELLS, Grid
from tsp_core.formats.headings import coordinate_columns, fit, names_legs
from tsp_core.formats.numbers import is_number, is_numeric
from tsp_core.formats.options import Column

_SAMPLE_ROWS = 200
_MOST_LEADING_ROWS = 50
_UNIT = re.compile(r"[(\[].*[)\]]|°.?|%|-|deg\w*|grad|dd|[kcm]?m|mi|ft|in|px|k?g|s|h|units?|", re.I)


@dataclass(frozen=True)
class Table:
    headings: list[str]  # "" where there is none
    columns: list[Sequence[str]]
    numeric: list[int]  # the columns that mostly hold numbers or angles
    lines: list[int]
    line_word: str
    notes: list[str]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def titles(self) -> list[str]:
        """A distinct name for each column."""
        titles: dict[str, None] = {}
        for column, heading in enumerate(self.headings):
            title = heading or f"Column {column + 1}"
            titles[f"{title} ({column + 1})" if title in titles else title] = None
        return list(titles)

    def only(self, rows: Sequence[int], note: str) -> "Table":
        columns: list[Sequence[str]] = [[cells[row] for row in rows] for cells in self.columns]
        lines = [self.lines[row] for row in rows]
        return replace(self, columns=columns, lines=lines, notes=[*self.notes, note])

    def place(self, row: int, column: int) -> str:
        name = quoted(self.headings[column]) if self.headings[column] else column + 1
        return f"{self.line_word} {self.lines[row]}, column {name}"

    def find(self, column: Column) -> int:
        """A column given by its heading, or by its number from 1."""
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


def table_of(grid: Grid) -> Table:
    notes = list(grid.notes)
    kept = rows_without_comments(grid, notes)
    if not kept:
        raise InputError("The file is empty." if not grid.rows else "There are only comments.")
    rows = [grid.rows[index] for index in kept[: _SAMPLE_ROWS + _MOST_LEADING_ROWS]]
    numeric = _numeric_columns(rows)
    heading_row = _heading_row(rows, numeric)
    if heading_row is None:
        headings = _heading_in_comment(grid, kept[0])
        first = _skip_titles(grid, kept, numeric)
    else:
        headings, first = list(rows[heading_row]), heading_row + 1
        if first < len(rows) - 1 and _is_units_row(rows[first], numeric):
            notes.append(f"{grid.place(kept[first])} was read as a row of units.")
            first += 1
    body = kept[first:]
    if len(body) > 2 and _is_totals_row(grid, body, numeric):
        notes.append(f"{grid.place(body.pop())} was left out as a row of totals.")
    if not body:
        raise InputError(f"{grid.place(kept[-1])} holds headings, but no rows of data follow.")
    data = [grid.rows[index] for index in body]
    width = _check_widths(grid, body, headings)
    columns: list[Sequence[str]] = list(zip_longest(*data, fillvalue=""))
    columns += [("",) * len(data)] * (width - len(columns))
    return Table(
        headings=headings + [""] * (width - len(headings)),
        columns=columns,
        numeric=_numeric_columns(data[:_SAMPLE_ROWS]),
        lines=[grid.lines[index] for index in body],
        line_word=grid.line_word,
        notes=notes,
    )


def rows_without_comments(grid: Grid, notes: list[str]) -> list[int]:
    """A row that starts with # is a comment, unless that is a name such as "#12" or a heading."""
    marked = {index for index, row in enumerate(grid.rows) if row[0].startswith("#")}
    others = [index for index in range(len(grid.rows)) if index not in marked]
    numbered = any(is_number(grid.rows[index][0]) for index in others[1:5])
    comments = set()
    for index in marked:
        first, *rest = grid.rows[index]
        if first == "#" and index < _MOST_LEADING_ROWS and coordinate_columns(rest):
            is_comment = bool(others) and len(grid.rows[others[-1]]) <= len(rest)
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


def _heading_row(rows: list[list[str]], numeric: list[int]) -> int | None:
    """The last row before the data that names coordinates or legs, or else the numeric columns."""
    named = plausible = None
    for index, row in enumerate(rows[:_MOST_LEADING_ROWS]):
        cells = _cells(row, numeric)
        numbers = sum(map(is_numeric, cells))
        if numeric and numbers >= min(2, len(numeric)):
            break
        found = not numbers and (coordinate_columns(row) or names_legs(row))
        if found and (len(row) > 1 or len(numeric) <= 1) and named is None:
            named = index
        is_full = not numbers and sum(map(bool, cells)) >= min(2, len(cells)) and len(row) > 1
        if is_full and (plausible is None or not _is_units_row(row, numeric)):
            plausible = index if numeric else 0
    return plausible if named is None else named


def _heading_in_comment(grid: Grid, first_row: int) -> list[str]:
    """As in "# lon lat", which numpy and gnuplot write."""
    if first_row == 0:
        return []
    first, *rest = grid.rows[first_row - 1]
    row = [name for name in [first.lstrip("# ")] if name] + rest
    return row if len(row) == len(grid.rows[first_row]) and coordinate_columns(row) else []


def _skip_titles(grid: Grid, kept: list[int], numeric: list[int]) -> int:
    """Where a table without headings begins: after titles, and after a count of its rows."""
    for first, index in enumerate(kept[:_MOST_LEADING_ROWS]):
        row, following = grid.rows[index], len(kept) - first - 1
        if len(row) > 1 or following == 0 or len(numeric) < 2:
            return first
        if row[0].isdecimal() and row[0].lstrip("0") != str(following):
            raise InputError(
                f"{grid.place(index)} has only {quoted(row[0])}. That is not the number of rows"
                f" that follow ({following:,}), so a row or a cell is missing."
            )
        if is_numeric(row[0]) and not row[0].isdecimal():
            return first
    return 0


def _is_units_row(row: list[str], numeric: list[int]) -> bool:
    cells = _cells(row, numeric)
    return any(cells) and all(_UNIT.fullmatch(cell) for cell in cells)


def _is_totals_row(grid: Grid, body: list[int], numeric: list[int]) -> bool:
    """It must add up, because a stop may really be called Total."""
    last = grid.rows[body[-1]]
    if not any(fit(cell, "total") for cell in last):
        return False
    for column, cell in zip(numeric, _cells(last, numeric), strict=True):
        if is_number(cell):
            texts = [_cells(grid.rows[index], [column])[0].replace(",", ".") for index in body]
            try:
                *values, total = (float(text or 0) for text in texts)
            except ValueError:
                return False
            if abs(sum(values) - total) > 0.01 * abs(total):
                return False
    return True


def _check_widths(grid: Grid, body: list[int], headings: list[str]) -> int:
    """Refuse a row with a separator too many: its cells would land in the wrong columns."""
    widths = [len(grid.rows[index]) for index in body]
    widest = max(widths)
    if widest * len(body) > MAX_CELLS:
        raise InputError(f"The table is over the limit of {MAX_CELLS:,} cells.")
    usual = len(headings) or sorted(widths)[(len(widths) - 1) // 2]
    for index, width in zip(body, widths, strict=True) if widest > usual else ():
        if width > usual and is_number(grid.rows[index][width - 1]) and grid.line_word == "Line":
            raise InputError(
                f"{grid.place(index)} has {width} cells where {usual} are expected; the last is"
                f" {quoted(grid.rows[index][-1])}. Put quotes around a value that holds the"
                " separator, or give each column a heading."
            )
    return max(widest, len(headings))
