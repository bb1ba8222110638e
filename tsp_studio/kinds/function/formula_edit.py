"""Provides a box for formulas that marks an error where it is."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from tsp_studio.shell.theme import faded, theme
from tsp_studio.shell.widgets import column, label, named, show_text

_MOST_LINES = 6


class _Box(QPlainTextEdit):
    def __init__(self, is_multiline: bool) -> None:
        super().__init__(tabChangesFocus=True)
        self._is_multiline = is_multiline
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        lines = min(max(int(self.document().size().height()), 2), _MOST_LINES)
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 13)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_multiline or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)


class FormulaEdit(QWidget):
    edited = Signal()

    def __init__(self, name: str, example: str, is_multiline: bool = False) -> None:
        super().__init__()
        self.box = named(_Box(is_multiline), name)
        self.box.setPlaceholderText(example)
        self.box.textChanged.connect(self.edited)
        self.error = label(role="error", wrap=True)
        self.setLayout(column(self.box, self.error, spacing=3))
        self.error.hide()

    @property
    def text(self) -> str:
        return self.box.toPlainText()

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.blockSignals(True)
            self.box.setPlainText(text)
            self.blockSignals(False)

    def show_error(self, message: str = "", position: int | None = None) -> None:
        show_text(self.error, message[:1].upper() + message[1:])
        marks = []
        if position is not None and self.text:
            mark = QTextEdit.ExtraSelection()
            cursor, look = self.box.textCursor(), QTextCharFormat()
            cursor.setPosition(min(position, len(self.text) - 1))
            cursor.movePosition(
                QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor
            )
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(QColor(theme.colors.red))
            look.setBackground(faded(theme.colors.red, 0.3))
            mark.cursor, mark.format = cursor, look
            marks.append(mark)
        self.box.setExtraSelections(marks)
