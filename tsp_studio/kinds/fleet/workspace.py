"""Extends the Route workspace with vehicles. Without any, it plans one route as before."""

import contextlib
import functools
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from tsp_core.engine.algorithm import Best
from tsp_core.engine.snapshot import Snapshot
from tsp_core.errors import InputError, counted, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.orders import chosen_roles
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.result import Plan
from tsp_core.kinds.fleet.vehicles import Fleet, Vehicle
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.amounts import measures_phrase
from tsp_studio.kinds.fleet.importing import FleetImporter
from tsp_studio.kinds.fleet.panel import VehiclesPanel
from tsp_studio.kinds.fleet.pictures import PlanEdges, RacePlan, show_plan
from tsp_studio.kinds.fleet.plan_list import PlanList
from tsp_studio.kinds.fleet.timeline import DayTimeline
from tsp_studio.kinds.tour.workspace import RouteWorkspace
from tsp_studio.shell.widgets import action, column, holder, menu_text

_MOST_IN_MENU = 30
_EXAMPLE_FLEET = (Vehicle(capacity=30.0),) * 3


class FleetWorkspace(RouteWorkspace):
    importer: FleetImporter
    importer_type = FleetImporter
    race_picture, edge_picture = RacePlan, PlanEdges

    def extend(self) -> QWidget:
        self.plan_list, self.timeline = PlanList(), DayTimeline()
        self.vehicles = VehiclesPanel(self.session, self.plan_list)
        self.stops.pages.addTab(self.vehicles, "Vehicles")
        for part in (self.plan_list, self.timeline):
            part.selected.connect(self.editor.select)
            part.tie_requested.connect(self.tie, Qt.ConnectionType.QueuedConnection)
        self.canvas.selection_shown.connect(self.timeline.show_selection)
        self.tie_menu = QMenu("Tie to a &vehicle", self)
        self.tie_menu.aboutToShow.connect(self._fill_tie_menu)
        self.editor.context_menu.addMenu(self.tie_menu)
        self.menu_entries["Edit"].append(self.tie_menu)
        self.exports.add_format(".sol", "VRPLIB solution")
        self.importer.plan_vehicles = self.plan_vehicles
        middle = column(self.canvas, self.timeline, spacing=1)
        middle.setStretch(0, 1)
        return holder(middle)

    @property
    def has_fleet(self) -> bool:
        return isinstance(self.problem, FleetProblem)

    def sample_problem(self, places: TourProblem) -> Any:
        roles = chosen_roles(places.listed.columns, {})
        return FleetProblem(places, Fleet(_EXAMPLE_FLEET, roles)) if "load" in roles else places

    def plan_vehicles(self) -> None:
        self.vehicles.count.setValue(2)
        self.vehicles.count.setFocus()
        self.vehicles.count.selectAll()

    def tie(self, stops: Array, vehicle: int | None) -> None:
        if self.has_fleet and len(stops) and stops.max() < len(self.problem):
            description = "Free stop" if vehicle is None else "Tie stop"
            self.session.edit(self.problem.with_tie(stops, vehicle), description)

    def _fill_tie_menu(self) -> None:
        self.tie_menu.clear()
        names: dict[int | None, str] = {None: "Any vehicle"}
        with contextlib.suppress(InputError):  # the banner says what is wrong with the table
            for vehicle in range(min(len(self.problem.fleet.vehicles), _MOST_IN_MENU)):
                names[vehicle] = self.problem.vehicle_name(vehicle)[:40]
        for own, name in names.items():
            tie = functools.partial(self.tie, self.canvas.selection, own)
            self.tie_menu.addAction(action(self.tie_menu, menu_text(name), tie))
            self.tie_menu.actions()[-1].setEnabled(len(self.canvas.selection) > 0)

    def describe_problem(self) -> str:
        vehicles = len(self.problem.fleet.vehicles) if self.has_fleet else 0
        return super().describe_problem() + f" · {counted(vehicles, 'vehicle')}" * self.has_fleet

    def figure(self, best: Best) -> str:
        if not self.has_fleet:
            return super().figure(best)
        return measures_phrase({self.problem.cost_unit: float(f"{best.value:.7g}")}, 2)

    def show_problem(self, is_new: bool) -> None:
        pages, has_fleet = self.stops.pages, self.has_fleet
        if has_fleet and (is_new or pages.isTabVisible(1)):
            pages.setCurrentWidget(self.vehicles)
            self.centre.setSizes([8000, 2000])  # the timeline needs some of the curve's room
        elif is_new and pages.currentWidget() is self.vehicles:
            pages.setCurrentIndex(0)
        pages.setTabVisible(1, not has_fleet)
        self.tie_menu.menuAction().setVisible(has_fleet)
        self.canvas.standing_out = {}
        self.vehicles.show_problem(self.problem)
        super().show_problem(is_new)
        if has_fleet:
            self.canvas.other_route = None
            self.stops.remark.hide()
            self.stops.constraints.hide()

    def show_run(self, snapshot: Snapshot[Any] | None) -> None:
        if not self.has_fleet:
            self.timeline.show_plan(None)
            super().show_run(snapshot)
            return
        shown = (snapshot.best, snapshot.stopped) if snapshot and snapshot.best else ()
        if shown == self._shown:
            return
        plan = self._plan(self.problem)
        self._shown = shown if plan else None
        show_plan(
            self.canvas, self.problem, snapshot.results()[0][0] if snapshot and plan else None
        )
        self.plan_list.show_plan(plan)
        self.timeline.show_plan(plan)
        self.vehicles.summary.setVisible(plan is None)
        self.reorderer.refresh()
        self.exports.print_action.setEnabled(bool(plan and plan.rounds))
        if plan is None:
            self.result.show_result("Best plan")
        else:
            self._describe(plan)

    def _describe(self, plan: Plan) -> None:
        assert plan.snapshot.best is not None
        problem, left = plan.problem, plan.unserved
        is_balanced = problem.fleet.goal == "longest"
        totals = {
            u: each
            for u, each in plan.totals.items()
            if is_balanced or problem.fleet.is_priced or u != problem.cost_unit
        }
        what = (
            "for the longest route"
            if is_balanced
            else "in costs"
            if problem.fleet.is_priced
            else "of driving"
            if problem.cost_unit == "min"
            else "in all"
        )
        lines = [
            " · ".join(filter(None, [what, measures_phrase(totals)])),
            f"{counted(len(plan.routes), 'vehicle')} used",
        ]
        lines[1] += "" if left else " · all on time" if problem.model.is_timed else " · all served"
        names = listed((quoted(each.name, 20) for each in left), 3)
        fault = f"{counted(len(left), 'stop')} not served: {names}."
        heading = "Best plan found" if plan.snapshot.stopped else "Best plan so far"
        self.result.show_result(
            heading, self.figure(plan.snapshot.best), "\n".join(lines), fault * bool(left)
        )

    def result_on_display(self) -> Any:
        if not self.has_fleet:
            return super().result_on_display()
        return self._plan(
            self.problem.with_places(replace(self.problem.places, title=self.session.work.name))
        )

    def _plan(self, problem: FleetProblem) -> Plan | None:
        run = self.session.snapshot
        if run is None or run.best is None or not run.problem.is_same_task(problem):
            return None
        return Plan.of(replace(run, problem=problem))
