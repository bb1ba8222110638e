"""Defines the travelling salesman problem.

A *route* is what users see: each stop once, from the first to the last. A *tour* is what
algorithms handle: a cyclic int32 permutation of the nodes, which are the stops and, for an open
path, the dummy node that joins its ends.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION, Problem
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import (
    RouteConstraints,
    check_locks,
    check_reach,
    first_broken,
)
from tsp_core.kinds.tour.costs import Costs, scores_of, tour_costs
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule, distance, embed
from tsp_core.kinds.tour.exact import order_along_line, shortest_loop
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.layout import layout_from_costs
from tsp_core.kinds.tour.repair import carry_over
from tsp_core.kinds.tour.scaling import integer_costs
from tsp_core.kinds.tour.skipped import Skipped
from tsp_core.kinds.tour.stops import MAX_COORDINATE, Source, Stops
from tsp_core.roads.costs import RoadCosts
from tsp_core.roads.extract import Progress, no_progress
from tsp_core.roads.streets import Streets

MAX_MATRIX_STOPS = 5_000


def check_matrix_size(size: int) -> None:
    if size > MAX_MATRIX_STOPS:
        raise InputError(f"The matrix has {size:,} stops; the limit is {MAX_MATRIX_STOPS:,}.")


@dataclass(frozen=True, eq=False)
class TourProblem(Problem):
    stops: Stops
    rule: Rule = Rule.PLANE
    matrix: Array | None = None  # takes the place of the rule; infinite where there is no leg
    constraints: RouteConstraints = field(default_factory=RouteConstraints)
    unit: str = ""  # a key of KM_PER_UNIT on the globe
    title: str = ""
    has_coordinates: bool = True
    source: Source | None = None  # None for stops that were clicked, generated or shipped
    roads: RoadCosts | None = None  # of all listed stops; the matrix is worked out from these
    matrix_unit: str = ""  # of costs that were given for stops with coordinates
    skipped: Skipped | None = None

    @staticmethod
    def from_matrix(matrix: Array, names: list[str] | None = None) -> "TourProblem":
        check_matrix_size(len(matrix))
        matrix = np.array(matrix, dtype=float, order="C")
        np.fill_diagonal(matrix, 0.0)
        is_usable = (matrix >= -MAX_COORDINATE) & (matrix <= MAX_COORDINATE) | (matrix == np.inf)
        for a, b in np.argwhere(~is_usable):
            raise InputError(f"The cost from index {a} to index {b} is {matrix[a, b]}.")
        stops = Stops.at(np.zeros((len(matrix), 2)), names)
        return TourProblem(stops, Rule.MATRIX, matrix, has_coordinates=False)

    @staticmethod
    def from_points(
        points: Array, coordinates: str | None, names: list[str] | None, place: Callable[[int], str]
    ) -> "TourProblem":
        """Make a problem from points on a plane or on the globe.

        `coordinates` says what the two columns hold, and `place` names a row in a message.
        """
        if coordinates in (None, "xy"):
            return TourProblem(Stops.at(points, names))
        lon_lat = checked_degrees(points[:, ::-1] if coordinates == "latlon" else points, place)
        return TourProblem(Stops.at(lon_lat, names), Rule.SPHERE, unit="km")

    def __len__(self) -> int:
        return len(self.stops)

    @property
    def kind(self) -> str:
        return "route"

    def reported_value(self, candidate: Array, value: float) -> float:
        return self.length(self.route_of(candidate))

    @property
    def numbers(self) -> int:
        return len(self) * (4 if self.matrix is None else len(self))

    @property
    def is_blank(self) -> bool:
        return len(self.listed) == 0

    @property
    def can_run(self) -> bool:
        return len(self) > 0

    @property
    def on_globe(self) -> bool:
        return self.rule in (Rule.GEO, Rule.SPHERE)

    @property
    def geometry(self) -> str:
        return "matrix" if self.rule == Rule.MATRIX else "latlon" if self.on_globe else "planar"

    @property
    def has_given_costs(self) -> bool:
        """Tell whether the costs came from a file, so that no stop can be added or moved."""
        return self.matrix is not None and self.roads is None

    @property
    def is_timed(self) -> bool:
        return self.roads is not None and self.roads.streets.minimize == "time"

    @property
    def cost_unit(self) -> str:
        """Return the unit of what is minimised, which `length` and `distances` give."""
        is_given = self.has_given_costs and self.rule != Rule.MATRIX
        return "min" if self.is_timed else self.matrix_unit if is_given else self.unit

    @cached_property
    def listed(self) -> Stops:
        """Return the stops together with those that are skipped."""
        return self.skipped.merged(self.stops) if self.skipped else self.stops

    @cached_property
    def is_skipped(self) -> Array:
        return self.skipped.mask if self.skipped else np.zeros(len(self), bool)

    @cached_property
    def rows(self) -> Array:
        """Return the index in `listed` of each stop."""
        return np.flatnonzero(~self.is_skipped)

    @cached_property
    def directed(self) -> bool:
        return self.matrix is not None and not np.array_equal(self.matrix, self.matrix.T)

    @cached_property
    def positions(self) -> Array:
        """Return where to draw the stops. Without coordinates, positions are approximate."""
        if self.has_coordinates or self.matrix is None:
            return self.stops.points
        return layout_from_costs(self.matrix)

    @cached_property
    def space(self) -> Array:
        return embed(self.rule, self.stops.points)

    @property
    def km_per_unit(self) -> float:
        is_length = self.on_globe and not (self.is_timed or self.has_given_costs)
        return KM_PER_UNIT[self.unit] if is_length else 1.0

    def distances(self, origins: Array, destinations: Array) -> Array:
        if self.matrix is not None:
            return self.matrix[origins, destinations] / self.km_per_unit
        squared_gaps = ((self.space[origins] - self.space[destinations]) ** 2).sum(axis=-1)
        return distance(self.rule, squared_gaps) / self.km_per_unit

    def itinerary(self, route: Array) -> Array:
        """Return the stops as they are travelled, so that a loop ends with its first stop."""
        return np.append(route, route[0]) if self.constraints.closed and len(route) > 1 else route

    def measures(self, visits: Array) -> dict[str, Array]:
        """Return the legs of an itinerary by unit: the length first, and on streets the minutes."""
        if self.roads is None:
            return {self.cost_unit: self.distances(visits[:-1], visits[1:])}
        legs = self.rows[visits[:-1]], self.rows[visits[1:]]
        lengths = self.roads.kilometres(*legs) / KM_PER_UNIT[self.unit]
        return {self.unit: lengths, "min": self.roads.minutes(*legs)}

    def legs(self, route: Array) -> Array:
        visits = self.itinerary(route)
        return self.distances(visits[:-1], visits[1:])

    def length(self, route: Array) -> float:
        return math.fsum(self.legs(route).tolist())

    @property
    def listed_route(self) -> Array:
        """Return the stops in their listed order, with a path's fixed ends put in place."""
        constraints, route = self.constraints, np.arange(len(self))
        if constraints.closed:
            return route
        first, last = (
            [] if stop is None else [stop] for stop in (constraints.start, constraints.end)
        )
        return np.concatenate([first, np.delete(route, first + last), last]).astype(int)

    @cached_property
    def listed_length(self) -> float:
        return self.length(self.listed_route)

    def saving(self, length: float) -> float | None:
        """Return the share of `listed_length` that a route of this length saves."""
        return 1 - length / self.listed_length if 0 < self.listed_length < math.inf else None

    def tour_of(self, route: Array) -> Array:
        dummy = [] if self.constraints.closed else [len(self)]
        return np.append(route, dummy).astype(np.int32)

    def route_of(self, tour: Array) -> Array:
        """Return a tour's route, in a direction that does not depend on how it was found."""
        constraints = self.constraints
        first = (constraints.start or 0) if constraints.closed else len(self)
        rest = np.roll(tour, -int(np.argmax(tour == first)))[1:].astype(np.int64)
        if len(rest) > 1 and not self.directed:
            backwards = (rest[0] > rest[-1]) != constraints.is_reversed
            if not constraints.closed and constraints.start is not None:
                backwards = rest[-1] == constraints.start
            elif constraints.end is not None:
                backwards = rest[0] == constraints.end
            rest = rest[::-1] if backwards else rest
        return np.append(first, rest) if constraints.closed else np.ascontiguousarray(rest)

    @cached_property
    def costs(self) -> Costs:
        return integer_costs(
            self.stops.points, self.space, self.rule, self.matrix, self.constraints, self.directed
        )

    def _totals(self, tours: Array) -> Array:
        totals = np.empty(len(tours), np.int64)
        tour_costs(self.costs, tours, totals)
        return totals

    def score(self, candidates: Array) -> Array:
        scores = scores_of(self._totals(candidates), self.costs, self.km_per_unit)
        if self.costs.stand_in:
            for row in np.flatnonzero(np.abs(scores[:, VALUE]) >= self.costs.stand_in / 2).tolist():
                scores[row, VALUE] = self._usable_length(candidates[row])
        return scores

    def _usable_length(self, tour: Array) -> float:
        legs = self.legs(self.route_of(tour))
        return math.fsum(legs[np.isfinite(legs)].tolist())

    def is_better(self, candidate: Array, scores: Array, other: Array, other_scores: Array) -> bool:
        """Tell whether `candidate` is better than `other`.

        With a huge leg, two lengths may differ by less than a float can show. The whole-number
        costs then decide.
        """
        is_level = math.isclose(scores[VALUE], other_scores[VALUE], rel_tol=2e-15)
        if is_level and scores[VIOLATION] == other_scores[VIOLATION] and self.costs.stand_in:
            own, others = self._totals(np.array([candidate, other]))
            return bool(own < others)
        return super().is_better(candidate, scores, other, other_scores)

    def adopt(self, candidates: Array, previous: "TourProblem") -> Array:
        new_index = self.stops.indices_of(previous.stops)
        kept = np.flatnonzero(new_index >= 0)
        moved = (self.stops.points[new_index[kept]] != previous.stops.points[kept]).any(axis=1)
        new_index[kept[moved]] = -1  # its old place in the tours no longer means anything
        routes = (new_index[previous.route_of(tour)] for tour in candidates)
        return np.array([self.tour_of(route) for route in carry_over(routes, self.space)])

    def can_adopt(self, previous: Problem) -> bool:
        if not isinstance(previous, TourProblem):
            return False
        return bool(np.isin(self.stops.identities, previous.stops.identities).any())

    @property
    def unit_size(self) -> float:
        return self.km_per_unit

    def is_same_task(self, other: Problem) -> bool:
        return (
            isinstance(other, TourProblem)
            and self.stops.points is other.stops.points
            and self.matrix is other.matrix
            and (self.rule, self.unit) == (other.rule, other.unit)
            and self.constraints == other.constraints
        )

    @property
    def places(self) -> "TourProblem":
        """Return the stops with their costs. A fleet has this too, so one editor serves both."""
        return self

    def with_places(self, places: "TourProblem") -> "TourProblem":
        return places

    def with_stops(self, stops: Stops) -> "TourProblem":
        """Return a copy of this problem in which stops were added, moved or removed."""
        return self.with_listed(*self.listed_with(stops))

    def listed_with(self, stops: Stops) -> tuple[Stops, Array]:
        """Return the whole list, and which of it are skipped, if these were the other stops."""
        if self.skipped is None:
            return stops, np.zeros(len(stops), bool)
        return self.skipped.after_edit(self.listed, stops)

    def with_listed(
        self, listed: Stops, is_skipped: Array, progress: Progress = no_progress
    ) -> "TourProblem":
        """Return a copy with another whole list of stops, of which some may be skipped."""
        rows, given = np.flatnonzero(~is_skipped), self.given_costs
        stops = listed.only(rows) if is_skipped.any() else listed
        if given is not None and not np.array_equal(listed.identities, self.listed.identities):
            if ((old := self.listed.indices_of(listed)) < 0).any():
                raise InputError("The costs come from a file, so no stop can be added.")
            given = given[np.ix_(old, old)]
        roads = self.roads and self.roads.for_points(listed.points, progress)
        if np.array_equal(stops.identities, self.stops.identities) and np.array_equal(
            stops.points, self.stops.points
        ):  # then a run can go on as if nothing had happened
            stops = replace(stops, points=self.stops.points, identities=self.stops.identities)
            matrix = self.matrix
        else:
            matrix = _part_of(given, roads, rows)
        skipped = Skipped(listed.only(np.flatnonzero(is_skipped)), is_skipped, given)
        return replace(
            self,
            stops=stops,
            matrix=matrix,
            constraints=self.constraints.renumbered(stops.indices_of(self.stops)),
            roads=roads,
            skipped=skipped if is_skipped.any() else None,
        )

    @property
    def given_costs(self) -> Array | None:
        """Return the costs that a file gave, between all listed stops."""
        return (
            self.skipped.matrix if self.skipped else self.matrix if self.has_given_costs else None
        )

    def with_costs(self, costs: RoadCosts | Array | None, unit: str = "") -> "TourProblem":
        """Return a copy with other costs between the listed stops. None gives straight lines."""
        roads, given = (costs, None) if isinstance(costs, RoadCosts) else (None, costs)
        return replace(
            self,
            matrix=_part_of(given, roads, self.rows),
            roads=roads,
            matrix_unit=unit,
            skipped=self.skipped and replace(self.skipped, matrix=given),
        )

    def on_streets(self, streets: Streets, progress: Progress = no_progress) -> "TourProblem":
        if self.rule != Rule.SPHERE:
            raise InputError("A street map needs stops with latitude and longitude, or addresses.")
        return self.with_costs(RoadCosts.between(self.listed.points, streets, progress))

    def label(self, stop: int) -> str:
        return quoted(self.stops.label(stop))

    def check(self) -> None:
        if len(self) == 0:
            raise InputError("There are no cities to visit.")
        check_locks(self.constraints, len(self), self.directed, self.label)
        if self.roads is not None:
            self.roads.check(self.rows, self.label)
        check_reach(self.constraints, len(self), self.matrix, self.directed, self.label)

    def broken_constraint(self, route: Array) -> str | None:
        """Describe the first constraint that a route breaks, or return None."""
        visits, gaps = self.itinerary(route), np.isinf(self.legs(route))
        return first_broken(self.constraints, visits, gaps, self.directed, self.label)

    def leg_tables(self) -> tuple[Array, Array]:
        """Return each leg's length, and its faults: 1 if it cannot be used, -1 if it is locked."""
        size, constraints = len(self), self.constraints
        lengths = np.pad(
            self.distances(*np.indices((size, size))), (0, int(not constraints.closed))
        )
        faults = np.isinf(lengths).astype(int)
        for legs, fault in (
            (constraints.forbidden, 1),
            (constraints.locks(size, self.directed), -1),
        ):
            for a, b in legs:
                faults[a, b] = fault
                faults[b, a] = faults[b, a] if self.directed else fault
        return np.where(np.isinf(lengths), 0.0, lengths), faults

    def exact_optimum(self) -> tuple[Array, Array]:
        """Solve a problem of a few stops exactly, and return the tour and its scores."""
        lengths, faults = self.leg_tables()
        tour = shortest_loop(lengths, faults)
        locks = len(self.constraints.locks(len(self), self.directed))
        broken = max(0, locks + faults[tour, np.roll(tour, -1)].sum())
        return tour, np.array([self._usable_length(tour), broken], float)

    def obvious_optimum(self) -> tuple[Array, Array] | None:
        constraints = self.constraints
        if len(self) + (not constraints.closed) <= 3:
            return self.exact_optimum()
        if (
            self.rule not in (Rule.PLANE, Rule.SPHERE)
            or self.matrix is not None
            or not constraints.closed
            or constraints.locked
            or constraints.forbidden
        ):
            return None
        tour = order_along_line(self.space)
        return None if tour is None else (tour, np.array([self.length(tour), 0.0]))


def _part_of(given: Array | None, roads: RoadCosts | None, rows: Array) -> Array | None:
    if roads is not None:
        return roads.matrix(rows)
    return given if given is None or len(rows) == len(given) else given[np.ix_(rows, rows)]
