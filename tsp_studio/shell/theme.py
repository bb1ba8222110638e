"""Makes light and dark looks from one colour-blind-safe palette (Okabe and Ito)."""

from dataclasses import asdict, dataclass

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget


@dataclass(frozen=True)
class Colors:
    window: str
    field: str
    canvas: str
    border: str
    hover: str
    text: str
    muted: str
    accent: str
    on_accent: str
    orange: str
    green: str
    red: str
    purple: str
    sea: str
    land: str
    coast: str
    water: str  # this and the next four are for street maps
    path: str
    street: str
    main: str
    motorway: str

    @property
    def series(self) -> list[str]:
        return [self.accent, self.orange, self.green, self.purple, self.red, self.muted]

    def of_vehicle(self, index: int) -> str:
        """Return one of the series, and after those, hues that are spread by the golden angle."""
        if index < 5:
            return self.series[index]
        is_dark = QColor(self.canvas).lightness() < 128
        return QColor.fromHslF((0.62 + 0.382 * index) % 1, 0.55, 0.66 if is_dark else 0.42).name()


LIGHT = Colors(
    window="#f3f5f8",
    field="#ffffff",
    canvas="#ffffff",
    border="#d0d6de",
    hover="#e3e9f0",
    text="#1c2128",
    muted="#59636e",
    accent="#0072b2",
    on_accent="#ffffff",
    orange="#d98f00",
    green="#00875f",
    red="#c44e00",
    purple="#b85c8f",
    sea="#e4eff7",
    land="#fbfaf5",
    coast="#bcc6cc",
    water="#b9d9ee",
    path="#ddd8cb",
    street="#d5d8dd",
    main="#ecd6a6",
    motorway="#e9b9a3",
)
DARK = Colors(
    window="#20252c",
    field="#2b313a",
    canvas="#14171c",
    border="#3d4551",
    hover="#343c47",
    text="#e6e9ee",
    muted="#9ba5b1",
    accent="#56b4e9",
    on_accent="#0c1116",
    orange="#e69f00",
    green="#2fc497",
    red="#ff8a4c",
    purple="#dc8fba",
    sea="#111820",
    land="#232a31",
    coast="#434f5b",
    water="#15293b",
    path="#323a42",
    street="#3f4853",
    main="#5c5643",
    motorway="#684d42",
)

_LARGE_TEXT = 1.35
_STYLE = """
QToolBar {{ background: {window}; border: 0; border-bottom: 1px solid {border}; padding: 2px 6px;
    spacing: 4px; }}
QStatusBar {{ border-top: 1px solid {border}; color: {muted}; }}
QStatusBar::item {{ border: 0; }}
QSplitter::handle {{ background: {border}; }}
QPushButton, QToolButton {{ background: {field}; border: 1px solid {border}; border-radius: 5px;
    padding: 5px 9px; }}
QToolBar QToolButton, QToolButton[role="flat"] {{ background: transparent;
    border-color: transparent; }}
QToolButton[role="flat"] {{ padding: 3px; }}
QFileDialog QToolButton {{ padding: 0; background: #d5d9de; }}
QPushButton:hover, QToolButton:hover {{ background: {hover}; }}
QPushButton:focus, QToolButton:focus {{ border-color: {text}; }}
QPushButton:disabled, QToolButton:disabled {{ color: {muted}; }}
QPushButton::menu-indicator, QToolButton::menu-indicator {{ width: 0; image: none; }}
QPushButton:checked, *[role="primary"]:enabled, QToolBar *[role="primary"]:enabled,
QDialog QPushButton:default:enabled {{ background: {accent}; color: {on_accent}; }}
QPushButton[role="link"] {{ background: transparent; border-color: transparent; color: {accent};
    padding: 1px 0; }}
QPushButton[role="link"]:focus {{ border-bottom-color: {accent}; }}
QPushButton[role="segment"] {{ border-radius: 0; padding: 5px 10px; }}
QPushButton[edge="left"] {{ border-top-left-radius: 5px; border-bottom-left-radius: 5px; }}
QPushButton[edge="right"] {{ border-top-right-radius: 5px; border-bottom-right-radius: 5px; }}
QSlider {{ min-height: 18px; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {accent}; width: 14px; margin: -5px 0;
    border-radius: 7px; }}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {muted}; border-radius: 2px;
    background: {field}; width: 12px; height: 12px; }}
QCheckBox:focus {{ color: {accent}; background: {hover}; }}
QCheckBox::indicator:unchecked:focus {{ border-color: {accent}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="error"] {{ color: {red}; }}
QLabel[role="hint"] {{ background: {text}; color: {canvas}; border-radius: 5px;
    padding: 5px 10px; }}
QLabel[role="figure"] {{ font-size: 19pt; font-weight: 600; }}
QLabel[role="title"] {{ font-size: 15pt; font-weight: 600; }}
QFrame[role="note"], QFrame[role="fault"] {{ background: {hover};
    border-left: 4px solid {accent}; }}
QFrame[role="fault"] {{ border-left-color: {red}; }}
QFrame[role="pointer"] {{ border: 3px solid {orange}; border-radius: 4px; }}
QFrame[role="footer"] {{ border-top: 1px solid {border}; }}
QTableView, QListView, QPlainTextEdit {{ border: 1px solid {border}; }}
QHeaderView::section {{ background: {window}; color: {muted}; border: 0; padding: 3px 4px; }}
QToolTip {{ background: {field}; color: {text}; border: 1px solid {border}; padding: 4px; }}
"""


class Theme(QObject):
    changed = Signal()
    CHOICES = ("System", "Light", "Dark")

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT
        self.choice, self.is_large, self._text_scale = "System", False, 1.0

    def apply(self, choice: str) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.choice = choice
        self.colors = DARK if choice == "Dark" or (choice == "System" and system_is_dark) else LIGHT
        style, scale = _STYLE.format(**asdict(self.colors)), _LARGE_TEXT if self.is_large else 1.0
        if app.styleSheet() == style and scale == self._text_scale:
            return
        app.setStyleSheet("")  # Qt replaces one sheet by another far more slowly
        if scale != self._text_scale:
            font = app.font()
            font.setPointSizeF(font.pointSizeF() * scale / self._text_scale)
            app.setFont(font)
            self._text_scale = scale
        app.setPalette(_palette(self.colors))
        app.setStyleSheet(style)
        for window in app.topLevelWidgets():
            owners: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
            for owner in owners + window.findChildren(QAbstractButton):
                if owner.property("symbol"):
                    set_icon(owner, *owner.property("symbol").split())
        self.changed.emit()

    def follow_system(self) -> None:
        self.apply(self.choice)


theme = Theme()


def set_icon(owner: QAction | QAbstractButton, symbol: str, color: str = "text") -> None:
    """Give a Material Design icon that changes with the theme. `color` is a field of Colors."""
    colors = theme.colors
    owner.setProperty("symbol", f"{symbol} {color}")
    owner.setIcon(
        qtawesome.icon(f"mdi6.{symbol}", color=getattr(colors, color), color_disabled=colors.coast)
    )


def set_role(widget: QWidget, role: str) -> None:
    """Choose among the looks in the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def faded(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def _palette(colors: Colors) -> QPalette:
    palette, role = QPalette(QColor(colors.field), QColor(colors.window)), QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, color in (
        (texts, colors.text),
        ((role.Base, role.ToolTipBase), colors.field),
        ((role.AlternateBase,), colors.window),
        ((role.Highlight, role.Link, role.Accent), colors.accent),
        ((role.HighlightedText,), colors.on_accent),
        ((role.PlaceholderText,), colors.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(colors.muted, 0.6))
    return palette
