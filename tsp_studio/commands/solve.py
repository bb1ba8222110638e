"""`tsp-studio solve`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tsp_core.errors import InputError, quoted
from tsp_studio.commands import options as shared
from tsp_studio.commands.options import reading
from tsp_studio.wording import amount, bound_phrase, counted, saving_phrase

if TYPE_CHECKING:
    from tsp_core import Tour

_MOST_STOPS_PRINTED = 200


def _demand(name: str, help: str, metavar: str | None = None) -> Any:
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
    as_json: shared.Json = False,
    bound: Annotated[
        bool, Option("--bound", help="Prove how near the optimum the route is.")
    ] = False,
    start: Annotated[str | None, _demand("--start", "A name, or an index from 0.", "STOP")] = None,
    end: Annotated[str | None, _demand("--end", "End here, without returning.", "STOP")] = None,
    is_open: Annotated[bool, _demand("--open", "Do not return to the start.")] = False,
    lock: Annotated[list[str] | None, _demand("--lock", "A leg that must be used.", "A,B")] = None,
    forbid: Annotated[list[str] | None, _demand("--forbid", "A leg to avoid.", "A,B")] = None,
    unit: Annotated[str | None, _demand("--unit", "For stops on the globe.", "km|mi")] = None,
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
    columns: Annotated[
        str | None, reading("--columns", "The coordinates, by heading or number from 1.", "A,B")
    ] = None,
    name_column: Annotated[str | None, reading("--name-column", "The stops' names.", "C")] = None,
    cost_column: Annotated[str | None, reading("--cost-column", "In a list of legs.", "C")] = None,
    kind: Annotated[
        str | None, reading("--kind", "What a table holds.", "stops|matrix|legs")
    ] = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    skip_empty: Annotated[
        bool, Option("--skip-empty", help="Leave out stops that lack a coordinate.")
    ] = False,
) -> None:
    """Find the shortest route through the stops in a file."""
    from tsp_core.api.routes import Tour, initial_tours, load_route
    from tsp_core.formats.exporting import route_format
    from tsp_core.formats.files import check_target
    from tsp_core.run import Run
    from tsp_core.stopping import Limits
    from tsp_studio.commands import console

    loaded = load_route(
        file,
        start=start,
        end=end,
        closed=False if is_open else None,
        locked=map(_leg, lock or []),
        forbidden=map(_leg, forbid or []),
        unit=unit,
        kind=kind,
        coordinates=coordinates,
        columns=None if columns is None else shared.items_of(columns),
        name_column=name_column,
        cost_column=cost_column,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        skip_empty=skip_empty,
    )
    console.warn(loaded.notes)
    problem = loaded.problem
    for path in output or []:  # before the search, not after it
        route_format(path, problem)
        check_target(path, source=file)
    limits = Limits(generations, time, evaluations, target, stagnation)
    settings, starts = shared.settings_of(assignments), initial_tours(problem, initial)
    run = Run(problem, algorithm, settings, limits, seed, threads, starts)
    with console.finishing(run) as snapshot:
        tour = Tour.of(snapshot, loaded.notes, _lower_bound(problem) if bound else None)
    console.report(tour, as_json, _summary(tour))
    for path in output or []:
        tour.save(path)


def _lower_bound(problem: Any) -> float | None:
    """Ctrl-C settles for the bound so far."""
    from tsp_core.algorithms.bound.ascent import lower_bounds
    from tsp_studio.commands import console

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
        visits = tour.order + tour.order[:1] * (problem.demands.closed and len(problem) > 1)
        yield " → ".join(map(problem.stops.label, visits))
    else:
        yield "To get the order of the stops, add --json or -o route.csv."
    shape = "Loop" if problem.demands.closed else "Path"
    facts = [
        f"{shape} through {counted(len(problem), 'stop')}: {amount(tour.length, problem.unit, 8)}",
        "in straight lines, not along roads" if problem.on_globe else "",
        saving_phrase(tour.saving),
        bound_phrase(tour.length, tour.lower_bound),
    ]
    yield " · ".join(filter(None, facts))
