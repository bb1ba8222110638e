"""The main window: menus and a status line around the workspaces."""

import functools
import pkgutil
from pathlib import Path
from typing import Any

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QProgressBar, QStackedWidget

from tsp_core.files import read_bytes
from tsp_core.formats.project import Project, parse_project
from tsp_core.presets import PRESETS, Recipe
from tsp_core.problems.base import Problem
from tsp_studio.autosave import Autosave
from tsp_studio.documents import Documents
from tsp_studio.lessons import Lesson
from tsp_studio.menus import Menus
from tsp_studio.services import Services
from tsp_studio.theme import theme
from tsp_studio.widgets import icon_button, label, order_tabs
from tsp_studio.workspaces.base import Workspace
from tsp_studio.workspaces.route import RouteWorkspace
from tsp_studio.workspaces.search import SearchWorkspace

# Title: the kinds of problem, the class, and a tooltip. Each is built when first shown.
_SPACES: dict[str, tuple[list[str], str, str]] = {
    "Route": (["route"], "route:RouteWorkspace", "Find the shortest way through a set of stops."),
    "Function": (
        ["function", "front"],
        "function:FunctionWorkspace",
        "Find the best point of a formula.",
    ),
    "Formula fit": (["fit"], "fit:FitWorkspace", "Evolve a formula that fits your data."),
    "Compare": ([], "compare:CompareWorkspace", "Race methods, or test them over many seeds."),
}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        # Left to itself, Python may destroy a widget on another thread, or while Qt is using it.
        self._collector = GarbageCollector(interval=0.2)
        self.services = Services(self)
        choice = self.services.preferences.text("theme")
        theme.apply(choice if choice in theme.CHOICES else "System")
        self.spaces: dict[str, Workspace] = {}
        self._stack = QStackedWidget()
        self.setCentralWidget(self._stack)
        self.documents = Documents(self)
        self.autosave = Autosave(self.services.chores, self)
        self.menus = Menus(self, {title: tip for title, (_, _, tip) in _SPACES.items()})

        self.status, self.activity = label(role="muted"), label(role="muted")
        self.status.setMinimumWidth(1)
        self.status.setIndent(8)
        self._busy_bar = QProgressBar(maximum=0, textVisible=False)
        self._busy_bar.setFixedSize(70, 8)
        self._cancel = icon_button("close", "Cancel", self.services.chores.cancel_shown)
        self.statusBar().addWidget(self.status, 1)
        for part in (self.activity, self._busy_bar, self._cancel):
            self.statusBar().addPermanentWidget(part)
        self.services.chores.changed.connect(self._show_activity)
        self.services.compiler.progressed.connect(self._show_activity)
        self._show_activity()
        self.switch_to("Route")
        wanted, available = QSize(1360, 840), self.screen().availableSize()
        self.resize(wanted.boundedTo(available - QSize(8, 32)))  # less the title bar and frame
        self.routes.canvas.setFocus()
        QTimer.singleShot(0, self, self.offer_recovery)

    @property
    def space(self) -> Workspace:
        return self._stack.currentWidget()  # type: ignore[return-value]

    @property
    def routes(self) -> RouteWorkspace:
        return self.spaces["Route"]  # type: ignore[return-value]

    def space_for(self, kind: str) -> SearchWorkspace[Any]:
        title = next(title for title, (kinds, _, _) in _SPACES.items() if kind in kinds)
        return self._built(title)  # type: ignore[return-value]

    def _built(self, title: str) -> Workspace:
        if title not in self.spaces:
            _, home, _ = _SPACES[title]
            space = pkgutil.resolve_name(f"tsp_studio.workspaces.{home}")(self.services)
            self.spaces[title] = space
            self._stack.addWidget(space)
            space.state_changed.connect(self._show_state)
            space.open_requested.connect(self.documents.ask_to_open)
            space.problem_sent.connect(self._take_problem)
            if isinstance(space, SearchWorkspace):
                self.autosave.watch(space)
                kind = space.problem.kind
                for preset in PRESETS[kind].values():
                    self.services.compiler.prepare((kind, preset.recipe.algorithm))
        return self.spaces[title]

    def switch_to(self, title: str) -> None:
        self._stack.setCurrentWidget(space := self._built(title))
        self.spaces[title] = self.spaces.pop(title)  # the latest last
        space.setFocus()
        self.menus.show_space(self.space)
        self._show_state()

    def _take_problem(self, problem: Problem, recipe: Recipe | None) -> None:
        space = self.space_for(problem.kind)
        self.switch_to(space.title)
        if space.problem is not problem:
            space.replace_problem(problem, f"Open {problem.title}")
        if recipe is not None:
            space.borrow_recipe(recipe)
            space.play()

    def open_lesson(self, lesson: Lesson) -> None:
        problem = lesson.problem()
        space = self.space_for(problem.kind)
        self.switch_to(space.title)
        if not self.documents.may_discard(space):
            return

        def use(name: str, plays: bool = True) -> None:
            space.borrow_recipe(lesson.recipes[name])
            space.choose_pace(lesson.pace)
            (space.play if plays else space.step)()

        space.open_problem(problem)
        space.inspector.show_population(lesson.opens_inside)
        offers = {
            name: functools.partial(use, name, len(lesson.recipes) > 1) for name in lesson.recipes
        }
        space.lesson_banner.tell(f"{lesson.title}. {lesson.text}", offers)
        use(next(iter(lesson.recipes)), plays=False)

    def choose_theme(self, choice: str) -> None:
        theme.apply(choice)
        self.services.preferences.set_text("theme", choice)

    def save(self, ask: bool = False) -> None:
        if isinstance(self.space, SearchWorkspace):
            self.documents.save(self.space, ask)

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            self.documents.paste(text)

    def offer_recovery(self) -> None:
        if orphans := self.autosave.orphans():
            offers = {
                "Recover it": lambda: self._recover(orphans[0]),
                "Discard it": lambda: self._forget(orphans[0]),
            }
            self.space.banner.tell("TSP Studio ended without saving some work.", offers)

    def _recover(self, path: Path) -> None:
        def take(project: Project) -> None:
            if self.documents.open_project(project, None):
                self.autosave.flush()  # the new copy is written before the old one goes
                self.services.chores.start(
                    "", lambda: None, lambda _: self._forget(path), self.space.fail
                )

        self.services.chores.start(
            "Recovering", lambda: parse_project(read_bytes(path)), take, self.space.fail
        )

    def _forget(self, path: Path) -> None:
        self.autosave.discard(path)
        self.offer_recovery()

    def _show_state(self) -> None:
        space = self.space
        self.menus.show_state(space)
        self.status.setText(space.status())
        is_document = isinstance(space, SearchWorkspace)
        name = space.name.replace("[*]", "") if isinstance(space, SearchWorkspace) else space.title
        self.setWindowTitle(f"{name}[*] – TSP Studio")
        self.setWindowModified(is_document and space.is_modified)  # type: ignore[attr-defined]

    def _show_activity(self) -> None:
        chore = self.services.chores.shown
        compiling = "Compiling the solvers, only this once…" * self.services.compiler.is_busy
        self.activity.setText(f"{chore.label}…" if chore else compiling)
        self._busy_bar.setVisible(bool(chore or compiling))
        self._cancel.setVisible(bool(chore and chore.cancelled))
        # A large file is millions of objects for a while, and walking them would stall the window.
        self._collector.timer.blockSignals(chore is not None)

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
            self.documents.open(Path(urls[0].toLocalFile()))
        else:
            self.documents.paste(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(all(map(self.documents.may_discard, list(self.spaces.values()))))
        if event.isAccepted():
            self.shut_down()

    def shut_down(self) -> None:
        for space in self.spaces.values():
            space.shut_down()
        self.services.shut_down()
        self.autosave.shut_down()
        self._collector.timer.stop()
