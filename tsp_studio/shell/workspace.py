"""Defines what the window expects of every workspace."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFontMetrics
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QWidget

from tsp_core.session.session import Session
from tsp_studio.shell.exporter import Exporter
from tsp_studio.shell.services import Services
from tsp_studio.shell.tasks import describe_failure
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import Banner, column, holder

MenuEntry = QAction | QMenu | None  # None is a separator
# This opens a file on the window's thread. It gets a function to call once that has succeeded, and
# whether the file is meant for the one that is opened next.
Opener = Callable[[Callable[[], None], bool], None]


class Controls(Protocol):
    """The toolbar's buttons act on this."""

    @property
    def can_run(self) -> bool: ...
    @property
    def can_reset(self) -> bool: ...
    @property
    def is_playing(self) -> bool: ...
    @property
    def pace(self) -> float: ...
    def choose_pace(self, generations_per_second: float) -> None: ...
    def play(self) -> None: ...
    def pause(self) -> None: ...
    def step(self) -> None: ...
    def reset(self) -> None: ...


@dataclass(frozen=True)
class Incoming:
    """This is a file, or pasted text, on its way into a workspace."""

    data: bytes
    path: Path | None  # None for pasted text
    preview: bool  # whether to show a table first even if it leaves no doubt
    # This shows the importer's workspace, and asks whether its work may be replaced.
    make_room: Callable[[], bool]
    done: Callable[[], None]

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Pasted cells"


class Importer(Protocol):
    """It brings users' data into a workspace. Data is read away from the window's thread."""

    def claims(self, data: bytes) -> bool:
        """Tell whether the data is in a format that only this importer reads."""

    def opener_for(self, path: Path) -> Opener | None:
        """Offer to open a file that goes with the work, such as a street map."""

    def read(self, incoming: Incoming) -> Callable[[], object]:
        """Read the data, and return a function that opens it on the window's thread."""


class Workspace(QWidget):
    title: ClassVar[str]
    controls: Controls
    importer: Importer | None = None
    session_to_save: Session | None

    state_changed = Signal()  # of the Run buttons, the status line or the window's title
    open_requested = Signal()
    problem_sent = Signal(object, object)  # to the workspace for its kind, and a RunConfig to run
    comparison_wanted = Signal(object)  # with RunConfigs

    def __init__(self, services: Services, session: Session | None = None) -> None:
        super().__init__()
        self.services, self.session_to_save = services, session
        self.banner, self.lesson_banner = Banner(), Banner(is_lasting=True)
        self.exporter = Exporter(services, self.banner, session)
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
        self._widths = {left: 17, holder(middle): 16, right: 17}  # the least, in lines of text
        for part in self._widths:
            splitter.addWidget(part)
        theme.changed.connect(self._fit_text)
        self._fit_text()
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([1, 10_000, 1])
        layout = column(self.lesson_banner, splitter, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _fit_text(self) -> None:
        for part, width in self._widths.items():
            part.setMinimumWidth(width * QFontMetrics(QApplication.font()).height())

    @property
    def panes(self) -> list[Any]:
        return [self.lesson_banner, *map(self.columns.widget, range(self.columns.count()))]

    def fail(self, error: BaseException) -> None:
        self.banner.fail(describe_failure(error))

    def status(self) -> str:
        raise NotImplementedError

    def may_discard(self) -> bool:
        """Ask about results that no project holds."""
        return True

    def may_close(self) -> bool:
        """Ask about anything that outlives the problem, but not the window."""
        return True

    def shut_down(self) -> None:
        """End every thread and process."""
