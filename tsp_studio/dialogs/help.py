"""The Help menu's two messages."""

from PySide6.QtWidgets import QMessageBox, QWidget

from tsp_core import __version__

_GESTURES = {
    "Click": "add a city, or select one",
    "Drag a city": "move it, with the others that are selected",
    "Drag elsewhere, wheel": "pan and zoom; Ctrl+0 fits everything in",
    "Shift+drag, Shift+click": "select several cities",
    "Right-click a city": "remove it, or start or end there",
    "Right-click two selected": "lock or forbid the leg between them",
    "Delete": "remove the selected cities",
    "Ctrl+V": "paste cells from a spreadsheet",
    "Drag along the curve": "see an earlier generation; Run goes on from there",
    "Ctrl+I": "look inside: the population, and the birth of a child",
    "Space": "run or pause",
    "F7, F8": "one generation, and reset",
}


def _show(parent: QWidget, title: str, markup: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, markup, parent=parent)
    box.finished.connect(box.deleteLater)
    box.open()


def show_guide(parent: QWidget) -> None:
    rows = "".join(
        f"<tr><td><b>{how}</b></td><td>{what}</td></tr>" for how, what in _GESTURES.items()
    )
    _show(parent, "Mouse and keys", f'<table cellspacing="8">{rows}</table>')


def show_about(parent: QWidget) -> None:
    _show(
        parent,
        "About TSP Studio",
        f"<h3>TSP Studio {__version__}</h3><p>Watch evolution find shortest routes and best"
        " designs.</p><p>Map outlines: Natural Earth, public domain.</p>",
    )
