"""Rows of cells, from separated text or from a spreadsheet."""

import csv
import io
import re
import shlex
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tsp_core.errors import InputError, quoted
from tsp_core.formats.files import MAX_FILE_BYTES
from tsp_core.formats.numbers import is_angle, is_number, is_numeric

MAX_CELLS = 26_000_000
MAX_ROWS = 2_001_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NO_LEG = {"", "-", "—", "–", "x", "inf", "+inf", "infinity", "∞"}
_SAMPLE_LINES = 60
_BRACKETED_ROW = re.compile(r"^ *[(\[]{1,2}([-+\d.,;eE ]+)[)\]]{1,2},? *$", re.MULTILINE)
_DECORATION = re.compile(r"^(?:```.*|sep=.|[-|: +=]*---[-|: +=]*|EOF)$", re.MULTILINE)


@dataclass
class Grid:
    """The rows that are not empty, without their trailing empty cells."""

    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # as an editor or a spreadsheet counts them
    line_word: str = "Line"
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def extend(self, numbered_rows: Iterable[tuple[int, list[str]]]) -> "Grid":
        for line, cells in numbered_rows:
            row = [cell.strip() for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                self.rows.append(row)
                self.lines.append(line)
        return self

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"


def grid_of_text(text: str) -> Grid:
    if text.count("\n") > MAX_ROWS or max(map(text.count, ",;\t |")) > MAX_CELLS:
        raise _too_large()
    text = _BRACKETED_ROW.sub(r"\1", _DECORATION.sub("", text))
    separator = _separator(text)
    return Grid().extend(_split(text, separator))


def _too_large() -> InputError:
    return InputError(f"The table is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells.")


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        yield from enumerate(map(_split_at_spaces, text.split("\n")), 1)
        return
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # A quote that is never closed would swallow the rows after it.
            if reader.line_num > line and any(_holds_rows(cell, separator) for cell in cells):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line}: a quote is not closed, or a cell is too long.") from error


def _holds_rows(cell: str, separator: str) -> bool:
    first_line, *others = cell.split("\n")
    return bool(others) and sum(map(is_number, first_line.split(separator)[1:])) >= 2


def _split_at_spaces(line: str) -> list[str]:
    """Words that follow each other in a row of data are one name, as in "New York"."""
    tokens = line.split()
    if '"' in line and "°" not in line and line.count('"') % 2 == 0:
        lexer = shlex.shlex(line, posix=True)
        lexer.quotes, lexer.escape, lexer.commenters, lexer.whitespace_split = '"', "", "", True
        return list(lexer)
    if not re.search(r"[^\d\s.,+-]", line) or not any(map(is_numeric, tokens)):
        return tokens
    cells, in_name = tokens[:0], False
    for token in tokens:
        is_word = not is_numeric(token) and token.lower() not in NO_LEG
        if cells and ((is_word and in_name) or (token in "NSEW" and is_angle(cells[-1] + token))):
            cells[-1] += " " + token
        else:
            cells.append(token)
            in_name = is_word
    return cells


def _separator(text: str) -> str:
    """The separator that sets the numbers free. It is judged on the lines that hold digits."""
    lines = [line[:2000] for line in text[:1_000_000].split("\n") if re.search(r"\d", line)]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_SAMPLE_LINES]
    for separator in "\t;|,":
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        split = [row for row in rows if len(row) > 1 and any(is_numeric(c.strip()) for c in row)]
        if len(split) < len(rows) / 2 or not split:
            continue
        if separator == "," and _commas_are_decimal(lines):
            break
        if separator == "\t" and _tabs_only_align(split):
            break
        return separator
    if any(len(line.split()) > 1 and any(map(is_numeric, line.split())) for line in lines):
        return " "
    return max("\t;,", key=text[:10_000].count)


def _commas_are_decimal(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if "," in line]
    fitting = sum(
        sum(map(is_number, row)) >= 2 and all(is_number(token) for token in row if "," in token)
        for row in rows
    )
    return fitting > len(rows) / 2


def _tabs_only_align(rows: list[list[str]]) -> bool:
    """Whether runs of tabs or spaces line up the same number of values in each row."""
    filled = Counter(sum(map(bool, row)) for row in rows)
    last_filled = {max(column for column, cell in enumerate(row) if cell) for row in rows}
    return len(filled) == 1 and len(last_filled) > 1 and min(filled) < len(rows) - 1


def grid_of_workbook(data: bytes, sheet: str | None) -> Grid:
    """The named sheet, or the first that holds numbers."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        if sheet is not None and sheet not in names:
            raise InputError(f"There is no sheet {quoted(sheet)}. The sheets: {', '.join(names)}.")
        grid = Grid()
        for name in names if sheet is None else [sheet]:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            grid = Grid(line_word="Row", sheets=names)
            grid.extend((line, list(map(_cell_text, row))) for line, row in enumerate(rows, 1))
            if sum(any(map(is_numeric, row)) for row in grid.rows[:_SAMPLE_LINES]) > 1:
                if sheet is None and len(names) > 1:
                    grid.notes.append(f"Read the sheet {quoted(name)}, one of {len(names)}.")
                break
    except (CalamineError, zipfile.BadZipFile, EOFError, OSError) as error:
        raise InputError(f"This is not a spreadsheet that can be read: {error}") from error
    return grid


def _check_workbook_size(data: bytes) -> None:
    """A few bytes can unpack to gigabytes, or name a cell too remote to fit in memory."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 2 * MAX_FILE_BYTES:
            raise _too_large()
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                sheet = archive.read(name)
                wide = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', sheet))
                width = max(
                    (int(letters, 36) - 9 for letters in wide), default=26
                )  # an upper bound
                height = max(map(int, re.findall(rb'row r="(\d{1,9})"[^>/]*>', sheet)), default=0)
                if width * height > 4 * MAX_CELLS:
                    raise _too_large()


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)
