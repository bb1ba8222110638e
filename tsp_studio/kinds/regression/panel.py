"""Lets the user choose the data to fit, the column to predict, and the allowed functions."""

import functools
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QMenu, QWidget

from tsp_core.errors import counted
from tsp_core.kinds.regression.problem import FUNCTIONS, FitProblem
from tsp_studio.shell.widgets import (
    STRETCH,
    Choice,
    action,
    button,
    by_keyboard,
    column,
    holder,
    label,
    menu_button,
    menu_text,
    named,
    row,
)

_LABELS = {"-": "−", "*": "×", "/": "÷", "^": "power"}


class DataPanel(QWidget):
    functions_chosen = Signal(object)
    input_dropped = Signal(int)
    model_typed = Signal(str)

    def __init__(self, open_file: Callable[[], None], examples: QMenu) -> None:
        super().__init__()
        self.predict = Choice("Column to predict")
        self.summary = label(role="muted", wrap=True)
        self.inputs = QMenu(self)
        self._drop = menu_button("Leave out an input", self.inputs)
        self.boxes = {name: by_keyboard(QCheckBox(_LABELS.get(name, name))) for name in FUNCTIONS}
        self.model = named(
            QLineEdit(placeholderText="None: evolve a formula"),
            "Model",
            "Such as a*exp(-b/x). Then only its unknown constants are sought.",
        )
        self.model.editingFinished.connect(self.finish_typing)
        self.fault = label(role="error", wrap=True)
        self.error = Choice("Error", {"absolute": "Absolute error", "relative": "Relative error"})
        grid = QGridLayout()
        self._allowed = holder(column(label("Allowed in formulas", "heading"), grid))
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, index // 3, index % 3)
            box.clicked.connect(self._announce)
        self.setLayout(
            column(
                row(button("Open…", open_file), menu_button("Examples", examples)),
                label("Predict", "heading"),
                self.predict,
                self.summary,
                self._drop,
                self.error,
                label("Your own model", "heading"),
                self.model,
                self.fault,
                self._allowed,
                STRETCH,
                margin=12,
            )
        )

    def finish_typing(self) -> None:
        if self.model.isModified():
            self.model.setModified(False)
            self.model_typed.emit(self.model.text().strip())

    def show_problem(self, problem: FitProblem) -> None:
        self.model.setText(problem.model)
        self.fault.hide()
        self.error.set_value(problem.error)
        self._allowed.setVisible(not problem.model)
        self.predict.set_options(dict(enumerate((*problem.names, problem.target_name))))
        self.predict.set_value(len(problem.names))
        for name, box in self.boxes.items():
            box.setChecked(name in problem.functions)
        for old in self.inputs.actions():
            self.inputs.removeAction(old)
            old.deleteLater()
        for index, name in enumerate(problem.names):
            self.inputs.addAction(
                action(
                    self.inputs, menu_text(name), functools.partial(self.input_dropped.emit, index)
                )
            )
        self._drop.setVisible(len(problem.names) > 1)
        lines = [f"From {', '.join(problem.names[:12])}, in {counted(len(problem.target), 'row')}."]
        if problem.held_out.any():
            lines.append(
                f"{problem.held_out.sum():,} rows, drawn in orange, are kept back to test it."
            )
        if len(problem.names) == 1:
            lines.append("Click to add a point, right-click to remove one.")
        self.summary.setText("\n".join(lines))

    def _announce(self) -> None:
        self.functions_chosen.emit(
            tuple(name for name, box in self.boxes.items() if box.isChecked())
        )
