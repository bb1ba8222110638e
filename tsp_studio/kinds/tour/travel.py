"""Chooses how the stops are travelled: in straight lines, on streets, or at given costs."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tsp_core.errors import AmbiguousError, InputError
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.loading import with_costs_from
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.roads.costs import TRAVELLERS
from tsp_core.roads.extract import Extract
from tsp_core.roads.streets import GOALS, MapGoneError, Streets
from tsp_core.session.session import Session
from tsp_core.tables.options import ReadOptions
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.map_guide import MapGuide
from tsp_studio.kinds.tour.places import Places
from tsp_studio.shell import resources
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import Banner, Choice, action, row, tooltip

MAPS = resources.FOLDER / "maps"
_STRAIGHT, _GIVEN = "straight", "given"
_WAYS = {_STRAIGHT: "Straight lines"}
_WAYS |= {travel: words.capitalize() for travel, words in TRAVELLERS.items()}
_WAYS |= {_GIVEN: "Costs from a file"}


def ready_to_draw(problem: TourProblem) -> TourProblem:
    """Prepare the picture of the streets, away from the window's thread."""
    _ = problem.roads and problem.roads.streets.router and problem.roads.streets.router.scenery
    return problem


class TravelPanel(QWidget):
    def __init__(
        self,
        session: Session,
        places: Places,
        services: Services,
        banner: Banner,
        canvas: RouteCanvas,
    ) -> None:
        super().__init__()
        self._session, self._places, self._services = session, places, services
        self._banner, self._canvas = banner, canvas
        self.streets: Streets | None = None  # the last that were used, which the next file may get
        self.when_map_opens: Callable[[], None] | None = None
        self.guide: MapGuide | None = None
        self._sought: Streets | None = None
        self.way = Choice("Travel", _WAYS)
        self.goal = Choice("Minimise", {"time": "Quickest", "distance": "Shortest"})
        self.way.chosen.connect(self._choose)
        self.goal.chosen.connect(lambda _: self._choose(self.way.value()))
        places.reverted.connect(lambda: self._show_choices(places.problem))
        self.menu_entries = [
            action(self, "Open a &street map…", self.show_guide),
            action(self, "Attach costs from a &file…", self.ask_for_costs),
        ]
        layout = row(self.way, self.goal)
        layout.setStretch(0, 1)
        self.goal.setMinimumContentsLength(7)
        self.setLayout(layout)

    def show_problem(self, problem: TourProblem) -> None:
        self._show_choices(problem)
        if problem.roads is not None:
            self.streets = streets = problem.roads.streets
            if streets.router is None and streets is not self._sought and len(problem.listed):
                self._sought = streets
                self._read_again(streets, problem)

    def _show_choices(self, problem: TourProblem) -> None:
        streets = problem.roads and problem.roads.streets
        self.setVisible(
            problem.rule == Rule.SPHERE or (problem.has_given_costs and problem.rule != Rule.MATRIX)
        )
        self.way.set_value(
            streets.travel if streets else _GIVEN if problem.has_given_costs else _STRAIGHT
        )
        self.way.setToolTip(tooltip(str(streets.extract.path) if streets else ""))
        self.goal.set_value(streets.minimize if streets else GOALS[0])
        self.goal.setVisible(streets is not None)
        self.menu_entries[1].setEnabled(problem.rule != Rule.MATRIX and len(problem) > 0)

    def _read_again(self, streets: Streets, problem: TourProblem) -> None:
        """Bring back the streets of a project."""
        path = self._session.file.path
        streets.folders = (*([path.parent] if path else []), MAPS)

        def fail(error: BaseException) -> None:
            if not isinstance(error, MapGoneError):
                self._places.fail(error)
                return
            self._banner.tell(
                f"The street map {streets.extract.path.name} has been moved or changed. The route"
                " and its costs are kept, but stops cannot be added or moved.",
                {"Find it…": self.ask_for_map},
            )

        self._services.tasks.start_long(
            f"Reading {streets.extract.path.name}",
            lambda progress: streets.router_for(problem.listed.points, progress).scenery,
            lambda _: self._canvas.show_problem(self._canvas.problem),
            fail,
        )

    def _choose(self, way: str) -> None:
        problem = self._places.problem
        if way == _GIVEN:
            self._show_choices(problem)
            self.ask_for_costs()
        elif way == _STRAIGHT:
            if problem.matrix is not None:
                self._places.edit(problem.with_costs(None), "Use straight lines")
        elif self.streets is not None and (
            problem.roads or self.streets.reaches(problem.listed.points)
        ):
            old = self.streets
            streets = Streets(old.extract, way, self.goal.value(), folders=old.folders)
            self._use(streets, "Change how to travel", lambda: None)
        else:
            self._show_choices(problem)
            self.show_guide(way)

    # Street maps.

    def show_guide(self, travel: str = "car") -> None:
        problem = self._places.problem
        points = problem.listed.points if problem.on_globe else problem.listed.points[:0]
        self.guide = MapGuide(self.window(), points)
        self.guide.accepted.connect(lambda: self.ask_for_map(travel))
        self.guide.finished.connect(self.guide.deleteLater)
        self.guide.open()

    def ask_for_map(self, travel: str | None = None) -> None:
        kinds = "Street maps (*.pbf *.osm *.osm.bz2 *.osm.gz);;All files (*)"
        if path := self._services.ask_open_path("Open a street map", kinds):
            self.open_map(path, lambda: self._services.preferences.remember_file(path), travel)

    def open_map(
        self,
        path: Path,
        done: Callable[[], None],
        travel: str | None = None,
        is_for_next_file: bool = False,
    ) -> None:
        """Travel on a map's streets. Stops that lie elsewhere are left as they are."""
        problem, old = self._places.problem, self.streets
        try:
            extract = Extract.at(path)
        except InputError as error:
            self._places.fail(error)
            return
        self._services.preferences.set_text("street map", str(extract.path))
        how = travel or (old.travel if old else "car"), old.minimize if old else GOALS[0]
        self.streets = streets = Streets(extract, *how)
        if (waiting := self.when_map_opens) is not None or is_for_next_file:
            self.when_map_opens = None
            (done if is_for_next_file or waiting is None else waiting)()
        elif (
            problem.roads is not None
            and problem.roads.streets.extract.stamp == extract.stamp
            and how[0] == problem.roads.streets.travel
        ):
            self.streets = streets = problem.roads.streets
            streets.extract = extract
            self._banner.hide()
            self._read_again(streets, problem)
            done()
        elif problem.rule == Rule.SPHERE or not len(problem.listed):
            self._use(streets, "Use streets", done)
        else:
            self._banner.tell(
                f"These stops have no latitude and longitude, so {path.name} is kept for the next"
                " list of stops or addresses."
            )
            done()

    def _use(self, streets: Streets, description: str, done: Callable[[], None]) -> None:
        problem = self._places.problem
        if problem.rule != Rule.SPHERE and not len(problem.listed):
            problem = TourProblem(Stops.at([]), Rule.SPHERE, unit="km")

        def tell() -> None:
            now = self._places.problem
            if not len(now):
                self._canvas.fit()
                self._banner.tell(
                    f"Opened {streets.extract.path.name}. Click to place stops, or drop a list of"
                    " addresses here."
                )
            elif now.roads and self._banner.isHidden():
                self._banner.tell(" ".join(now.roads.notes(now.rows, now.label)))
            done()

        self._places.edit_slowly(
            lambda progress: ready_to_draw(problem.on_streets(streets, progress)), description, tell
        )

    # Costs from elsewhere.

    def ask_for_costs(self) -> None:
        kinds = "Costs (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.json);;All files (*)"
        if path := self._services.ask_open_path("Attach costs", kinds):
            self.attach_costs(path, ReadOptions())

    def attach_costs(self, path: Path, options: ReadOptions) -> None:
        problem = self._places.problem

        def take(reading: Reading) -> None:
            if self._places.problem is problem:
                self._places.edit(reading.problem, "Attach costs")
                sentence = "; ".join(reading.facts)
                self._banner.tell(
                    " ".join([f"{sentence[0].upper()}{sentence[1:]}.", *reading.notes])
                )

        def fail(error: BaseException) -> None:
            if not isinstance(error, AmbiguousError) or not error.answers:
                self._places.fail(error)
                return
            offers = {
                caption: functools.partial(self.attach_costs, path, replace(options, **answer))
                for caption, answer in error.answers.items()
            }
            self._banner.tell(error.question, offers)

        self._services.tasks.start(
            f"Reading {path.name}",
            lambda: with_costs_from(Reading(problem, ""), path, options),
            take,
            fail,
        )
