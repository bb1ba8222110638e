"""Rates the evidence for each possible shape of a cost matrix in a table, and reads one."""

import functools
from dataclasses import replace

import numpy as np

from tsp_core.errors import InputError, counted, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats import matrix_shapes
from tsp_core.kinds.tour.formats.cost_cells import (
    close_missing_legs,
    is_cost,
    is_zero,
    mirror_triangle,
    parse_costs,
)
from tsp_core.kinds.tour.formats.layouts import Evidence, Layout, Reading, unused_numbers
from tsp_core.kinds.tour.formats.matrix_shapes import Shape, name_key
from tsp_core.kinds.tour.problem import TourProblem, check_matrix_size
from tsp_core.tables.grid import Grid
from tsp_core.tables.headings import coordinate_pairs, fit
from tsp_core.tables.numbers import NO_LEG, Notation, is_number, number_in
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import is_counting, rows_without_comments

_SAMPLE = 12  # the number of stops whose costs are sampled to judge a shape
_LABELS = {
    "none": "without labels",
    "top": "with labels on top",
    "side": "with labels at the side",
    "both": "with labels on top and at the side",
}


def matrix_layouts(grid: Grid, options: ReadOptions) -> list[Layout]:
    rows = rows_without_comments(grid, [])
    if not matrix_shapes.is_near_square(grid, rows):
        return []
    grid.check_size(rows)
    grid, rows = matrix_shapes.without_totals(grid, rows)
    fault = None
    try:
        named = matrix_shapes.shape_by_names(grid, rows)
    except InputError as error:
        named, fault = None, error
    if named is not None and options.labels in (None, "both") and _holds_costs(named):
        has_places = bool(coordinate_pairs(list(named.spare_columns)))
        if not any(_has_stop_without_row(each, named) for each in _positional(grid, rows)):
            return [_layout(named, Evidence.STATED if has_places else Evidence.CERTAIN)]
    rated = [
        (_evidence(shape), shape)
        for shape in _positional(grid, rows)
        if options.labels in (None, shape.labels)
    ]
    if fault is not None and all(evidence < Evidence.LIKELY for evidence, _ in rated):
        raise fault
    if not rated:
        return []
    evidence, best = max(rated, key=lambda each: (each[0], *_extent(each[1])))
    # Numbers that count the stops may be labels, or a first stop's costs.
    rivals = {
        shape.labels: shape
        for own, shape in rated
        if own == evidence and 3 <= len(shape) < len(best) and _has_numbers_for_labels(shape)
        if len(shape.skipped) <= len(best.skipped) and shape.labels != best.labels
    }
    if options.kind == "matrix" or options.labels:
        evidence = Evidence.STATED
    if evidence == Evidence.POSSIBLE and len(best) == 2:  # almost any two rows would fit
        return []
    return [_layout(shape, evidence) for shape in (best, *rivals.values())]


def _positional(grid: Grid, rows: list[int]) -> list[Shape]:
    return list(filter(_holds_costs, matrix_shapes.shapes_by_position(grid, rows)))


def _has_stop_without_row(shape: Shape, named: Shape) -> bool:
    """Tell whether `shape` has a stop that matching rows and columns by name has missed.

    In a triangle without its diagonal, each side lacks one name that the other has.
    """
    if any(fit(title, "code") for title in named.spare_columns):
        return False  # a column of supplies and a row of demands are not a stop
    return (
        shape.labels == "both" and len(shape) > len(named) and _evidence(shape) > Evidence.POSSIBLE
    )


def _layout(shape: Shape, evidence: Evidence) -> Layout:
    caption = f"a cost matrix of {counted(len(shape), 'stop')} {_LABELS[shape.labels]}"
    choice = {"kind": "matrix", "labels": shape.labels}
    return Layout(evidence, caption, choice, functools.partial(_read, shape))


def _extent(shape: Shape) -> tuple[int, ...]:
    """Return a key that ranks equally likely shapes by how many cells they explain."""
    return len(shape), -len(shape.skipped), bool(shape.top), -len(shape.side)


