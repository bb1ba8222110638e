"""Defines the grid of cells that every source of tables is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tsp_core.errors import InputError

MAX_CELLS = 26_000_000
MAX_ROWS = 2_001_000


@dataclass
class Grid:
    """Holds the rows that are not empty, without their trailing empty cells."""

    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # as an editor or a spreadsheet counts them
    line_word: str = "Line"
    separator: str = ""  # only text has one
    encoding: str = ""  # unless it is Unicode
    sheet: str = ""  # the one that was read, if there are several
    sheets: list[str] = field(default_factory=list)
    has_headings: bool = False  # the source says that the first row holds them
    is_rectangular: bool = True  # every row was written with the same number of cells
    points_may_group: bool = False  # 1.200 may be twelve hundred
    notes: list[str] = field(default_factory=list)

    def extend(self, numbered_rows: Iterable[tuple[int, list[str]]]) -> "Grid":
        """Add rows, each with its line number."""
        widths = set()
        for line, cells in numbered_rows:
            row = [cell.strip() for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                self.rows.append(row)
                self.lines.append(line)
                widths.add(len(cells))
        self.is_rectangular = len(widths) == 1
        return self

    def check_size(self, rows: list[int]) -> None:
        """Refuse the rows if they would be too many cells once all are as wide as the widest."""
        if max(len(self.rows[row]) for row in rows) * len(rows) > MAX_CELLS:
            raise too_large()

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"

    def cell(self, row: int, column: int) -> str:
        cells = self.rows[row]
        return cells[column] if column < len(cells) else ""


def too_large() -> InputError:
    return InputError(f"The table is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells.")
