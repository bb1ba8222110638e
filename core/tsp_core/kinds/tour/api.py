"""Provides `solve`, which finds the shortest route through the stops of a file or an array."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tsp_core.engine.keywords import checks_keywords
from tsp_core.engine.run import Run, Snapshot
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.ascent import MAX_BOUND_STOPS, lower_bounds
from tsp_core.kinds.tour.formats.address_table import addresses_in
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.reading import read_order, read_route
from tsp_core.kinds.tour.loading import LOADING_KEYWORDS, Places, StopName, load_route
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.reordering import directed_as, fitted_in, matching_part
from tsp_core.kinds.tour.result import Tour
from tsp_core.roads.addresses import AddressBook, Match
from tsp_core.roads.extract import Extract, no_progress
from tsp_core.roads.gazetteer import read_gazetteer
from tsp_core.tables.files import FilePath, read_bytes
from tsp_core.tables.options import Column, ReadOptions
from tsp_core.tables.reading import grid_of_file
from tsp_core.tables.records import grid_of_frame, is_frame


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
    keep_order: FilePath | Tour | None = None,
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
        skip: Stops to leave out today.
        unit: "km" or "mi", for stops on the globe.
        roads: An OpenStreetMap extract, whose streets to travel on and to look addresses up in.
        travel: "car", which is the default, "bicycle" or "foot".
        minimize: On streets, "time", which is the default, or "distance".
        places: The latitude and longitude of stops whose addresses are not found, by name.
        costs: A matrix of costs between the stops, as a file, an array or a data frame.
        keep_order: An earlier result, or its export. Only stops that it lacks are placed.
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
        skip_empty: Whether to leave out stops that lack a coordinate or a sure address.
    """
    given = locals()
    reading = load_route(source, **{name: given[name] for name in LOADING_KEYWORDS})
    if bound:
        reading = noting_bound_limit(reading)
    limits = Limits(generations, time, evaluations, target, stagnation)
    starts = initial_tours(reading.problem, initial)
    if keep_order is None:
        snapshot = Run(reading.problem, algorithm, settings, limits, seed, threads, starts).finish()
    else:
        snapshot = in_kept_order(reading.problem, keep_order)
    return Tour.of(
        snapshot, reading, max(lower_bounds(reading.problem), default=None) if bound else None
    )


def in_kept_order(problem: TourProblem, earlier: FilePath | Tour) -> Snapshot[TourProblem]:
    """Keep the order of an earlier route, and fit in the stops that are new or have moved."""
    problem.check()
    if isinstance(earlier, Tour):
        before, route = earlier.problem, earlier.route
    else:
        before, route = read_order(earlier)
    if not len(kept := matching_part(problem, before, route)):
        raise InputError("No stop has the same name and place in the route whose order to keep.")
    route = fitted_in(problem, kept)
    return Snapshot.without_search(directed_as(problem, route), problem.tour_of(route))


def find_addresses(source: FilePath | Any, roads: FilePath, **read_options: Any) -> list[Match]:
    """Look up addresses in an OpenStreetMap extract, and return a match for each.

    The source is a list of addresses, or a table in a file or a data frame. A match has a `status`
    of "found", "doubtful" or "not found", and `candidates` with a `label`, a `lat` and a `lon`.
    """
    extract, options = Extract.at(roads), ReadOptions(**read_options)
    if isinstance(source, str | os.PathLike):
        grid = grid_of_file(read_bytes(source), options)
    elif is_frame(source):
        grid = grid_of_frame(source)
    else:
        book = AddressBook(read_gazetteer(extract, no_progress))
        return [book.find(str(address)) for address in source]
    if (table := addresses_in(grid, options)) is None:
        raise InputError("The table has no addresses that lack coordinates.")
    return list(table.look_up(extract).values())


def noting_bound_limit(reading: Reading) -> Reading:
    """Add a note if a lower bound was asked for, but the stops are too many for one."""
    note = f"There is no lower bound for more than {MAX_BOUND_STOPS:,} stops."
    return replace(reading, notes=reading.notes + [note] * (len(reading.problem) > MAX_BOUND_STOPS))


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
