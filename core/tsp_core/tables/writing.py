"""Writes CSV files that open properly in a spreadsheet."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

from tsp_core.errors import InputError
from tsp_core.tables.records import cell_text

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_MOST_XLSX_ROWS, _MOST_XLSX_COLUMNS = 2**20, 2**14
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def csv_text(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], separator: str = ",", decimal: str = "."
) -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, str):
            would_run = FORMULA_START.match(value) and not _NEGATIVE_NUMBER.fullmatch(value)
            return "'" + value if would_run else value
        return cell_text(value).replace(".", decimal) if isinstance(value, float) else value

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(map(cell, headings))
    writer.writerows(map(cell, row) for row in rows)
    return "\ufeff" + text.getvalue()  # without the mark, Excel assumes a legacy encoding


def xlsx_bytes(headings: Sequence[str], rows: Iterable[Sequence[Any]], decimal: str = ".") -> bytes:
    """Write a workbook. Text is never a formula, and becomes a number only if it looks the same."""
    import xlsxwriter

    file, widths = io.BytesIO(), list(map(len, headings))
    number = re.compile(rf"-?(?:0|[1-9][0-9]{{0,8}})(?:{re.escape(decimal)}[0-9]{{0,5}}[1-9])?")
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet("Route"), book.add_format({"bold": True})
        for line, row in enumerate(itertools.chain([headings], rows)):
            if line >= _MOST_XLSX_ROWS or len(row) > _MOST_XLSX_COLUMNS:
                raise InputError("This is more than a workbook can hold. Export a .csv file.")
            for column, value in enumerate(row):
                if line and isinstance(value, str) and number.fullmatch(value):
                    value = float(value.replace(decimal, "."))
                if not isinstance(value, str):
                    sheet.write_number(line, column, value)
                elif value:
                    sheet.write_string(line, column, value, None if line else bold)
                if line < 100:
                    widths[column] = max(widths[column], len(str(value)))
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(width, 45) + 2)
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
    return file.getvalue()
