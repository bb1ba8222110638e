"""Brings tables into the Formula fit workspace."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tsp_core.errors import AmbiguousError
from tsp_core.kinds.regression.data_table import DataReading, read_data
from tsp_core.kinds.regression.scaling import RELATIVE_REASON, spans_magnitudes
from tsp_core.session.file import File
from tsp_core.session.session import Session
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import grid_of_file
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import Banner
from tsp_studio.shell.workspace import Incoming


class TableImporter:
    def __init__(self, session: Session, services: Services, banner: Banner) -> None:
        self._session, self._tasks, self._banner = session, services.tasks, banner

    def opener_for(self, path: Path) -> None:
        return None

    def claims(self, data: bytes) -> bool:
        return False

    def read(self, incoming: Incoming, **answers: Any) -> Callable[[], object]:
        options, functions = ReadOptions(**answers), self._session.problem.functions
        try:
            reading = read_data(grid_of_file(incoming.data, options), options, functions=functions)
        except AmbiguousError as error:
            return functools.partial(self._ask, incoming, answers, error)
        return functools.partial(self._take, incoming, reading, not answers)

    def _ask(self, incoming: Incoming, given: dict[str, Any], error: AmbiguousError) -> None:
        def answer(more: Mapping[str, Any]) -> None:
            self._tasks.start(
                f"Reading {incoming.name}",
                lambda: self.read(incoming, **given | dict(more)),
                lambda take: take(),
                self._session.failed.emit,
            )

        offers = {name: functools.partial(answer, more) for name, more in error.answers.items()}
        self._banner.tell(f"{incoming.name}: {error.question if offers else error}", offers)

    def _take(self, incoming: Incoming, reading: DataReading, is_plain: bool) -> None:
        if not incoming.make_room():
            return
        problem, notes = replace(reading.problem, title=Path(incoming.name).stem), reading.notes
        if spans_magnitudes(problem.target):
            problem, notes = replace(problem, error="relative"), [RELATIVE_REASON, *notes]
        if incoming.path is None:
            self._session.replace_problem(problem, "Paste a table", File(is_modified=True))
        else:
            self._session.open_problem(problem, File(source=incoming.path, is_plain=is_plain))
        self._banner.tell(" ".join([reading.sentence, *notes]))
        incoming.done()
