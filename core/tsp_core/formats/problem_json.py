"""Each kind of problem, and its candidates, as plain JSON values."""

import base64
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tsp_core.compiled import Array
from tsp_core.problems.demands import Demands
from tsp_core.problems.distances import KM_PER_UNIT, Rule
from tsp_core.problems.fit import FUNCTIONS, MAX_TREE_SIZE, FitProblem, variable_names_for
from tsp_core.problems.formulas.operations import ARITY, END, NAMES, NUMBER, OPERATIONS, VARIABLE
from tsp_core.problems.function import Constraint, FunctionProblem, Objective
from tsp_core.problems.script import Script
from tsp_core.problems.stops import Stops
from tsp_core.problems.tour import TourProblem, check_matrix_size
from tsp_core.problems.variables import MAX_VARIABLES, Variable

T = TypeVar("T")


@dataclass(frozen=True)
class Codec:
    """The readers raise TypeError, ValueError or LookupError on values that make no sense."""

    write: Callable[[Any], dict[str, Any]]
    read: Callable[[dict[str, Any]], Any]
    write_candidate: Callable[[Any, Array], Any]
    read_candidate: Callable[[Any, Any], Array]

    def check_candidate(self, problem: Any, candidate: Array) -> Array:
        """Compiled code trusts its input, so nothing from a file reaches it unchecked."""
        checked = self.read_candidate(problem, self.write_candidate(problem, candidate))
        return candidate.astype(checked.dtype) if candidate.shape == checked.shape else checked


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


def _write_function(problem: FunctionProblem) -> dict[str, Any]:
    def objective(own: Objective) -> dict[str, Any]:
        if isinstance(own.source, Script):
            return {
                "file": str(own.source.path),
                "function": own.source.function,
                "maximize": own.maximize,
            }
        return {"formula": typed(own.source, str), "maximize": own.maximize}

    return {
        "title": problem.title,
        "objectives": list(map(objective, problem.objectives)),
        "constraints": [typed(each.source, str) for each in problem.constraints],
        "variables": list(map(asdict, problem.variables)),
        "dimensions": problem.dimensions,
        "equality_tolerance": problem.equality_tolerance,
    }


def _read_function(data: dict[str, Any]) -> FunctionProblem:
    def objective(own: dict[str, Any]) -> Objective:
        maximize = typed(own["maximize"], bool)
        if "file" in own:
            return Objective(Script(Path(own["file"]), typed(own["function"], str)), maximize)
        return Objective(typed(own["formula"], str), maximize)

    dimensions = data["dimensions"]
    if dimensions is not None and not 0 < typed(dimensions, int) <= MAX_VARIABLES:
        raise ValueError("the number of dimensions is impossible")
    problem = FunctionProblem(
        tuple(
            Variable(typed(v["name"], str), v["low"], v["high"], v["step"])
            for v in data["variables"]
        ),
        tuple(map(objective, data["objectives"])),
        tuple(Constraint(typed(text, str)) for text in data["constraints"]),
        data["equality_tolerance"] and float(data["equality_tolerance"]),
        dimensions,
        typed(data["title"], str),
    )
    _ = problem.code if problem.is_blank else problem.check()  # type: ignore[func-returns-value]
    return problem


def _read_point(problem: FunctionProblem, values: Any) -> Array:
    point = np.array(values, float)
    if point.shape != (len(problem.variables),) or not np.isfinite(point).all():
        raise ValueError("a point does not fit the variables")
    return point


def _write_fit(problem: FitProblem) -> dict[str, Any]:
    return {
        "title": problem.title,
        "inputs": dict(zip(problem.names, problem.inputs.T.tolist(), strict=True)),
        "predict": problem.target_name,
        "values": problem.target.tolist(),
        "functions": list(problem.functions),
    }


def _read_fit(data: dict[str, Any]) -> FitProblem:
    table = np.column_stack([*data["inputs"].values(), data["values"]]).astype(float)
    names, functions = tuple(variable_names_for(list(data["inputs"]))), tuple(data["functions"])
    if (
        not names
        or len(names) + 1 != table.shape[1]
        or not np.isfinite(table).all()
        or not set(functions) <= set(FUNCTIONS)
    ):
        raise ValueError("the data or the functions are not usable")
    return FitProblem(
        table[:, :-1].copy(),
        table[:, -1].copy(),
        names,
        typed(data["predict"], str),
        functions,
        typed(data["title"], str),
    )


def _write_tree(problem: FitProblem, tree: Array) -> list[Any]:
    """Postfix: numbers, operations as text, and each variable as a list of its name."""
    return [
        number
        if kind == NUMBER
        else [problem.names[int(number)]]
        if kind == VARIABLE
        else NAMES[int(kind)]
        for kind, number in tree.reshape(-1, 2).tolist()
        if kind != END
    ]


def _read_tree(problem: FitProblem, items: Any) -> Array:
    tree = np.zeros((MAX_TREE_SIZE, 2))
    for slot, item in enumerate(typed(items, list)):
        if isinstance(item, str):
            tree[slot, 0] = OPERATIONS[problem.functions[problem.functions.index(item)]].code
        else:
            tree[slot] = (
                (VARIABLE, problem.names.index(item[0]))
                if isinstance(item, list)
                else (NUMBER, float(item))
            )
    heights = np.cumsum(1 - ARITY[tree[: len(items), 0].astype(int)])
    if heights.min() < 1 or heights[-1] != 1:
        raise ValueError("a formula is incomplete")
    return tree.ravel()


_FUNCTIONS = Codec(_write_function, _read_function, lambda _, point: point.tolist(), _read_point)
CODECS = {
    "fit": Codec(_write_fit, _read_fit, _write_tree, _read_tree),
    "function": _FUNCTIONS,
    "front": _FUNCTIONS,
    "route": Codec(
        _write_route, _read_route, lambda problem, tour: problem.route_of(tour).tolist(), _read_tour
    ),
}
