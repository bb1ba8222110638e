"""What the window expects of every workspace."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from tsp_core.files import write_whole
from tsp_studio.chores import describe_failure
from tsp_studio.services import Services
from tsp_studio.views.plot import picture_of, png_of
from tsp_studio.widgets import Banner, column, holder
from tsp_studio.workspaces.edits import Edits

MenuEntry = QAction | QMenu | None  # None is a separator


class Workspace(QWidget):
    title: ClassVar[str]

    state_changed = Signal()  # of the Run buttons, the status line or the window's title
    open_requested = Signal()
    problem_sent = Signal(object, object)  # to the workspace for its kind, and a Recipe to run

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services, self.edits = services, Edits()
        self.banner, self.lesson_banner = Banner(), Banner(is_lasting=True)
        self.export_menu = QMenu("&Export", self)
        self.menu_entries: dict[str, list[MenuEntry]] = {
            "File": [],
            "Edit": [],
            "Run": [],
            "View": [],
        }

    def arrange(self, left: QWidget, centre: QWidget, right: QWidget) -> None:
        middle = column(self.banner, centre, spacing=0)
        middle.setStretch(1, 1)
        self.columns = splitter = QSplitter(
            Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False
        )
        em = self.fontMetrics().height()
        for part, width in ((left, 17 * em), (holder(middle), 16 * em), (right, 17 * em)):
            part.setMinimumWidth(width)
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([1, 10_000, 1])
        layout = column(self.lesson_banner, splitter, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def panes(self) -> list[Any]:
        return [self.lesson_banner, *map(self.columns.widget, range(self.columns.count()))]

    def fail(self, error: BaseException) -> None:
        self.banner.fail(describe_failure(error))

    def export(self, stem: str, suffix: str, content: Callable[[], str | bytes]) -> None:
        """Ask where, then make and write the content in the background."""
        if path := self.services.ask_save_path("Export", stem, suffix):
            self.write(path, content)

    def write(
        self, path: Path, content: Callable[[], str | bytes], then: Callable[[], None] | None = None
    ) -> None:
        cancelled = threading.Event()

        def job() -> None:
            made = content()
            if not cancelled.is_set():
                write_whole(path, made)

        def written(_: None) -> None:
            self.banner.tell(f"Exported to {path}")
            if then is not None:
                then()

        self.services.chores.start(f"Writing {path.name}", job, written, self.fail, cancelled)

    def export_picture(self, stem: str, widget: QWidget) -> None:
        image = picture_of(widget)
        self.export(stem, ".png", lambda: png_of(image))

    # The toolbar's controls.

    @property
    def can_run(self) -> bool:
        raise NotImplementedError

    @property
    def can_reset(self) -> bool:
        raise NotImplementedError

    @property
    def is_playing(self) -> bool:
        raise NotImplementedError

    @property
    def pace(self) -> float:
        raise NotImplementedError

    def choose_pace(self, generations_per_second: float) -> None:
        raise NotImplementedError

    def play(self) -> None:
        raise NotImplementedError

    def pause(self) -> None:
        raise NotImplementedError

    def step(self) -> None:
        raise NotImplementedError

    def reset(self) -> None:
        raise NotImplementedError

    def status(self) -> str:
        raise NotImplementedError

    def undo_or_redo(self, is_undo: bool) -> None:
        """Only for a workspace that notes its edits."""
        raise NotImplementedError

    def may_discard(self) -> bool:
        """Asks about results that no project holds."""
        return True

    def shut_down(self) -> None:
        """End every thread and process."""
