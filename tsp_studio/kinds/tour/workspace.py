"""The Route workspace has the stops on the left, and the canvas in the middle."""

import functools
import math
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from tsp_core.engine.algorithm import Best
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason
from tsp_core.errors import counted
from tsp_core.kinds.tour.algorithms.bound.ascent import meets_bound
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.reading import read_problem, read_route
from tsp_core.kinds.tour.generators import GENERATORS
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.result import Tour
from tsp_core.kinds.tour.stippling import MOST_STIPPLES, stipple
from tsp_core.kinds.tour.stops import Stops
from tsp_core.kinds.tour.trip import Trip
from tsp_core.roads.extract import Extract, Progress
from tsp_core.roads.streets import Streets
from tsp_core.session.file import File
from tsp_core.tables.amounts import distance, duration, measures_phrase
from tsp_studio.kinds.tour.bound import BoundFinder
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.edges import EdgePicture, Pheromone
from tsp_studio.kinds.tour.editor import RouteEditor
from tsp_studio.kinds.tour.exports import RouteExports
from tsp_studio.kinds.tour.importing import PICTURES, RouteImporter
from tsp_studio.kinds.tour.picture import RaceRoute
from tsp_studio.kinds.tour.places import Places
from tsp_studio.kinds.tour.prover import Prover
from tsp_studio.kinds.tour.reorderer import Reorderer
from tsp_studio.kinds.tour.stops import StopsPanel
from tsp_studio.kinds.tour.travel import MAPS, TravelPanel, ready_to_draw
from tsp_studio.shell import resources
from tsp_studio.shell.lessons import Lesson
from tsp_studio.shell.plots.invitation import Invitation
from tsp_studio.shell.questions import ask_city_count
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import action, button
from tsp_studio.shell.wording import bound_phrase, saving_phrase

SAMPLES = resources.FOLDER / "samples"


def _sample(path: Path) -> TourProblem:
    return replace(read_problem(path).problem, source=None)


