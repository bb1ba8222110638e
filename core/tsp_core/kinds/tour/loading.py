"""Turns a file or Python values, and the user's options, into a route problem."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.errors import InputError, counted, quoted
from tsp_core.kinds.tour.distances import KM_PER_UNIT, Rule
from tsp_core.kinds.tour.formats.address_table import addresses_in, settled_points
from tsp_core.kinds.tour.formats.arrays import read_values
from tsp_core.kinds.tour.formats.given_costs import with_given_costs
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.reading import GridReader, read_grid, read_problem
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.roads.costs import TRAVELLERS
from tsp_core.roads.extract import Extract, Progress, no_progress
from tsp_core.roads.streets import Streets
from tsp_core.tables.files import FilePath
from tsp_core.tables.grid import Grid
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import naming

StopName = int | str
Places = Mapping[str, Sequence[float]]  # a latitude and a longitude, by a stop's name or address
_OF_COSTS = ("labels", "no_leg", "cost_column")


def load_route(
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
    progress: Progress = no_progress,
    **read_options: Any,
) -> Reading:
    """Read the problem in `source`, and add its costs and constraints.

    Stops are given by index or by name. With `costs`, the options for matrices apply to those.
    """
    if roads is not None and costs is not None:
        raise InputError("Give a street map or costs, but not both.")
    of_costs = {name: read_options.pop(name, None) for name in _OF_COSTS if costs is not None}
    extract = None if roads is None else Extract.at(roads)
    read_cells = _address_reader(extract, places or {}, progress)
    reading = read_source(source, ReadOptions(**read_options), read_cells)
    if costs is not None:
        reading = with_costs_from(reading, costs, ReadOptions(**of_costs))
    problem = reading.problem
    if skipped := [problem.listed.find(stop) for stop in skip]:
        is_skipped = problem.is_skipped | np.isin(np.arange(len(problem.listed)), skipped)
        problem = problem.with_listed(problem.listed, is_skipped)
    if unit is not None and (unit not in KM_PER_UNIT or problem.rule != Rule.SPHERE):
        raise InputError(
            f"The unit can be km or mi, for stops on the globe; not {quoted(unit)} here."
        )
    given = problem.constraints

    def find(stop: StopName) -> int:
        return find_stop(problem, stop)

    constraints = replace(
        given,
        locked=given.locked + tuple((find(a), find(b)) for a, b in locked),
        forbidden=given.forbidden + tuple((find(a), find(b)) for a, b in forbidden),
    ).with_ends(
        given.start if start is None else find(start),
        given.end if end is None else find(end),
        given.closed if closed is None else closed,
    )
    problem = replace(problem, constraints=constraints, unit=unit or problem.unit)
    return _on_streets(replace(reading, problem=problem), extract, travel, minimize, progress)


# `solve` and its command hand these on.
LOADING_KEYWORDS = [
    *(name for name in load_route.__kwdefaults__ or () if name != "progress"),
    *(name for name in ReadOptions.__dataclass_fields__ if name != "dates"),
]


def find_stop(problem: TourProblem, stop: StopName) -> int:
    """Find a stop that is given by its name or by its index in the input."""
    if problem.is_skipped[row := problem.listed.find(stop)]:
        raise InputError(f"{quoted(problem.listed.label(row))} is skipped, so it cannot be used.")
    return int(np.searchsorted(problem.rows, row))


def read_source(source: Any, options: ReadOptions, read_cells: GridReader = read_grid) -> Reading:
    if isinstance(source, str | os.PathLike):
        return read_problem(source, options, read_cells)
    if isinstance(source, Reading):
        return source
    if isinstance(source, TourProblem):
        return Reading(source, counted(len(source), "stop"))
    return read_values(source, options, read_cells)


def _address_reader(extract: Extract | None, places: Places, progress: Progress) -> GridReader:
    def read_cells(grid: Grid, options: ReadOptions) -> Reading:
        if extract is None or (addresses := addresses_in(grid, options)) is None:
            if places:
                raise InputError("A place can be given only for an address that is looked up.")
            return read_grid(grid, options)
        matches = addresses.look_up(extract, progress)
        points = settled_points(addresses, matches, places, options.skip_empty)
        return addresses.reading(points, extract)

    return read_cells


def with_costs_from(reading: Reading, source: Any, options: ReadOptions) -> Reading:
    """Attach the costs in a file, an array or a data frame to the stops of a reading."""
    is_file = isinstance(source, str | os.PathLike)
    is_array = isinstance(source, np.ndarray | list)
    costs = read_source(source, replace(options, kind="matrix") if is_array else options)
    with naming(source) if is_file else contextlib.nullcontext():
        problem, how = with_given_costs(reading.problem, costs.problem)
    # OSRM's reply states no units, but its documentation does.
    for key, unit in (("durations", "s"), ("distances", "m")):
        if any(fact.startswith(f'the list is "{key}"') for fact in costs.facts):
            problem = replace(problem, matrix_unit=problem.matrix_unit or unit)
    origin = Path(source).name if is_file else "the matrix"
    return replace(
        reading,
        problem=problem,
        facts=[*reading.facts, f"the costs in {origin} are matched {how}", *costs.facts],
        notes=reading.notes + costs.notes,
        companions=(*reading.companions, *filter(None, [costs.path])),
    )


def _on_streets(
    reading: Reading,
    extract: Extract | None,
    travel: str | None,
    minimize: str | None,
    progress: Progress,
) -> Reading:
    problem, folders = reading.problem, (reading.path.parent,) if reading.path else ()
    if problem.roads is None and extract is None:
        if travel or minimize:
            raise InputError("The way to travel and what to minimize need a street map: --roads.")
        return reading
    usual = problem.roads.streets if problem.roads else Streets(extract)  # type: ignore[arg-type]
    usual.folders = folders
    if extract or travel or minimize:
        how = travel or usual.travel, minimize or usual.minimize
        problem = problem.on_streets(
            Streets(extract or usual.extract, *how, folders=folders), progress
        )
    return on_streets_noted(reading, problem)


def on_streets_noted(reading: Reading, problem: TourProblem) -> Reading:
    """Put a problem on streets in the place of a reading's own, and add what to say about it."""
    assert problem.roads is not None
    streets = problem.roads.streets
    fact = f"travel is {TRAVELLERS[streets.travel]} on the streets of {streets.extract.path.name}"
    return replace(
        reading,
        problem=problem,
        facts=[*reading.facts, f"{fact}, for the least {streets.minimize}"],
        notes=reading.notes + problem.roads.notes(problem.rows, problem.label),
        companions=(*reading.companions, streets.extract.path),
    )
