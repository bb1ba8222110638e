"""Provides `solve`, which finds the shortest route through the stops of a file or an array."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tsp_core.engine.keywords import checks_keywords
from tsp_core.engine.outcome import Outcome
from tsp_core.engine.run import Run, Snapshot
from tsp_core.engine.stopping import Limits, Reason
from tsp_core.errors import InputError, NoRouteError, counted, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.ascent import MAX_BOUND_STOPS, lower_bounds, meets_bound
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule
from tsp_core.kinds.tour.formats.arrays import read_values
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.map_links import BROWSER_WAYPOINTS
from tsp_core.kinds.tour.formats.reading import read_problem, read_route
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.files import FilePath
from tsp_core.tables.options import Column, ReadOptions

StopName = int | str


@dataclass(frozen=True, kw_only=True, eq=False)
class Tour(Outcome):
    length: float
    order: list[int]  # each stop once, by its index in the input
    lower_bound: float | None = None
    read: str = ""  # one sentence on how the input was read
    notes: list[str] = field(default_factory=list)
    waypoints: int = field(default=BROWSER_WAYPOINTS, repr=False)  # in each map link

    @staticmethod
    def of(
        snapshot: Snapshot[TourProblem], reading: Reading | None = None, bound: float | None = None
    ) -> "Tour":
        assert snapshot.best is not None
        problem = snapshot.problem
        route = problem.route_of(snapshot.best.candidate)
        if fault := problem.broken_constraint(route):
            verdict = (
                "No route meets"
                if snapshot.stopped == Reason.OPTIMAL
                else "No route was found that meets"
            )
            raise NoRouteError(f"{verdict} every constraint. The nearest {fault}.")
        length = problem.length(route)
        return Tour(
            snapshot=snapshot,
            sources=(reading.path,) if reading else (),
            length=length,
            order=route.tolist(),
            lower_bound=None if bound is None else min(bound, length),
            read=reading.sentence if reading else "",
            notes=list(reading.notes) if reading else [],
        )

    @property
    def optimal(self) -> bool:
        """Tell whether it is proven that no shorter route exists."""
        return self.snapshot.stopped == Reason.OPTIMAL or meets_bound(self.length, self.lower_bound)

    @property
    def problem(self) -> TourProblem:
        return self.snapshot.problem

    @property
    def saving(self) -> float | None:
        """Return the share of the length that is saved compared with the input's order."""
        return self.problem.saving(self.length)

    def save(self, path: FilePath, waypoints: int = BROWSER_WAYPOINTS) -> None:
        """Export the route in the format that the file's ending names.

        Each map link has at most `waypoints` stops between its two ends.
        """
        Outcome.save(replace(self, waypoints=waypoints), path)

    def as_dict(self) -> dict[str, Any]:
        problem = self.problem
        stops = [{"index": stop, "name": problem.stops.names[stop] or None} for stop in self.order]
        if problem.has_coordinates:
            for stop, (x, y) in zip(stops, problem.stops.points[self.order].tolist(), strict=True):
                stop.update({"lat": y, "lon": x} if problem.on_globe else {"x": x, "y": y})
        return {
            "read": self.read,
            "kind": problem.geometry,
            "length": self.length,
            "unit": problem.unit or None,
            "closed": problem.constraints.closed,
            "optimal": self.optimal,
            "lower_bound": self.lower_bound,
            "saving": self.saving,
            **super().as_dict(),
            "notes": self.notes,
            "route": stops,
        }


@checks_keywords
def solve(
    source: FilePath | TourProblem | Any,
    *,
    start: StopName | None = None,
    end: StopName | None = None,
    closed: bool | None = None,
    locked: Iterable[Sequence[StopName]] = (),
    forbidden: Iterable[Sequence[StopName]] = (),
    unit: str | None = None,
    initial: FilePath | Sequence[int] | None = None,
    bound: bool = False,
    algorithm: str = "auto",
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stagnation: int | None = None,
    kind: str | None = None,
    coordinates: str | None = None,
    columns: Sequence[Column] | None = None,
    name_column: Column | None = None,
    cost_column: Column | None = None,
    labels: str | None = None,
    no_leg: float | str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    skip_empty: bool = False,
) -> Tour:
    """Find a shortest route through some stops.

    With no limit, the search ends when it has converged. A stop is given by its name or by its
    index from 0, and a column by its heading or by its number from 1.

    Args:
        source: A file, a data frame, an (n, 2) array of points or an (n, n) array of costs.
        start: The stop to begin at.
        end: The stop to end at, which makes the route an open path.
        closed: Whether the route returns to its start. By default it does.
        locked: Pairs of stops between which the route must go directly.
        forbidden: Pairs of stops between which it must not.
        unit: "km" or "mi", for stops on the globe.
        initial: An order of indices, or a .tour file, to begin from.
        bound: Whether to work out a lower bound after the search.
        algorithm: The method, as `tsp-studio settings` lists them.
        settings: Values for the method's settings, by name.
        seed: The same seed repeats a run.
        threads: The number of threads. The default is every core.
        time: Stop after searching for this many seconds.
        target: Stop at a route that is this short.
        generations: Stop after this generation.
        evaluations: Stop after scoring this many tours.
        stagnation: Stop after this many generations without a gain.
        kind: What a table holds: "stops", "matrix" or "legs".
        coordinates: What its two coordinate columns hold: "xy", "latlon" or "lonlat".
        columns: The coordinate columns, or the from and to columns of a list of legs.
        name_column: The column of names.
        cost_column: The column of costs in a list of legs.
        labels: Where a matrix has its labels: "none", "top", "side" or "both".
        no_leg: The cost that means that there is no road, or "none" if none does.
        encoding: The encoding of a text file.
        decimal: Its decimal mark, "." or ",".
        sheet: The sheet of a workbook, or the key of a list in JSON.
        skip_empty: Whether to leave out stops that lack a coordinate.
    """
    reading = load_route(
        source,
        start=start,
        end=end,
        closed=closed,
        locked=locked,
        forbidden=forbidden,
        unit=unit,
        kind=kind,
        coordinates=coordinates,
        columns=columns,
        name_column=name_column,
        cost_column=cost_column,
        labels=labels,
        no_leg=no_leg,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        skip_empty=skip_empty,
    )
    if bound:
        reading = noting_bound_limit(reading)
    limits = Limits(generations, time, evaluations, target, stagnation)
    starts = initial_tours(reading.problem, initial)
    snapshot = Run(reading.problem, algorithm, settings, limits, seed, threads, starts).finish()
    return Tour.of(
        snapshot, reading, max(lower_bounds(reading.problem), default=None) if bound else None
    )


def noting_bound_limit(reading: Reading) -> Reading:
    """Add a note if a lower bound was asked for, but the stops are too many for one."""
    note = f"There is no lower bound for more than {MAX_BOUND_STOPS:,} stops."
    return replace(reading, notes=reading.notes + [note] * (len(reading.problem) > MAX_BOUND_STOPS))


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
    """Read the problem in `source`, and add constraints that give stops by index or by name."""
    options = ReadOptions(**read_options)
    if isinstance(source, str | os.PathLike):
        reading = read_problem(source, options)
    elif isinstance(source, TourProblem):
        reading = Reading(source, counted(len(source), "stop"))
    else:
        reading = read_values(source, options)
    problem = reading.problem
    find, given = problem.stops.find, problem.constraints
    constraints = replace(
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
    return replace(
        reading, problem=replace(problem, constraints=constraints, unit=unit or problem.unit)
    )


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
