"""The main window puts menus and a status line around the workspaces."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QProgressBar

from tsp_core.engine.jobs import Job
from tsp_core.errors import quoted
from tsp_core.session.document import Document
from tsp_core.session.file import File
from tsp_core.session.project import Project, parse_project
from tsp_core.tables.files import read_bytes
from tsp_studio.shell.autosave import Autosave
from tsp_studio.shell.documents import Documents
from tsp_studio.shell.entry import Entry
from tsp_studio.shell.guard import Guard, guard_overrides
from tsp_studio.shell.menus import Menus
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import Banner, column, holder, icon_button, label, order_tabs
from tsp_studio.shell.workspace import Workspace
from tsp_studio.shell.workspaces import Workspaces


def _name_of(copy: Path) -> str:
    return copy.stem.rpartition(".")[2]


class MainWindow(QMainWindow):
    def __init__(self, entries: Sequence[Entry]) -> None:
        guard_overrides()
        super().__init__()
        self.setAcceptDrops(True)
        # Left to itself, Python may destroy a widget on another thread, or while Qt is using it.
        self._collector = GarbageCollector(interval=0.2)
        self.services = Services(self)
        choice = self.services.preferences.text("theme")
        theme.is_large = self.services.preferences.text("text") == "large"
        theme.apply(choice if choice in theme.CHOICES else "System")
        self.spaces = Workspaces(self.services, entries)
        self.banner = Banner()  # for what concerns the whole window, and outlasts opening a file
        layout = column(self.banner, self.spaces, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(holder(layout))
        self._guard = Guard(self)
        self._guard.caught.connect(self._show_fault, Qt.ConnectionType.QueuedConnection)
        self.documents = Documents(self.services, self.spaces)
        self.autosave = Autosave(self.services.tasks, self)
        self.autosave.failed.connect(self.banner.fail)
        self.menus = Menus(self.services.preferences, self.spaces, self.documents)
        self.menus.install(self)
        self.spaces.built.connect(self._connect)
        self.spaces.switched.connect(self._show_state)

        self.status, self.activity = label(role="muted"), label(role="muted")
        self.status.setMinimumWidth(1)
        self.status.setIndent(8)
        self._busy_bar = QProgressBar(maximum=0, textVisible=False)
        self._busy_bar.setFixedSize(120, 8)
        self._cancel = icon_button("close", "Cancel", self.services.tasks.cancel_shown)
        self.statusBar().addWidget(self.status, 1)
        for part in (self.activity, self._busy_bar, self._cancel):
            self.statusBar().addPermanentWidget(part)
        self.services.tasks.changed.connect(self._show_activity)
        self.services.compiler.progressed.connect(self._show_activity)
        self._show_activity()
        self.spaces.switch_to(entries[0].title)
        wanted, available = QSize(1360, 840), self.screen().availableSize()
        self.resize(wanted.boundedTo(available - QSize(8, 32)))  # less the title bar and frame
        QTimer.singleShot(0, self, self.offer_recovery)

    @property
    def space(self) -> Any:
        return self.spaces.current

    def _connect(self, space: Workspace) -> None:
        space.state_changed.connect(self._show_state)
        space.open_requested.connect(self.documents.ask_to_open)
        space.problem_sent.connect(self.spaces.take_problem)
        space.comparison_wanted.connect(self.spaces.compare)
        if isinstance(space, SearchWorkspace):
            self.autosave.watch(space.title, space.session)
            QTimer.singleShot(0, self, lambda: self._compile_ahead(space.session.document))

    def _compile_ahead(self, document: Document) -> None:
        """Compile what Run would need first, and then whatever else the presets can come to."""
        kind, compiler = document.kind, self.services.compiler
        first = Job.of(document.problem, document.config.algorithm, document.settings)
        compiler.prepare(first, urgent=True)
        for name in kind.warm_up_tasks:
            compiler.prepare(Job(kind.name, name))
        for preset in kind.presets.values():
            compiler.prepare(Job(kind.name, preset.config.algorithm, options="null"))

    def _show_fault(self, message: str) -> None:
        # Showing the banner repaints the window, which may bring the same fault back for ever.
        if message != self.banner.message.text():
            self.banner.fail(message)

    def offer_recovery(self) -> None:
        if orphans := self.autosave.orphans():
            offers = {
                "Recover it": lambda: self._recover(orphans[0]),
                "Discard it": lambda: self._forget(orphans[0]),
            }
            name, more = _name_of(orphans[0]), f" {len(orphans) - 1} more will follow."
            text = f"TSP Studio ended without saving {quoted(name)}.{more * (len(orphans) > 1)}"
            self.banner.tell(text, offers)

    def _recover(self, path: Path) -> None:
        def take(project: Project) -> None:
            if self.documents.open_project(project, File(name=_name_of(path), is_modified=True)):
                self.autosave.flush()  # the new copy is written before the old one goes
                self.services.tasks.start(
                    "", lambda: None, lambda _: self._forget(path), self.space.fail
                )

        self.services.tasks.start(
            "Recovering", lambda: parse_project(read_bytes(path)), take, self.space.fail
        )

    def _forget(self, path: Path) -> None:
        self.autosave.discard(path)
        self.offer_recovery()

    def _show_state(self) -> None:
        space = self.space
        self.menus.show_state()
        self.status.setText(space.status())
        session = self.spaces.session
        name = session.work.name.replace("[*]", "") if session else space.title
        self.setWindowTitle(f"{name}[*] – TSP Studio")
        self.setWindowModified(bool(session and session.file.is_modified))

    def _show_activity(self) -> None:
        task = self.services.tasks.shown
        compiling = "Compiling the solvers, only this once…" * self.services.compiler.is_busy
        self.activity.setText(f"{task.label}…" if task else compiling)
        share = task.share if task else self.services.compiler.share
        self._busy_bar.setMaximum(0 if share is None else 100)
        self._busy_bar.setValue(round(100 * (share or 0)))
        self._busy_bar.setVisible(bool(task or compiling))
        self._cancel.setVisible(bool(task and task.cancelled))
        # A large file is millions of objects for a while, and walking them would stall the window.
        self._collector.timer.blockSignals(task is not None)

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and event.key() == Qt.Key.Key_Space  # type: ignore[attr-defined]
            and isinstance(self.focusWidget(), QAbstractButton)
        ):
            event.accept()  # it presses that button, and does not run or pause
            return True
        return super().event(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        order_tabs([self.menus.toolbar, *self.space.panes])
        return super().focusNextPrevChild(next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(urls[0].isLocalFile() if urls else event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        if urls := event.mimeData().urls():
            self.documents.open_together([Path(url.toLocalFile()) for url in urls])
        else:
            self.documents.paste(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        spaces = [*self.spaces.by_title.values()]
        event.setAccepted(
            all(each.may_close() and self.documents.may_discard(each) for each in spaces)
        )
        if event.isAccepted():
            self.shut_down()

    def shut_down(self) -> None:
        for space in self.spaces.by_title.values():
            space.shut_down()
        self.services.shut_down()
        self.autosave.shut_down()
        self._collector.timer.stop()
        self._guard.remove()
