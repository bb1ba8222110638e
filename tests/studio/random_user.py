"""Someone who works every control of the window, in no sensible order."""

import random
import shutil
import sys

from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

from tests.support import FIXTURES, ROOT, SAMPLES

TEXTS = {
    "Objective": [
        "x^2",
        "sin(x)*y",
        "sum(x[i]^2)",
        "log(x)",
        "1/0",
        "x +",
        "",
        "a*b - c",
        "3",
        "loss",
        "if(x < 1, x, y)",
    ],
    "Constraints": ["x + y <= 1", "x*y = 2", "x >= 100", "x1 + x2 >= 1", "x <", ""],
    "Settings": ["population=10,20", "population=1", "nonsense", ""],
    "Model": ["a*x + b", "a*exp(-b/T)", "a*(", ""],
    "Python": ["def crossover(a, b, rng): return b", "def mutation(g, r): g[0] = g[1]", "def ("],
    "": [
        "",
        "0",
        "1",
        "2",
        "7",
        "40",
        "0.5",
        "-3",
        "1e999",
        "<b>Depot</b>",
        "8:00-12:00",
        "log",
        "a, b",
    ],
}
PASTED = [
    "x\ty\n1\t2\n30\t4\n5\t60",
    "name,lat,lon\nA,48.1,11.5\nB,-33,179.9",
    "1.5 2.5\n3 4.1",
    "?",
    "item,weight,value\na,3,4\nb,5,9\nc,2,1",
]
ANSWERS = [
    f'"{sys.executable}" -S -c "print({{x}}**2)"',
    "A C B D E F G H",
    "11100\n00011",
    "1.5 -2",
    "",
]
FILES = {
    "model.py": "def model(a, b):\n    assert a < 4\n    return {'loss': a * a + b, 'size': b}",
    "addresses.csv": "name,address\nA,Aleksanterinkatu 15\nB,Mikonkatu\nC,Kaivokatu 1\nD,Nowhere 1",
    "vans.csv": "name,capacity,shift\nSmall,20,08:00-12:00\nLarge,90,09:00-17:00",
    "day.csv": "name,x,y,load,hours\nDepot,0,0,0,\nA,3,4,5,8-9\nB,9,1,7,10-12\nC,5,8,90,\nD,1,7,2,",
}


def entries_of(menu):
    for entry in menu.actions():
        if entry.isEnabled() and entry.isVisible() and not entry.isSeparator():
            inner = entry.menu()
            yield from entries_of(inner) if inner else [entry]


