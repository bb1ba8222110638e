"""Defines the result of solving a route."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tsp_core.engine.outcome import Outcome
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason
from tsp_core.errors import InputError, NoRouteError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.ascent import meets_bound
from tsp_core.kinds.tour.formats.drawing import Paper
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.map_links import BROWSER_WAYPOINTS
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.reordering import directed_as, moved_in_route, reversed_route
from tsp_core.kinds.tour.trip import LeftOut, Trip
from tsp_core.tables.files import FilePath


@dataclass(frozen=True, kw_only=True, eq=False)
class Travelled(Outcome):
    """This is what the results for one vehicle and for a fleet share."""

    length: float  # on streets, along them in the unit
    minutes: float | None = None  # of travel on streets
    read: str = ""  # one sentence on how the input was read
    notes: list[str] = field(default_factory=list)
    waypoints: int = field(default=BROWSER_WAYPOINTS, repr=False)  # in each map link
    paper: Paper = field(default_factory=Paper, repr=False)  # of a line drawing

    @property
    def left_out(self) -> list[LeftOut]:
        return []

    def save(
        self,
        path: FilePath,
        waypoints: int = BROWSER_WAYPOINTS,
        page: str = "square",
        flip_y: bool = False,
    ) -> None:
        """Export the result in the format that the file's ending names.

        Each map link has at most `waypoints` stops between its two ends. An SVG drawing fits the
        `page` "a4", "a3" or "letter", or with "true" takes one unit as a millimetre.
        """
        Outcome.save(replace(self, waypoints=waypoints, paper=Paper(page, flip_y)), path)


@dataclass(frozen=True, kw_only=True, eq=False)
class Tour(Travelled):
    """A tour is one route through the stops."""

    order: list[int]  # each stop that is not skipped once, by its index in the input
    lower_bound: float | None = None  # on `cost`

    @staticmethod
    def of(
        snapshot: Snapshot[TourProblem], reading: Reading | None = None, bound: float | None = None
    ) -> "Tour":
        """Make the result of a run, or refuse it if it breaks a constraint."""
        tour = Tour.as_it_is(snapshot)
        if fault := tour.problem.broken_constraint(tour.route):
            verdict = {
                Reason.OPTIMAL: "No route meets every constraint. The nearest",
                Reason.BY_HAND: "In this order, the route",
            }.get(snapshot.stopped, "No route was found that meets every constraint. The nearest")  # type: ignore[arg-type]
            raise NoRouteError(f"{verdict} {fault}.")
        return replace(
            tour,
            sources=reading.sources if reading else (),
            lower_bound=None if bound is None else min(bound, tour.cost),
            read=reading.sentence if reading else "",
            notes=list(reading.notes) if reading else [],
        )

    @staticmethod
    def as_it_is(snapshot: Snapshot[TourProblem]) -> "Tour":
        assert snapshot.best is not None
        problem = snapshot.problem
        trip = Trip.of(problem, problem.route_of(snapshot.best.candidate))
        minutes, order = trip.totals["min"] if problem.roads else None, problem.rows[trip.stops]
        return Tour(snapshot=snapshot, length=trip.length, minutes=minutes, order=order.tolist())

    @property
    def problem(self) -> TourProblem:
        return self.snapshot.problem

    @property
    def route(self) -> Array:
        """Return the order in the numbering of `problem.stops`, which lacks skipped stops."""
        return np.searchsorted(self.problem.rows, self.order)

    @property
    def trips(self) -> list[Trip]:
        return [Trip.of(self.problem, self.route)]

    @property
    def cost(self) -> float:
        """Return what was minimised: the length, or on streets by default the minutes."""
        return self.minutes if self.minutes is not None and self.problem.is_timed else self.length

    @property
    def optimal(self) -> bool:
        """Tell whether it is proven that no better route exists."""
        return self.snapshot.stopped == Reason.OPTIMAL or meets_bound(self.cost, self.lower_bound)

    @property
    def saving(self) -> float | None:
        """Return the share of the cost that is saved compared with the input's order."""
        return self.problem.saving(self.cost)

    def reversed(self) -> "Tour":
        """Return the same route the other way round, which on streets has another length."""
        return self._reordered(*reversed_route(self.problem, self.route))

    def moved(self, stop: int | str, position: int) -> "Tour":
        """Return the route with a stop, given by name or index, at another position from 0."""
        row = self.problem.listed.find(stop)
        if row not in self.order:
            raise InputError(f"{quoted(self.problem.listed.label(row))} is skipped.")
        route = moved_in_route(self.problem, self.route, self.order.index(row), position)
        return self._reordered(directed_as(self.problem, route), route)

    def _reordered(self, problem: TourProblem, route: Array) -> "Tour":
        run = self.snapshot.by_hand(problem, problem.tour_of(route))
        tour = Tour.of(run, bound=self.lower_bound)
        return replace(tour, sources=self.sources, read=self.read, notes=self.notes)

    def as_dict(self) -> dict[str, Any]:
        problem, listed = self.problem, self.problem.listed
        stops = [{"index": row, "name": listed.names[row] or None} for row in self.order]
        if problem.has_coordinates:
            for stop, (x, y) in zip(stops, listed.points[self.order].tolist(), strict=True):
                stop.update({"lat": y, "lon": x} if problem.on_globe else {"x": x, "y": y})
        return {
            "read": self.read,
            "kind": problem.geometry,
            "length": self.length,
            "unit": (problem.unit if problem.roads else problem.cost_unit) or None,
            **({} if self.minutes is None else {"minutes": self.minutes}),
            "closed": problem.constraints.closed,
            "optimal": self.optimal,
            "lower_bound": self.lower_bound,
            "saving": self.saving,
            **super().as_dict(),
            "notes": self.notes,
            "route": stops,
        }
