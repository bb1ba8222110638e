"""Attaches a cost matrix from another file to a list of stops."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tsp_core.errors import InputError, counted, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.tables.headings import fit
from tsp_core.tables.table import is_counting


def with_given_costs(problem: TourProblem, costs: TourProblem) -> tuple[TourProblem, str]:
    """Return the problem with the other's costs, and how the two were matched."""
    if costs.matrix is None:
        raise InputError("This is a list of places. Costs must be a matrix or a list of legs.")
    if not problem.has_coordinates:
        raise InputError("The stops are a cost matrix already.")
    rows, how = _rows_of(problem.listed, costs.stops.names)
    return problem.with_costs(costs.matrix[np.ix_(rows, rows)], costs.unit), how


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _rows_of(stops: Stops, labels: Sequence[str]) -> tuple[Array, str]:
    """Find each stop's row by its name or by another of its cells, or else by its position."""
    keys = list(map(_key, labels))
    row_of = {key: row for row, key in enumerate(keys) if key}
    repeated = {key for row, key in enumerate(keys) if key and row_of[key] != row}
    is_numbering = is_counting(keys) and int(keys[0]) < 2
    columns = {"name": stops.names} | {quoted(title): own for title, own in stops.columns.items()}
    for title, cells in columns.items():
        own = list(map(_key, cells))
        if own == keys and any(keys):
            return np.arange(len(keys)), f"by {title}"
        # A column of counts may hold the row numbers of a matrix by chance.
        is_key = len(set(own)) == len(own) and (
            title == "name" or not is_numbering or fit(title, "id")
        )
        if is_key and repeated.isdisjoint(own) and all(key in row_of for key in own):
            return np.array([row_of[key] for key in own]), f"by {title}"
    names = list(map(_key, stops.names))
    if not is_numbering and any(name in row_of for name in names):
        missing = [stops.label(stop) for stop, name in enumerate(names) if name not in row_of]
        twice = [name for name, count in Counter(names).items() if count > 1 or name in repeated]
        raise InputError(
            f"The costs have no row for {listed(map(quoted, missing))}."
            if missing
            else f"The costs cannot be matched, as names repeat: {listed(map(quoted, twice))}."
        )
    if len(labels) != len(stops):
        raise InputError(
            f"The costs are for {counted(len(labels), 'stop')}, but there are {len(stops):,},"
            " and no names match."
        )
    return np.arange(len(stops)), "by order, as no names match" if any(keys) else "by order"
