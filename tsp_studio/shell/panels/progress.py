"""Shows the convergence curve with its key."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from tsp_studio.shell.plots.curve import Curve
from tsp_studio.shell.theme import faded, theme
from tsp_studio.shell.widgets import (
    by_keyboard,
    column,
    key_markup,
    named,
    row,
    screen_only,
)


class ProgressPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curve, self._bound_name = Curve(), ""
        self.log_action = QAction("&Logarithmic curve", self, checkable=True)
        self.log_action.setShortcut("Ctrl+L")
        self.log_action.toggled.connect(self.curve.set_logarithmic)
        self._key = named(
            QLabel(),
            "Key",
            "The best result so far, and the population's mean and standard deviation.",
        )
        self._key.setMinimumWidth(1)
        self._key.setWordWrap(True)
        self.header = row(self._key)
        self.header.setStretch(0, 1)
        self.add_switch("Log scale", self.log_action)
        self.header.setContentsMargins(12, 3, 10, 3)
        self.setLayout(column(self.header, self.curve, spacing=0))
        theme.changed.connect(self._restyle)
        self.show_key("")

    def add_switch(self, text: str, action: QAction) -> None:
        box = screen_only(by_keyboard(QCheckBox(text)))
        box.toggled.connect(action.setChecked)
        action.toggled.connect(box.setChecked)
        self.header.addWidget(box)

    def show_bound(self, bound: float | None, name: str = "Lower bound") -> None:
        self.curve.bound, self._bound_name = bound, name
        self.curve.show_run(self.curve.snapshot)
        self._restyle()

    def show_key(self, curve_label: str) -> None:
        self._curve_label = curve_label
        self._restyle()

    def _restyle(self) -> None:
        colors = theme.colors
        band = faded(colors.orange, 0.35)
        marks = [
            (colors.accent, "━", "Best"),
            (colors.orange, "─", "Mean"),
            (band.name(band.NameFormat.HexArgb), "█", "Spread"),
        ]
        marks += [(colors.green, "┅", self._bound_name)] * (self.curve.bound is not None)
        if self._curve_label:
            marks = [(colors.accent, "━", self._curve_label)]
        key = key_markup(marks)
        self._key.setText(
            f'{key} &nbsp; <span style="color:{colors.muted}">by&nbsp;generation</span>'
        )
