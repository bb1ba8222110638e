"""Opens, saves and closes the work in the workspaces."""

import contextlib
import functools
import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from tsp_core.errors import InputError
from tsp_core.session.file import File, Work, stamp_of
from tsp_core.session.project import SUFFIX, Project, is_project, parse_project
from tsp_core.session.session import Session
from tsp_core.tables.files import read_bytes
from tsp_core.tables.reading import naming
from tsp_studio.shell.lessons import Lesson
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services
from tsp_studio.shell.tasks import Task
from tsp_studio.shell.workspace import Incoming, Opener, Workspace
from tsp_studio.shell.workspaces import Workspaces

_OPEN_FILTERS = (
    f"Stops, street maps and projects (*{SUFFIX} *.csv *.tsv *.txt *.xlsx *.xls *.ods *.tsp"
    " *.atsp *.vrp *.tour *.gpx *.kml *.kmz *.geojson *.json *.pbf *.osm);;All files (*)"
)


class Documents(QObject):
    def __init__(self, services: Services, spaces: Workspaces) -> None:
        super().__init__(spaces)
        self._services, self._spaces = services, spaces
        self._reading: Task | None = None

    def _fail(self, error: BaseException) -> None:
        self._spaces.current.fail(error)

    def ask_to_open(self) -> None:
        if path := self._services.ask_open_path("Open", _OPEN_FILTERS):
            self.open(path)

    def open(
        self, path: Path, preview: bool = True, then: Callable[[], None] | None = None
    ) -> None:
        """Open any file. Without `preview`, a table is shown first only if it leaves a doubt."""

        def done() -> None:
            self._services.preferences.remember_file(path)
            if then is not None:
                then()

        if found := self._opener_for(path):
            self._spaces.switch_to(found[0])
            found[1](done, False)
        else:
            self._read(path.absolute(), lambda: read_bytes(path), preview, done)

    def _opener_for(self, path: Path) -> tuple[str, Opener] | None:
        for title, space in self._spaces.by_title.items():
            if space.importer and (opener := space.importer.opener_for(path)):
                return title, opener
        return None

    def open_together(
        self, paths: list[Path], preview: bool = True, then: Callable[[], None] | None = None
    ) -> None:
        """Open a file together with one that goes with it, such as a street map."""
        first, *others = sorted(paths, key=lambda path: self._opener_for(path) is None)
        if not others:
            self.open(first, preview, then)
        elif others[1:] or (found := self._opener_for(first)) is None:
            self._fail(InputError("Open one file at a time, or one with its street map."))
        else:
            self._spaces.switch_to(found[0])
            found[1](lambda: self.open(others[0], preview, then), True)

    def paste(self, text: str | None = None) -> None:
        if text := QGuiApplication.clipboard().text() if text is None else text:
            self._read(None, lambda: text.encode("utf-8-sig", errors="replace"), True, lambda: None)

    def _read(
        self, path: Path | None, load: Callable[[], bytes], preview: bool, done: Callable[[], None]
    ) -> None:
        """Tables go to the workspace on display if it takes them, and otherwise to the first."""
        spaces = [each for each in self._spaces.by_title.values() if each.importer]
        usual = self._spaces.current if self._spaces.current in spaces else spaces[0]

        def read() -> Callable[[], object]:
            stamp, data = stamp_of(path) if path else None, load()
            with naming(path) if path else contextlib.nullcontext():
                if is_project(data):
                    project, file = parse_project(data), File(path, stamp, is_modified=not path)
                    return lambda: done() if self.open_project(project, file) else None
                others = (each for each in spaces if each is not usual)
                space = next((s for s in others if s.importer and s.importer.claims(data)), usual)
                make_room = functools.partial(self._make_room, space, path is not None)
                assert space.importer is not None
                return space.importer.read(Incoming(data, path, preview, make_room, done))

        tasks, name = self._services.tasks, path.name if path else "the pasted cells"
        tasks.abandon(self._reading)
        self._reading = tasks.start(
            f"Reading {name}", read, lambda take: take(), self._fail, threading.Event()
        )

    def _make_room(self, space: Workspace, replaces: bool = True) -> bool:
        self._spaces.switch_to(space.title)
        return not replaces or self.may_discard(space)

    def open_project(self, project: Project, file: File) -> bool:
        try:
            space = self._spaces.for_kind(project.problem.kind)
        except InputError as error:
            self._fail(error)
            return False
        if not self._make_room(space):
            return False
        space.session.open_project(project, file)
        if project.experiment is not None:
            offers = {"Show it": lambda: self._spaces.switch_to(self._spaces.comparing)}
            space.banner.tell("This project holds an experiment.", offers)
        return True

    def open_lesson(self, lesson: Lesson) -> None:
        space = self._spaces.for_kind(lesson.source["kind"])
        if not self._make_room(space):
            return
        space.session.open_problem(space.lesson_problem(lesson))
        space.inspector.show_population(False)
        space.tutor.show_step(lesson, 0)

    def new(self) -> None:
        if (session := self._spaces.session) and self.may_discard(self._spaces.current):
            session.open_problem(session.blank)

    def save(self, ask: bool = False) -> None:
        if session := self._spaces.current.session_to_save:
            session.input_wanted.emit()
            self._save(session, session.work, ask)

    def _save(self, session: Session, work: Work, ask: bool = False) -> Task | None:
        """Start saving, unless the user cancels."""
        path, services = work.file.path, self._services
        for task in list(services.tasks.pending):
            if task.label.startswith("Saving"):  # it is about to give the file a new stamp
                task.future.exception()
        if not ask and work.file.was_changed_elsewhere:
            question = f"Another window or program has changed {work.name} since you opened it."
            if (answer := services.ask(question, "Save under another name", "Replace it")) is None:
                return None
            ask = answer != "Replace it"
        if ask or path is None:
            path = services.ask_save_path("Save the project", work.name, SUFFIX)
        if path is None:
            return None

        def saved(_: None) -> None:
            services.preferences.remember_file(path)
            session.modified.emit()

        job = work.file.saver(work.document, path)
        return services.tasks.start(f"Saving {path.name}", job, saved, self._fail)

    def may_discard(self, space: Workspace) -> bool:
        if not isinstance(space, SearchWorkspace):
            return space.may_discard()
        space.session.input_wanted.emit()
        for work in space.session.unsaved():
            self._spaces.switch_to(space.title)
            answer = self._services.ask(f"Save the changes to {work.name}?", "Save", "Don't save")
            if answer is None:
                return False
            if answer == "Save":
                task = self._save(space.session, work)
                if task is None or task.future.exception() is not None:
                    return False
        return True
