"""Reads stops from Python values: arrays, data frames, and lists of records."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tsp_core.errors import AmbiguousError, InputError, counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.cost_cells import mirror_triangle
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.matrix_table import matrix_reading
from tsp_core.kinds.tour.formats.plausibility import far_stop_notes
from tsp_core.kinds.tour.formats.reading import GridReader, read_grid
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import checked_points
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import grid_in
from tsp_core.tables.records import grid_of_frame, is_frame

_MOST_STOPS_AS_CELLS = 500


def read_values(source: Any, options: ReadOptions, read_cells: GridReader = read_grid) -> Reading:
    if is_frame(source):
        labels, index = list(source.columns), list(getattr(source, "index", ()))
        is_square = len(set(labels)) == len(index) == len(labels) and set(labels) == set(index)
        is_numbered = labels == list(range(len(labels))) and all(
            isinstance(each, int) for each in index
        )
        is_plain = len(labels) > (3 if is_numbered else _MOST_STOPS_AS_CELLS)
        if (
            is_square
            and is_plain
            and options.kind in (None, "matrix")
            and source.to_numpy().dtype.kind in "fiu"
        ):
            # A large matrix would take long to write out as cells.
            names = [] if labels == index == list(range(len(index))) else list(map(str, index))
            return matrix_reading(source[index].to_numpy(float, copy=True), names, options)
        if not is_numbered:
            return read_cells(grid_of_frame(source), options)
    elif isinstance(source, Mapping) or (
        isinstance(source, list) and isinstance(next(iter(source), 0), Mapping)
    ):
        return read_cells(grid_in(source, options), options)
    try:
        array = np.asarray(source, float)
    except (TypeError, ValueError) as error:
        raise InputError("Cities must be a file's path, or rows of two numbers each.") from error
    if _is_matrix(array, options):
        # A program means the numbers that it writes, such as 0 and -1. Only a full triangle of
        # zeros opposite one of costs stands for something else.
        costs = (
            array if options.no_leg is None else np.where(array == options.no_leg, np.inf, array)
        )
        has_half = (
            len(costs) > 3 and np.count_nonzero(costs > 0) == len(costs) * (len(costs) - 1) // 2
        )
        facts = ["the triangle is mirrored"] * bool(
            has_half and mirror_triangle(costs := costs.copy())
        )
        what = f"{counted(len(array), 'stop')} as a cost matrix from an array"
        return Reading(TourProblem.from_matrix(costs), what, facts)
    problem = TourProblem.from_points(checked_points(array), options.coordinates, None, _index)
    where = "the globe" if problem.on_globe else "a plane"
    what = f"{counted(len(problem), 'stop')} on {where} from an array"
    return Reading(problem, what, notes=far_stop_notes(problem, _index))


def _index(stop: int) -> str:
    return f"Index {stop}"


def _is_matrix(array: Array, options: ReadOptions) -> bool:
    if array.ndim != 2 or array.shape[0] != array.shape[1] or options.kind == "stops":
        return False
    if options.kind == "matrix" or len(array) > 3:
        return True
    # Two points on a plane and three in space are square too, but rarely have an empty diagonal.
    is_hollow = not np.nan_to_num(np.diagonal(array), posinf=0).any()
    if len(array) == 2 and is_hollow and array[0, 1] and array[1, 0] and not options.coordinates:
        raise AmbiguousError(
            "This array may be two points or a cost matrix.",
            'Say which with kind="stops" or kind="matrix".',
        )
    return len(array) == 3 and is_hollow