class RandomUser:
    """Each method does one thing, and says what."""

    def __init__(self, seed, folder):
        self.rng, self.folder = random.Random(seed), folder
        self.window = None
        shutil.copytree(FIXTURES, folder, dirs_exist_ok=True)  # an open project may be saved over
        shutil.copy(ROOT / "resources" / "maps" / "Helsinki streets.osm.pbf", folder)
        Image.radial_gradient("L").save(folder / "picture.png")
        for name, text in FILES.items():
            (folder / name).write_text(text)

    def some_file(self, filters=""):
        """Mostly one that a file dialog would offer."""
        files = sorted([*SAMPLES.glob("*.csv"), *self.folder.glob("*.*")])
        offered = [each for each in files if each.suffix in filters]
        return self.rng.choice(offered if offered and self.rng.random() < 0.8 else files)

    def act(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QPrintDialog):  # it is Qt's own, and could reach a real printer
            dialog.reject()
            return "cancel printing"
        if dialog:
            return self.use_control(dialog) if self.rng.random() < 0.7 else self.leave(dialog)
        weights = {
            self.use_toolbar: 22,
            self.use_menu: 14,
            self.use_control: 30,
            self.use_picture: 14,
            self.undo_or_redo: 6,
            self.switch: 3,
            self.open_file: 2,
            self.open_example: 2,
            self.paste: 1,
            self.wait: 8,
        }
        return self.rng.choices(list(weights), weights.values())[0]()

    def leave(self, dialog: QDialog):
        buttons = [each for each in dialog.findChildren(QAbstractButton) if each.isVisible()]
        self.rng.choice(buttons).click()
        return "answer a dialog"

    def _trigger(self, entries):
        entry = self.rng.choice(entries)
        entry.trigger()
        return entry.text()

    def use_toolbar(self):
        menus = self.window.menus
        return self._trigger([menus.run] * 5 + [menus.pause, menus.step] * 2 + [menus.reset])

    def use_menu(self):
        entries = list(entries_of(self.window.menuBar()))
        return self._trigger([entry for entry in entries if entry.text() != "&Quit"])

    def undo_or_redo(self):
        return self._trigger([self.window.menus.undo] * 2 + [self.window.menus.redo])

    def switch(self):
        title = self.rng.choice(list(self.window.menus.switcher.buttons))
        self.window.menus.switcher.buttons[title].click()
        return f"switch to {title}"

    def open_file(self):
        self.window.documents.open(path := self.some_file(), preview=self.rng.random() < 0.3)
        return f"open {path.name}"

    def open_example(self):
        """The lessons and exercises are in the menus, but these would come up too seldom."""
        name = self.rng.choice(["Helsinki deliveries", "Helsinki streets"])
        self.window.spaces.switch_to("Route")
        self.window.space.open_sample(SAMPLES / f"{name}.csv")
        return f"open the example {name}"

    def paste(self):
        self.window.documents.paste(text := self.rng.choice(PASTED))
        return f"paste {text!r}"

    def wait(self):
        QTest.qWait(self.rng.choice([5, 20, 60, 320]))
        return "wait"

    def _usable(self, parent, kinds):
        return [
            each
            for each in parent.findChildren(QWidget)
            if isinstance(each, kinds)
            and each.isVisible()
            and each.isEnabled()
            and each.accessibleName() != "Scheduler"  # or it would try to connect
        ]

    def use_picture(self):
        if not (views := self._usable(self.window.space, QGraphicsView)):
            return self.wait()
        rng, view = self.rng, self.rng.choice(views)
        surface, left = view.viewport(), Qt.MouseButton.LeftButton
        start, end = (
            QPoint(rng.randrange(surface.width()), rng.randrange(surface.height())) for _ in "ab"
        )
        if len(getattr(view, "points", [])) and hasattr(view, "pixel_of") and rng.random() < 0.5:
            start = view.pixel_of(rng.randrange(len(view.points)))
        end = rng.choice([start, end])
        keys = rng.choice(
            [Qt.KeyboardModifier.NoModifier] * 3 + [Qt.KeyboardModifier.ShiftModifier]
        )
        QTest.mousePress(surface, left, keys, start)
        QTest.mouseMove(surface, end)
        QTest.mouseRelease(surface, left, keys, end)
        return f"drag in {type(view).__name__} from {start.toTuple()} to {end.toTuple()}"

    def use_control(self, parent=None):
        kinds = (
            QAbstractButton,
            QSlider,
            QComboBox,
            QLineEdit,
            QPlainTextEdit,
            QTableView,
            QTabBar,
        )
        rng = self.rng
        control = rng.choice(self._usable(parent or self.window.space, kinds))
        name = control.accessibleName() or getattr(control, "text", str)()
        match control:
            case QAbstractButton() if isinstance(menu := getattr(control, "menu", str)(), QMenu):
                return self._trigger(entries) if (entries := list(entries_of(menu))) else name
            case QAbstractButton():
                control.click()
            case QSlider():
                control.setValue(value := rng.randint(control.minimum(), control.maximum()))
                name += f" {value}"
            case QComboBox() if control.count():
                control.setCurrentIndex(rng.randrange(control.count()))
                name += f" {control.currentText()}"
                control.activated.emit(control.currentIndex())
            case QTabBar():
                control.setCurrentIndex(rng.randrange(control.count()))
            case QTableView():
                name += self._use_table(control)
            case QLineEdit() | QPlainTextEdit():
                name += self._type(control, name)
        return f"{type(control).__name__} {name}"

    def _type(self, box, name):
        text = self.rng.choice(TEXTS.get(name.split(" ")[0], TEXTS[""]))
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Backspace)
        QTest.keyClicks(box, text)
        if isinstance(box, QLineEdit):
            QTest.keyClick(box, Qt.Key.Key_Return)
        return f" {text!r}"

    def _use_table(self, table):
        model, rng = table.model(), self.rng
        if model.rowCount() == 0:
            return ""
        cell = model.index(rng.randrange(model.rowCount()), rng.randrange(model.columnCount()))
        table.setCurrentIndex(cell)
        if rng.random() < 0.6:
            return f" row {cell.row()}"
        if cell.flags() & Qt.ItemFlag.ItemIsEditable:
            model.setData(cell, text := rng.choice(TEXTS[""]), Qt.ItemDataRole.EditRole)
            return f" cell {cell.row()}, {cell.column()} {text!r}"
        table.activated.emit(cell)
        return f" open row {cell.row()}"
