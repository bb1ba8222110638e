"""Shows how a table will be read, and lets the user correct it."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tsp_core.errors import AmbiguousError, InputError
from tsp_core.formats import cost_table
from tsp_core.formats.grid import Grid
from tsp_core.formats.options import Reading, ReadOptions
from tsp_core.formats.reading import parse, read_grid
from tsp_core.formats.stop_table import SKIPPED, layout_of
from tsp_core.formats.table import table_of
from tsp_studio.chores import Chore, Chores, describe_failure
from tsp_studio.theme import set_role
from tsp_studio.views.route_picture import RoutePicture
from tsp_studio.widgets import Choice, button, column, label, named, row
from tsp_studio.wording import counted

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 30
_KINDS = {
    "latlon": "Places on the globe",
    "xy": "Points on a plane",
    "matrix": "A cost matrix",
    "legs": "Legs: from, to, cost",
}
_ENCODINGS = {
    None: "Automatic",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "mac-roman": "Mac Roman",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_COLUMN_LABELS = {"latlon": ("Latitude", "Longitude"), "xy": ("x", "y"), "legs": ("From", "To")}


@dataclass
class Attempt:
    """One reading of the table, with every guess spelt out in `options`."""

    options: ReadOptions
    grid: Grid | None = None
    titles: tuple[str, ...] = ()
    reading: Reading | None = None
    question: str = ""  # what had to be guessed
    error: str = ""


def attempt_reading(data: bytes, options: ReadOptions, grid: Grid | None = None) -> Attempt:
    attempt = Attempt(options, grid)
    try:
        content = grid or parse(data, options)
        if not isinstance(content, Grid):
            raise InputError("Read in this way, the file is not a table.")
        attempt.grid = content
        _spell_out(attempt, content)
        try:
            attempt.reading = read_grid(content, attempt.options)
        except AmbiguousError as doubt:
            if (
                attempt.options.coordinates
                or attempt.options.kind != "stops"
                or "degrees" not in doubt.question
            ):
                raise
            attempt.question += " Are these degrees, or points on a plane? Check the picture."
            attempt.reading = _as_degrees(attempt, content)
        if any(note.startswith(SKIPPED) for note in attempt.reading.notes):
            attempt.question += " Import anyway?"
        _ = attempt.reading.problem.positions  # laid out here, away from the window's thread
    except InputError as error:
        attempt.error = getattr(error, "question", str(error))
    return attempt


def _spell_out(attempt: Attempt, grid: Grid) -> None:
    options = attempt.options
    if options.kind == "matrix" or (
        options.kind is None and cost_table.find_square(cost_table.without_extras(grid))
    ):
        attempt.options = replace(options, kind="matrix")
        return
    table = table_of(grid)
    attempt.titles = tuple(table.titles[:200])
    if options.kind != "stops" and (legs := cost_table.leg_columns(table, options)):
        origin, destination, cost = (table.titles[index] for index in legs)
        attempt.options = replace(
            options, kind="legs", columns=(origin, destination), cost_column=cost
        )
    elif options.kind != "legs":
        attempt.options = replace(options, kind="stops", skip_empty=True)
        layout = layout_of(table, options)
        columns, kind = [table.titles[index] for index in layout.columns], layout.coordinates
        if kind == "lonlat" and len(columns) == 2:
            columns, kind = columns[::-1], "latlon"
        name = "" if layout.name_column is None else table.titles[layout.name_column]
        attempt.options = replace(
            attempt.options, columns=tuple(columns), coordinates=kind, name_column=name
        )
        attempt.question = layout.doubt or ""


def _as_degrees(attempt: Attempt, grid: Grid) -> Reading:
    attempt.options = replace(attempt.options, coordinates="latlon")
    try:
        return read_grid(grid, attempt.options)
    except InputError:
        attempt.options = swapped(attempt.options)
        return read_grid(grid, attempt.options)


def swapped(options: ReadOptions) -> ReadOptions:
    if options.columns is not None and len(options.columns) == 2:
        return replace(options, columns=options.columns[::-1])
    return replace(options, coordinates="latlon" if options.coordinates == "lonlat" else "lonlat")


class ImportDialog(QDialog):
    def __init__(
        self, parent: QWidget, chores: Chores, title: str, data: bytes, first: Attempt
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {title}")
        self._chores, self._data = chores, data
        self._chore: Chore | None = None
        self.attempt = first
        self.kind = Choice("Kind", _KINDS)
        self.first, self.second = Choice("First column"), Choice("Second column")
        self.name, self.cost, self.sheet = Choice("Name"), Choice("Cost"), Choice("Sheet")
        self.encoding = Choice("Encoding", _ENCODINGS)
        self.decimal = Choice(
            "Decimal mark", {None: "Automatic", ".": "Point: 1.5", ",": "Comma: 1,5"}
        )
        self.swap = button("Swap the two", lambda: self._try(swapped(self.attempt.options)))
        self.swap.setAutoDefault(False)  # Enter imports
        self._first_label, self._second_label = label(), label()
        self._form = form = QFormLayout()
        form.addRow("The table holds", self.kind)
        form.addRow(self._first_label, self.first)
        form.addRow(self._second_label, self.second)
        for text, control in (
            ("", self.swap),
            ("Name", self.name),
            ("Cost", self.cost),
            ("Sheet", self.sheet),
            ("Encoding", self.encoding),
            ("Decimal mark", self.decimal),
        ):
            form.addRow(text, control)
        self.kind.setMinimumContentsLength(18)
        self.kind.chosen.connect(self._choose_kind)
        for choice in (self.first, self.second, self.name, self.cost, self.decimal):
            choice.chosen.connect(self._choose_columns)
        for choice in (self.sheet, self.encoding):
            choice.chosen.connect(self._choose_source)

        self.picture = RoutePicture()
        self.cells = named(QTableWidget(), "The first rows")
        self.cells.setWordWrap(False)
        self.cells.setEditTriggers(self.cells.EditTrigger.NoEditTriggers)
        self.cells.setTabKeyNavigation(False)
        self.cells.horizontalHeader().hide()
        self.cells.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.cells.setFixedHeight(7 * self.cells.verticalHeader().defaultSectionSize())
        self.message = label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.import_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        top, bottom = row(form, self.picture, spacing=14), row(self.message, buttons)
        top.setStretch(1, 1)
        bottom.setStretch(0, 1)
        self.setLayout(column(top, self.cells, bottom, margin=14, spacing=10))
        self.resize(860, 600)
        self._show(first)

    def done(self, result: int) -> None:
        self._chores.abandon(self._chore)
        super().done(result)

    def _choose_kind(self, kind: str) -> None:
        options = self.attempt.options
        if kind in ("matrix", "legs") or options.kind != "stops":
            options = replace(options, columns=None, cost_column=None, name_column=None)
        is_points = kind in ("latlon", "xy")
        self._try(
            replace(
                options,
                kind="stops" if is_points else kind,
                coordinates=kind if is_points else None,
            )
        )

    def _choose_columns(self) -> None:
        columns = tuple(dict.fromkeys(filter(None, [self.first.value(), self.second.value()])))
        cost = self.cost.value() if self.attempt.options.kind == "legs" else None
        changes: dict[str, Any] = {
            "name_column": self.name.value(),
            "decimal": self.decimal.value(),
        }
        self._try(
            replace(self.attempt.options, columns=columns or None, cost_column=cost, **changes)
        )

    def _choose_source(self) -> None:
        self._try(ReadOptions(encoding=self.encoding.value(), sheet=self.sheet.value()), again=True)

    def _try(self, options: ReadOptions, again: bool = False) -> None:
        data, grid = self._data, None if again else self.attempt.grid
        self.import_button.setEnabled(False)
        self._chores.abandon(self._chore)
        self._chore = self._chores.start(
            "",
            lambda: attempt_reading(data, options, grid),
            self._show,
            lambda error: self._show(Attempt(options, error=describe_failure(error))),
        )

    def _show(self, attempt: Attempt) -> None:
        self.attempt, options, reading = attempt, attempt.options, attempt.reading
        is_degrees = options.coordinates in ("latlon", "lonlat")
        kind = (
            options.kind if options.kind in ("matrix", "legs") else "latlon" if is_degrees else "xy"
        )
        self._show_choices(attempt, kind)
        self._show_cells(attempt.grid or Grid())
        self.import_button.setEnabled(reading is not None)
        self.picture.show_problem(reading.problem if reading else RoutePicture.EMPTY, refit=True)
        facts = [f"{counted(len(reading.problem), 'stop')}.", *reading.notes] if reading else []
        self.message.setText(attempt.error or " ".join([*facts, attempt.question.strip()]))
        set_role(self.message, "error" if attempt.error else "heading" if attempt.question else "")

    def _show_choices(self, attempt: Attempt, kind: str) -> None:
        options, titles = attempt.options, {title: title for title in attempt.titles}
        columns, sheets = options.columns or (None,), attempt.grid.sheets if attempt.grid else []
        self.kind.set_value(kind)
        for text, caption in zip(
            _COLUMN_LABELS.get(kind, ("", "")), (self._first_label, self._second_label), strict=True
        ):
            caption.setText(text)
        for choice, choices, value, is_shown in (
            (self.first, titles, columns[0], kind != "matrix"),
            (self.second, titles, columns[-1], kind != "matrix"),
            (self.name, {"": "None", **titles}, options.name_column, kind in ("latlon", "xy")),
            (self.cost, titles, options.cost_column, kind == "legs"),
            (
                self.sheet,
                {None: "First with numbers"} | {s: s for s in sheets},
                options.sheet,
                len(sheets) > 1,
            ),
            (self.encoding, _ENCODINGS, options.encoding, not sheets),
        ):
            choice.set_options(choices)
            choice.set_value(value)
            self._form.setRowVisible(choice, is_shown)
        self._form.setRowVisible(self.swap, kind == "latlon" or len(columns) == 2)

    def _show_cells(self, grid: Grid) -> None:
        rows = [cells[:_PREVIEW_COLUMNS] for cells in grid.rows[:_PREVIEW_ROWS]]
        self.cells.clear()
        self.cells.setRowCount(len(rows))
        self.cells.setColumnCount(max(map(len, rows), default=0))
        self.cells.setVerticalHeaderLabels([str(line) for line in grid.lines[: len(rows)]])
        for index, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                self.cells.setItem(index, place, QTableWidgetItem(cell[:100]))
        self.cells.resizeColumnsToContents()
