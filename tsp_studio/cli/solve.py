"""Defines `tsp-studio solve`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tsp_core.errors import InputError, counted, quoted
from tsp_core.tables.amounts import measures_phrase
from tsp_studio.cli import options as shared
from tsp_studio.shell.wording import bound_phrase, saving_phrase

if TYPE_CHECKING:
    from tsp_core import Tour

_MOST_STOPS_PRINTED = 200


def _constraint(name: str, help: str, metavar: str | None = None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="The route")


def solve(
    file: Annotated[Path, Argument(help="A table, cost matrix, TSPLIB, GPX, KML or GeoJSON file.")],
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Export: .html for the driver, .xlsx .csv .tour .svg .png .gpx .kml .geojson, or"
            " .txt for map links.",
        ),
    ] = None,
    waypoints: Annotated[
        int,
        Option(
            "--waypoints", metavar="N", help="In each map link: 3 for a browser, 9 for the app."
        ),
    ] = 3,
    as_json: shared.Json = False,
    bound: Annotated[
        bool, Option("--bound", help="Prove how near the optimum the route is.")
    ] = False,
    start: Annotated[
        str | None, _constraint("--start", "A name, or an index from 0.", "STOP")
    ] = None,
    end: Annotated[str | None, _constraint("--end", "End here, without returning.", "STOP")] = None,
    is_open: Annotated[bool, _constraint("--open", "Do not return to the start.")] = False,
    lock: Annotated[
        list[str] | None, _constraint("--lock", "A leg that must be used.", "A,B")
    ] = None,
    forbid: Annotated[list[str] | None, _constraint("--forbid", "A leg to avoid.", "A,B")] = None,
    unit: Annotated[str | None, _constraint("--unit", "For stops on the globe.", "km|mi")] = None,
    skip: Annotated[list[str] | None, _constraint("--skip", "A stop to leave out.", "STOP")] = None,
    keep_order: Annotated[
        Path | None,
        _constraint(
            "--keep-order", "An earlier route. Only stops that it lacks are placed.", "FILE"
        ),
    ] = None,
    reverse: Annotated[bool, _constraint("--reverse", "Go the other way round.")] = False,
    roads: shared.Roads = None,
    travel: shared.Travel = None,
    minimize: shared.Minimize = None,
    place: Annotated[
        list[str] | None,
        shared.travelling("--place", "Where a doubtful address is.", "NAME=LAT,LON"),
    ] = None,
    costs: shared.Costs = None,
    algorithm: shared.Algorithm = "auto",
    assignments: shared.Set = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    initial: Annotated[
        Path | None, shared.searching("--initial", "Begin from a .tour.", "FILE")
    ] = None,
    time: shared.Time = None,
    generations: shared.Generations = None,
    evaluations: shared.Evaluations = None,
    target: shared.Target = None,
    stagnation: shared.Stagnation = None,
    coordinates: shared.Coordinates = None,
    columns: shared.Columns = None,
    name_column: shared.NameColumn = None,
    cost_column: shared.CostColumn = None,
    kind: shared.Kind = None,
    labels: shared.Labels = None,
    no_leg: shared.NoLeg = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    skip_empty: shared.SkipEmpty = False,
) -> None:
    """Find the shortest route through the stops in a file."""
    given = locals()
    from tsp_core.engine.run import Run
    from tsp_core.engine.stopping import Limits
    from tsp_core.kinds.tour.api import in_kept_order, initial_tours, noting_bound_limit
    from tsp_core.kinds.tour.formats.map_links import checked_waypoints
    from tsp_core.kinds.tour.kind import ROUTE
    from tsp_core.kinds.tour.loading import LOADING_KEYWORDS, load_route
    from tsp_core.kinds.tour.result import Tour
    from tsp_core.tables.files import check_target
    from tsp_studio.cli import console

    keywords: dict[str, Any] = {name: given[name] for name in LOADING_KEYWORDS if name in given} | {
        "closed": False if is_open else None,
        "locked": map(_leg, lock or []),
        "forbidden": map(_leg, forbid or []),
        "skip": skip or [],
        "places": dict(map(_place, place or [])),
        "columns": None if columns is None else shared.items_of(columns),
    }
    with console.stages() as progress:
        loaded = load_route(file, progress=progress, **keywords)
    loaded = noting_bound_limit(loaded) if bound else loaded
    checked_waypoints(waypoints)
    problem = loaded.problem
    for path in output or []:  # before the search, not after it
        ROUTE.export_for(path, problem)
        check_target(path, [*loaded.sources, keep_order])
    limits = Limits(generations, time, evaluations, target, stagnation)
    settings, starts = shared.settings_of(assignments), initial_tours(problem, initial)
    run = Run(problem, algorithm, settings, limits, seed, threads, starts)
    console.account(loaded.sentence, loaded.notes, as_json)
    kept = keep_order and contextlib.nullcontext(in_kept_order(problem, keep_order))
    with kept or console.finishing(run) as snapshot:
        tour = Tour.of(snapshot, loaded, _lower_bound(problem) if bound else None)
    tour = tour.reversed() if reverse else tour
    with console.reporting(tour, as_json, _summary(tour)):
        for path in output or []:
            tour.save(path, waypoints)


def _lower_bound(problem: Any) -> float | None:
    """Work out a lower bound. After Ctrl-C, return the best one so far."""
    from tsp_core.kinds.tour.algorithms.bound.ascent import lower_bounds
    from tsp_studio.cli import console

    best = None
    with (
        console.progress(lambda: "Working out the lower bound"),
        contextlib.suppress(KeyboardInterrupt),
    ):
        for bound in lower_bounds(problem):
            best = bound
    return best


def _leg(text: str) -> tuple[str, ...]:
    if len(stops := shared.items_of(text)) != 2:
        raise InputError(f'A leg is two stops, as in A,B or "Paris, TX",Rome; not {quoted(text)}.')
    return stops


def _place(text: str) -> tuple[str, list[float]]:
    name, _, pair = text.rpartition("=")
    try:
        lat, lon = map(float, pair.split(","))
    except ValueError:
        raise InputError(
            f'A place is given as in "Bakery=47.14,9.52", not {quoted(text)}.'
        ) from None
    return name.strip(), [lat, lon]


def _summary(tour: "Tour") -> Iterator[str]:
    problem = tour.problem
    if len(problem) <= _MOST_STOPS_PRINTED:
        visits = tour.trips[0].visits.tolist()
        yield " → ".join(map(problem.stops.label, visits))
    else:
        yield "To get the order of the stops, add --json or -o route.csv."
    shape = "Loop" if problem.constraints.closed else "Path"
    length = measures_phrase(tour.trips[0].totals, decimals=3)
    facts = [
        f"{shape} through {counted(len(problem), 'stop')}: {length}",
        "in straight lines, not along roads" if problem.on_globe and problem.matrix is None else "",
        saving_phrase(tour.saving, problem.is_timed),
        bound_phrase(tour.cost, tour.lower_bound, tour.optimal, problem.is_timed),
    ]
    yield " · ".join(filter(None, facts))
