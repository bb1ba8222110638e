"""Reads TSPLIB problems, and reads and writes TSPLIB tours (Reinelt, 1991)."""

import re
from dataclasses import replace

import numpy as np

from tsp_core.errors import InputError, counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import RouteConstraints
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.plausibility import check_plane
from tsp_core.kinds.tour.formats.sections import Part, parts_of, required, unsupported
from tsp_core.kinds.tour.problem import TourProblem, check_matrix_size
from tsp_core.kinds.tour.stops import MAX_STOPS, Stops
from tsp_core.tables.numbers import bad_cell
from tsp_core.tables.options import ReadOptions

SIGNATURE = re.compile(r"^[ \t]*(?:[A-Z_]+_SECTION\b|DIMENSION[ \t]*:)", re.MULTILINE | re.I)
_RULES = {rule.name: rule for rule in (Rule.EUC_2D, Rule.CEIL_2D, Rule.ATT, Rule.GEO)}
# A column-wise triangle is the opposite row-wise one, and the matrix is symmetric.
_UPPER = {"UPPER_ROW": 1, "LOWER_COL": 1, "UPPER_DIAG_ROW": 0, "LOWER_DIAG_COL": 0}
_LOWER = {"LOWER_ROW": -1, "UPPER_COL": -1, "LOWER_DIAG_ROW": 0, "UPPER_DIAG_COL": 0}


def read_problem(text: str, options: ReadOptions) -> Reading:
    parts = parts_of(text)
    if "TOUR_SECTION" in parts and "EDGE_WEIGHT_TYPE" not in parts:
        raise InputError("This file holds a tour, but not its cities. Open the problem first.")
    if "TYPE" in parts and parts["TYPE"].word not in ("TSP", "ATSP"):
        raise unsupported(parts, "TYPE", ["TSP", "ATSP"])
    return read_places(parts, options)


def read_places(parts: dict[str, Part], options: ReadOptions) -> Reading:
    size = _dimension(parts)
    weights = parts["EDGE_WEIGHT_TYPE"].word if "EDGE_WEIGHT_TYPE" in parts else ""
    if weights == "EXPLICIT" or (not weights and "EDGE_WEIGHT_SECTION" in parts):
        problem = _explicit_problem(parts, size)
        if isinstance(options.no_leg, float) and problem.matrix is not None:
            problem.matrix[
                (problem.matrix == options.no_leg) & ~np.eye(len(problem), dtype=bool)
            ] = np.inf
    elif not weights:
        problem = _bare_problem(*_nodes(required(parts, "NODE_COORD_SECTION"), size), options)
    elif weights in _RULES:
        points, names = _nodes(required(parts, "NODE_COORD_SECTION"), size)
        if weights == "GEO":  # latitude first, written as degrees.minutes
            whole = np.trunc(points)
            points = (whole + 5.0 * (points - whole) / 3.0)[:, ::-1]
        problem = TourProblem(
            Stops.at(points, names), _RULES[weights], unit="km" * (weights == "GEO")
        )
    else:
        raise unsupported(parts, "EDGE_WEIGHT_TYPE", [*_RULES, "EXPLICIT"])
    if "FIXED_EDGES_SECTION" in parts:
        section = parts["FIXED_EDGES_SECTION"]
        ends = stops_of_ids(section, problem).tolist()
        if len(ends) % 2:
            raise InputError(f"{section.place(len(ends) - 1)}: a fixed edge needs two nodes.")
        problem = replace(
            problem,
            constraints=RouteConstraints(locked=tuple(zip(ends[::2], ends[1::2], strict=True))),
        )
    where = {"matrix": "as a cost matrix", "latlon": "on the globe", "planar": "on a plane"}
    what = f"{counted(len(problem), 'stop')} {where[problem.geometry]} from a TSPLIB file"
    fact = f"distances follow its rule {weights}" if weights else "distances are not rounded"
    title = parts["NAME"].text if "NAME" in parts else ""
    return Reading(replace(problem, title=title), what, [fact] * (problem.matrix is None))


def _bare_problem(points: Array, names: list[str], options: ReadOptions) -> TourProblem:
    """Make a problem from a file without an EDGE_WEIGHT_TYPE, as from a table of stops."""
    if options.coordinates is None:
        check_plane(points, has_names=False, is_headed=True)
    return TourProblem.from_points(points, options.coordinates, names, lambda i: f"Node {names[i]}")


def _dimension(parts: dict[str, Part]) -> int | None:
    if "DIMENSION" not in parts:
        return None
    part = parts["DIMENSION"]
    if not part.word.isdecimal() or not 1 <= float(part.word) <= MAX_STOPS:
        wanted = f"a DIMENSION from 1 to {MAX_STOPS:,}"
        raise bad_cell(f"Line {part.line}", part.text, wanted)
    return int(float(part.word))


