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
from tsp_core.errors import InputError, NoRouteError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import RouteConstraints, check_locks, distinct_legs
from tsp_core.kinds.tour.costs import NOBODY, Costs, scores_of, special_nodes, tour_costs
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule, distance, embed
from tsp_core.kinds.tour.exact import shortest_loop
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.layout import layout_from_costs
from tsp_core.kinds.tour.magnitudes import narrowed_costs, narrowed_points
from tsp_core.kinds.tour.repair import carry_over
from tsp_core.kinds.tour.stops import MAX_COORDINATE, Source, Stops

MAX_MATRIX_STOPS = 5_000


def check_matrix_size(size: int) -> None:
    if size > MAX_MATRIX_STOPS:
        raise InputError(f"The matrix has {size:,} stops; the limit is {MAX_MATRIX_STOPS:,}.")


@dataclass(frozen=True, eq=False)
class TourProblem(Problem):
    stops: Stops
    rule: Rule = Rule.PLANE
    matrix: Array | None = None  # with Rule.MATRIX; infinite where there is no leg
    constraints: RouteConstraints = field(default_factory=RouteConstraints)
    unit: str = ""  # a key of KM_PER_UNIT on the globe
    title: str = ""
    has_coordinates: bool = True
    source: Source | None = None  # None for stops that were clicked, generated or shipped

    @staticmethod
    def from_matrix(matrix: Array, names: list[str] | None = None) -> "TourProblem":
        check_matrix_size(len(matrix))
        matrix = np.array(matrix, dtype=float, order="C")
        np.fill_diagonal(matrix, 0.0)
        for a, b in np.argwhere(~(np.abs(matrix) <= MAX_COORDINATE) & (matrix != np.inf)):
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
        return len(self) == 0

    @property
    def on_globe(self) -> bool:
        return self.rule in (Rule.GEO, Rule.SPHERE)

    @property
    def geometry(self) -> str:
        return "matrix" if self.matrix is not None else "latlon" if self.on_globe else "planar"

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
        return KM_PER_UNIT[self.unit] if self.on_globe else 1.0

    def distances(self, origins: Array, destinations: Array) -> Array:
        if self.matrix is not None:
            return self.matrix[origins, destinations]
        squared_gaps = ((self.space[origins] - self.space[destinations]) ** 2).sum(axis=-1)
        return distance(self.rule, squared_gaps) / self.km_per_unit

    def itinerary(self, route: Array) -> Array:
        """Return the stops as they are travelled, so that a loop ends with its first stop."""
        return np.append(route, route[0]) if self.constraints.closed and len(route) > 1 else route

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
            backwards = rest[0] > rest[-1]
            if not constraints.closed and constraints.start is not None:
                backwards = rest[-1] == constraints.start
            elif constraints.end is not None:
                backwards = rest[0] == constraints.end
            rest = rest[::-1] if backwards else rest
        return np.append(first, rest) if constraints.closed else np.ascontiguousarray(rest)

    @cached_property
    def costs(self) -> Costs:
        constraints, size = self.constraints, len(self) + (not self.constraints.closed)
        locks = len(constraints.locks(len(self), self.directed))
        matrix, space, stand_in = np.empty((0, 0)), self.space, 0.0
        if self.matrix is None:
            points = self.stops.points if self.on_globe else narrowed_points(self.stops.points)
            space = space if points is self.stops.points else embed(self.rule, points)
            extent = float((np.ptp(space, axis=0) ** 2).sum())
            longest, has_gaps = float(distance(self.rule, extent)), False
            stand_in = 0.0 if space is self.space else longest / 32
        else:
            matrix, stand_in = narrowed_costs(self.matrix)
            finite = np.isfinite(matrix)
            longest = float(np.abs(matrix).max(initial=0.0, where=finite))
            has_gaps = not finite.all()
        plain = constraints.closed and not (locks or constraints.forbidden or has_gaps)
        # Use the finest scale that leaves room in 63 bits for a tour made only of penalties.
        most_penalties = (
            4 * size if has_gaps or self.directed else locks + len(constraints.forbidden)
        )
        leg_bits = min(44, 58 - (size * (most_penalties + 1)).bit_length())
        partners = constraints.partner_table(len(self), self.directed)
        return Costs(
            size=size,
            rule=int(self.rule),
            points=space,
            matrix=matrix,
            scale=2.0 ** min(leg_bits - math.frexp(longest)[1], 1000),
            plain=plain,
            directed=self.directed,
            split=False,
            dummy=NOBODY if constraints.closed else len(self),
            partners=partners,
            is_special=special_nodes(partners),
            locks=locks,
            table=np.empty((0, 0), np.int64),
            penalty=size << (leg_bits + 2),
            stand_in=stand_in,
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

    def can_adopt(self, previous: "TourProblem") -> bool:
        return bool(np.isin(self.stops.identities, previous.stops.identities).any())

    @property
    def unit_size(self) -> float:
        return self.km_per_unit

    def is_same_task(self, other: "TourProblem") -> bool:
        return (
            self.stops.points is other.stops.points
            and self.matrix is other.matrix
            and (self.rule, self.constraints, self.unit)
            == (other.rule, other.constraints, other.unit)
        )

    def with_stops(self, stops: Stops) -> "TourProblem":
        """Return a copy of this problem in which stops were added, moved or removed."""
        new_index = stops.indices_of(self.stops)
        matrix = self.matrix
        if matrix is not None and len(stops) != len(self):
            matrix = matrix[np.ix_(new_index >= 0, new_index >= 0)]
        return replace(
            self, stops=stops, matrix=matrix, constraints=self.constraints.renumbered(new_index)
        )

    def label(self, stop: int) -> str:
        return quoted(self.stops.label(stop))

    def check(self) -> None:
        if len(self) == 0:
            raise InputError("There are no cities to visit.")
        check_locks(self.constraints, len(self), self.directed, self.label)
        self._check_reach()

    def _check_reach(self) -> None:
        """Refuse a stop with too few legs left, and a locked leg that does not exist."""
        size, constraints = len(self), self.constraints
        arrivals, departures = np.full((2, size), size - 1)
        if self.matrix is not None:
            arrivals, departures = (np.isfinite(self.matrix).sum(axis) - 1 for axis in (0, 1))
            for a, b in constraints.locked:
                if np.isinf(self.matrix[a, b]):
                    raise NoRouteError(f"The locked leg {self._leg(a, b)} has no cost.")
        for a, b in distinct_legs(constraints.forbidden, self.directed):
            if self.matrix is None or np.isfinite(self.matrix[a, b]):
                departures[[a] if self.directed else [a, b]] -= 1
                arrivals[[b] if self.directed else [a, b]] -= 1
        if not constraints.closed:
            # The dummy node offers one more leg to each stop that may be an end.
            may_start = slice(None) if constraints.start is None else constraints.start
            may_end = slice(None) if constraints.end is None else constraints.end
            arrivals[may_start] += 1
            departures[may_end] += 1
        if self.directed or size < 3:
            stuck = (np.minimum(arrivals, departures) < 1) & (size > 1)
        else:
            stuck = np.maximum(arrivals, departures) < 2
        for stop in np.flatnonzero(stuck).tolist():
            raise NoRouteError(f"{self.label(stop)} has too few allowed legs to be on the route.")

    def _leg(self, a: int, b: int) -> str:
        return f"from {self.label(a)} to {self.label(b)}"

    def broken_constraint(self, route: Array) -> str | None:
        """Describe the first constraint that a route breaks, or return None."""
        constraints, visits = self.constraints, self.itinerary(route)
        if not constraints.closed:
            for verb, wanted, actual in (
                ("start", constraints.start, 0),
                ("end", constraints.end, -1),
            ):
                if wanted is not None and route[actual] != wanted:
                    return f"does not {verb} at {self.label(wanted)}"
        following = np.full(len(self), NOBODY)
        following[visits[:-1]] = visits[1:]

        def uses(a: int, b: int) -> bool:
            return following[a] == b or (not self.directed and following[b] == a)

        for a, b in constraints.locked:
            if not uses(a, b):
                return f"leaves out the locked leg {self._leg(a, b)}"
        gaps = [
            (visits[leg], visits[leg + 1]) for leg in np.flatnonzero(np.isinf(self.legs(route)))
        ]
        for a, b in (*constraints.forbidden, *gaps):
            if uses(a, b):
                return f"uses the forbidden leg {self._leg(a, b)}"
        return None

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
            or not constraints.closed
            or constraints.locked
            or constraints.forbidden
        ):
            return None
        # On a line, the way is out and back. Any bend must be tiny beside the smallest gap.
        offsets = self.space - np.sort(self.space, axis=0)[len(self) // 2]
        offsets -= offsets[np.abs(offsets).sum(axis=1).argmin()]
        axis = offsets[np.argmax((offsets**2).sum(axis=1))]
        bend = np.abs(np.cross(offsets, axis)).max()
        if bend > 1e-14 * (axis @ axis):
            return None
        along = offsets @ axis
        tour = np.argsort(along, kind="stable").astype(np.int32)
        gaps = np.diff(along[tour])
        if bend > 1e-6 * gaps.min(initial=np.inf, where=gaps > 0):
            return None
        return tour, np.array([self.length(tour), 0.0])
