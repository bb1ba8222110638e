"""Provides what `solve` does for one route besides searching, and `find_addresses`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tsp_core.engine.snapshot import Snapshot
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.ascent import MAX_BOUND_STOPS
from tsp_core.kinds.tour.formats.address_table import addresses_in
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.reading import read_order, read_route
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.reordering import directed_as, fitted_in, matching_part
from tsp_core.kinds.tour.result import Tour
from tsp_core.roads.addresses import AddressBook, Match
from tsp_core.roads.extract import Extract, no_progress
from tsp_core.roads.gazetteer import read_gazetteer
from tsp_core.tables.files import FilePath, read_bytes
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import grid_of_file
from tsp_core.tables.records import grid_of_frame, is_frame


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
