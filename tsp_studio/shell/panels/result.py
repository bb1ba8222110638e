"""Shows the best result so far, and the way to export it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from tsp_studio.shell.widgets import STRETCH, button, column, label, menu_button, row, show_text


class ResultPanel(QFrame):
    def __init__(self, export_menu: QMenu, show_record: Callable[[], None]) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self.heading = label(role="muted")
        self.figure = label(role="figure", wrap=True)
        self.details = label(role="muted", wrap=True)
        self.fault = label(role="error", wrap=True)
        for text in (self.figure, self.details):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.record = button("", show_record)
        self.record.setToolTip("An earlier run found something better. Click to bring it back.")
        self.export = menu_button("Export", export_menu)
        top = row(self.heading, STRETCH, self.export)
        parts = top, self.figure, self.details, self.fault, self.record
        self._layout = column(*parts, margin=12, spacing=3)
        self.setLayout(self._layout)
        self.record.hide()

    def add(self, part: QWidget) -> None:
        """Add something of a kind's own under the details."""
        self._layout.insertWidget(3, part, alignment=Qt.AlignmentFlag.AlignLeft)

    def show_result(
        self, heading: str, figure: str = "", details: str = "", fault: str = ""
    ) -> None:
        self.heading.setText(heading)
        self.figure.setText(figure or "–")
        show_text(self.details, details)
        show_text(self.fault, fault)
        self.export.setEnabled(bool(figure))

    def show_record(self, figure: str) -> None:
        self.record.setText(f"Earlier best: {figure}")
        self.record.setVisible(bool(figure))
