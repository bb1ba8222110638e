"""Holds the time and the distance along the streets between every two stops."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tsp_core.errors import InputError, NoRouteError, listed
from tsp_core.jit.decorators import Array
from tsp_core.roads.areas import area_for, contains
from tsp_core.roads.extract import Progress, no_progress
from tsp_core.roads.router import FARTHEST_METRES, NEAR_METRES
from tsp_core.roads.search import NO_WAY
from tsp_core.roads.streets import Streets, legs_between

MAX_ROAD_STOPS = 5000
TRAVELLERS = {"car": "by car", "bicycle": "by bicycle", "foot": "on foot"}
_WIDER = 6  # the margin for a second try, when stops are not connected within the first


@dataclass(frozen=True, eq=False)
class RoadCosts:
    streets: Streets
    points: Array
    table: Array  # hundredths of a second and centimetres from each point to each, or NO_WAY
    gaps: Array  # the metres from each point to its street; infinite outside the map

    @staticmethod
    def between(points: Array, streets: Streets, progress: Progress = no_progress) -> "RoadCosts":
        empty = RoadCosts(streets, np.empty((0, 2)), np.empty((0, 0, 2), np.int32), np.empty(0))
        if len(points) == 0 and streets.is_small:
            streets.router_for(points, progress)
        costs = empty.for_points(points, progress)
        router, joined = streets.router, np.flatnonzero(costs.gaps <= FARTHEST_METRES)
        if router is None or contains(router.area, router.map.coverage.reshape(2, 2)).all():
            return costs
        if len(costs._cut_off(joined)):
            streets.read(area_for(points, _WIDER), progress)
            return empty.for_points(points, progress)
        return costs

    def _indices_of(self, points: Array) -> Array:
        known = {tuple(point): index for index, point in enumerate(self.points.tolist())}
        return np.array([known.get(tuple(point), -1) for point in points.tolist()], int)

    def effort(self, points: Array) -> float:
        """Return how many states `for_points` may search, or infinity if it must read the map."""
        new, router = int((self._indices_of(points) < 0).sum()), self.streets.router
        if router is None or not self.streets.covers(points):
            return np.inf if new else 0
        return 2 * new * len(router.network.states)

    def for_points(self, points: Array, progress: Progress = no_progress) -> "RoadCosts":
        """Return the costs between other points. Only a new point's row and column are sought."""
        if np.array_equal(points, self.points):
            return self
        if len(points) > MAX_ROAD_STOPS:
            raise InputError(
                f"There are {len(points):,} stops; the limit on streets is {MAX_ROAD_STOPS:,}."
            )
        before = self._indices_of(points)
        old, new = np.flatnonzero(before >= 0), np.flatnonzero(before < 0)
        table, gaps = np.empty((len(points), len(points), 2), np.int32), np.empty(len(points))
        if len(old):
            table, gaps = self.table.take(before, 0).take(before, 1), self.gaps[before]
        if len(new):
            router = self.streets.router_for(points, progress)
            snaps = router.snap(points)
            table[new] = router.costs(snaps.only(new), snaps, progress)
            if len(old):
                table[np.ix_(old, new)] = router.costs(snaps.only(old), snaps.only(new), progress)
            table[new, new], gaps[new] = 0, snaps.gaps[new]
        return RoadCosts(self.streets, points, table, gaps)

    def minutes(self, origins: Array, ends: Array) -> Array:
        return _in_units(self.table[origins, ends, 0], 6000)

    def kilometres(self, origins: Array, ends: Array) -> Array:
        return _in_units(self.table[origins, ends, 1], 100_000)

    def matrix(self, stops: Array) -> Array:
        """Return what is minimised, in minutes or kilometres, between some of the points."""
        measure = self.minutes if self.streets.minimize == "time" else self.kilometres
        return measure(*np.ix_(stops, stops))

    def lines(self, visits: Array) -> list[Array]:
        """Return the points of each leg of an itinerary. This may have to read the extract."""
        legs, streets = legs_between(self.points[visits]), self.streets
        if not all(leg in streets.lines for leg in legs):
            for _ in streets.find_lines(legs, streets.router_for(self.points)):
                pass
        return [streets.lines[leg] for leg in legs]

    def _cut_off(self, stops: Array) -> Array:
        """Return the positions in `stops` of those that cannot reach most of the others."""
        is_way = self.table[:, :, 0] != NO_WAY
        if len(stops) == 0 or is_way.all():
            return stops[:0]
        is_way = is_way[np.ix_(stops, stops)]
        is_way &= is_way.T
        return np.flatnonzero(~is_way[is_way.sum(axis=1).argmax()])

    def unusable(self, stops: Array) -> dict[int, str]:
        """Map the position in `stops` of each one that cannot be visited to the reason."""
        gaps, how = self.gaps[stops], TRAVELLERS[self.streets.travel]
        far = f"more than {FARTHEST_METRES // 1000} km from any street that can be used {how}"
        outside = f"outside the map {self.streets.extract.path.name}"
        joined = np.flatnonzero(gaps <= FARTHEST_METRES)
        reasons = {
            stop: outside if np.isinf(gaps[stop]) else far
            for stop in np.flatnonzero(gaps > FARTHEST_METRES).tolist()
        }
        cut_off = joined[self._cut_off(stops[joined])].tolist()
        return reasons | dict.fromkeys(cut_off, f"not connected with the other stops {how}")

    def check(self, stops: Array, label: Callable[[int], str]) -> None:
        by_reason: dict[str, list[str]] = {}
        for stop, reason in self.unusable(stops).items():
            by_reason.setdefault(reason, []).append(label(stop))
        if by_reason:
            sentences = (
                f"{listed(names)} {'are' if names[1:] else 'is'} {reason}."
                for reason, names in by_reason.items()
            )
            raise NoRouteError(f"{' '.join(sentences)} Move or skip such stops.")

    def notes(self, stops: Array, label: Callable[[int], str]) -> list[str]:
        gaps = self.gaps[stops]
        far = np.flatnonzero((gaps > NEAR_METRES) & (gaps <= FARTHEST_METRES)).tolist()
        names = listed(f"{label(stop)} ({round(gaps[stop], -1):,.0f} m)" for stop in far)
        note = f"Far from the nearest usable street, where the route stops instead: {names}."
        return [note] * bool(far)


def _in_units(whole: Array, per_unit: int) -> Array:
    return np.where(whole == NO_WAY, np.inf, whole / per_unit)
