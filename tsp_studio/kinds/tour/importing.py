"""Brings files and pasted cells into the Route workspace."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QDialog

from tsp_core.errors import AmbiguousError, InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.address_table import AddressTable, addresses_in
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.preview import Attempt
from tsp_core.kinds.tour.formats.reading import parse, titled
from tsp_core.kinds.tour.formats.stop_table import under_headings
from tsp_core.kinds.tour.formats.tsplib import read_tour
from tsp_core.kinds.tour.loading import on_streets_noted
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Source
from tsp_core.roads.addresses import Match
from tsp_core.roads.costs import MAX_ROAD_STOPS
from tsp_core.roads.extract import Progress, is_extract
from tsp_core.roads.scenery import Scenery
from tsp_core.session.file import File
from tsp_core.session.session import Session
from tsp_core.tables.amounts import distance
from tsp_core.tables.grid import Grid
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import table_of
from tsp_core.tables.text import decode
from tsp_studio.kinds.tour.address_dialog import AddressDialog
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.import_table import ImportDialog, previewed
from tsp_studio.kinds.tour.places import Places
from tsp_studio.kinds.tour.travel import TravelPanel, ready_to_draw
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import Banner, menu_text
from tsp_studio.shell.workspace import Incoming, Opener

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")


class RouteImporter:
    use_picture: Callable[[Path], None]

    def __init__(
        self,
        session: Session,
        services: Services,
        banner: Banner,
        canvas: RouteCanvas,
        places: Places,
        travel: TravelPanel,
    ) -> None:
        self._session, self._tasks, self._preferences = (
            session,
            services.tasks,
            services.preferences,
        )
        self._banner, self._canvas, self._places, self._travel = banner, canvas, places, travel
        self.dialog: Any = None

    def opener_for(self, path: Path) -> Opener | None:
        if path.suffix.lower() in PICTURES:
            return lambda done, is_for_next_file: self.use_picture(path)
        if not is_extract(path):
            return None
        return lambda done, is_for_next_file: self._travel.open_map(
            path, done, None, is_for_next_file
        )

    def claims(self, data: bytes) -> bool:
        try:
            return isinstance(parse(data, ReadOptions()), Reading)
        except InputError:
            return False

    def read(self, incoming: Incoming) -> Callable[[], object]:
        data, options, problem = incoming.data, ReadOptions(), self._places.problem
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
            addresses = addresses_in(content, options)
            if addresses and (self._travel.streets or not addresses.coordinates):
                return functools.partial(self._look_up, incoming, addresses)
            return functools.partial(self._review, incoming, previewed(data, options, content))
        assert isinstance(content, Reading)
        _ = content.problem.positions  # they are laid out here, away from the window's thread
        return functools.partial(self._take, incoming, content)

    def _review(self, incoming: Incoming, attempt: Attempt) -> None:
        if attempt.reading and not (incoming.preview or attempt.questions):
            self._take(incoming, attempt.reading)
            return
        dialog = ImportDialog(
            self._canvas.window(), self._tasks, incoming.name, incoming.data, attempt
        )

        def take() -> None:
            assert dialog.attempt.reading is not None
            is_plain = dialog.attempt is attempt and not attempt.questions
            self._take(incoming, dialog.attempt.reading, is_plain)

        self._ask(dialog, take)

    def _look_up(self, incoming: Incoming, table: AddressTable) -> None:
        if (streets := self._travel.streets) is None:
            self._ask_for_map(incoming, table, "To find them, open a street map or drop one here.")
            return

        def look_up(progress: Progress) -> tuple[dict[int, Match], Scenery | None]:
            if (extract := streets.extract.found_in(*streets.folders)) is None:
                return {}, None
            matches = table.look_up(extract, progress)
            points = table.sure_points(matches)
            sure = points[~np.isnan(points[:, 0])]
            likely = [each.candidates[0][:0:-1] for each in matches.values() if each.candidates]
            if not len(sure) and not likely:
                return matches, None
            return matches, streets.router_for(
                sure if len(sure) else np.array(likely), progress
            ).scenery

        def review(found: tuple[dict[int, Match], Scenery | None]) -> None:
            matches, scenery = found
            if scenery is None:
                self._ask_for_map(incoming, table, f"None is in {streets.extract.path.name}.")
                return
            dialog = AddressDialog(self._canvas.window(), incoming.name, table, matches, scenery)
            self._ask(
                dialog,
                lambda: self._take(incoming, table.reading(dialog.points, streets.extract), False),
            )
            if not incoming.preview and not np.isnan(dialog.points).any():
                dialog.accept()

        self._tasks.start_long("Looking up addresses", look_up, review, self._places.fail)

    def _ask_for_map(self, incoming: Incoming, table: AddressTable, text: str) -> None:
        travel, last = self._travel, Path(self._preferences.text("street map"))
        travel.when_map_opens = functools.partial(self._look_up, incoming, table)
        offers: dict[str, Callable[[], None]] = {"Street map…": travel.show_guide}
        if travel.streets is None and is_extract(last):
            offers[menu_text(f"Use {last.name[:30]}")] = lambda: travel.open_map(last, lambda: None)
        self._banner.tell(f"{incoming.name} has addresses, but no coordinates. {text}", offers)

    def _ask(self, dialog: QDialog, take: Callable[[], None]) -> None:
        self.dialog = dialog
        dialog.accepted.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _take(self, incoming: Incoming, reading: Reading, is_plain: bool = True) -> None:
        """Stops that lie on the street map in use are travelled on its streets."""
        problem, own, streets = reading.problem, self._places.problem, self._travel.streets
        self._travel.when_map_opens = None
        is_addition = not incoming.path and len(own) and own.rule == problem.rule
        if is_addition and not own.has_given_costs:
            self._add(incoming, reading)
        elif (
            streets is None
            or problem.rule != Rule.SPHERE
            or len(problem) > MAX_ROAD_STOPS
            or not streets.reaches(problem.stops.points)
        ):
            self._open(incoming, reading, is_plain)
        else:
            self._tasks.start_long(
                "Working out travel times",
                lambda progress: ready_to_draw(problem.on_streets(streets, progress)),
                lambda routed: self._open(incoming, on_streets_noted(reading, routed), False),
                self._places.fail,
            )

    def _add(self, incoming: Incoming, reading: Reading) -> None:
        def tell() -> None:
            self._canvas.fit()
            self._tell([reading.sentence.replace("Read", "Added", 1), *reading.notes], incoming)

        if incoming.make_room():
            own = self._places.problem
            longer = own.listed_with(own.stops.plus(reading.problem.stops))
            self._places.edit_stops(*longer, "Paste stops", tell)

    def _open(self, incoming: Incoming, reading: Reading, is_plain: bool) -> None:
        if not incoming.make_room():
            return
        reading = titled(reading, Path(incoming.name).stem)
        session, problem = self._session, reading.problem
        if incoming.path is None:
            problem = replace(problem, source=replace(problem.source or Source(), is_file=False))
        pasted, reading = self.completed(replace(reading, problem=problem))
        if incoming.path is not None:
            is_plain &= pasted is problem
            session.open_problem(pasted, File(source=incoming.path, is_plain=is_plain))
        else:
            if not len(self._places.problem.listed):
                session.edit(pasted, "Paste stops")
            else:
                session.replace_problem(pasted, "Paste stops", File(is_modified=True))
            self._canvas.fit()
        self._tell([reading.sentence, *reading.notes], incoming)

    def completed(self, reading: Reading) -> tuple[Any, Reading]:
        """Return the problem to open for some stops, and the account of it."""
        return reading.problem, reading

    def offers(self) -> dict[str, Callable[[], object]]:
        return {}

    def _tell(self, sentences: list[str], incoming: Incoming) -> None:
        try:
            self._session.problem.check()
            self._banner.tell(" ".join(sentences), self.offers())
        except InputError as error:  # such as a stop outside the map
            self._banner.fail(" ".join([str(error), *sentences]))
        incoming.done()

    def show_tour(self, problem: TourProblem, name: str, route: Array) -> None:
        """Draw another route through the same stops, and offer to start from it."""
        session = self._session
        if session.problem is not problem:  # it has been edited, or it has vehicles
            self._banner.fail(f"{name} was not shown, as it is for one route through other stops.")
            return
        self._canvas.show_other_route(route)
        length, best = problem.length(route), session.document.best
        text = f"The orange tour from {name} measures {distance(length, problem.cost_unit)}."
        if best is not None and best.value > 0:
            gap = length / best.value - 1
            verdict = f"{abs(gap):.2%} {'longer' if gap > 0 else 'shorter'} than"
            text += f" That is {verdict if abs(gap) > 1e-9 else 'the same as'} ours."

        def start() -> None:
            session.reset(problem.tour_of(route)[np.newaxis])
            session.play()

        self._banner.tell(text, {"Start from it": start})
