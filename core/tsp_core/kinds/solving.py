"""Provides `solve`, which plans one route or a fleet."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tsp_core.engine.keywords import checks_keywords
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.loading import LOADING_KEYWORDS, initial_plans, load_stops
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.result import Plan
from tsp_core.kinds.tour.algorithms.bound.ascent import lower_bounds
from tsp_core.kinds.tour.api import in_kept_order, initial_tours, noting_bound_limit
from tsp_core.kinds.tour.loading import Places, StopName
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.proving import check_provable, proven
from tsp_core.kinds.tour.result import Tour
from tsp_core.tables.files import FilePath
from tsp_core.tables.options import Column


@checks_keywords
def solve(
    source: FilePath | TourProblem | Any,
    *,
    start: StopName | None = None,
    end: StopName | None = None,
    closed: bool | None = None,
    locked: Iterable[Sequence[StopName]] = (),
    forbidden: Iterable[Sequence[StopName]] = (),
    skip: Iterable[StopName] = (),
    unit: str | None = None,
    roads: FilePath | None = None,
    travel: str | None = None,
    minimize: str | None = None,
    places: Places | None = None,
    costs: FilePath | Any | None = None,
    vehicles: int | None = None,
    capacity: float | None = None,
    depot: StopName | None = None,
    shift: str | None = None,
    max_duration: float | str | None = None,
    fleet: FilePath | Any | None = None,
    speed: float | None = None,
    balance: bool = False,
    roles: Mapping[str, str | None] | None = None,
    keep_order: FilePath | Tour | None = None,
    initial: FilePath | Sequence[int] | None = None,
    bound: bool = False,
    prove: bool = False,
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
) -> Any:
    """Find a shortest route through some stops, or the best plan for several vehicles.

    The result is a `Plan` with `vehicles`, a `fleet` or a VRPLIB file, and otherwise a `Tour`.
    With no limit, the search ends when it has converged. A stop is given by its name or by its
    index from 0, and a column by its heading or by its number from 1.

    Args:
        source: A file, a data frame, an (n, 2) array of points or an (n, n) array of costs.
        start: The stop to begin at.
        end: The stop to end at, which makes the route an open path.
        closed: Whether the route returns to its start. By default it does.
        locked: Pairs of stops between which the route must go directly.
        forbidden: Pairs of stops between which it must not.
        skip: Stops to leave out today.
        unit: "km" or "mi", for stops on the globe.
        roads: An OpenStreetMap extract, whose streets to travel on and to look addresses up in.
        travel: "car", which is the default, "bicycle" or "foot".
        minimize: On streets, "time", which is the default, or "distance".
        places: The latitude and longitude of stops whose addresses are not found, by name.
        costs: A matrix of costs between the stops, as a file, an array or a data frame.
        vehicles: The number of equal vehicles. Then loads, hours and service times are used.
        capacity: The load that each can carry.
        depot: The stop at which they start. By default it is the one called depot, or the first.
        shift: When they work, as in "08:00-17:00".
        max_duration: The most minutes from leaving to finishing.
        fleet: A table of vehicles, as a file, a data frame or a list of dictionaries.
        speed: In kilometres an hour, where there are no streets.
        balance: Whether to minimise the longest route, and not the total cost.
        roles: The columns for "load", "service", "opens", "closes", "hours" or "vehicle".
        keep_order: An earlier result, or its export. Only stops that it lacks are placed.
        initial: An order of indices, a .tour or a .sol file, to begin from.
        bound: Whether to work out a lower bound after the search.
        prove: Whether to go on until the route is proven optimal, or for `time` seconds more.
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
        skip_empty: Whether to leave out stops that lack a coordinate or a sure address.
    """
    given = locals()
    problem, reading = load_stops(source, **{name: given[name] for name in LOADING_KEYWORDS})
    limits = Limits(generations, time, evaluations, target, stagnation)
    starts = starts_for(
        problem, initial, {"bound": bound, "prove": prove, "keep-order": keep_order}
    )
    run: Run[Any] = Run(problem, algorithm, settings, limits, seed, threads, starts)
    if isinstance(problem, FleetProblem):
        return Plan.of(run.finish(), reading)
    snapshot = run.finish() if keep_order is None else in_kept_order(problem, keep_order)
    if prove:
        snapshot, floor = proven(snapshot, time)
    else:
        floor = max(lower_bounds(problem), default=None) if bound else None
    return Tour.of(snapshot, noting_bound_limit(reading) if bound else reading, floor)


def starts_for(
    problem: TourProblem | FleetProblem, initial: Any, for_one_route: Mapping[str, object]
) -> Array | None:
    """Return the candidates to begin from. Refuse the options that the problem cannot take."""
    if isinstance(problem, TourProblem):
        if for_one_route["prove"]:
            check_provable(problem)
            if for_one_route["keep-order"]:
                raise InputError("A proof may change the order, so it cannot go with --keep-order.")
        return initial_tours(problem, initial)
    for name, value in for_one_route.items():
        if value:
            raise InputError(f"--{name} is for one route, and not for a fleet.")
    return initial_plans(problem, initial)
