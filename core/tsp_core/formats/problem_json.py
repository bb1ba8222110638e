"""Each kind of problem, and its candidates, as plain JSON values."""

import base64
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import numpy as np

from tsp_core.compiled import Array
from tsp_core.problems.demands import Demands
from tsp_core.problems.distances import KM_PER_UNIT, Rule
from tsp_core.problems.stops import Stops
from tsp_core.problems.tour import TourProblem, check_matrix_size

T = TypeVar("T")


@dataclass(frozen=True)
class Codec:
    """The readers raise TypeError, ValueError or LookupError on values that make no sense."""

    write: Callable[[Any], dict[str, Any]]
    read: Callable[[dict[str, Any]], Any]
    write_candidate: Callable[[Any, Array], Any]
    read_candidate: Callable[[Any, Any], Array]


def typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"{str(value)[:20]!r} is no {kind.__name__}")
    return value


def _texts(values: Any, count: int) -> list[str]:
    if len(typed(values, list)) != count:
        raise ValueError(f"a column has {len(values)} cells for {count} stops")
    "".join(values).encode()  # fails unless all are text that can be written again
    return values


def _write_route(problem: TourProblem) -> dict[str, Any]:
    stops, matrix = problem.stops, problem.matrix
    packed = None if matrix is None else zlib.compress(matrix.astype("<f8").tobytes(), 1)
    return {
        "title": problem.title,
        "distance": problem.rule.name,
        "unit": problem.unit,
        "has_coordinates": problem.has_coordinates,
        "demands": asdict(problem.demands),
        "x": stops.points[:, 0].tolist(),
        "y": stops.points[:, 1].tolist(),
        "names": list(stops.names),
        "columns": {title: list(cells) for title, cells in stops.columns.items()},
        "matrix": packed and base64.b64encode(packed).decode(),
    }


def _read_route(data: dict[str, Any]) -> TourProblem:
    size, rule, matrix = len(data["x"]), Rule[data["distance"]], None
    columns = {title: _texts(cells, size) for title, cells in data["columns"].items()}
    stops = Stops.at(np.column_stack([data["x"], data["y"]]), _texts(data["names"], size), columns)
    if rule == Rule.MATRIX:
        check_matrix_size(size)
        try:
            raw = zlib.decompressobj().decompress(base64.b64decode(data["matrix"]), 8 * size**2 + 1)
        except zlib.error as error:
            raise ValueError("the matrix cannot be unpacked") from error
        matrix = TourProblem.from_matrix(np.frombuffer(raw, "<f8").reshape(size, size)).matrix
    wishes = data["demands"]
    legs = (tuple((a, b) for a, b in wishes[key]) for key in ("locked", "forbidden"))
    demands = Demands(typed(wishes["closed"], bool), wishes["start"], wishes["end"], *legs)
    if not all(0 <= typed(stop, int) < size for stop in demands.stops):
        raise ValueError("a demand names a stop that does not exist")
    title, unit = _texts([data["title"], data["unit"]], 2)
    problem = TourProblem(
        stops, rule, matrix, demands, unit, title, typed(data["has_coordinates"], bool)
    )
    if problem.on_globe and unit not in KM_PER_UNIT:
        raise ValueError("the unit is unknown")
    return problem


def _read_tour(problem: TourProblem, route: Any) -> Array:
    if sorted(route) != list(range(len(problem))) or not route:
        raise ValueError("the best route does not visit each stop once")
    return problem.tour_of(np.array(route))


CODECS = {
    "route": Codec(
        _write_route, _read_route, lambda problem, tour: problem.route_of(tour).tolist(), _read_tour
    ),
}
