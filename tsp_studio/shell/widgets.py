"""Provides small parts that every panel uses."""

import html
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tsp_core.tables.writing import csv_text
from tsp_studio.shell.theme import set_icon, set_role

Box = TypeVar("Box", bound=QBoxLayout)
W = TypeVar("W", bound=QWidget)
STRETCH = None
Part = QWidget | QLayout | None


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label that never reads its text as markup."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(1)  # or one long word would widen its panel
    return widget


def named(widget: W, name: str, tip: str = "") -> W:
    """Give a control the name that a screen reader says, and perhaps a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))
    return widget


def by_keyboard(widget: W) -> W:
    """Only Tab gives it the focus, so that after a click, Space still runs and pauses."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def screen_only(widget: W) -> W:
    """Keep a control out of exported pictures. Its place stays empty there."""
    widget.setProperty("screen_only", True)
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
    return widget


def is_screen_only(widget: QWidget) -> bool:
    return bool(widget.property("screen_only"))


def order_tabs(panes: Iterable[QWidget]) -> None:
    """Make Tab go through each pane as one reads it, whenever its controls were made."""
    controls: list[QWidget] = []
    for pane in panes:
        places = {
            each: each.mapTo(pane, each.rect().center())
            for each in pane.findChildren(QWidget)
            if each.isVisible()
            and each.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not each.focusProxy()
        }
        controls += sorted(places, key=lambda each: (places[each].y() // 8, places[each].x()))
    for first, second in itertools.pairwise(controls):
        QWidget.setTabOrder(first, second)


def show_text(widget: QLabel, text: str) -> None:
    """A label without text takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def tooltip(text: str) -> str:
    """Turn plain text into a tooltip that wraps."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def key_markup(marks: Iterable[tuple[str, str, str]]) -> str:
    """Write the key of a picture from colours, their marks and their meanings."""
    return " &nbsp; ".join(
        f'<span style="color:{color}">{mark}</span>&nbsp;{html.escape(text).replace(" ", "&nbsp;")}'
        for color, mark, text in marks
    )


def menu_text(text: str) -> str:
    return " ".join(text.split()).replace("&", "&&")


def _filled(layout: Box, parts: Iterable[Part], margin: int, spacing: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is not None:
            layout.addWidget(part)
    return layout


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holder(layout))
    return area


class _Table(QTableView):
    """Copies whole rows with their headings: those selected if there are several, or else all."""

    resized = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        model, role = self.model(), Qt.ItemDataRole.EditRole
        rows = sorted({index.row() for index in self.selectionModel().selectedIndexes()})
        columns = range(model.columnCount())
        text = csv_text(
            [model.headerData(each, Qt.Orientation.Horizontal) for each in columns],
            (
                [model.index(line, each).data(role) for each in columns]
                for line in (rows if len(rows) > 1 else range(model.rowCount()))
            ),
            separator="\t",
        )
        QGuiApplication.clipboard().setText(text.removeprefix("\ufeff"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.resized.emit()


def plain_table(name: str, model: QAbstractItemModel) -> _Table:
    table = named(_Table(showGrid=False, wordWrap=False), name)
    table.setModel(model)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 7)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    header.setSectionsClickable(False)
    return table


def action(
    parent: QObject, text: str, slot: Callable[[], Any], shortcut: Any = None, icon: str = ""
) -> QAction:
    made = QAction(text, parent)
    made.triggered.connect(lambda: slot())
    if isinstance(shortcut, QKeySequence.StandardKey):
        made.setShortcuts(shortcut)
    elif shortcut:
        made.setShortcut(QKeySequence(shortcut))
    if icon:
        set_icon(made, icon)
        made.setIconVisibleInMenu(False)
    return made


def button(text: str, slot: Callable[[], Any], role: str = "") -> QPushButton:
    made = by_keyboard(QPushButton(text, autoDefault=True))
    made.setProperty("role", role)
    made.clicked.connect(lambda: slot())
    return made


def icon_button(symbol: str, tip: str, slot: Callable[[], Any]) -> QToolButton:
    made = named(by_keyboard(QToolButton()), tip, tip)
    made.setProperty("role", "flat")
    set_icon(made, symbol, "muted")
    made.clicked.connect(lambda: slot())
    return made


def menu_button(text: str, menu: QMenu, role: str = "") -> QPushButton:
    made = named(by_keyboard(QPushButton(f"{text} ▾", autoDefault=True)), text)
    made.setProperty("role", role)
    made.setMenu(menu)
    return made


class _WheelGuard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and not watched.hasFocus():  # type: ignore[attr-defined]
            event.ignore()
            return True
        return False


def ignore_passing_wheel(widget: QWidget) -> None:
    """Scrolling a panel must not turn the controls that pass under the pointer."""
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_WheelGuard(widget))


class Choice(QComboBox):
    """This drop-down list holds values with labels. `chosen` comes from the user alone."""

    chosen = Signal(object)

    def __init__(self, name: str, options: dict[Any, str] | None = None) -> None:
        super().__init__(minimumContentsLength=6)
        named(self, name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        ignore_passing_wheel(self)
        self.set_options(options or {})
        self.activated.connect(self._announce)

    def set_options(self, options: dict[Any, str]) -> None:
        self.values = list(options)
        self.clear()
        self.addItems(list(options.values()))

    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self.values.index(value) if value in self.values else -1)

    def _announce(self) -> None:
        self.chosen.emit(self.value())


class Segments(QWidget):
    """A row of buttons of which at most one is down."""

    chosen = Signal(str)

    def __init__(self, tips: dict[str, str]) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self.buttons = {
            name: named(button(name, lambda: None), name, tip) for name, tip in tips.items()
        }
        parts = list(self.buttons.values())
        for part in parts:
            part.setCheckable(True)
            part.setProperty("role", "segment")
            self._group.addButton(part)
        parts[0].setProperty("edge", "left")
        parts[-1].setProperty("edge", "right")
        self._group.buttonClicked.connect(self._announce)
        self.setLayout(row(*parts, spacing=0))

    def select(self, name: str | None) -> None:
        self._group.setExclusive(False)
        for own_name, part in self.buttons.items():
            part.setChecked(own_name == name)
        self._group.setExclusive(True)

    def _announce(self, part: QPushButton) -> None:
        self.chosen.emit(part.text())


class Banner(QFrame):
    """A banner shows a message above the canvas, with buttons for what can be done about it."""

    def __init__(self, is_lasting: bool = False) -> None:
        super().__init__()
        self._after_offer = self.show if is_lasting else self.hide
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offers: dict[str, QPushButton] = {}
        self._row = row(self.message, icon_button("close", "Dismiss", self.hide))
        self._row.setContentsMargins(14, 6, 6, 6)
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        self.hide()

    def tell(self, text: str, offers: Mapping[str, Callable[[], Any]] | None = None) -> None:
        set_role(self, "note")
        self.message.setText(text)
        for old in self.offers.values():
            old.hide()
            old.deleteLater()
        self.offers = {name: button(name, self._after_offer) for name in offers or {}}
        for name, remedy in (offers or {}).items():
            self.offers[name].clicked.connect(lambda _=False, remedy=remedy: remedy())
            self._row.insertWidget(self._row.count() - 1, self.offers[name])
        self.setVisible(bool(text))

    def clear_fault(self) -> None:
        if self.property("role") == "fault":
            self.hide()

    def fail(self, error: object) -> None:
        self.tell(str(error))
        set_role(self, "fault")
