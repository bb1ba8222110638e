"""Shows the Help menu's two messages."""

from PySide6.QtWidgets import QMessageBox, QWidget

from tsp_core import __version__

_GESTURES = {
    "Everywhere": {
        "Space": "run or pause",
        "F7, F8": "one generation, and reset",
        "Drag along the curve, Alt+Left": "see an earlier generation; Run goes on from there",
        "Ctrl+I": "look inside: the population, and the birth of a child",
        "Ctrl+1 to Ctrl+4": "switch workspace",
        "Drag, wheel, Ctrl+0": "pan, zoom, and fit everything in",
        "Ctrl+V": "paste cells from a spreadsheet",
    },
    "Route": {
        "Click, drag a city": "add or select a city, and move it",
        "Shift+drag, Shift+click": "select several cities",
        "Right-click a city": "remove it, or start or end there",
        "Right-click two selected": "lock or forbid the leg between them",
        "Insert, Delete": "add a stop, and remove the selected ones",
    },
    "Function and formula fit": {
        "Click, arrow keys": "pick a point of a front, or a formula by its size",
        "Click, right-click": "add a point to fit, and remove one",
    },
}


def _show(parent: QWidget, title: str, markup: str) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, markup, parent=parent)
    box.finished.connect(box.deleteLater)
    box.open()


def show_guide(parent: QWidget) -> None:
    rows = ""
    for place, gestures in _GESTURES.items():
        rows += f"<tr><td><h3>{place}</h3></td></tr>"
        rows += "".join(
            f"<tr><td><b>{how}</b></td><td>{what}</td></tr>" for how, what in gestures.items()
        )
    _show(
        parent,
        "Mouse and keys",
        f'<table cellspacing="6" style="white-space: nowrap">{rows}</table>',
    )


def show_about(parent: QWidget) -> None:
    _show(
        parent,
        "About TSP Studio",
        f"<h3>TSP Studio {__version__}</h3><p>Watch evolution find shortest routes and best"
        " designs.</p><p>Map outlines: Natural Earth, public domain.</p>",
    )
