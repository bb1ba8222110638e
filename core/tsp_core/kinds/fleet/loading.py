"""Turns a file or Python values, and the user's options, into a fleet's problem or a route's."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.errors import AmbiguousError, InputError, counted, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.formats.benchmarks import is_benchmark, read_benchmark, read_solution
from tsp_core.kinds.fleet.formats.vehicle_table import read_vehicles
from tsp_core.kinds.fleet.orders import (
    check_one_load,
    chosen_roles,
    depots_by_name,
    describe_roles,
    minutes_in,
    roles_of,
    unread_hours,
)
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.vehicles import Fleet, Vehicle
from tsp_core.kinds.tour.formats.layouts import Reading, unused_numbers
from tsp_core.kinds.tour.formats.reading import titled
from tsp_core.kinds.tour.loading import LOADING_KEYWORDS as ROUTE_KEYWORDS
from tsp_core.kinds.tour.loading import StopName, load_route
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.roads.extract import Progress, no_progress
from tsp_core.session.project import is_project, parse_project
from tsp_core.tables.clock import clock_text, parse_span
from tsp_core.tables.files import read_bytes
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import grid_in, grid_of_file, naming
from tsp_core.tables.records import grid_of_frame, is_frame
from tsp_core.tables.text import decode


def load_stops(
    source: Any,
    *,
    vehicles: int | None = None,
    capacity: float | None = None,
    depot: StopName | None = None,
    shift: str | None = None,
    max_duration: float | str | None = None,
    fleet: Any = None,
    speed: float | None = None,
    balance: bool = False,
    roles: Mapping[str, str | None] | None = None,
    progress: Progress = no_progress,
    **of_route: Any,
) -> tuple[FleetProblem | TourProblem, Reading]:
    """Return a fleet's problem if the options or the file ask for one, and else a route's."""
    if depot is not None and of_route.get("start") not in (None, depot):
        raise InputError("The depot is the start, so give only one of them.")
    of_route["start"] = of_route.get("start") if depot is None else depot
    stated, first = _stated_fleet(source, ReadOptions(encoding=of_route.get("encoding")))
    reading = load_route(first or source, progress=progress, **of_route)
    places = reading.problem
    if stated is None and vehicles is None and fleet is None:
        terms = {"capacity": capacity, "shift": shift, "max-duration": max_duration, "speed": speed}
        for name, value in (terms | {"balance": balance or None, "role": roles or None}).items():
            if value is not None:
                raise InputError(
                    f"--{name} needs the number of vehicles: give --vehicles, even if it is 1."
                )
        return places, replace(reading, notes=reading.notes + unused_columns_note(places))
    if vehicles is not None and fleet is not None:
        raise InputError("Give the number of vehicles or a table of them, but not both.")
    own = stated or Fleet((Vehicle(),))
    if roles or stated is None:
        own = replace(
            own, roles=chosen_roles(places.listed.columns, {**own.roles, **(roles or {})})
        )
    if fleet is not None:
        own = replace(own, vehicles=_vehicles_from(fleet, places, own))
        reading = (
            replace(reading, companions=(*reading.companions, Path(fleet)))
            if _is_file(fleet)
            else reading
        )
    own = own if vehicles is None else own.resized(vehicles)
    own = with_terms(own, capacity, shift, max_duration, only_unset=fleet is not None)
    own = replace(
        own,
        speed=own.speed if speed is None else _number(speed),
        goal="longest" if balance else own.goal,
    )
    if (
        stated is None
        and "load" not in (roles or {})
        and any(each.capacity for each in own.vehicles)
    ):
        check_one_load(places.listed.columns)
    if speed is not None and places.roads is not None:
        raise InputError("On a street map the streets give the times, so leave out the speed.")
    problem = FleetProblem(places, own)
    _check_one_depot(problem)
    problem.check()
    return problem, accounted(reading, problem)


# `solve` and its command hand these on.
LOADING_KEYWORDS = [
    *(name for name in load_stops.__kwdefaults__ or () if name != "progress"),
    *ROUTE_KEYWORDS,
]


def _is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _number(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value


def _stated_fleet(source: Any, options: ReadOptions) -> tuple[Fleet | None, Reading | None]:
    """Return the fleet and the stops of a benchmark file or of a project, if the source is one."""
    if isinstance(source, FleetProblem):
        return source.fleet, Reading(source.places, counted(len(source), "stop"))
    if not _is_file(source) or not Path(source).is_file():  # a pipe can be read only once
        return None, None
    data, path = read_bytes(source), Path(source).absolute()
    with naming(source):
        if is_project(data) and re.search(rb'"kind"\s*:\s*"fleet"', data):
            if isinstance(problem := parse_project(data).problem, FleetProblem):
                what = f"{counted(len(problem), 'stop')} from a project"
                return problem.fleet, Reading(problem.places, what, path=path)
        elif is_benchmark(data):
            problem, reading = read_benchmark(decode(data, options.encoding)[0], options)
            return problem.fleet, replace(titled(reading, path.stem), path=path)
    return None, None


def _vehicles_from(source: Any, places: TourProblem, fleet: Fleet) -> tuple[Vehicle, ...]:
    if not _is_file(source):
        grid = grid_of_frame(source) if is_frame(source) else grid_in(source, ReadOptions())
        return read_vehicles(grid, places, fleet)
    data = read_bytes(source)
    with naming(source):
        return read_vehicles(grid_of_file(data, ReadOptions()), places, fleet)


def with_terms(
    fleet: Fleet,
    capacity: float | None,
    shift: str | None,
    max_duration: float | str | None,
    only_unset: bool,
) -> Fleet:
    terms = Vehicle(capacity=_number(capacity))
    if shift is not None:
        terms = terms.with_shift(parse_span(str(shift), "The shift", not fleet.has_clock))
    if max_duration is not None:
        minutes = minutes_in([str(max_duration)], "", lambda _: "The longest duration")
        terms = replace(terms, max_duration=float(minutes[0]))
    given = {name: value for name, value in vars(terms).items() if value not in (None, "")}
    vehicles = (
        replace(
            own, **{n: v for n, v in given.items() if not only_unset or getattr(own, n) is None}
        )
        for own in fleet.vehicles
    )
    return replace(fleet, vehicles=tuple(vehicles))


def _check_one_depot(problem: FleetProblem) -> None:
    places = problem.places
    is_needed = places.constraints.start is None and any(
        each.start is None for each in problem.fleet.vehicles
    )
    if is_needed and len(depots := depots_by_name(places.stops)) > 1:
        raise AmbiguousError(
            f"The depot could be {listed(map(places.label, depots), joint='or')}.",
            "Say which with --depot, or give each vehicle its start in a table with --fleet.",
        )


def unused_columns_note(places: TourProblem) -> list[str]:
    titles = [title for own in roles_of(places.listed.columns).values() for title in own]
    note = (
        f"This is one route, which does not use {listed(map(quoted, titles))}. To plan with loads,"
        " hours and vehicles, give their number."
    )
    return [note] * bool(titles)


def fleet_facts(problem: FleetProblem) -> list[str]:
    """Say what was made of the columns, and each default that shapes the plan."""
    places, fleet, vehicles = problem.places, problem.fleet, problem.vehicles
    depots = listed(map(places.label, np.unique(vehicles["start"]).tolist()), 4)
    is_guess = places.constraints.start is None and not depots_by_name(places.stops)
    is_guess &= any(each.start is None for each in fleet.vehicles)
    facts = [
        f"{counted(len(vehicles), 'vehicle starts', 'vehicles start')} at {depots}"
        + ", the first stop" * is_guess
    ]
    if fleet.has_clock and problem.has_times:
        facts[0] += f", from {clock_text(vehicles['opens'].min())}"
    roles = describe_roles(fleet.roles) * fleet.has_clock
    return [*facts, *filter(None, [roles and f"the plan uses {roles}", problem.pace[1]])]


def fleet_notes(problem: FleetProblem) -> list[str]:
    has_capacity, has_loads = (
        np.isfinite(problem.vehicles["capacity"]).any(),
        "load" in problem.fleet.roles,
    )
    notes = ["No column holds loads, so the capacity limits nothing."] * bool(
        has_capacity and not has_loads
    )
    notes += ["No capacity is given, so the loads limit nothing."] * bool(
        has_loads and not has_capacity
    )
    notes += [
        f"The plan takes no opening hours from {quoted(title)}. They are written as in 08:00-12:00."
        for title in unread_hours(problem.places.listed.columns, problem.fleet.roles)
    ]
    depots = np.setdiff1d(np.flatnonzero(problem.orders.loads), problem.customers).tolist()
    names = listed(map(problem.places.label, depots))
    note = f"As a depot, {names} gets no delivery, although it has a load."
    return notes + [note] * bool(depots)


def accounted(reading: Reading, problem: FleetProblem) -> Reading:
    """Add the fleet to the account of a reading, whose unused numbers may now be in use."""
    facts = [fact for fact in reading.facts if not fact.startswith("the numbers in")]
    unused = [
        quoted(title)
        for title in problem.places.listed.columns
        if title not in problem.fleet.roles.values()
        and any(quoted(title) in fact for fact in reading.facts)
    ]
    facts += [*fleet_facts(problem), *unused_numbers(listed(unused), len(unused))]
    return replace(reading, facts=facts, notes=reading.notes + fleet_notes(problem))


def initial_plans(problem: FleetProblem, initial: Any) -> Array | None:
    """Read a solution file, and complete it."""
    if initial is None:
        return None
    if not _is_file(initial):
        raise InputError("To begin from a plan, give a .sol file.")
    data = read_bytes(initial)
    with naming(initial):
        return problem.adopt(read_solution(decode(data)[0], problem)[np.newaxis], problem)
