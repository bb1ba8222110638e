"""Writes CSV files that open properly in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from tsp_core.tables.records import cell_text

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")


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
