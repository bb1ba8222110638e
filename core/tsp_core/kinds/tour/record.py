"""Declares how a project holds stops, their costs and a route."""

import base64
import contextlib
import math
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from tsp_core.engine.record import ProblemRecord
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import RouteConstraints
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.problem import TourProblem, check_matrix_size
from tsp_core.kinds.tour.stops import Source, Stops, checked_points
from tsp_core.roads.costs import RoadCosts
from tsp_core.roads.extract import Extract
from tsp_core.roads.search import NO_WAY
from tsp_core.roads.streets import Streets, legs_between
from tsp_core.tables.json_text import floats_of, numbers_or_null


def _packed(array: Array, item: str) -> str:
    return base64.b64encode(zlib.compress(array.astype(item).tobytes(), 1)).decode()


def _unpacked(text: str, item: str, *shape: int) -> Array:
    try:
        size = np.dtype(item).itemsize * math.prod(shape)
        raw = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    except zlib.error as error:
        raise ValueError("the matrix cannot be unpacked") from error
    return np.frombuffer(raw, item).reshape(shape)


class RoadsRecord(msgspec.Struct):
    extract: str
    stamp: str
    travel: str
    minimize: str
    table: str  # little-endian 32-bit integers, packed as a matrix is
    gaps: list[float | None]  # None stands for a stop outside the map
    lines: list[tuple[int, int, list[float]]] = []  # two listed stops, and the way between them

    @staticmethod
    def of(roads: RoadCosts) -> "RoadsRecord":
        streets, extract = roads.streets, roads.streets.extract
        path = str(extract.path).encode(errors="replace").decode()
        how, table = (streets.travel, streets.minimize), _packed(roads.table, "<i4")
        return RoadsRecord(path, extract.stamp, *how, table, numbers_or_null(roads.gaps))

    def costs(self, points: Array) -> RoadCosts:
        size, gaps = len(points), floats_of(self.gaps, missing=np.inf)
        check_matrix_size(size)
        table = _unpacked(self.table, "<i4", size, size, 2)
        if (
            len(gaps) != size
            or (table < NO_WAY).any()
            or not re.fullmatch(r"\d{1,15}-\w+", self.stamp)
        ):
            raise ValueError("the costs on the streets do not fit the stops")
        streets = Streets(Extract(Path(self.extract), self.stamp), self.travel, self.minimize)
        for a, b, line in self.lines:
            way = checked_degrees(checked_points(np.reshape(line, (-1, 2))), lambda _: "A way")
            streets.lines[legs_between(points[[a, b]])[0]] = way
        return RoadCosts(streets, points, table, gaps)


class TourRecord(ProblemRecord):
    """Holds every listed stop. The constraints and the routes count only those not skipped."""

    title: str
    distance: str
    unit: str
    has_coordinates: bool
    constraints: RouteConstraints = msgspec.field(name="demands")
    x: list[float]
    y: list[float]
    names: list[str]
    columns: dict[str, list[str]]
    matrix: str | None  # little-endian doubles, compressed with zlib, in base 64
    source: Source | None = None
    matrix_unit: str = ""
    skipped: list[int] = msgspec.field(default_factory=list)
    roads: RoadsRecord | None = None

    @classmethod
    def of(cls, problem: TourProblem) -> Self:
        stops, matrix = problem.listed, problem.given_costs
        return cls(
            problem.title,
            problem.rule.name,
            problem.unit,
            problem.has_coordinates,
            problem.constraints,
            stops.points[:, 0].tolist(),
            stops.points[:, 1].tolist(),
            list(stops.names),
            {title: list(cells) for title, cells in stops.columns.items()},
            None if matrix is None else _packed(matrix, "<f8"),
            problem.source,
            problem.matrix_unit,
            np.flatnonzero(problem.is_skipped).tolist(),
            RoadsRecord.of(problem.roads) if problem.roads else None,
        )

    def add_results(self, problem: TourProblem, candidates: list[Array]) -> None:
        self.add_ways(problem, [problem.itinerary(problem.route_of(each)) for each in candidates])

    def add_ways(self, problem: TourProblem, itineraries: list[Array]) -> None:
        """Keep the ways along the streets, so that they can be drawn without the extract."""
        if problem.roads is None or self.roads is None:
            return
        for visits in (problem.rows[each] for each in itineraries):
            with contextlib.suppress(InputError):  # then those that are known are kept
                problem.roads.lines(visits)
            known, legs = problem.roads.streets.lines, legs_between(problem.roads.points[visits])
            self.roads.lines += [
                (a, b, known[leg].round(7).ravel().tolist())
                for a, b, leg in zip(visits.tolist(), visits[1:].tolist(), legs, strict=False)
                if leg in known
            ]

    def problem(self) -> TourProblem:
        size, rule, source = len(self.x), Rule[self.distance], self.source
        for count in {len(self.y), len(self.names), *map(len, self.columns.values())} - {size}:
            raise ValueError(f"a column has {count} cells for {size} stops")
        if source and not all(0 < each <= len(source.headings) for each in source.columns):
            raise ValueError("the coordinates are in a column that does not exist")
        stops = Stops.at(np.column_stack([self.x, self.y]), self.names, self.columns)
        problem = TourProblem(
            stops,
            rule,
            unit=self.unit,
            title=self.title,
            has_coordinates=self.has_coordinates,
            source=source,
        )
        if problem.on_globe and self.unit not in KM_PER_UNIT:
            raise ValueError("the unit is unknown")
        if self.roads is not None and rule == Rule.SPHERE:
            problem = problem.with_costs(self.roads.costs(stops.points))
        elif self.matrix is not None or rule == Rule.MATRIX:
            check_matrix_size(size)
            given = TourProblem.from_matrix(_unpacked(self.matrix or "", "<f8", size, size))
            problem = problem.with_costs(given.matrix, self.matrix_unit)
        if self.skipped:
            problem = problem.with_listed(stops, np.isin(np.arange(size), self.skipped))
        if not all(0 <= stop < len(problem) for stop in self.constraints.stops):
            raise ValueError("a constraint names a stop that does not exist")
        return replace(problem, constraints=self.constraints)

    @staticmethod
    def write_candidate(problem: TourProblem, candidate: Array) -> list[Any]:
        return problem.route_of(candidate).tolist()

    @staticmethod
    def read_candidate(problem: TourProblem, items: list[Any]) -> Array:
        if sorted(items) != list(range(len(problem))) or not items:
            raise ValueError("the best route does not visit each stop once")
        return problem.tour_of(np.array(items, int))

    @staticmethod
    def identities(problem: TourProblem) -> Array:
        return problem.stops.identities

    def essentials(self) -> dict[str, Any]:
        """A stored experiment is known by these, so fields that are not in use are left out."""
        fields = self.fields()
        fields["demands"].pop("is_reversed")
        unused = [key for key in ("matrix_unit", "skipped", "roads") if not fields[key]]
        return {key: value for key, value in fields.items() if key not in ("source", *unused)}
