"""The Route workspace has the stops on the left, and the canvas in the middle."""

import functools
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from tsp_core.engine.algorithm import Best
from tsp_core.engine.run import Snapshot
from tsp_core.engine.stopping import Reason
from tsp_core.errors import counted
from tsp_core.kinds.tour.algorithms.bound.ascent import meets_bound
from tsp_core.kinds.tour.api import Tour
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.exporting import ROUTE_FORMATS
from tsp_core.kinds.tour.formats.map_links import APP_WAYPOINTS, BROWSER_WAYPOINTS, links_message
from tsp_core.kinds.tour.formats.reading import read_problem, read_route
from tsp_core.kinds.tour.generators import GENERATORS
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.session.file import File
from tsp_studio.kinds.tour.bound import BoundFinder
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.edges import EdgePicture
from tsp_studio.kinds.tour.editor import RouteEditor
from tsp_studio.kinds.tour.importing import RouteImporter
from tsp_studio.kinds.tour.picture import RaceRoute
from tsp_studio.kinds.tour.stops import StopsPanel
from tsp_studio.shell import resources
from tsp_studio.shell.lessons import Lesson
from tsp_studio.shell.plots.invitation import Invitation
from tsp_studio.shell.questions import ask_city_count
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import action, button
from tsp_studio.shell.wording import bound_phrase, distance, saving_phrase

SAMPLES = resources.FOLDER / "samples"


def _sample(path: Path) -> TourProblem:
    return replace(read_problem(path).problem, source=None)


class RouteWorkspace(SearchWorkspace[TourProblem]):
    title = "Route"
    importer: RouteImporter
    race_picture, edge_picture = RaceRoute, EdgePicture

    def __init__(self, services: Services) -> None:
        super().__init__(services, TourProblem(Stops.at([])))
        self._shown: object = None
        self._city_count = 50
        self.bound = BoundFinder(services.compiler, self)
        self.bound.changed.connect(self._show_bound)
        self.canvas = RouteCanvas()
        samples, generators = self._source_menus()
        self.stops = StopsPanel(self.open_requested.emit, samples, generators)
        self.editor = RouteEditor(self.session, self.canvas, self.stops)
        self.importer = RouteImporter(self.session, services, self.banner, self.canvas)
        self.invitation = Invitation(
            self.canvas,
            "Click to place cities, then press Run",
            "You can also drop a spreadsheet of stops here, paste cells, or try an example:",
            *(
                button(name, functools.partial(self.open_sample, SAMPLES / f"{name}.csv"))
                for name in ("Sixty villages", "European capitals", "Circuit board")
            ),
        )
        self.export_actions = {
            suffix: action(
                self, f"{kind.label} ({suffix})…", functools.partial(self.export_route, suffix)
            )
            for suffix, kind in ROUTE_FORMATS.items()
        }
        self._copy_links = [
            action(self, f"Copy map links for {where}", functools.partial(self.copy_links, count))
            for where, count in (
                ("a phone", BROWSER_WAYPOINTS),
                ("the Maps app (fewer links)", APP_WAYPOINTS),
            )
        ]
        self.export_menu.addActions([*self._copy_links, *self.export_actions.values()])
        self.menu_entries["File"] += [
            action(self, "New &map", self.new_map),
            samples,
            generators,
            action(self, "Open a &tour to compare…", self._ask_for_tour),
        ]
        self.menu_entries["Edit"] += self.editor.menu_entries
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
        self.build(self.stops, self.canvas)
        self.setFocusProxy(self.canvas)

    def _source_menus(self) -> tuple[QMenu, QMenu]:
        samples, generators = QMenu("E&xamples", self), QMenu("Ma&ke cities", self)
        for path in sorted(SAMPLES.glob("*.csv")):
            samples.addAction(action(self, path.stem, functools.partial(self.open_sample, path)))
        for name in GENERATORS:
            generators.addAction(
                action(self, f"{name}…", functools.partial(self._ask_to_generate, name))
            )
        return samples, generators

    def lesson_problem(self, lesson: Lesson) -> TourProblem:
        return _sample(SAMPLES / f"{lesson.source['sample']}.csv")

    def describe_problem(self) -> str:
        nouns = ("city", "cities") if self.problem.geometry == "planar" else ("stop",)
        return counted(len(self.problem), *nouns)

    def figure(self, best: Best) -> str:
        return distance(best.value, self.problem.unit)

    # Showing.

    def show_problem(self, is_new: bool) -> None:
        problem = self.problem
        self._shown = None
        self.bound.follow(problem)
        self.progress.show_bound(self.bound.value)
        self.canvas.show_problem(problem, refit=is_new)
        self.stops.show_problem(problem)
        self.stops.order.show_route(problem, self.canvas.route)
        self.editor.select(self.canvas.selection)
        self.invitation.set_visible(len(problem) == 0 and not problem.on_globe)
        for suffix, entry in self.export_actions.items():
            entry.setVisible(ROUTE_FORMATS[suffix].applies(problem))
        for entry in self._copy_links:
            entry.setVisible(problem.on_globe)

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
            phrases = (
                saving_phrase(problem.saving(best.value)),
                bound_phrase(best.value, self.bound.value, is_optimal),
            )
            self.result.show_result(
                "Shortest route" if is_optimal else heading,
                self.figure(best),
                "" if fault else "\n".join(phrase.capitalize() for phrase in phrases if phrase),
                f"This route {fault}." if fault else "",
            )
        self._shown = best, snapshot and snapshot.stopped
        self.stops.order.show_route(problem, self.canvas.route)
        # A run at full speed has the cores to itself, unless it takes long.
        if (
            snapshot
            and best
            and (snapshot.stopped or self.session.pace < math.inf or snapshot.seconds > 20)
        ):
            self.bound.request(problem)

    def _show_bound(self) -> None:
        self._shown = None
        self.progress.show_bound(self.bound.value)
        self.show_run(self.session.snapshot)

    def shut_down(self) -> None:
        super().shut_down()
        self.bound.shut_down()

    # Getting stops.

    def open_sample(self, path: Path) -> None:
        self.session.replace_problem(_sample(path), f"Open {path.stem}", File(source=path))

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

    def _ask_for_tour(self) -> None:
        if path := self.services.ask_open_path("Open a tour", "Tours (*.tour);;All files (*)"):
            problem = self.problem
            self.services.tasks.start(
                f"Reading {path.name}",
                lambda: read_route(path, problem),
                functools.partial(self.importer.show_tour, problem, path.name),
                self.fail,
            )

    # Exporting.

    def export_route(self, suffix: str) -> None:
        run, route = self.session.snapshot, self.canvas.route
        if run is None or route is None:
            return
        problem = replace(self.problem, title=self.session.work.name)
        if (fault := problem.broken_constraint(route)) and not self.services.ask(
            f"This route {fault}.", "Export anyway"
        ):
            return
        if suffix == ".png":
            self.exporter.export_picture("route", self.canvas)
        else:
            run, order = replace(run, problem=problem), route.tolist()
            tour = Tour(snapshot=run, length=problem.length(route), order=order)
            self.exporter.export("route", suffix, lambda: ROUTE_FORMATS[suffix].render(tour))

    def copy_links(self, waypoints: int) -> None:
        if self.canvas.route is not None:
            text = links_message(self.problem, self.canvas.route, waypoints)
            QGuiApplication.clipboard().setText(text)
            links = counted(text.count("\nhttps://"), "link")
            self.banner.tell(
                f"Copied {links}, of up to {waypoints + 2} stops each. Paste them into a message."
            )
