"""`solve`: the shortest route through the stops of a file or an array."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tsp_core.algorithms.bound.ascent import lower_bounds
from tsp_core.api.outcome import Outcome
from tsp_core.compiled import Array
from tsp_core.errors import InputError, NoRouteError, quoted
from tsp_core.formats.exporting import export_route
from tsp_core.formats.files import FilePath
from tsp_core.formats.options import Reading, ReadOptions
from tsp_core.formats.reading import read_problem, read_route
from tsp_core.problems.distances import KM_PER_UNIT, Rule
from tsp_core.problems.globe import checked_degrees
from tsp_core.problems.stops import Stops, checked_points
from tsp_core.problems.tour import TourProblem
from tsp_core.run import Run, Snapshot
from tsp_core.stopping import Limits

StopName = int | str


@dataclass(frozen=True, kw_only=True, eq=False)
class Tour(Outcome):
    length: float
    order: list[int]  # each stop once, by its index in the input
    lower_bound: float | None = None
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(
        snapshot: Snapshot[TourProblem], notes: Sequence[str] = (), bound: float | None = None
    ) -> "Tour":
        assert snapshot.best is not None
        problem = snapshot.problem
        route = problem.route_of(snapshot.best.candidate)
        if fault := problem.broken_demand(route):
            raise NoRouteError(f"No route was found that meets every demand. The nearest {fault}.")
        length = problem.length(route)
        return Tour(
            snapshot=snapshot,
            length=length,
            order=route.tolist(),
            lower_bound=None if bound is None else min(bound, length),
            notes=list(notes),
        )

    @property
    def problem(self) -> TourProblem:
        return self.snapshot.problem

    @property
    def saving(self) -> float | None:
        """The share of the length saved against the order of the input."""
        return self.problem.saving(self.length)

    def save(self, path: FilePath) -> None:
        """Export in the format that the file's ending names."""
        export_route(path, self.problem, np.array(self.order))

    def as_dict(self) -> dict[str, Any]:
        problem = self.problem
        stops = [{"index": stop, "name": problem.stops.names[stop] or None} for stop in self.order]
        if problem.has_coordinates:
            for stop, (x, y) in zip(stops, problem.stops.points[self.order].tolist(), strict=True):
                stop.update({"lat": y, "lon": x} if problem.on_globe else {"x": x, "y": y})
        return {
            "kind": problem.geometry,
            "length": self.length,
            "unit": problem.unit or None,
            "closed": problem.demands.closed,
            "lower_bound": self.lower_bound,
            "saving": self.saving,
            **super().as_dict(),
            "notes": self.notes,
            "route": stops,
        }


def solve(
    source: FilePath | TourProblem | Any,
    *,
    seed: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stagnation: int | None = None,
    algorithm: str = "auto",
    settings: Mapping[str, Any] | None = None,
    threads: int | None = None,
    initial: FilePath | Sequence[int] | None = None,
    bound: bool = False,
    **description: Any,
) -> Tour:
    """Find a shortest route through a file's stops, an (n, 2) array or an (n, n) cost matrix.

    `description` takes the arguments of `load_route`: start, end, closed, locked, forbidden, unit,
    and how to read the file. `initial` is an order or a .tour file to begin from. With no limit,
    the search ends when it has converged. With `bound`, a lower bound is worked out after it.
    """
    reading = load_route(source, **description)
    limits = Limits(generations, time, evaluations, target, stagnation)
    starts = initial_tours(reading.problem, initial)
    run = Run(reading.problem, algorithm, settings, limits, seed, threads, starts)
    return Tour.of(
        run.finish(),
        reading.notes,
        max(lower_bounds(reading.problem), default=None) if bound else None,
    )


def load_route(
    source: FilePath | TourProblem | Any,
    *,
    start: StopName | None = None,
    end: StopName | None = None,
    closed: bool | None = None,
    locked: Iterable[Sequence[StopName]] = (),
    forbidden: Iterable[Sequence[StopName]] = (),
    unit: str | None = None,
    **read_options: Any,
) -> Reading:
    """The problem in `source` with further demands. Stops are given by index or by name."""
    options = ReadOptions(**read_options)
    if isinstance(source, str | os.PathLike):
        reading = read_problem(source, options)
    else:
        reading = Reading(source if isinstance(source, TourProblem) else _of_array(source, options))
    problem = reading.problem
    find, given = problem.stops.find, problem.demands
    demands = replace(
        given,
        locked=given.locked + tuple((find(a), find(b)) for a, b in locked),
        forbidden=given.forbidden + tuple((find(a), find(b)) for a, b in forbidden),
    ).with_ends(
        given.start if start is None else find(start),
        given.end if end is None else find(end),
        given.closed if closed is None else closed,
    )
    if unit is not None and (unit not in KM_PER_UNIT or problem.rule != Rule.SPHERE):
        raise InputError(
            f"The unit can be km or mi, for stops on the globe; not {quoted(unit)} here."
        )
    return replace(reading, problem=replace(problem, demands=demands, unit=unit or problem.unit))


def _of_array(source: Any, options: ReadOptions) -> TourProblem:
    try:
        array = np.asarray(source, float)
    except (TypeError, ValueError) as error:
        raise InputError("Cities must be a file's path, or rows of two numbers each.") from error
    is_square = array.ndim == 2 and array.shape[0] == array.shape[1]
    # Three points in space are square too, but do not have an empty diagonal.
    if is_square and (
        options.kind == "matrix" or len(array) > 3 or (len(array) == 3 and _hollow(array))
    ):
        return TourProblem.from_matrix(array)
    points = checked_points(array)
    if options.coordinates in (None, "xy"):
        return TourProblem(Stops.at(points))
    lon_lat = points[:, ::-1] if options.coordinates == "latlon" else points
    lon_lat = checked_degrees(lon_lat, lambda index: f"Index {index}")
    return TourProblem(Stops.at(lon_lat), Rule.SPHERE, unit="km")


def _hollow(matrix: Array) -> bool:
    return not np.nan_to_num(np.diagonal(matrix), posinf=0).any()


def initial_tours(problem: TourProblem, initial: FilePath | Sequence[int] | None) -> Array | None:
    if initial is None:
        return None
    is_file = isinstance(initial, str | os.PathLike)
    route = read_route(initial, problem) if is_file else np.asarray(initial)  # type: ignore[arg-type]
    if not np.array_equal(np.sort(route), np.arange(len(problem))):
        raise InputError(
            f"The initial order must hold each index from 0 to {len(problem) - 1} once."
        )
    return problem.tour_of(route)[np.newaxis]