class RouteWorkspace(SearchWorkspace[Any]):
    title = "Route"
    importer: RouteImporter
    importer_type = RouteImporter
    race_picture: ClassVar[Any] = RaceRoute
    edge_picture: ClassVar[Any] = EdgePicture

    def __init__(self, services: Services) -> None:
        super().__init__(services, TourProblem(Stops.at([])))
        self._shown: object = None
        self._city_count = 50
        self.bound = BoundFinder(services.compiler, self)
        self.bound.changed.connect(self._show_bound)
        self.prover = Prover(self.session, self.bound, services.compiler, self.banner)
        self.result.add(self.prover.button)
        self.canvas = RouteCanvas()
        self.pheromone = Pheromone(self.canvas)
        samples, generators = self._source_menus()
        self.places = Places(self.session, services.tasks, self)
        self.travel = TravelPanel(self.session, self.places, services, self.banner, self.canvas)
        self.stops = StopsPanel(self.open_requested.emit, samples, generators, self.travel)
        self.editor = RouteEditor(self.places, self.canvas, self.stops)
        self.reorderer = Reorderer(self.session, self.canvas, self.stops.order, self.banner)
        self.importer = self.importer_type(
            self.session, services, self.banner, self.canvas, self.places, self.travel
        )
        self.importer.use_picture = self._ask_for_stipples
        self.invitation = Invitation(
            self.canvas,
            "Click to place cities, then press Run",
            "You can also drop a spreadsheet of stops here, paste cells, or try an example:",
            *(
                button(name, functools.partial(self.open_sample, SAMPLES / f"{name}.csv"))
                for name in (
                    "Sixty villages",
                    "European capitals",
                    "Helsinki streets",
                    "Circuit board",
                )
            ),
        )
        self.exports = RouteExports(self, self.canvas, self.result_on_display)
        self.menu_entries["File"] += [
            action(self, "New &map", self.new_map),
            samples,
            generators,
            action(self, "Open a &tour to compare…", self._ask_for_tour),
            *self.travel.menu_entries,
            None,
            self.exports.print_action,
        ]
        self.menu_entries["Edit"] += self.editor.menu_entries
        self.menu_entries["Run"] += [*self.reorderer.menu_entries, None]
        self.menu_entries["View"] += [
            action(self, "&Fit", self.canvas.fit, "Ctrl+0"),
            action(
                self,
                "Zoom &in",
                lambda: self.canvas.view.scaleBy((0.7, 0.7)),
                QKeySequence.StandardKey.ZoomIn,
            ),
            action(
                self,
                "Zoom &out",
                lambda: self.canvas.view.scaleBy((1.4, 1.4)),
                QKeySequence.StandardKey.ZoomOut,
            ),
        ]
        self.canvas.add_corner_button("fit-to-screen-outline", "Fit (Ctrl+0)", self.canvas.fit)
        self.build(self.stops, self.extend())
        self.setFocusProxy(self.canvas)

    def extend(self) -> QWidget:
        """Let a subclass add its own parts. Return what goes in the middle."""
        return self.canvas

    def _source_menus(self) -> tuple[QMenu, QMenu]:
        samples, generators = QMenu("E&xamples", self), QMenu("Ma&ke cities", self)
        for path in sorted(SAMPLES.glob("*.csv")):
            samples.addAction(action(self, path.stem, functools.partial(self.open_sample, path)))
        for name in GENERATORS:
            generators.addAction(
                action(self, f"{name}…", functools.partial(self._ask_to_generate, name))
            )
        generators.addSeparator()
        generators.addAction(action(self, "From a &picture…", self._ask_for_picture))
        return samples, generators

    def lesson_problem(self, lesson: Lesson) -> TourProblem:
        return _sample(SAMPLES / f"{lesson.source['sample']}.csv")

    def describe_problem(self) -> str:
        nouns = ("city", "cities") if self.problem.places.geometry == "planar" else ("stop",)
        return counted(len(self.problem), *nouns)

    def figure(self, best: Best) -> str:
        return (
            duration(best.value)
            if self.problem.is_timed
            else distance(best.value, self.problem.cost_unit)
        )

    # Showing.

    def show_problem(self, is_new: bool) -> None:
        problem = self.problem.places
        self._shown = None
        self.pheromone.show({})
        self.prover.refresh()
        self.bound.follow(self.problem)
        self.progress.show_bound(self.bound.value)
        self.canvas.show_problem(problem, refit=is_new)
        self.stops.show_problem(problem, is_new)
        self.stops.order.show_route(problem, self.canvas.route)
        self.editor.select(self.canvas.selection)
        self.invitation.set_visible(len(problem) == 0 and not problem.on_globe)
        self.travel.show_problem(problem)
        self.exports.show_problem(self.problem)
        if problem.roads and self.reorderer.can_fit_in:
            offers = {"Fit in the changes": self.reorderer.fit_in}
            self.banner.tell("Keep the present order, or press Run to plan afresh.", offers)

    def show_run(self, snapshot: Snapshot[TourProblem] | None) -> None:
        best, problem, starts = (
            snapshot.best if snapshot else None,
            self.problem,
            self.session.document.starts,
        )
        if best is None or snapshot is None:
            self.canvas.show_route(None if starts is None else problem.route_of(starts[0]))
            self.result.show_result("Best route")
        elif (best, snapshot.stopped) != self._shown and snapshot.problem.is_same_task(problem):
            route = problem.route_of(best.candidate)
            self.canvas.show_route(route)
            fault = problem.broken_constraint(route) if best.violation else None
            is_optimal = not fault and (
                snapshot.stopped == Reason.OPTIMAL or meets_bound(best.value, self.bound.value)
            )
            heading = "Best route found" if snapshot.stopped else "Best route so far"
            heading = "Your order" if snapshot.stopped == Reason.BY_HAND else heading
            totals = Trip.of(problem, route).totals if problem.roads else {}
            phrases = (
                measures_phrase({u: each for u, each in totals.items() if u != problem.cost_unit}),
                saving_phrase(problem.saving(best.value), problem.is_timed),
                bound_phrase(best.value, self.bound.value, is_optimal, problem.is_timed),
            )
            self.result.show_result(
                ("Quickest route" if problem.is_timed else "Shortest route")
                if is_optimal
                else heading,
                self.figure(best),
                "" if fault else "\n".join(phrase.capitalize() for phrase in phrases if phrase),
                f"This route {fault}." if fault else "",
            )
        self._shown = best, snapshot and snapshot.stopped
        self.pheromone.show(
            snapshot.markings if snapshot and snapshot.problem.is_same_task(problem) else {}
        )
        self.stops.order.show_route(problem, self.canvas.route)
        self.reorderer.refresh()
        self.exports.print_action.setEnabled(best is not None)
        # A run at full speed has the cores to itself, unless it takes long.
        if (
            snapshot
            and best
            and (snapshot.stopped or self.session.pace < math.inf or snapshot.seconds > 20)
        ):
            self.bound.request(problem)
        self.prover.refresh()

    def _show_bound(self) -> None:
        self._shown = None
        self.progress.show_bound(self.bound.value)
        self.show_run(self.session.snapshot)

    def shut_down(self) -> None:
        super().shut_down()
        self.prover.shut_down()
        self.bound.shut_down()

    # Getting stops.

    def open_sample(self, path: Path) -> None:
        problem, town = _sample(path), MAPS / f"{path.stem.split()[0]} streets.osm.pbf"

        def take(ready: TourProblem) -> None:
            file = File(source=path, is_plain=ready is problem)
            self.session.replace_problem(self.sample_problem(ready), f"Open {path.stem}", file)

        def on_streets(progress: Progress) -> TourProblem:
            return ready_to_draw(problem.on_streets(Streets(Extract.at(town)), progress))

        if town.exists():
            self.services.tasks.start_long(f"Opening {path.stem}", on_streets, take, self.fail)
        else:
            take(problem)

    def sample_problem(self, places: TourProblem) -> Any:
        return places

    def new_map(self) -> None:
        self.session.replace_problem(TourProblem(Stops.at([]), Rule.SPHERE, unit="km"), "New map")

    def _ask_to_generate(self, name: str) -> None:
        if count := ask_city_count(self, name, self._city_count):
            self._city_count = count
            self.generate(name, count)

    def generate(self, name: str, count: int) -> None:
        points = GENERATORS[name](count, np.random.default_rng()).round(3 if count < 10_000 else 5)
        self.session.replace_problem(
            TourProblem(Stops.at(points), title=name), f"Make {name.lower()}"
        )

    def _ask_for_picture(self) -> None:
        filters = f"Pictures (*{' *'.join(PICTURES)});;All files (*)"
        if path := self.services.ask_open_path("A picture to draw in one line", filters):
            self._ask_for_stipples(path)

    def _ask_for_stipples(self, path: Path) -> None:
        if count := ask_city_count(self, path.name, 10_000, MOST_STIPPLES):
            self.make_from_picture(path, count)

    def make_from_picture(self, path: Path, count: int) -> None:
        def take(points: np.ndarray) -> None:
            problem = TourProblem(Stops.at(points), title=path.stem)
            self.session.replace_problem(problem, f"Make cities from {path.name}")

        self.services.tasks.start(
            f"Stippling {path.name}", lambda: stipple(path, count), take, self.fail
        )

    def _ask_for_tour(self) -> None:
        if path := self.services.ask_open_path("Open a tour", "Tours (*.tour);;All files (*)"):
            problem = self.problem.places
            self.services.tasks.start(
                f"Reading {path.name}",
                lambda: read_route(path, problem),
                functools.partial(self.importer.show_tour, problem, path.name),
                self.fail,
            )

    # Exporting.

    def result_on_display(self) -> Any:
        run = self.session.snapshot
        if run is None or run.best is None or not run.problem.is_same_task(self.problem):
            return None
        tour = Tour.as_it_is(
            replace(run, problem=replace(self.problem, title=self.session.work.name))
        )
        fault = tour.problem.broken_constraint(tour.route)
        is_wanted = not fault or self.services.ask(f"This route {fault}.", "Export anyway")
        return tour if is_wanted else None