def _sampled(shape: Shape) -> list[int]:
    return sorted({*range(min(len(shape), _SAMPLE // 2)), *range(len(shape))[-_SAMPLE // 2 :]})


def _holds_costs(shape: Shape) -> bool:
    """Tell whether a sample of the shape's cells are costs.

    A few cells may be faulty, but a first row or column of words holds labels and not costs.
    """
    stops = _sampled(shape)
    cells = [cell for a in stops for b in stops if a != b and (cell := shape.cell(a, b))]
    edges = (
        [shape.cell(0, stop) for stop in stops[1:]],
        [shape.cell(stop, 0) for stop in stops[1:]],
    )
    if any(sum(not is_cost(cell) for cell in edge) > max(1, len(edge) / 2) for edge in edges):
        return False
    rows = ([cell for b in stops if a != b and (cell := shape.cell(a, b))] for a in stops[:2])
    if len(stops) > 2 and any(row and not any(map(is_cost, row)) for row in rows):
        return False
    costs = [cell for cell in cells if is_cost(cell)]
    has_numbers = any(cell.lower() not in NO_LEG for cell in costs)
    return has_numbers and len(costs) >= max(0.8 * len(cells), min(len(stops) - 1, 2))


def _evidence(shape: Shape) -> Evidence:
    size, stops = len(shape), _sampled(shape)
    pairs = [(shape.cell(a, b), shape.cell(b, a)) for a in stops for b in stops if a < b]
    is_symmetric = all(a == b or not (is_cost(a) and is_cost(b)) for a, b in pairs)
    is_triangle = any(not any(half) for half in zip(*pairs, strict=True))
    diagonal = [shape.cell(stop, stop).lower() for stop in range(size)]
    is_hollow = _is_hollow(diagonal, [cell for pair in pairs for cell in pair])
    names = [list(map(name_key, labels)) for labels in shape.side]
    has_same_names = bool(shape.top) and sorted(map(name_key, shape.top)) in map(sorted, names)
    if not shape.top and not shape.side and _has_other_corner(shape, diagonal):
        return Evidence.POSSIBLE
    if has_same_names and (is_hollow or not is_number(_corner(shape))):
        return Evidence.CLEAR if all(map(is_number, shape.top)) else Evidence.CERTAIN
    if _has_odd_labels(shape) and size <= 3:
        return Evidence.POSSIBLE
    if size == 2:
        is_leg = is_hollow and not any(map(is_zero, pairs[0])) and not shape.skipped
        return Evidence.LIKELY if is_leg else Evidence.POSSIBLE
    if is_hollow and is_symmetric and shape.top and coordinate_pairs(shape.top):
        return Evidence.STATED  # stops may be called X, Y and Z
    if (is_hollow and (size > 3 or is_symmetric or is_triangle)) or (is_symmetric and size > 3):
        return Evidence.CLEAR
    return Evidence.LIKELY if is_hollow else Evidence.POSSIBLE


def _is_hollow(diagonal: list[str], others: list[str]) -> bool:
    """Tell whether the diagonal says that no stop leads to itself, in any of the usual ways."""
    if all(cell in NO_LEG or is_zero(cell) or not is_cost(cell) for cell in diagonal):
        return True
    value = number_in(diagonal[0], ".")
    stands_out = value < 0 or not any(number_in(cell, ".") > value for cell in others)
    return len(set(diagonal)) == 1 and (len(diagonal) >= 6 or (stands_out and len(diagonal) > 2))


def _has_other_corner(shape: Shape, diagonal: list[str]) -> bool:
    """Tell whether the first cell is the corner of the labels and not part of the diagonal."""
    counts = (
        len(shape) > 3 and shape.cell(0, 1) in ("0", "1") and is_counting(shape.row_cells(0)[1:])
    )
    if diagonal[0] == "" and counts and shape.cell(1, 0) != "":
        return True
    if is_number(diagonal[0]):
        return False
    return (
        not is_cost(diagonal[0])
        or (diagonal[0] not in diagonal[1:] and len(diagonal) > 3)
        or all(map(is_number, diagonal[1:]))
    )


def _corner(shape: Shape) -> str:
    first_row = next(row for row in shape.rows if row is not None)
    heading = shape.grid.rows[first_row - 1]
    return heading[-len(shape) - 1] if len(heading) > len(shape) else ""


def _numeric_labels(shape: Shape) -> list[list[str]]:
    return [list(each) for each in (shape.top, *shape.side) if each and all(map(is_number, each))]


def _has_odd_labels(shape: Shape) -> bool:
    return bool(_numeric_labels(shape)) and not _has_numbers_for_labels(shape)


def _has_numbers_for_labels(shape: Shape) -> bool:
    """Tell whether there are numeric labels that count from 0 or 1, or that are long codes."""
    stops = _sampled(shape)
    costs = [number_in(shape.cell(a, b), ".") for a in stops for b in stops if a != b]
    dearest = max((cost for cost in costs if cost < np.inf), default=0)

    def are_plausible(labels: list[str]) -> bool:
        is_code = len(set(map(len, labels))) == 1 and number_in(min(labels), ".") > 10 * dearest
        return (is_counting(labels) and labels[0] in ("0", "1")) or (is_code and len(labels[0]) > 2)

    return bool(_numeric_labels(shape)) and all(map(are_plausible, _numeric_labels(shape)))


def _read(shape: Shape, options: ReadOptions) -> Reading:
    size, grid = len(shape), shape.grid
    check_matrix_size(size)
    cells = [cell for origin in range(size) for cell in shape.row_cells(origin)]
    cells[:: size + 1] = ["0"] * size
    labels = [list(each) for each in (*shape.side, shape.top) if each]
    # Words make better names than numbers, and distinct words better than repeated ones.
    names = max(
        labels, key=lambda each: (not all(map(is_number, each)), len(set(each))), default=[]
    )

    def place(index: int) -> str:
        origin, destination = divmod(index, size)
        column = (shape.columns[destination] or 0) + 1 - origin * shape.is_flush_left
        name = quoted(names[destination]) if shape.top else column
        return f"{grid.place(shape.rows[origin] or 0)}, column {name}"

    costs, unit = parse_costs(cells, place, Notation.of(grid, options.decimal))
    reading = matrix_reading(costs.reshape(size, size), names, options)
    others = {
        f"Column {number}": list(each)
        for number, each in enumerate(shape.side, 1)
        if list(each) != names
    } | shape.spare_columns
    numbers = [quoted(title) for title, own in shape.spare_columns.items() if is_number(own[0])]
    below = [row for row in shape.skipped if row > (shape.rows[1] or 0)]
    notes = [f"Left out, as naming no stop: {listed(grid.place(row).lower() for row in below)}."]
    return Reading(
        replace(reading.problem, stops=replace(reading.problem.stops, columns=others), unit=unit),
        f"{reading.what} {_LABELS[shape.labels]}",
        reading.facts + unused_numbers(listed(numbers), len(numbers)),
        grid.notes + notes * bool(below) + reading.notes,
    )


def matrix_reading(matrix: Array, names: list[str], options: ReadOptions) -> Reading:
    """Make a problem from a square array in which blank cells are NaN.

    A lone triangle is mirrored, and the remaining blanks become legs that cannot be used.
    """
    np.fill_diagonal(matrix, 0.0)
    is_mirrored = mirror_triangle(matrix)
    gaps = int(np.isnan(matrix).sum())
    notes = [f"Empty cells are legs that cannot be used. There are {gaps:,}."] * (gaps > 0)
    notes += close_missing_legs(
        matrix, options.no_leg, lambda stop: quoted(names[stop] if names else f"Stop {stop + 1}")
    )
    problem = TourProblem.from_matrix(matrix, names)
    what = f"{counted(len(matrix), 'stop')} as a {'one-way ' * problem.directed}cost matrix"
    return Reading(problem, what, ["the triangle is mirrored"] * is_mirrored, notes)
