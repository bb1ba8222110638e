"""Reads VRPLIB and Solomon files, and reads and writes their solutions."""

import math
import re
from dataclasses import replace

import numpy as np

from tsp_core.errors import InputError, counted, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.model import plan_of, routes_of
from tsp_core.kinds.fleet.orders import ROLES
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.vehicles import MAX_VEHICLES, Fleet, Vehicle, checked_count
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.sections import Part, parts_of, required, unsupported
from tsp_core.kinds.tour.formats.tsplib import read_places, stops_of_ids
from tsp_core.kinds.tour.problem import TourProblem, check_matrix_size
from tsp_core.kinds.tour.stops import Stops
from tsp_core.tables.numbers import bad_cell
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.records import cell_text

_VRPLIB = re.compile(r"^[ \t]*(?:TYPE[ \t]*:[ \t]*\w*VRP|DEMAND_SECTION)", re.MULTILINE | re.I)
_SOLOMON = re.compile(
    r"^\s*VEHICLES?\s+NUMBER\s+CAPACITY\s+(\S+)\s+(\S+)\s+CUSTOMER\s+CUST.*", re.M | re.I
)
_TYPES = ["CVRP", "ACVRP", "DCVRP", "VRP", "VRPTW", "CVRPTW", "MDVRP", "MDVRPTW", "HFVRP", "OVRP"]
_KNOWN = "NODE_COORD EDGE_WEIGHT DISPLAY_DATA DEMAND SERVICE_TIME TIME_WINDOW DEPOT CAPACITY"
_KNOWN += " VEHICLES_DEPOT VEHICLES_FIXED_COST VEHICLES_UNIT_DISTANCE_COST VEHICLES_MAX_DURATION"
_ROUTE = re.compile(r"^\s*Route\s*#?\s*(\d{1,9})\s*:(.*)", re.MULTILINE | re.I)


def is_benchmark(data: bytes) -> bool:
    head = data[:100_000].replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", "ignore")
    return bool(_VRPLIB.search(head) or _SOLOMON.search(head[:2000]))


def read_benchmark(text: str, options: ReadOptions) -> tuple[FleetProblem, Reading]:
    if solomon := _SOLOMON.search(text[:2000]):
        places, fleet = _solomon(text, solomon)
        origin, rounding = "a Solomon file", "are cut to one decimal"
    else:
        places, fleet, rounding = _vrplib(parts_of(text), options)
        origin = "a VRPLIB file"
    problem = FleetProblem(places, fleet)
    depots = len(problem) - len(problem.customers)
    what = f"{counted(len(problem.customers), 'customer')} and {counted(depots, 'depot')}"
    what += f" from {origin}"
    return problem, Reading(places, what, [f"distances {rounding}"] * bool(rounding))


def _with_orders(places: TourProblem, **columns: Array) -> tuple[TourProblem, dict[str, str]]:
    cells = {ROLES[role]: list(map(cell_text, own.tolist())) for role, own in columns.items()}
    roles = {role: ROLES[role] for role in columns}
    return replace(places, stops=replace(places.stops, columns=cells)), roles


def _rounded(places: TourProblem, rounding: np.ufunc, decimals: int) -> TourProblem:
    from scipy.spatial.distance import cdist

    check_matrix_size(len(places))
    exact = cdist(places.stops.points, places.stops.points) * 10**decimals
    return replace(places, rule=Rule.PLANE).with_costs(rounding(exact + 1e-9) / 10**decimals)


def _solomon(text: str, head: re.Match[str]) -> tuple[TourProblem, Fleet]:
    body = Part(text.count("\n", 0, head.end()) + 1, text[head.end() :].removesuffix("\x1a"))
    for offset, line in enumerate(body.text.split("\n")):
        if len(line.split()) not in (0, 7):
            raise bad_cell(f"Line {body.line + offset}", line.strip(), "a customer's seven numbers")
    rows = body.numbers().reshape(-1, 7)
    count, capacity = Part(body.line - 3, f"{head[1]} {head[2]}").numbers().tolist()
    stops = Stops.at(rows[:, 1:3], list(map(cell_text, rows[:, 0].tolist())))
    places = _rounded(TourProblem(stops, title=text[: head.start()].strip()[:80]), np.floor, 1)
    load, opens, closes, service = rows[:, 3:].T
    places, roles = _with_orders(places, load=load, service=service, opens=opens, closes=closes)
    vehicles = (Vehicle(capacity=capacity),) * checked_count(int(count))
    return places, Fleet(vehicles, roles, has_clock=False)


