"""Provides a small editor for Python, which indents, colours, and marks the line of an error."""

import keyword
import re

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QKeySequence,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTextEdit

from tsp_studio.shell.theme import faded, theme

_INDENT = "    "
# Each group is named after its colour.
_TOKENS = re.compile(
    rf"""(?P<muted>#.*)|(?P<green>"{{3}}.*|"[^"]*"|'[^']*')"""
    rf"|(?P<accent>\b(?:{'|'.join(keyword.kwlist)})\b)|(?P<purple>\b\d[\d.]*)"
)


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in _TOKENS.finditer(text):
            color = QColor(getattr(theme.colors, token.lastgroup or "text"))
            self.setFormat(token.start(), len(token[0]), color)


class CodeEdit(QPlainTextEdit):
    save_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Python code")
        self._highlighter = _Highlighter(self.document())
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(QApplication.font().pointSizeF())
        self.setFont(font)
        self._highlighter.rehighlight()

    def mark_line(self, number: int | None) -> None:
        marks = []
        if number is not None:
            mark, look = QTextEdit.ExtraSelection(), QTextCharFormat()
            look.setBackground(faded(theme.colors.red, 0.25))
            look.setProperty(QTextFormat.Property.FullWidthSelection, True)
            mark.format, mark.cursor = (
                look,
                QTextCursor(self.document().findBlockByNumber(number - 1)),
            )
            marks.append(mark)
        self.setExtraSelections(marks)

    def event(self, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if is_key and event.matches(QKeySequence.StandardKey.Save):  # type: ignore[attr-defined]
            event.accept()  # here it saves the code, and not the project
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor, key = self.textCursor(), event.key()
        before = cursor.block().text()[: cursor.positionInBlock()]
        if event.matches(QKeySequence.StandardKey.Save):
            self.save_requested.emit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            indent = before[: len(before) - len(before.lstrip())]
            self.insertPlainText(f"\n{indent}{_INDENT * before.rstrip().endswith(':')}")
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._shift(key == Qt.Key.Key_Tab)
        elif key == Qt.Key.Key_Backspace and before.isspace() and not cursor.hasSelection():
            for _ in range((len(before) - 1) % len(_INDENT) + 1):
                cursor.deletePreviousChar()
        elif key == Qt.Key.Key_Escape:  # Tab indents, so this is the keyboard's way out
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def _shift(self, is_inwards: bool) -> None:
        cursor, document = self.textCursor(), self.document()
        ends = cursor.selectionStart(), cursor.selectionEnd() - cursor.hasSelection()
        first, last = (document.findBlock(each).blockNumber() for each in ends)
        cursor.beginEditBlock()
        for block in map(document.findBlockByNumber, range(first, last + 1)):
            line = QTextCursor(block)
            if is_inwards:
                line.insertText(_INDENT)
            for _ in range(
                0 if is_inwards else len(block.text()[:4]) - len(block.text()[:4].lstrip())
            ):
                line.deleteChar()
        cursor.endEditBlock()
