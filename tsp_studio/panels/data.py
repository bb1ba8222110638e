"""The data to fit, the column to predict, and the allowed functions."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QWidget

from tsp_core.problems.fit import FUNCTIONS, FitProblem
from tsp_studio.widgets import STRETCH, Choice, button, column, label, menu_button, row
from tsp_studio.wording import counted

_LABELS = {"-": "−", "*": "×", "/": "÷"}


class DataPanel(QWidget):
    functions_chosen = Signal(object)

    def __init__(self, open_file: Callable[[], None], examples: QMenu) -> None:
        super().__init__()
        self.predict = Choice("Column to predict")
        self.summary = label(role="muted", wrap=True)
        self.boxes = {name: QCheckBox(_LABELS.get(name, name)) for name in FUNCTIONS}
        grid = QGridLayout()
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, index // 3, index % 3)
            box.clicked.connect(self._announce)
        self.setLayout(
            column(
                row(button("Open a table…", open_file), menu_button("Examples", examples)),
                label("Predict", "heading"),
                self.predict,
                self.summary,
                label("Allowed in formulas", "heading"),
                grid,
                STRETCH,
                margin=12,
            )
        )

    def show_problem(self, problem: FitProblem) -> None:
        self.predict.set_options(dict(enumerate((*problem.names, problem.target_name))))
        self.predict.set_value(len(problem.names))
        for name, box in self.boxes.items():
            box.setChecked(name in problem.functions)
        lines = [f"From {', '.join(problem.names[:12])}, in {counted(len(problem.target), 'row')}."]
        if problem.held_out.any():
            lines.append(
                f"The {problem.held_out.sum():,} orange ones are held out, to test the formula."
            )
        if len(problem.names) == 1:
            lines.append("Click to add a point, right-click to remove one.")
        self.summary.setText("\n".join(lines))

    def _announce(self) -> None:
        self.functions_chosen.emit(
            tuple(name for name, box in self.boxes.items() if box.isChecked())
        )
