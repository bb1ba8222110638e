"""Sets up a classic exercise: its size, its table, and its optimum to check against."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QMenu, QSpinBox, QWidget

from tsp_core.engine.settings import Spec
from tsp_core.errors import InputError
from tsp_core.kinds.function.exercises.exercise import Exercise
from tsp_core.kinds.function.exercises.flow_shop import FlowShop
from tsp_core.kinds.function.exercises.knapsack import Knapsack
from tsp_core.kinds.function.exercises.tables import read_flow_shop, read_knapsack
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.tables.amounts import amount
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import grid_of_file
from tsp_studio.shell.panels.settings_form import TypedField
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.tasks import Task
from tsp_studio.shell.widgets import (
    STRETCH,
    button,
    column,
    label,
    menu_button,
    named,
    plain_table,
    row,
)
from tsp_studio.shell.workspace import Incoming

_AMOUNT = Spec("Capacity", "The most weight that the knapsack holds.", float, valid=(0, 1e14))


class _Numbers(QAbstractTableModel):
    """Has a row for each item or job: its name, and numbers that can be edited."""

    edited = Signal(int, int, str)
    headings: list[str] = []  # noqa: RUF012
    rows: list[list[Any]] = []  # noqa: RUF012

    def show_exercise(self, exercise: Exercise) -> None:
        self.beginResetModel()
        self.headings, self.rows = [], []
        if isinstance(exercise, Knapsack):
            self.headings = ["Item", "Weight", "Value"]
            self.rows = [
                list(each)
                for each in zip(exercise.names, exercise.weights, exercise.values, strict=True)
            ]
        elif isinstance(exercise, FlowShop):
            self.headings = ["Job", *exercise.machines]
            self.rows = [
                [name, *own] for name, own in zip(exercise.names, exercise.times, strict=True)
            ]
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if is_wanted and section < len(self.headings) else None

    def data(self, index: Any, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return None
        cell = self.rows[index.row()][index.column()]
        return f"{cell:.15g}" if index.column() else cell

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        self.edited.emit(index.row(), index.column(), value)
        return True


class ExercisePanel(QWidget):
    """It is also the importer of tables, while its exercise has one."""

    optimum_found = Signal()

    def __init__(self, space: SearchWorkspace[FunctionProblem], gallery: QMenu) -> None:
        super().__init__()
        self._space = space
        self.exercise: Any = None
        self.optimum: float | None = None
        self._solving: Task | None = None
        self.heading, self.task = label(role="heading"), label(role="muted", wrap=True)
        self.noun, self.count = label(), named(QSpinBox(), "Size")
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self._resize)
        self.capacity = TypedField(_AMOUNT)
        self.capacity.edited.connect(
            lambda capacity: self._change("Edit the capacity", capacity=capacity)
        )
        self.numbers = _Numbers(self)
        self.numbers.edited.connect(self._edit_cell, Qt.ConnectionType.QueuedConnection)
        self.table = plain_table("Numbers", self.numbers)
        self.opener = button("Open a table…", space.open_requested.emit)
        self._spare = QWidget()
        leave = button("Type a formula instead", self._leave, "link")
        parts = (
            self.heading,
            self.task,
            row(self.noun, self.count),
            self.capacity,
            self.table,
            self._spare,
        )
        body = column(
            row(menu_button("Examples", gallery), self.opener),
            *parts,
            row(leave, STRETCH),
            margin=12,
        )
        for part in (self.table, self._spare):
            body.setStretchFactor(part, 1)
        self.setLayout(body)

    def show_exercise(self, exercise: Exercise | None) -> None:
        if exercise is self.exercise:
            return
        self.exercise, self.optimum, tasks = exercise, None, self._space.services.tasks
        tasks.abandon(self._solving)
        if exercise is None:
            return
        self.heading.setText(exercise.title)
        self.task.setText(exercise.task)
        self.noun.setText(exercise.noun.capitalize())
        self.count.blockSignals(True)
        self.count.setRange(*exercise.sizes[::2])
        self.count.setValue(len(exercise))
        self.count.blockSignals(False)
        self.capacity.set_value(getattr(exercise, "capacity", None))
        self.capacity.setVisible(isinstance(exercise, Knapsack))
        scrolled = self.table.verticalScrollBar().value()
        self.numbers.show_exercise(exercise)
        self.table.verticalScrollBar().setValue(scrolled)
        modes = QHeaderView.ResizeMode
        self.table.horizontalHeader().setSectionResizeMode(
            modes.Stretch if len(self.numbers.headings) <= 5 else modes.ResizeToContents
        )
        for part in (self.table, self.opener):
            part.setVisible(self.has_table)
        self._spare.setVisible(not self.has_table)
        self._solving = tasks.start("", exercise.optimum, self._take_optimum, self._space.fail)

    @property
    def has_table(self) -> bool:
        return self.exercise is not None and bool(self.numbers.rows)

    def _take_optimum(self, optimum: float | None) -> None:
        self.optimum, self._solving = optimum, None
        self.optimum_found.emit()

    def verdict(self, value: float | None) -> str:
        """Set a feasible value, if there is one, against the optimum."""
        if self.optimum is None:
            return "" if self._solving else "The optimum is too hard to prove for these numbers."
        if value is not None and np.isclose(value, self.optimum, 1e-11, 0):
            return "This is the optimum."
        gap = "" if value is None else f": {amount(abs(value - self.optimum), digits=6)} to go"
        return f"The optimum is {amount(self.optimum)}{gap}."

    def _use(self, exercise: Exercise, description: str) -> None:
        if exercise != self.exercise:
            self._space.session.edit(
                FunctionProblem.of_exercise(exercise, self._space.problem.title), description
            )

    def _change(self, description: str, **fields: Any) -> None:
        self._use(
            type(self.exercise)(**msgspec.structs.asdict(self.exercise) | fields), description
        )

    def _resize(self, size: int) -> None:
        self._use(self.exercise.of_size(size), f"Make {size} {self.exercise.noun}")

    def _edit_cell(self, row: int, column: int, text: str) -> None:
        rows = [list(each) for each in self.numbers.rows]
        try:
            rows[row][column] = (
                _AMOUNT.convert(self.numbers.headings[column], text) if column else text
            )
        except InputError as error:
            self._space.fail(error)
            return
        names, *columns = zip(*rows, strict=True)
        if isinstance(self.exercise, Knapsack):
            self._change("Edit an item", names=names, weights=columns[0], values=columns[1])
        else:
            self._change("Edit a job", names=names, times=tuple(zip(*columns, strict=True)))

    def _leave(self) -> None:
        self._space.session.replace_problem(FunctionProblem(), "Leave the exercise")

    def claims(self, data: bytes) -> bool:
        return False

    def opener_for(self, path: Path) -> None:
        return None

    def read(self, incoming: Incoming) -> Callable[[], object]:
        grid, old = grid_of_file(incoming.data, ReadOptions()), self.exercise
        read, sentence = (
            read_knapsack(grid, old.capacity) if isinstance(old, Knapsack) else read_flow_shop(grid)
        )

        def take() -> None:
            self._space.session.reset()
            self._use(read, f"Read {incoming.name}")
            self._space.banner.tell(sentence)
            incoming.done()

        return take