def _nodes(section: Part, size: int | None) -> tuple[Array, list[str]]:
    for offset, line in enumerate(section.text.split("\n")):
        if len(line.split()) not in (0, 3):
            raise bad_cell(f"Line {section.line + offset}", line.strip(), "a node's id, x and y")
    rows = section.numbers().reshape(-1, 3)
    if len(rows) != (size or len(rows)) or len(rows) == 0:
        raise InputError(
            f"{section.place(3 * len(rows))}: the list ends with {len(rows):,} nodes,"
            f" but DIMENSION is {size or 'not given'}."
        )
    ids = rows[:, 0]
    is_first = np.zeros(len(ids), bool)
    is_first[np.unique(ids, return_index=True)[1]] = True
    for row in np.flatnonzero(~is_first | (ids != ids.round()) | (np.abs(ids) > 1e15)).tolist():
        raise bad_cell(section.place(3 * row), f"{ids[row]:g}", "a new whole number for an id")
    return rows[:, 1:], list(map(str, ids.astype(np.int64).tolist()))


def _explicit_problem(parts: dict[str, Part], size: int | None) -> TourProblem:
    required(parts, "DIMENSION")
    assert size is not None
    check_matrix_size(size)
    layout = required(parts, "EDGE_WEIGHT_FORMAT").word
    if layout not in ("FULL_MATRIX", *_UPPER, *_LOWER):
        raise unsupported(parts, "EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_UPPER, *_LOWER])
    section = required(parts, "EDGE_WEIGHT_SECTION")
    weights, given = section.numbers(), np.ones((size, size), bool)
    if layout != "FULL_MATRIX":
        given = (
            np.triu(given, _UPPER[layout]) if layout in _UPPER else np.tril(given, _LOWER[layout])
        )
    if len(weights) != given.sum():
        raise InputError(
            f"{section.place(len(weights))}: the matrix ends with {len(weights):,} numbers, but"
            f" {layout} of DIMENSION {size} has {given.sum():,}."
        )
    matrix = np.zeros((size, size))
    matrix[given] = weights
    names = [str(node) for node in range(1, size + 1)]
    problem = TourProblem.from_matrix(np.where(given, matrix, matrix.T), names)
    picture = parts.get("DISPLAY_DATA_SECTION") or parts.get("NODE_COORD_SECTION")
    if picture is None:
        return problem
    points, ids = _nodes(picture, size)
    stops = Stops.at(points[np.argsort([int(node) for node in ids])], names)
    return replace(problem, stops=stops, has_coordinates=True)


def _ids(problem: TourProblem) -> Array:
    """Return each stop's TSPLIB id: its own if it came with one, or else its row from 1."""
    names = problem.stops.names
    if problem.rule in _RULES.values() and all(
        name.isdecimal() and len(name) < 17 for name in names
    ):
        ids = np.array([int(name) for name in names])
        if len(np.unique(ids)) == len(ids) and ids.min() > 0:
            return ids
    return np.arange(1, len(problem) + 1)


def stops_of_ids(section: Part, problem: TourProblem) -> Array:
    """Return the stops that a section lists before its closing -1."""
    wanted = section.numbers()
    wanted = wanted[: np.append(wanted, -1).tolist().index(-1)]
    ids = _ids(problem)
    if len(wanted) == len(ids) and wanted.min() == 0:  # some programs count from 0
        wanted = wanted + 1
    by_id = np.argsort(ids)
    stops = by_id[np.searchsorted(ids[by_id], wanted).clip(max=len(ids) - 1)]
    for token in np.flatnonzero(ids[stops] != wanted).tolist():
        raise bad_cell(section.place(token), f"{wanted[token]:.15g}", "a city of this problem")
    return stops


def read_tour(text: str, problem: TourProblem) -> Array:
    section = required(parts_of(text), "TOUR_SECTION")
    route = stops_of_ids(section, problem)
    if len(route) == len(problem) + 1 and route[0] == route[-1]:
        route = route[:-1]
    visits = np.bincount(route, minlength=len(problem))
    for stop in np.flatnonzero(visits > 1).tolist():
        second_visit = int(np.flatnonzero(route == stop)[1])
        raise InputError(
            f"{section.place(second_visit)}: the tour visits {problem.label(stop)} again."
        )
    if len(route) != len(problem):
        raise InputError(f"The tour has {len(route):,} cities, but the problem {len(problem):,}.")
    return route


def tour_text(problem: TourProblem, route: Array) -> str:
    shape = "" if problem.constraints.closed else ", as an open path"
    header = [
        f"NAME : {' '.join(problem.title.split()) or 'route'}.tour",
        f"COMMENT : Length {problem.length(route):.15g}{shape}",
        "TYPE : TOUR",
        f"DIMENSION : {len(route)}",
        "TOUR_SECTION",
    ]
    return "\n".join([*header, *map(str, _ids(problem)[route].tolist()), "-1", "EOF", ""])
