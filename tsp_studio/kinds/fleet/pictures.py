"""Draws plans on the map: the best one, a population, and the lanes of a race."""

import contextlib
from typing import Any

import numpy as np

from tsp_core.engine.snapshot import Snapshot
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.legs import leg_keys
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.rounds import rounds_of
from tsp_core.kinds.tour.diversity import edges_of
from tsp_core.tables.headings import fit
from tsp_studio.kinds.tour.edges import EdgePicture
from tsp_studio.kinds.tour.picture import RaceRoute, RoutePicture
from tsp_studio.shell.theme import theme

_MOST_MEMBERS = 50


def show_plan(picture: RoutePicture, problem: FleetProblem, plan: Array | None) -> None:
    colors, marks = theme.colors, dict[int, tuple[str, str]]()
    with contextlib.suppress(InputError):  # the banner says what is wrong with the fleet
        depots = (
            np.setdiff1d(np.arange(len(problem)), problem.customers).tolist()
            if len(problem)
            else []
        )
        names = problem.places.stops.names
        marks = {stop: ("Depot" * (not fit(names[stop], "depot")), colors.text) for stop in depots}
    if plan is not None:
        left = problem.customers[plan[problem.customers] < 0].tolist()
        marks |= dict.fromkeys(left, ("Not served", colors.red))
    picture.standing_out, picture.route = marks, None
    rounds = [] if plan is None else rounds_of(problem, plan)
    picture.show_itineraries({each.vehicle: each.visits for each in rounds})
    picture.show_selection(picture.selection)


class PlanEdges(EdgePicture):
    def show_population(self, problem: Any, tours: Array, best: Array) -> str:
        if not isinstance(problem, FleetProblem):
            return super().show_population(problem, tours, best)
        sample, size = tours[:_MOST_MEMBERS], len(problem)
        legs = np.concatenate([leg_keys(problem.vehicles, plan) for plan in sample])
        keys, counts = np.unique(legs, return_counts=True)
        shares, own = counts / len(sample), leg_keys(problem.vehicles, best)
        return self.show_shares(problem.places, edges_of(keys, size), shares, own, size)


class RacePlan(RaceRoute):
    def show_race(self, problem: Any) -> None:
        self.standing_out = {}
        super().show_race(problem.places)

    def show_run(self, snapshot: Snapshot[Any]) -> None:
        if isinstance(snapshot.problem, FleetProblem):
            show_plan(self, snapshot.problem, snapshot.results()[0][0])
        else:
            super().show_run(snapshot)
