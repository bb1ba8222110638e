"""Opening, saving and closing the work in the workspaces."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from tsp_core.errors import AmbiguousError, InputError
from tsp_core.files import read_bytes
from tsp_core.formats.data_table import DataReading
from tsp_core.formats.layouts import Reading
from tsp_core.formats.project import SUFFIX, Project, save_project
from tsp_core.formats.reading import naming, parse, titled
from tsp_core.tables.grid import Grid
from tsp_core.tables.options import ReadOptions
from tsp_studio.chores import Chore
from tsp_studio.dialogs.import_table import ImportDialog, previewed
from tsp_studio.workspaces.base import Workspace
from tsp_studio.workspaces.search import SearchWorkspace

if TYPE_CHECKING:
    from tsp_studio.window import MainWindow

_OPEN_FILTERS = (
    f"Stops and projects (*{SUFFIX} *.csv *.tsv *.txt *.xlsx *.xls *.ods *.tsp *.atsp *.tour *.gpx"
    " *.kml *.kmz *.geojson *.json);;All files (*)"
)
Space = SearchWorkspace[Any]


def _understand(data: bytes, space: Workspace, title: str, options: ReadOptions) -> Any:
    """Return a Project, a Reading of stops, an Attempt at a table of them, or a DataReading."""
    try:
        content = parse(data, options)
    except AmbiguousError:
        return previewed(data, options)
    if isinstance(content, Grid):
        if not content.rows:
            raise InputError("The file is empty.")
        if hasattr(space, "read_table"):
            return space.read_table(content, title, options)
        return previewed(data, options, content)
    _ = getattr(content.problem, "positions", None)  # laid out here, away from the window's thread
    return content


class Documents(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._services = window, window.services
        self._reading: Chore | None = None
        self.dialog: ImportDialog | None = None

    def ask_to_open(self) -> None:
        if path := self._services.ask_open_path("Open", _OPEN_FILTERS):
            self.open(path)

    def open(
        self, path: Path, preview: bool = True, then: Callable[[], None] | None = None
    ) -> None:
        """Open any file. Without `preview`, a table is shown first only if it leaves a doubt."""
        if path.suffix.lower() == ".tour" and self._window.routes.can_run:
            self._window.switch_to("Route")
            self._window.routes.open_tour(path)
            return

        space = self._window.space

        def read() -> tuple[bytes, Any]:
            data = read_bytes(path)
            with naming(path):
                return data, _understand(data, space, path.stem, ReadOptions())

        def opened() -> None:
            self._services.preferences.remember_file(path)
            if then is not None:
                then()

        self._read(
            path.name, read, lambda data, content: self._take(path, data, content, preview, opened)
        )

    def paste(self, text: str) -> None:
        data, space = text.encode("utf-8-sig", errors="replace"), self._window.space
        self._read(
            "the pasted cells",
            lambda: (data, _understand(data, space, "Pasted cells", ReadOptions())),
            lambda _, content: self._take(Path("Pasted cells"), data, content, True, None),
        )

    def _read(self, name: str, job: Callable[[], Any], take: Callable[[bytes, Any], None]) -> None:
        chores = self._services.chores
        chores.abandon(self._reading)
        self._reading = chores.start(
            f"Reading {name}", job, lambda result: take(*result), self._fail, threading.Event()
        )

    def _fail(self, error: BaseException) -> None:
        self._window.space.fail(error)

    def _take(
        self,
        path: Path,
        data: bytes,
        content: Any,
        preview: bool,
        opened: Callable[[], None] | None,
        is_plain: bool = True,
    ) -> None:
        """`opened` is None for pasted text, which no file holds."""
        window = self._window
        if isinstance(content, Project):
            if self.open_project(content, path if opened else None) and opened:
                opened()
        elif isinstance(content, DataReading):
            fits = window.space_for("fit")
            if self.may_discard(fits):
                fits.open_problem(content.problem)
                fits.banner.tell(" ".join([content.sentence, *content.notes]))
        elif isinstance(content, Reading):
            window.switch_to("Route")
            if opened is None:
                window.routes.take_pasted(titled(content, path.stem))
            elif self.may_discard(window.routes):
                window.routes.open_reading(titled(content, path.stem))
                window.routes.source = path.absolute() if is_plain else None
                opened()
        elif content.reading and not (preview or content.questions):
            self._take(path, data, content.reading, False, opened)
        else:
            self.dialog = dialog = ImportDialog(
                window, self._services.chores, path.name, data, content
            )
            dialog.accepted.connect(
                lambda: self._take(
                    path,
                    data,
                    dialog.attempt.reading,
                    False,
                    opened,
                    dialog.attempt is content and not content.questions,
                )
            )
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def open_project(self, project: Project, path: Path | None) -> bool:
        space = self._window.space_for(project.problem.kind)
        self._window.switch_to(space.title)
        if not self.may_discard(space):
            return False
        space.open_project(project, path)
        space.set_modified(path is None)
        return True

    def new(self) -> None:
        space = self._window.space
        if isinstance(space, SearchWorkspace) and self.may_discard(space):
            space.open_problem(space.blank_problem())

    def save(self, space: Space, ask: bool = False, wait: bool = False) -> bool:
        """Returns False if the user cancelled or, with `wait`, if saving failed."""
        path = space.path
        if ask or path is None:
            path = self._services.ask_save_path("Save the project", space.name, SUFFIX)
        if path is None:
            return False
        project, revision = space.project(), space.revision

        def saved(_: None) -> None:
            space.path = path
            space.set_modified(space.revision != revision)
            self._services.preferences.remember_file(path)

        chore = self._services.chores.start(
            f"Saving {path.name}", lambda: save_project(path, project), saved, space.fail
        )
        return not wait or chore.future.exception() is None

    def may_discard(self, space: Workspace) -> bool:
        if not isinstance(space, SearchWorkspace):
            return space.may_discard()
        if not space.is_modified:
            return True
        self._window.switch_to(space.title)
        answer = self._services.ask(f"Save the changes to {space.name}?", "Save", "Don't save")
        if answer != "Save":
            return answer is not None
        if not self.save(space, wait=True):
            return False
        chores = self._services.chores
        chores.report(chores.pending[-1])  # now, before the workspace holds something else
        return True
