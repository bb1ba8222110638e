"""Shows how a table will be read, and lets the user correct it."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tsp_core.kinds.tour.formats.preview import Attempt, attempt_reading
from tsp_core.tables.grid import Grid
from tsp_core.tables.options import ReadOptions
from tsp_studio.kinds.tour.picture import RoutePicture
from tsp_studio.shell.tasks import BackgroundTasks, Task, describe_failure
from tsp_studio.shell.theme import set_role
from tsp_studio.shell.widgets import (
    STRETCH,
    Choice,
    Segments,
    button,
    column,
    holder,
    label,
    menu_text,
    named,
    row,
    show_text,
)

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
_LABELS = {"none": "None", "top": "On top", "side": "At the side", "both": "On top and at the side"}
_COLUMN_LABELS = {"latlon": ("Latitude", "Longitude"), "xy": ("x", "y"), "legs": ("From", "To")}


def previewed(
    data: bytes,
    options: ReadOptions,
    grid: Grid | None = None,
    answers: Mapping[str, str] | None = None,
) -> Attempt:
    """Read a file and lay out its picture, away from the window's thread."""
    attempt = attempt_reading(data, options, grid, answers)
    _ = attempt.reading and attempt.reading.problem.positions
    return attempt


def _short(caption: str) -> str:
    """Several answers must fit side by side. The question itself spells each one out."""
    return caption.removeprefix("Coordinates in ").removeprefix("Legs that cost ")[:64]


def swapped(options: ReadOptions) -> ReadOptions:
    if options.columns is not None and len(options.columns) == 2:
        return replace(options, columns=options.columns[::-1])
    return replace(options, coordinates="latlon" if options.coordinates == "lonlat" else "lonlat")


class ImportDialog(QDialog):
    changed = Signal(object)  # the reading, or None

    def __init__(
        self, parent: QWidget, tasks: BackgroundTasks, title: str, data: bytes, first: Attempt
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {title}")
        self._tasks, self._data = tasks, data
        self._task: Task | None = None
        self.attempt = first
        self.kind = Choice("Kind", _KINDS)
        self.first, self.second = Choice("First column"), Choice("Second column")
        self.name, self.cost, self.sheet = Choice("Name"), Choice("Cost"), Choice("Sheet")
        self.labels = Choice("Labels", _LABELS)
        self.labels.chosen.connect(
            lambda labels: self._try(replace(self.attempt.used, labels=labels))
        )
        self.encoding = Choice("Encoding", _ENCODINGS)
        self.decimal = Choice(
            "Decimal mark", {None: "Automatic", ".": "Point: 1.5", ",": "Comma: 1,5"}
        )
        self.swap = button("Swap the two", lambda: self._try(swapped(self._shown)))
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
            ("Labels", self.labels),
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
        self.message, self.notes = label(wrap=True), label(role="error", wrap=True)
        self.answers: list[Segments] = []
        self._questions, self._asked = column(), list[QWidget]()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.import_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.extras = column()
        top, bottom = (
            row(form, self.picture, spacing=14),
            row(column(self.message, self.notes, spacing=2), buttons, spacing=14),
        )
        top.setStretch(1, 1)
        bottom.setStretch(0, 1)
        self.setLayout(
            column(top, self.cells, self.extras, self._questions, bottom, margin=14, spacing=10)
        )
        self.resize(860, 600)
        self._show(first)

    def done(self, result: int) -> None:
        self._tasks.abandon(self._task)
        super().done(result)

    def _choose_kind(self, kind: str) -> None:
        options = self._shown
        if kind in ("matrix", "legs") or options.kind != "stops":
            options = replace(
                options, columns=None, cost_column=None, name_column=None, labels=None
            )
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
        cost = self.cost.value() if self.attempt.used.kind == "legs" else None
        changes = {
            "name_column": self.name.value(),
            "decimal": self.decimal.value(),
        }
        self._try(replace(self._shown, columns=columns or None, cost_column=cost, **changes))

    def _choose_source(self) -> None:
        self._try(ReadOptions(encoding=self.encoding.value(), sheet=self.sheet.value()), again=True)

    @property
    def _shown(self) -> ReadOptions:
        """Return the options as the controls show them, with the latitude first."""
        used = self.attempt.used
        if used.coordinates == "lonlat" and len(used.columns or ()) == 2:
            return replace(swapped(used), coordinates="latlon")
        return used

    def _answer(self, question: str, captions: dict[str, str], shown: str) -> None:
        answers = {each.text: each.chosen for each in self.attempt.questions}
        self._try(self.attempt.given, again=True, answers=answers | {question: captions[shown]})

    def _try(
        self, options: ReadOptions, again: bool = False, answers: Mapping[str, str] | None = None
    ) -> None:
        data, grid = self._data, None if again else self.attempt.grid
        self.import_button.setEnabled(False)
        self._tasks.abandon(self._task)
        self._task = self._tasks.start(
            "",
            lambda: previewed(data, options, grid, answers),
            self._show,
            lambda error: self._show(Attempt(options, options, error=describe_failure(error))),
        )

    def _show(self, attempt: Attempt) -> None:
        self.attempt, reading = attempt, attempt.reading
        self._show_choices(attempt)
        self._show_cells(attempt.grid or Grid())
        self._show_questions(attempt)
        self.import_button.setEnabled(reading is not None)
        self.picture.show_problem(reading.problem if reading else RoutePicture.EMPTY, refit=True)
        self.message.setText(reading.sentence if reading else attempt.error)
        set_role(self.message, "" if reading else "error")
        show_text(self.notes, " ".join(reading.notes) if reading else "")
        self.changed.emit(reading)

    def _show_questions(self, attempt: Attempt) -> None:
        for old in self._asked:
            old.hide()
            old.deleteLater()
        self._asked, self.answers = [], []
        for question in attempt.questions:
            captions = {menu_text(_short(caption)): caption for caption in question.answers}
            self.answers.append(answers := Segments(captions))
            answers.select(menu_text(_short(question.chosen)))
            answers.chosen.connect(functools.partial(self._answer, question.text, captions))
            for part in answers.buttons.values():
                part.setAutoDefault(False)  # Enter imports
            text = label(question.text, "heading", wrap=True)
            self._asked.append(holder(column(text, row(answers, STRETCH), spacing=4)))
            self._questions.addWidget(self._asked[-1])

    def _show_choices(self, attempt: Attempt) -> None:
        options, titles = self._shown, dict(enumerate(attempt.titles, 1))
        kind = "latlon" if options.coordinates in ("latlon", "lonlat") else "xy"
        kind = options.kind if options.kind in ("matrix", "legs") else kind
        columns, sheets = options.columns or (None,), attempt.grid.sheets if attempt.grid else []
        self.kind.set_value(kind if options.kind else None)
        self.decimal.set_value(options.decimal)
        for text, caption in zip(
            _COLUMN_LABELS.get(kind, ("", "")), (self._first_label, self._second_label), strict=True
        ):
            caption.setText(text)
        sheet = options.sheet or (attempt.grid and attempt.grid.sheet)
        for choice, choices, value, is_shown in (
            (self.first, titles, columns[0], kind != "matrix"),
            (self.second, titles, columns[-1], kind != "matrix"),
            (self.name, {0: "None"} | titles, options.name_column, kind in ("latlon", "xy")),
            (self.cost, titles, options.cost_column, kind == "legs"),
            (self.labels, _LABELS, options.labels, kind == "matrix"),
            (self.sheet, {name: name for name in sheets}, sheet, len(sheets) > 1),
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
