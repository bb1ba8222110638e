"""Tells the user what to do with an empty canvas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tsp_studio.shell.widgets import STRETCH, column, label, row


class Invitation:
    """Words and buttons lie over a canvas. Clicks beside the buttons reach the canvas."""

    def __init__(self, canvas: QWidget, title: str, text: str, *buttons: QWidget) -> None:
        labels = [label(title, "title"), label(text, "muted", wrap=True)]
        for part in labels:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.buttons = buttons
        self._parts = [*labels, *buttons]
        canvas.setLayout(
            column(
                STRETCH, *labels, row(STRETCH, *buttons, STRETCH), STRETCH, margin=24, spacing=12
            )
        )

    def set_visible(self, visible: bool) -> None:
        for part in self._parts:
            part.setVisible(visible)
