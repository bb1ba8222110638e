"""Lists the stops with the user's own columns, for editing, searching and sorting."""

import re
import unicodedata
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.tables.address_columns import address_columns
from tsp_core.tables.amounts import amount
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import tooltip

Role = Qt.ItemDataRole
NAME = -1
Field = int | str  # NAME, an axis, or the title of one of the user's columns
MOST_IN_TOOLTIP = 40  # more lines would not fit on a screen
_NUMBER = re.compile(r"((?:^-)?[0-9]+(?:[.,][0-9]+)?)")


def coordinate_axes(problem: TourProblem) -> list[tuple[str, int]]:
    """Return the heading and the axis of each coordinate column."""
    if problem.geometry == "matrix":
        return []
    return [("Lat", 1), ("Lon", 0)] if problem.on_globe else [("x", 0), ("y", 1)]


def describe_stop(problem: TourProblem, row: int) -> str:
    stops = problem.listed
    place = ", ".join(f"{stops.points[row, axis]:.8g}" for _, axis in coordinate_axes(problem))
    extras = [f"{title}: {cells[row]}" for title, cells in stops.columns.items() if cells[row]]
    name = stops.label(row) + " (skipped)" * bool(problem.is_skipped[row])
    return "\n".join(line[:200] for line in [name, place, *extras[:MOST_IN_TOOLTIP]] if line)


def _plain(text: str) -> str:
    """Drop letter case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _sorting_key(text: str) -> tuple[bool, list[Any]]:
    """Put "Stop 9" before "Stop 10", and empty cells last."""
    parts: list[Any] = _NUMBER.split(_plain(text))
    parts[1::2] = (float(part.replace(",", ".")) for part in parts[1::2])
    return not text, parts


class StopsModel(QAbstractTableModel):
    """Searching and sorting change only what is shown, and never the problem."""

    cell_edited = Signal(int, object, str)  # the row in the whole list, the field and the text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.problem = TourProblem(Stops.at([]))
        self.rows = np.empty(0, int)  # those of the whole list that are shown, in their order
        self._columns: list[tuple[str, Field]] = [("Name", NAME)]
        self._wanted, self._sorting = "", (-1, Qt.SortOrder.AscendingOrder)

    def show_problem(self, problem: TourProblem) -> None:
        own: list[tuple[str, Field]] = [(title, title) for title in problem.listed.columns]
        axes = coordinate_axes(problem)
        # Someone with addresses reads those, and not the coordinates.
        has_addresses = address_columns(list(problem.listed.columns))
        columns = [("Name", NAME), *([*own, *axes] if has_addresses else [*axes, *own])]
        self.problem, was_same = problem, columns == self._columns
        self._columns, old_rows = columns, self.rows
        self.rows = self._shown_rows()
        if not was_same or not np.array_equal(self.rows, old_rows):
            self.beginResetModel()
            self.endResetModel()
        elif len(self.rows):
            last = self.index(len(self.rows) - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)

    def search(self, text: str) -> None:
        self._wanted = _plain(text)
        self.show_problem(self.problem)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self.show_problem(self.problem)

    def _shown_rows(self) -> Array:
        stops, (column, order) = self.problem.listed, self._sorting
        rows = np.arange(len(stops))
        if words := self._wanted.split():
            cells = zip(map(stops.label, range(len(stops))), *stops.columns.values(), strict=True)
            texts = (_plain(" ".join(own)) for own in cells)
            rows = np.flatnonzero([all(word in text for word in words) for text in texts])
        if not 0 <= column < len(self._columns):
            return rows
        field = self._columns[column][1]
        if field in (0, 1):
            rows = rows[np.argsort(stops.points[rows, int(field)], kind="stable")]
        else:
            text_of = stops.columns[field].__getitem__ if isinstance(field, str) else stops.label
            rows = np.array(sorted(rows.tolist(), key=lambda row: _sorting_key(text_of(row))), int)
        return rows if order == Qt.SortOrder.AscendingOrder else rows[::-1]

    def is_coordinate(self, column: int) -> bool:
        return self._columns[column][1] in (0, 1)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return "".join(title for title, _ in self._columns[section : section + 1])
        return None

    def flags(self, index: Any) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_fixed = self.problem.has_given_costs and self.is_coordinate(index.column())
        return usable if is_fixed else usable | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Any, role: int = 0) -> Any:
        stops, row = self.problem.listed, int(self.rows[index.row()])
        field, is_skipped = self._columns[index.column()][1], self.problem.is_skipped[row]
        if role == Role.ToolTipRole:
            return tooltip(describe_stop(self.problem, row))
        if role == Role.ForegroundRole and (is_skipped or field in (0, 1)):
            return QColor(theme.colors.muted)
        if role == Role.FontRole and is_skipped:
            font = QFont()
            font.setStrikeOut(True)
            return font
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if isinstance(field, str):
            return stops.columns[field][row]
        if field == NAME:
            return stops.label(row) if role == Role.DisplayRole else stops.names[row]
        value = float(stops.points[row, field])
        return amount(value, digits=6).replace(",", "") if role == Role.DisplayRole else repr(value)

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        if value != self.data(index, Role.EditRole):
            row = int(self.rows[index.row()])
            self.cell_edited.emit(row, self._columns[index.column()][1], str(value))
        return True
