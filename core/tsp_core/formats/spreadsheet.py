"""CSV files that open properly in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tsp_core.compiled import Array
from tsp_core.history import COLUMNS
from tsp_core.problems.base import VIOLATION
from tsp_core.problems.function import FunctionProblem
from tsp_core.problems.tour import TourProblem
from tsp_core.run import Snapshot

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, headings))
    writer.writerows(map(_cell, row) for row in rows)
    return "\ufeff" + text.getvalue()  # without the mark, Excel assumes a legacy encoding


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        would_run = _FORMULA_START.match(value) and not _NEGATIVE_NUMBER.fullmatch(value)
        return "'" + value if would_run else value
    if isinstance(value, float):
        return (
            ""
            if math.isnan(value)
            else int(value)
            if value.is_integer() and abs(value) < 1e15
            else value
        )
    return value


def route_csv(problem: TourProblem, route: Array) -> str:
    stops, order = problem.stops, problem.itinerary(route)
    indices, legs = order.tolist(), np.append(0.0, problem.legs(route))
    columns: list[tuple[str, Iterable[Any]]] = [
        ("visit", range(1, len(order) + 1)),
        ("row", (order + 1).tolist()),
        ("name", [stops.label(stop) for stop in indices]),
    ]
    if problem.has_coordinates:
        axes = (("latitude", 1), ("longitude", 0)) if problem.on_globe else (("x", 0), ("y", 1))
        columns += [(title, stops.points[order, axis].tolist()) for title, axis in axes]
    unit = f" ({problem.unit})" if problem.unit else ""
    sums = [(f"leg{unit}", legs.tolist()), (f"running total{unit}", np.cumsum(legs).tolist())]
    taken = {title for title, _ in columns + sums}
    for title, cells in stops.columns.items():
        columns.append(
            (f"{title} (yours)" if title in taken else title, [cells[s] for s in indices])
        )
    headings, values = zip(*columns, *sums, strict=True)
    return csv_text(headings, zip(*values, strict=True))


def points_csv(run: Snapshot[FunctionProblem]) -> str:
    """The best point, or each point of the front."""
    problem, (points, scores) = run.problem, run.results()
    values = problem.values_in(scores)
    rows = np.column_stack([points, values, scores[:, VIOLATION]])[values[:, 0].argsort()]
    labels = (
        ["value"] if len(problem.objectives) == 1 else [each.label for each in problem.objectives]
    )
    return csv_text([*problem.names, *labels, "violation"], rows.tolist())


def history_csv(history: Array) -> str:
    return csv_text(COLUMNS, history.tolist())
