"""Hands the result on display to its drivers: as files, on paper, as links and as QR codes."""

import functools
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from tsp_core.engine.registry import find_kind
from tsp_core.errors import counted
from tsp_core.kinds.tour.formats.drawing import Paper, svg_text
from tsp_core.kinds.tour.formats.exporting import ROUTE_FORMATS
from tsp_core.kinds.tour.formats.map_links import (
    APP_WAYPOINTS,
    BROWSER_WAYPOINTS,
    MapLink,
    links_message,
    map_links,
    qr_png,
)
from tsp_core.kinds.tour.formats.sheet import Sheet, sheets_of
from tsp_studio.shell.panels.settings_form import SettingsForm
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.widgets import STRETCH, action, button, column, label, row


class RouteExports(QObject):
    def __init__(
        self, space: SearchWorkspace[Any], canvas: QWidget, result: Callable[[], Any]
    ) -> None:
        """`result` gives the result on display, or None if the user does not want it exported."""
        super().__init__(space)
        self._space, self._canvas, self._result = space, canvas, result
        self.dialog: Any = None
        self.paper = Paper()
        self.print_action = action(
            self, "&Print the driver's sheet…", self.print, QKeySequence.StandardKey.Print
        )
        self.files: dict[str, QAction] = {}
        self._links = [
            *(
                action(
                    self, f"Copy map links for {where}", functools.partial(self.copy_links, count)
                )
                for where, count in (
                    ("a phone", BROWSER_WAYPOINTS),
                    ("the Maps app (fewer links)", APP_WAYPOINTS),
                )
            ),
            action(self, "Map links as QR codes…", self.show_codes),
        ]
        menu = space.export_menu
        menu.addActions(
            [self.print_action, action(self, "Driver's sheet (.pdf)…", self.export_pdf)]
        )
        for suffix, kind in ROUTE_FORMATS.items():
            self.add_format(suffix, kind.label)
            if suffix == ".svg":
                menu.addAction(
                    action(self, "Line drawing for a plotter (.svg)…", self.ask_for_paper)
                )
            if suffix == ".html":
                menu.addActions(self._links)
                menu.addSeparator()

    def add_format(self, suffix: str, name: str) -> None:
        entry = action(self, f"{name} ({suffix})…", functools.partial(self.export, suffix))
        self.files[suffix] = entry
        self._space.export_menu.addAction(entry)

    def show_problem(self, problem: Any) -> None:
        formats = find_kind(problem.kind).exports
        for suffix, entry in self.files.items():
            entry.setVisible(suffix in formats and formats[suffix].applies(problem))
        for entry in self._links:
            entry.setVisible(formats[".txt"].applies(problem))

    def export(self, suffix: str) -> None:
        if (result := self._result()) is None:
            return
        if suffix == ".png":
            self._space.exporter.export_picture("route", self._canvas)
        else:
            render = self._space.session.document.kind.exports[suffix].render
            self._space.exporter.export("route", suffix, lambda: render(result))

    def ask_for_paper(self) -> None:
        self.dialog = dialog = QDialog(self._space)
        dialog.setWindowTitle("Line drawing")
        form = SettingsForm()

        def choose(name: str, value: Any) -> None:
            self.paper = self.paper.changed({name: value})

        def export() -> None:
            if (result := self._result()) is not None:
                self._space.exporter.export(
                    "route", ".svg", lambda: svg_text(result.trips, self.paper)
                )

        form.show_settings(self.paper)
        form.edited.connect(choose)
        buttons = row(STRETCH, button("Export…", dialog.accept), button("Cancel", dialog.reject))
        dialog.setLayout(column(form, buttons, margin=16, spacing=14))
        dialog.setMinimumWidth(18 * dialog.fontMetrics().height())
        dialog.accepted.connect(export)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def export_pdf(self) -> None:
        from tsp_studio.kinds.tour.printing import pdf_of

        if (result := self._result()) is not None:
            self._space.exporter.export("route", ".pdf", lambda: pdf_of(sheets_of(result.trips)))

    def print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        from tsp_studio.kinds.tour.printing import print_sheets, set_margins

        if (result := self._result()) is None:
            return
        space, printer = self._space, QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setDocName(space.session.work.name)
        set_margins(printer)

        def print_out(sheets: list[Sheet]) -> None:
            print_sheets(sheets, printer)
            if printer.printerState() == QPrinter.PrinterState.Error:
                space.banner.fail("The sheet could not be printed.")
            else:
                space.banner.tell(f"Printed {counted(len(sheets), 'sheet')}.")

        def start() -> None:
            space.services.tasks.start(
                "Printing", lambda: sheets_of(result.trips), print_out, space.fail
            )

        self.dialog = QPrintDialog(printer, space)
        self.dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
        self.dialog.accepted.connect(start)
        self.dialog.finished.connect(self.dialog.deleteLater)
        self.dialog.setModal(True)  # PySide offers no plain `open` for this dialog
        self.dialog.show()

    def copy_links(self, waypoints: int) -> None:
        if (result := self._result()) is not None:
            text = links_message(result.trips, waypoints)
            QGuiApplication.clipboard().setText(text)
            links = counted(text.count("\nhttps://"), "link")
            self._space.banner.tell(
                f"Copied {links}, of up to {waypoints + 2} stops each. Paste them into a message."
            )

    def show_codes(self) -> None:
        if (result := self._result()) is not None:
            links = [link for trip in result.trips for link in map_links(trip, BROWSER_WAYPOINTS)]
            self.dialog = CodeDialog(self._space, links)
            self.dialog.finished.connect(self.dialog.deleteLater)
            self.dialog.open()


class CodeDialog(QDialog):
    """Shows one QR code at a time, so that a phone's camera cannot pick the wrong one."""

    def __init__(self, parent: QWidget, links: list[MapLink]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Map links")
        self._links, self._index = links, 0
        self.code, self.caption = QLabel(), label(role="heading", wrap=True)
        self.code.setMinimumSize(400, 400)
        for part in (self.code, self.caption):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back, self.onward = (
            button("Back", lambda: self.turn(-1)),
            button("Next", lambda: self.turn(1)),
        )
        buttons = row(self.back, self.onward, STRETCH, button("Close", self.accept))
        hint = label("Point a phone's camera at the code to follow this part.", "muted", wrap=True)
        self.setLayout(column(self.caption, self.code, hint, buttons, margin=16, spacing=10))
        self.onward.setDefault(True)
        self.turn(0)

    def turn(self, step: int) -> None:
        self._index += step
        link, picture = self._links[self._index], QPixmap()
        picture.loadFromData(qr_png(link.url))
        self.code.setPixmap(picture.scaled(picture.size() * 3 / 2))
        self.caption.setText(link.caption)
        self.back.setEnabled(self._index > 0)
        self.onward.setEnabled(self._index < len(self._links) - 1)
