"""Defines `tsp-studio solve`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tsp_core.errors import InputError, counted, quoted
from tsp_studio.cli import options as shared
from tsp_studio.shell.wording import bound_phrase, distance, saving_phrase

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
            help="Export: .csv .tour .svg .png .gpx .kml .geojson, or .txt for map links.",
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
    from tsp_core.engine.run import Run
    from tsp_core.engine.stopping import Limits
    from tsp_core.kinds.tour.api import Tour, initial_tours, load_route, noting_bound_limit
    from tsp_core.kinds.tour.formats.map_links import checked_waypoints
    from tsp_core.kinds.tour.kind import ROUTE
    from tsp_core.tables.files import check_target
    from tsp_studio.cli import console

    loaded = load_route(
        file,
        start=start,
        end=end,
        closed=False if is_open else None,
        locked=map(_leg, lock or []),
        forbidden=map(_leg, forbid or []),
        unit=unit,
        kind=kind,
        labels=labels,
        no_leg=no_leg,
        coordinates=coordinates,
        columns=None if columns is None else shared.items_of(columns),
        name_column=name_column,
        cost_column=cost_column,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        skip_empty=skip_empty,
    )
    loaded = noting_bound_limit(loaded) if bound else loaded
    checked_waypoints(waypoints)
    problem = loaded.problem
    for path in output or []:  # before the search, not after it
        ROUTE.export_for(path, problem)
        check_target(path, [file])
    limits = Limits(generations, time, evaluations, target, stagnation)
    settings, starts = shared.settings_of(assignments), initial_tours(problem, initial)
    run = Run(problem, algorithm, settings, limits, seed, threads, starts)
    console.account(loaded.sentence, loaded.notes, as_json)
    with console.finishing(run) as snapshot:
        tour = Tour.of(snapshot, loaded, _lower_bound(problem) if bound else None)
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


def _summary(tour: "Tour") -> Iterator[str]:
    problem = tour.problem
    if len(problem) <= _MOST_STOPS_PRINTED:
        visits = tour.order + tour.order[:1] * (problem.constraints.closed and len(problem) > 1)
        yield " → ".join(map(problem.stops.label, visits))
    else:
        yield "To get the order of the stops, add --json or -o route.csv."
    shape = "Loop" if problem.constraints.closed else "Path"
    length = distance(tour.length, problem.unit, decimals=3, digits=8)
    facts = [
        f"{shape} through {counted(len(problem), 'stop')}: {length}",
        "in straight lines, not along roads" if problem.on_globe else "",
        saving_phrase(tour.saving),
        bound_phrase(tour.length, tour.lower_bound, tour.optimal),
    ]
    yield " · ".join(filter(None, facts))
