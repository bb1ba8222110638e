"""Defines `tsp-studio solve`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tsp_core.errors import InputError, counted, quoted
from tsp_core.tables.amounts import amount, measures_phrase
from tsp_studio.cli import options as shared
from tsp_studio.shell.wording import bound_phrase, saving_phrase

if TYPE_CHECKING:
    from tsp_core import Plan, Tour

_MOST_STOPS_PRINTED = 200


def _constraint(name: str, help: str, metavar: str | None = None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="The route")


def solve(
    file: Annotated[
        Path, Argument(help="A table, matrix, TSPLIB, VRPLIB, GPX, KML or GeoJSON file.")
    ],
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Export: .html for the driver, .xlsx .csv .tour .sol .svg .png .gpx .kml .geojson,"
            " or .txt for map links.",
        ),
    ] = None,
    waypoints: Annotated[
        int,
        Option(
            "--waypoints", metavar="N", help="In each map link: 3 for a browser, 9 for the app."
        ),
    ] = 3,
    page: Annotated[
        str,
        Option(
            "--page",
            metavar="a4|a3|letter|true",
            help="For SVG: a page to fit, or 1 unit as 1 mm.",
            show_default=False,
        ),
    ] = "square",
    flip_y: Annotated[bool, Option("--flip-y", help="For SVG: draw y downwards.")] = False,
    as_json: shared.Json = False,
    bound: Annotated[
        bool, Option("--bound", help="Prove how near the optimum the route is.")
    ] = False,
    prove: Annotated[
        bool, Option("--prove", help="Go on until it is proven optimal, or for --time again.")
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
    vehicles: shared.Vehicles = None,
    capacity: shared.Capacity = None,
    depot: shared.Depot = None,
    shift: shared.Shift = None,
    fleet: shared.FleetTable = None,
    speed: shared.Speed = None,
    max_duration: Annotated[
        str | None, shared.of_fleet("--max-duration", "Of each route, as in 480 or 8h.", "MINUTES")
    ] = None,
    balance: Annotated[bool, shared.of_fleet("--balance", "Minimise the longest route.")] = False,
    role: Annotated[
        list[str] | None,
        shared.of_fleet(
            "--role", "Of load, service, opens, closes, hours or vehicle.", "ROLE=COLUMN"
        ),
    ] = None,
    algorithm: shared.Algorithm = "auto",
    assignments: shared.Set = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    initial: Annotated[
        Path | None, shared.searching("--initial", "Begin from a .tour or a .sol.", "FILE")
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
    """Find the shortest route through the stops in a file, or plan several vehicles."""
    given = locals()
    from tsp_core.engine.registry import find_kind
    from tsp_core.engine.run import Run
    from tsp_core.engine.stopping import Limits
    from tsp_core.kinds.fleet.loading import LOADING_KEYWORDS, load_stops
    from tsp_core.kinds.fleet.result import Plan
    from tsp_core.kinds.solving import starts_for
    from tsp_core.kinds.tour.api import in_kept_order, noting_bound_limit
    from tsp_core.kinds.tour.formats.drawing import Paper
    from tsp_core.kinds.tour.formats.map_links import checked_waypoints
    from tsp_core.kinds.tour.result import Tour
    from tsp_core.tables.files import check_target
    from tsp_studio.cli import console

    keywords: dict[str, Any] = {name: given[name] for name in LOADING_KEYWORDS if name in given} | {
        "closed": False if is_open else None,
        "locked": map(_leg, lock or []),
        "forbidden": map(_leg, forbid or []),
        "skip": skip or [],
        "roles": shared.settings_of(role, "--role needs ROLE=COLUMN, as in load=Parcels"),
        "places": dict(map(_place, place or [])),
        "columns": None if columns is None else shared.items_of(columns),
    }
    with console.stages() as progress:
        problem, loaded = load_stops(file, progress=progress, **keywords)
    loaded = noting_bound_limit(loaded) if bound else loaded
    checked_waypoints(waypoints)
    Paper(page, flip_y).check(problem.places)
    for path in output or []:  # before the search, not after it
        find_kind(problem.kind).export_for(path, problem)
        check_target(path, [*loaded.sources, keep_order])
    limits = Limits(generations, time, evaluations, target, stagnation)
    starts = starts_for(
        problem,
        initial,
        {"bound": bound, "prove": prove, "keep-order": keep_order, "reverse": reverse},
    )
    run: Run[Any] = Run(
        problem, algorithm, shared.settings_of(assignments), limits, seed, threads, starts
    )
    console.account(loaded.sentence, loaded.notes, as_json)
    kept: Any = keep_order and contextlib.nullcontext(in_kept_order(problem.places, keep_order))
    with kept or console.finishing(run) as snapshot:
        result: Plan | Tour
        if problem.kind == "fleet":
            result = Plan.of(snapshot, loaded)
            lines = _plan_summary(result)
        else:
            if prove and snapshot.stopped != "interrupted":
                snapshot, floor = _proven(snapshot, time)
            else:
                floor = _lower_bound(problem) if bound else None
            result = Tour.of(snapshot, loaded, floor)
            result = result.reversed() if reverse else result
            lines = _summary(result)
    with console.reporting(result, as_json, lines):
        for path in output or []:
            result.save(path, waypoints, page, flip_y)


def _proven(run: Any, seconds: float | None) -> tuple[Any, float | None]:
    from tsp_core.engine.stopping import Reason, Stop
    from tsp_core.kinds.tour.proving import proven
    from tsp_studio.cli import console

    def poll() -> None:
        if pressed.is_set():
            raise Stop(Reason.INTERRUPTED)

    with console.interruption() as pressed, console.progress(lambda: "Proving it · Ctrl-C stops"):
        return proven(run, seconds, poll)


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


def _plan_summary(plan: "Plan") -> Iterator[str]:
    places, is_short = plan.problem.places, len(plan.problem) <= _MOST_STOPS_PRINTED
    for own in plan.rounds if is_short else ():
        trip = own.trip
        facts = [counted(len(own.stops), "stop"), measures_phrase(trip.totals), *trip.facts]
        yield f"{own.name}: {' · '.join(facts)}"
        times = trip.columns.get("arrival", [""] * len(trip.visits))
        visits = zip(times, map(places.stops.label, trip.visits.tolist()), strict=True)
        yield "  " + " → ".join(" ".join(each).strip() for each in visits)
    if not is_short:
        yield "To get the routes, add --json or -o plan.csv."
    for _, name, reason in plan.unserved:
        yield f"Not served: {quoted(name)}, as {reason}."
    served, stops = sum(map(len, plan.routes)), len(plan.problem.customers)
    facts = [
        f"{counted(len(plan.routes), 'vehicle serves', 'vehicles serve')} {served:,} of"
        f" {counted(stops, 'stop')}: {measures_phrase(plan.totals, decimals=3)}",
        f"cost {amount(plan.cost)}" * plan.problem.fleet.is_priced,
        "in straight lines, not along roads" * (places.on_globe and places.matrix is None),
    ]
    yield " · ".join(filter(None, facts))
