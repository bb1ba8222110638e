"""Brings files and pasted cells into the Route workspace."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from tsp_core.errors import AmbiguousError, InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.preview import Attempt
from tsp_core.kinds.tour.formats.reading import parse, titled
from tsp_core.kinds.tour.formats.stop_table import under_headings
from tsp_core.kinds.tour.formats.tsplib import read_tour
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Source
from tsp_core.session.file import File
from tsp_core.session.session import Session
from tsp_core.tables.grid import Grid
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import table_of
from tsp_core.tables.text import decode
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.import_table import ImportDialog, previewed
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import Banner
from tsp_studio.shell.wording import distance
from tsp_studio.shell.workspace import Incoming


class RouteImporter:
    def __init__(
        self, session: Session, services: Services, banner: Banner, canvas: RouteCanvas
    ) -> None:
        self._session, self._tasks = session, services.tasks
        self._banner, self._canvas = banner, canvas
        self.dialog: ImportDialog | None = None

    def claims(self, data: bytes) -> bool:
        try:
            return isinstance(parse(data, ReadOptions()), Reading)
        except InputError:
            return False

    def read(self, incoming: Incoming) -> Callable[[], object]:
        data, options, problem = incoming.data, ReadOptions(), self._session.problem
        if incoming.name.lower().endswith(".tour") and not problem.is_blank:
            route = read_tour(decode(data)[0], problem)
            return functools.partial(self.show_tour, problem, incoming.name, route)
        try:
            content = parse(data, options)
        except AmbiguousError:
            return functools.partial(self._review, incoming, previewed(data, options))
        if isinstance(content, Grid):
            if not content.rows:
                raise InputError("The file is empty.")
            with contextlib.suppress(InputError):  # then the preview says what is wrong
                if not incoming.path and (rows := under_headings(table_of(content), problem)):
                    return functools.partial(self._take, incoming, rows)
            return functools.partial(self._review, incoming, previewed(data, options, content))
        assert isinstance(content, Reading)
        _ = content.problem.positions  # they are laid out here, away from the window's thread
        return functools.partial(self._take, incoming, content)

    def _review(self, incoming: Incoming, attempt: Attempt) -> None:
        if attempt.reading and not (incoming.preview or attempt.questions):
            self._take(incoming, attempt.reading)
            return
        self.dialog = dialog = ImportDialog(
            self._canvas.window(), self._tasks, incoming.name, incoming.data, attempt
        )

        def take() -> None:
            assert dialog.attempt.reading is not None
            is_plain = dialog.attempt is attempt and not attempt.questions
            self._take(incoming, dialog.attempt.reading, is_plain)

        dialog.accepted.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _take(self, incoming: Incoming, reading: Reading, is_plain: bool = True) -> None:
        if not incoming.make_room():
            return
        reading = titled(reading, Path(incoming.name).stem)
        session, problem = self._session, reading.problem
        own, said = session.problem, [reading.sentence, *reading.notes]
        if incoming.path is not None:
            session.open_problem(problem, File(source=incoming.path, is_plain=is_plain))
        elif len(own) and own.rule == problem.rule and own.matrix is None:
            session.edit(own.with_stops(own.stops.plus(problem.stops)), "Paste stops")
            said[0] = said[0].replace("Read", "Added", 1)
            self._canvas.fit()
        else:
            pasted = replace(problem, source=replace(problem.source or Source(), is_file=False))
            if own.is_blank:
                session.edit(pasted, "Paste stops")
            else:
                session.replace_problem(pasted, "Paste stops", File(is_modified=True))
            self._canvas.fit()
        self._banner.tell(" ".join(said))
        incoming.done()

    def show_tour(self, problem: TourProblem, name: str, route: Array) -> None:
        """Draw another route through the same stops, and offer to start from it."""
        session = self._session
        if session.problem is not problem:
            return
        self._canvas.show_other_route(route)
        length, best = problem.length(route), session.document.best
        text = f"The orange tour from {name} measures {distance(length, problem.unit)}."
        if best is not None and best.value > 0:
            gap = length / best.value - 1
            verdict = f"{abs(gap):.2%} {'longer' if gap > 0 else 'shorter'} than"
            text += f" That is {verdict if abs(gap) > 1e-9 else 'the same as'} ours."

        def start() -> None:
            session.reset(problem.tour_of(route)[np.newaxis])
            session.play()

        self._banner.tell(text, {"Start from it": start})
