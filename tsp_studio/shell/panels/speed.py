"""The speed slider goes from one generation a second to full speed."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from tsp_core.engine.config import FULL_SPEED
from tsp_studio.shell.widgets import label, named, row

PACES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, FULL_SPEED)


class SpeedControl(QWidget):
    pace_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__(toolTip="Generations per second")
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Speed")
        self.slider.setPageStep(2)
        self.slider.setMaximum(len(PACES) - 1)
        self.slider.setFixedWidth(130)
        self.slider.valueChanged.connect(self._announce)
        self.text = label(role="muted")
        self.setLayout(row(label("Speed"), self.slider, self.text))

    def show_pace(self, pace: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(sum(step < pace for step in PACES))
        self.slider.blockSignals(False)
        self.text.setFixedWidth(self.fontMetrics().horizontalAdvance("500 per second "))
        self.text.setText("full speed" if math.isinf(pace) else f"{pace:g} per second")

    def nudge(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def _announce(self, step: int) -> None:
        self.show_pace(PACES[step])
        self.pace_chosen.emit(PACES[step])
