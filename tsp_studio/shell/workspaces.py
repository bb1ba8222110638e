"""Holds the workspaces, builds each when it is first needed, and shows one at a time."""

import pkgutil
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from tsp_core.engine.config import RunConfig
from tsp_core.engine.problem import Problem
from tsp_core.errors import InputError, quoted
from tsp_core.session.session import Session
from tsp_studio.shell.entry import Entry
from tsp_studio.shell.guard import guard_overrides
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services, Source
from tsp_studio.shell.workspace import Workspace


class Workspaces(QStackedWidget):
    built = Signal(object)
    switched = Signal()

    def __init__(self, services: Services, entries: Sequence[Entry]) -> None:
        super().__init__()
        self._services, self.entries = services, {entry.title: entry for entry in entries}
        self.by_title: dict[str, Workspace] = {}

    @property
    def current(self) -> Workspace:
        return self.currentWidget()  # type: ignore[return-value]

    @property
    def session(self) -> Session | None:
        """Return the session that Undo and New act on. Compare has none of its own."""
        return self.current.session if isinstance(self.current, SearchWorkspace) else None

    def get(self, title: str) -> Any:
        if title not in self.by_title:
            make = pkgutil.resolve_name(self.entries[title].home)
            guard_overrides()
            self.by_title[title] = space = make(self._services)
            self.addWidget(space)
            self.built.emit(space)
        return self.by_title[title]

    def for_kind(self, kind: str) -> SearchWorkspace[Any]:
        for entry in self.entries.values():
            if kind in entry.kinds:
                return self.get(entry.title)
        raise InputError(f"The window has no workspace for problems of the kind {quoted(kind)}.")

    def switch_to(self, title: str) -> None:
        space, sources = self.get(title), self._services.sources
        if isinstance(space, SearchWorkspace):
            sources.pop(title, None)
            sources[title] = Source(space.session, space.race_picture)
        self.setCurrentWidget(space)
        space.setFocus()
        self.switched.emit()

    def take_problem(self, problem: Problem, config: RunConfig | None) -> None:
        """Show a problem that another workspace has sent, and run it if there is a `config`."""
        space = self.for_kind(problem.kind)
        self.switch_to(space.title)
        if space.problem is not problem:
            space.session.replace_problem(problem, f"Open {problem.title}")
        if config is not None:
            space.session.borrow_config(config)
            space.session.play()

    @property
    def comparing(self) -> str:
        """Return the title of the workspace that compares, which has no kind of its own."""
        return next(each.title for each in self.entries.values() if not each.kinds)

    def compare(self, configs: Sequence[RunConfig]) -> None:
        """Run an experiment on the problem of the workspace on display."""
        self.switch_to(self.comparing)
        self.get(self.comparing).experiment_with(configs)
