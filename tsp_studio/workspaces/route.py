"""The Route workspace: stops on the left, the canvas in the middle."""

import functools
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from tsp_core.algorithms.base import Best
from tsp_core.algorithms.bound.ascent import meets_bound
from tsp_core.compiled import Array
from tsp_core.formats.exporting import ROUTE_FORMATS
from tsp_core.formats.layouts import Reading
from tsp_core.formats.map_links import APP_WAYPOINTS, BROWSER_WAYPOINTS, links_message
from tsp_core.formats.reading import read_problem, read_route
from tsp_core.history import scaled_rows
from tsp_core.presets import MOST_CITIES_TO_WATCH
from tsp_core.problems.base import VALUE, VIOLATION
from tsp_core.problems.distances import Rule
from tsp_core.problems.generators import GENERATORS
from tsp_core.problems.stops import Stops
from tsp_core.problems.tour import TourProblem
from tsp_core.run import Snapshot
from tsp_core.stopping import Reason
from tsp_studio import resources
from tsp_studio.dialogs.questions import ask_city_count
from tsp_studio.panels.stops import StopsPanel
from tsp_studio.services import Services
from tsp_studio.views.invitation import Invitation
from tsp_studio.views.route_canvas import RouteCanvas
from tsp_studio.widgets import action, button
from tsp_studio.wording import bound_phrase, counted, distance, saving_phrase
from tsp_studio.workspaces.route_bound import BoundFinder
from tsp_studio.workspaces.route_editor import RouteEditor
from tsp_studio.workspaces.search import SearchWorkspace

SAMPLES = resources.FOLDER / "samples"


