"""Declares how a project holds stops, their costs and a route."""

import base64
import zlib
from typing import Any, Self

import msgspec
import numpy as np

from tsp_core.engine.record import ProblemRecord
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import RouteConstraints
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule
from tsp_core.kinds.tour.problem import TourProblem, check_matrix_size
from tsp_core.kinds.tour.stops import Source, Stops


class TourRecord(ProblemRecord):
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

    @classmethod
    def of(cls, problem: TourProblem) -> Self:
        stops, matrix = problem.stops, problem.matrix
        packed = None if matrix is None else zlib.compress(matrix.astype("<f8").tobytes(), 1)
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
            None if packed is None else base64.b64encode(packed).decode(),
            problem.source,
        )

    def problem(self) -> TourProblem:
        size, rule, source = len(self.x), Rule[self.distance], self.source
        for count in {len(self.y), len(self.names), *map(len, self.columns.values())} - {size}:
            raise ValueError(f"a column has {count} cells for {size} stops")
        if not all(0 <= stop < size for stop in self.constraints.stops):
            raise ValueError("a constraint names a stop that does not exist")
        if source and not all(0 < each <= len(source.headings) for each in source.columns):
            raise ValueError("the coordinates are in a column that does not exist")
        problem = TourProblem(
            Stops.at(np.column_stack([self.x, self.y]), self.names, self.columns),
            rule,
            self._unpacked_matrix(size) if rule == Rule.MATRIX else None,
            self.constraints,
            self.unit,
            self.title,
            self.has_coordinates,
            source,
        )
        if problem.on_globe and self.unit not in KM_PER_UNIT:
            raise ValueError("the unit is unknown")
        return problem

    def _unpacked_matrix(self, size: int) -> Array | None:
        check_matrix_size(size)
        try:
            packed = base64.b64decode(self.matrix or "")
            raw = zlib.decompressobj().decompress(packed, 8 * size**2 + 1)
        except zlib.error as error:
            raise ValueError("the matrix cannot be unpacked") from error
        return TourProblem.from_matrix(np.frombuffer(raw, "<f8").reshape(size, size)).matrix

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
        return {key: value for key, value in super().essentials().items() if key != "source"}
