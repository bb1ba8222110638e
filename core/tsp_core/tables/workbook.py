"""Reads the cells of Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from typing import Any

from tsp_core.errors import InputError, quoted
from tsp_core.tables.files import MAX_FILE_BYTES
from tsp_core.tables.grid import MAX_CELLS, Grid, too_large
from tsp_core.tables.numbers import is_numeric, may_be_grouped
from tsp_core.tables.records import cell_text

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_ROWS = 60
_MOST_EMPTY_CELLS = 5_000_000
_FILLED_ROW = re.compile(rb'row r="(\d{1,7})"[^>/]*>')
_WIDE_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_ANY_REFERENCE = re.compile(rb'( r="[A-Z]{0,3}| ref="[A-Z]{1,3}|:[A-Z]{1,3})(\d{1,7})(?=[":])')


def grid_of_workbook(data: bytes, sheet: str | None) -> Grid:
    """Read the named sheet, or else the first visible one that holds numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        data, line_of = _without_empty_rows(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        if sheet is not None and sheet not in names:
            raise InputError(f"There is no sheet {quoted(sheet)}. The sheets: {', '.join(names)}.")
        visible = [
            each.name
            for each in workbook.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        ]
        grids, is_open_document = [], b"opendocument" in data[:200]
        for name in visible if sheet is None else [sheet]:
            grid = _grid_of_sheet(
                workbook.get_sheet_by_name(name, load_merged_cells=not is_open_document), line_of
            )
            grid.sheets, grid.sheet = names, name * (len(names) > 1)
            if sum(any(map(is_numeric, row)) for row in grid.rows[:_SAMPLE_ROWS]) > 1:
                return grid
            grids.append(grid)
    except (CalamineError, zipfile.BadZipFile, EOFError, OSError) as error:
        raise InputError(f"This is not a spreadsheet that can be read: {error}") from error
    return max(grids, key=lambda grid: len(grid.rows), default=Grid())


def _grid_of_sheet(sheet: Any, line_of: list[int] | None) -> Grid:
    from python_calamine import CellError, MergedCellsNotLoaded, MergedCellsNotSupported

    def text(value: object) -> str:
        if isinstance(value, datetime.datetime) and value.year <= 1900:  # a time beyond 24 hours
            value = value - datetime.datetime(1899, 12, 31)
        return value.value if isinstance(value, CellError) else cell_text(value)

    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    try:
        merged = sheet.merged_cell_ranges
    except (MergedCellsNotLoaded, MergedCellsNotSupported):
        merged = []
    # A cell that spans several rows belongs to each of those that holds anything else.
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]
    grid = Grid(line_word="Row")
    grid.extend(
        zip(line_of or range(1, len(rows) + 1), (list(map(text, r)) for r in rows), strict=False)
    )
    sample = (cell for row in rows[:_SAMPLE_ROWS] for cell in row if isinstance(cell, str))
    grid.points_may_group = any(map(may_be_grouped, sample))
    return grid


def _without_empty_rows(data: bytes) -> tuple[bytes, list[int] | None]:
    """Renumber the rows if one stray cell far below would make a sheet too large for memory.

    Return the workbook, and the former number of each row if they have changed.
    """
    if not data.startswith(b"PK"):
        return data, None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 2 * MAX_FILE_BYTES:
            raise too_large()
        names = [name for name in archive.namelist() if re.search(r"worksheets/[^/]*\.xml$", name)]
        filled, widest, has_gaps = set[int](), 0, False
        for name in names:
            sheet = archive.read(name)
            rows = set(map(int, _FILLED_ROW.findall(sheet)))
            width = max(map(_column_number, set(_WIDE_CELL.findall(sheet))), default=26)
            if width * len(rows) > 4 * MAX_CELLS:
                raise too_large()
            has_gaps |= width * (max(rows, default=0) - len(rows)) > _MOST_EMPTY_CELLS
            filled, widest = filled | rows, max(widest, width)
        if not has_gaps:
            return data, None
        if widest * len(filled) > 4 * MAX_CELLS:
            raise too_large()
        lines = sorted(filled)
        number_of = {line: number for number, line in enumerate(lines, 1)}

        def renumbered(match: re.Match[bytes]) -> bytes:
            return b"%s%d" % (match[1], number_of.get(int(match[2]), len(lines) + 1))

        with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                content = archive.read(name)
                copy.writestr(
                    name, _ANY_REFERENCE.sub(renumbered, content) if name in names else content
                )
    return packed.getvalue(), lines


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