class RouteWorkspace(SearchWorkspace[TourProblem]):
    title = "Route"

    def __init__(self, services: Services) -> None:
        super().__init__(services, TourProblem(Stops.at([])))
        self._shown: object = None
        self._city_count = 50
        self._is_large = False
        self.bound = BoundFinder(services.compiler, self)
        self.bound.changed.connect(self._show_bound)
        self.canvas = RouteCanvas()
        samples, generators = self._source_menus()
        self.stops = StopsPanel(self.open_requested.emit, samples, generators)
        self.editor = RouteEditor(self)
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

    def _source_menus(self) -> tuple[QMenu, QMenu]:
        samples, generators = QMenu("E&xamples", self), QMenu("Ma&ke cities", self)
        for path in sorted(SAMPLES.glob("*.csv")):
            samples.addAction(action(self, path.stem, functools.partial(self.open_sample, path)))
        for name in GENERATORS:
            generators.addAction(
                action(self, f"{name}…", functools.partial(self._ask_to_generate, name))
            )
        return samples, generators

    def blank_problem(self) -> TourProblem:
        return TourProblem(Stops.at([]))

    def describe_problem(self) -> str:
        nouns = ("city", "cities") if self.problem.geometry == "planar" else ("stop",)
        return counted(len(self.problem), *nouns)

    def figure(self, best: Best) -> str:
        return distance(best.value, self.problem.unit)

    def preset_for(self, problem: TourProblem) -> str | None:
        is_large = len(problem) > MOST_CITIES_TO_WATCH
        was_large, self._is_large = self._is_large, is_large
        return "Fastest" if is_large else "Watch" if was_large else None

    def carried_over(self) -> Snapshot[TourProblem] | None:
        old, problem = self.snapshot, self.problem
        if old is None or self.starts is None:
            return None
        scores = problem.score(self.starts)[0]
        best = Best(self.starts[0], float(scores[VALUE]), float(scores[VIOLATION]), scores)
        history = scaled_rows(old.history, old.problem.unit_size / problem.unit_size)
        return replace(
            old,
            problem=problem,
            best=best,
            history=history,
            stopped=None,
            origin=None,
            population=None,
        )

    def usual_pace(self, preset: str) -> float:
        """Tangles take about as many generations to unwind as they have cities."""
        pace = super().usual_pace(preset)
        return max(pace, min(30, len(self.problem) // 10)) if preset == "Watch" else pace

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
            entry.setVisible(problem.on_globe or not ROUTE_FORMATS[suffix].needs_globe)
        for entry in self._copy_links:
            entry.setVisible(problem.on_globe)

    def show_run(self, snapshot: Snapshot[TourProblem] | None) -> None:
        best, problem = self.best, self.problem
        if best is None or snapshot is None:
            self.canvas.show_route(
                None if self.starts is None else problem.route_of(self.starts[0])
            )
            self.result.show_result("Best route")
        elif (best, snapshot.stopped) != self._shown and snapshot.problem.is_same_task(problem):
            route = problem.route_of(best.candidate)
            self.canvas.show_route(route)
            fault = problem.broken_demand(route) if best.violation else None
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
            and (snapshot.stopped or self.pace < math.inf or snapshot.seconds > 20)
        ):
            self.bound.request(problem)

    def _show_bound(self) -> None:
        self._shown = None
        self.progress.show_bound(self.bound.value)
        self.show_run(self.snapshot)

    def shut_down(self) -> None:
        super().shut_down()
        self.bound.shut_down()

    # Getting stops.

    def open_reading(self, reading: Reading) -> None:
        self.open_problem(reading.problem)
        self.banner.tell(" ".join([reading.sentence, *reading.notes]))

    def take_pasted(self, reading: Reading) -> None:
        """Pasted stops join those that are there, if they are of the same sort."""
        own, pasted = self.problem, reading.problem
        if len(own) and own.rule == pasted.rule and own.matrix is None:
            self.edit(own.with_stops(own.stops.plus(pasted.stops)), "Paste stops")
        else:
            self.edit(pasted, "Paste stops")
        self.show_problem(is_new=True)
        self.banner.tell(" ".join(reading.notes))

    def open_sample(self, path: Path) -> None:
        self.replace_problem(replace(read_problem(path).problem, source=None), f"Open {path.stem}")
        self.source = path

    def new_map(self) -> None:
        self.replace_problem(TourProblem(Stops.at([]), Rule.SPHERE, unit="km"), "New map")

    def _ask_to_generate(self, name: str) -> None:
        if count := ask_city_count(self, name, self._city_count):
            self._city_count = count
            self.generate(name, count)

    def generate(self, name: str, count: int) -> None:
        points = GENERATORS[name](count, np.random.default_rng()).round(3 if count < 10_000 else 5)
        self.replace_problem(TourProblem(Stops.at(points), title=name), f"Make {name.lower()}")

    def _ask_for_tour(self) -> None:
        if path := self.services.ask_open_path("Open a tour", "Tours (*.tour);;All files (*)"):
            self.open_tour(path)

    def open_tour(self, path: Path) -> None:
        problem = self.problem

        def show(route: Array) -> None:
            if self.problem is not problem:
                return
            self.canvas.show_other_route(route)
            length, best = problem.length(route), self.best
            text = f"The orange tour from {path.name} measures {distance(length, problem.unit)}."
            if best is not None and best.value > 0:
                gap = length / best.value - 1
                verdict = f"{abs(gap):.2%} {'longer' if gap > 0 else 'shorter'} than"
                text += f" That is {verdict if abs(gap) > 1e-9 else 'the same as'} ours."
            self.banner.tell(text, {"Start from it": lambda: self._start_from(problem, route)})

        self.services.chores.start(
            f"Reading {path.name}", lambda: read_route(path, problem), show, self.fail
        )

    def _start_from(self, problem: TourProblem, route: Array) -> None:
        self.reset()
        self.starts = problem.tour_of(route)[np.newaxis]
        self.play()

    # Exporting.

    def export_route(self, suffix: str) -> None:
        problem, route = replace(self.problem, title=self.name), self.canvas.route
        if route is None:
            return
        if (fault := problem.broken_demand(route)) and not self.services.ask(
            f"This route {fault}.", "Export anyway"
        ):
            return
        if suffix == ".png":
            self.export_picture(f"{self.name} route", self.canvas)
        else:
            self.export(
                f"{self.name} route", suffix, lambda: ROUTE_FORMATS[suffix].render(problem, route)
            )

    def copy_links(self, waypoints: int) -> None:
        if self.canvas.route is not None:
            text = links_message(self.problem, self.canvas.route, waypoints)
            QGuiApplication.clipboard().setText(text)
            links = counted(text.count("\nhttps://"), "link")
            self.banner.tell(
                f"Copied {links}, of up to {waypoints + 2} stops each. Paste them into a message."
            )