def _section(parts: dict[str, Part], name: str, ids: list[str], width: int = 1) -> Array | None:
    """Read a section with a row for each id, or else the one value of a keyword."""
    if (part := parts.get(f"{name}_SECTION")) is None:
        single = name in parts and Part(parts[name].line, parts[name].word or "?")
        return np.full((len(ids), width), single.numbers()[0]) if single else None
    numbers = part.numbers()
    rows = numbers[: len(numbers) // (width + 1) * (width + 1)].reshape(-1, width + 1)
    row_of = {cell_text(own): row for row, own in enumerate(rows[:, 0].tolist())}
    if len(numbers) != len(ids) * (width + 1) or row_of.keys() != set(ids):
        raise InputError(
            f"Line {part.line}: {name}_SECTION needs one row for each of {len(ids):,}."
        )
    return rows[[row_of[each] for each in ids], 1:]


def _vrplib(parts: dict[str, Part], options: ReadOptions) -> tuple[TourProblem, Fleet, str]:
    if (sort := parts["TYPE"].word if "TYPE" in parts else "CVRP") not in _TYPES:
        raise unsupported(parts, "TYPE", _TYPES)
    for name, part in parts.items():
        if name.endswith("_SECTION") and name.removesuffix("_SECTION") not in _KNOWN.split():
            raise InputError(f"Line {part.line}: a {name} cannot be planned for.")
    places = read_places(parts, replace(options, coordinates=options.coordinates or "xy")).problem
    ids, columns = list(places.stops.names), dict[str, Array]()
    required(parts, "DEMAND_SECTION")
    for name, own in (
        ("DEMAND", ["load"]),
        ("SERVICE_TIME", ["service"]),
        ("TIME_WINDOW", ["opens", "closes"]),
    ):
        if (values := _section(parts, name, ids, len(own))) is not None:
            columns |= dict(zip(own, values.T, strict=True))
    depots = (
        stops_of_ids(parts["DEPOT_SECTION"], places).tolist() if "DEPOT_SECTION" in parts else []
    )
    vehicles = _vehicles(parts, places, depots or [0], columns)
    constraints = replace(places.constraints, start=(depots or [0])[0], closed=sort != "OVRP")
    rounding, factor = "follow its rule" * (places.matrix is None), 1.0
    # Each family of instances rounds in its own way, although all say EUC_2D.
    if places.rule == Rule.EUC_2D and sort.startswith("MD"):
        places, rounding, factor = (
            _rounded(places, np.rint, 3),
            "are rounded to thousandths",
            1000.0,
        )
    elif places.rule == Rule.EUC_2D and "opens" in columns:
        places, rounding = _rounded(places, np.floor, 1), "are cut to one decimal"
    elif places.rule == Rule.EUC_2D and sort == "HFVRP":
        places, rounding = replace(places, rule=Rule.PLANE), "are not rounded"
    elif places.rule == Rule.EUC_2D:
        rounding = "are rounded to whole numbers"
    places, roles = _with_orders(replace(places, constraints=constraints), **columns)
    return places, Fleet(vehicles, roles, has_clock=False, listed_cost_factor=factor), rounding


def _vehicles(
    parts: dict[str, Part], places: TourProblem, depots: list[int], columns: dict[str, Array]
) -> tuple[Vehicle, ...]:
    count = min(len(places) - 1, MAX_VEHICLES) or 1  # where none is stated, there are enough
    if (stated := _section(parts, "VEHICLES", ["1"])) is not None:
        count = checked_count(int(stated[0, 0]))
    elif (
        "opens" not in columns
        and "CAPACITY" in parts
        and parts.keys().isdisjoint(["DISTANCE", "VEHICLES_MAX_DURATION"])
    ):
        capacity = max(float(np.max(_section(parts, "CAPACITY", ["1"]))), 1e-9)  # type: ignore[arg-type]
        count = min(count, len(depots) * (2 * math.ceil(abs(columns["load"].sum()) / capacity) + 5))
    ids, terms = [str(each + 1) for each in range(count)], {}
    # Mixed fleets list their costs in hundredths.
    hundredth = 0.01 if "TYPE" in parts and parts["TYPE"].word == "HFVRP" else 1.0
    for term, name, factor in (
        ("capacity", "CAPACITY", 1.0),
        ("max_duration", "DISTANCE", 1.0),
        ("max_duration", "VEHICLES_MAX_DURATION", 1.0),
        ("fixed_cost", "VEHICLES_FIXED_COST", hundredth),
        ("cost_per_km", "VEHICLES_UNIT_DISTANCE_COST", hundredth),
    ):
        if (values := _section(parts, name, ids)) is not None:
            terms[term] = (values[:, 0] * factor).round(10).tolist()
    starts = np.resize(depots, count)
    if (homes := _section(parts, "VEHICLES_DEPOT", ids)) is not None:
        section = Part(
            parts["VEHICLES_DEPOT_SECTION"].line, " ".join(map(str, homes[:, 0].tolist()))
        )
        starts = np.resize(stops_of_ids(section, places), count)
    if set(starts.tolist()) != set(depots):
        raise InputError("Each depot needs a vehicle, and each vehicle a depot.")
    if depots[1:]:
        terms["start"] = places.stops.identities[starts].tolist()
    return tuple(
        Vehicle(**{term: own[index] for term, own in terms.items()}) for index in range(count)
    )


def _numbering(problem: FleetProblem) -> Array:
    """Return the stops as a solution file counts them: from 0, with the depots first."""
    return np.append(np.setdiff1d(np.arange(len(problem)), problem.customers), problem.customers)


def solution_text(problem: FleetProblem, plan: Array, cost: float) -> str:
    numbers, routes = np.argsort(_numbering(problem)), routes_of(plan)
    lines = [
        " ".join([f"Route #{vehicle + 1}:", *map(str, numbers[routes.get(vehicle, [])].tolist())])
        for vehicle in range(max(routes, default=-1) + 1)
    ]
    return "\n".join([*lines, f"Cost {cost * problem.fleet.listed_cost_factor:.12g}", ""])


def read_solution(text: str, problem: FleetProblem) -> Array:
    stops, routes = _numbering(problem), dict[int, Array]()
    depots, seen = len(problem) - len(problem.customers), set[int]()
    for found in _ROUTE.finditer(text):
        place, vehicle = f"Route {found[1]}", int(found[1]) - 1
        if not 0 <= vehicle < len(problem.vehicles) or vehicle in routes:
            raise InputError(f"{place} is given twice, or the fleet has no such vehicle.")
        for word in found[2].split():
            if not word.isdecimal() or not depots <= float(word) < len(stops) or int(word) in seen:
                raise InputError(f"{place}: {quoted(word)} is no customer, or is served twice.")
            seen.add(int(word))
        routes[vehicle] = stops[list(map(int, found[2].split()))]
    if not routes:
        raise InputError('A solution needs lines such as "Route #1: 3 1 2".')
    return plan_of(routes, len(problem))
