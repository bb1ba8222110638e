import csv
import itertools
import json
import math
import re

import gpxpy
import numpy as np
import pytest
import vrplib

import tsp_core
from tests.fleets import Day, best_plan, check_plan, path_of, random_day, route_cost
from tests.street_maps import ROADS
from tests.support import DATA, needs_data
from tsp_core.engine.config import RunConfig
from tsp_core.kinds.fleet.algorithms.ga import split
from tsp_core.kinds.fleet.formats.benchmarks import read_solution
from tsp_core.kinds.fleet.loading import load_stops
from tsp_core.session.project import Project, parse_project, save_project

DAY = """Customer,Lat,Lon,Parcels,Hours,Service min,Van
Ann,48.02,11.0,4,08:00-12:00,5,
Depot,48.0,11.0,,07:30-17:00,,
Bo,48.0,11.03,5,1-3 PM,10,Van 2
Cy,47.98,11.0,6,,5,
"""
SOLOMON = """TINY

VEHICLE
NUMBER     CAPACITY
  2         10

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME

 0 0 0 0 0 100 0
 1 1 1 6 20 30 5
 2 0 7 6 0 100 5
"""


@pytest.mark.parametrize("seed", range(40))
def test_small_cases_equal_brute_force(seed):
    day, options = random_day(7, seed)
    plan = tsp_core.solve(**options, seed=seed)
    assert plan.cost == pytest.approx(check_plan(day, plan.as_dict()))
    assert (len(plan.unserved), plan.cost) == pytest.approx(best_plan(day))


@pytest.mark.parametrize("seed", range(12))
def test_the_longest_route_is_as_short_as_brute_force_makes_it(seed):
    def work(day, number, route):
        legs = itertools.pairwise(path_of(day.vans[number - 1], route))
        busy = sum(day.minutes[a][b] for a, b in legs) + sum(day.stops[s]["service"] for s in route)
        return busy * bool(route) if route_cost(day, number, route) < math.inf else math.inf

    day, options = random_day(7, seed, vans=3)
    plan = tsp_core.solve(**options, balance=True, seed=seed)
    check_plan(day, plan.as_dict())
    longest = max(map(work, itertools.repeat(day), plan.vehicles, plan.routes), default=0)
    assert (len(plan.unserved), longest) == pytest.approx(best_plan(day, work, max))


@pytest.mark.parametrize("algorithm", ["auto", "memetic", "ga"])
@pytest.mark.parametrize("seed", range(6))
def test_every_plan_keeps_every_limit(algorithm, seed):
    day, options = random_day(150, seed, vans=14)
    plan = tsp_core.solve(**options, algorithm=algorithm, generations=3, seed=seed)
    assert plan.cost == pytest.approx(check_plan(day, plan.as_dict()))


@pytest.mark.parametrize("seed", range(10))
def test_a_giant_tour_is_cut_optimally(seed):
    day, options = random_day(8, seed)
    problem, tour = load_stops(**options)[0], day.customers
    cuts = itertools.combinations_with_replacement(range(len(tour) + 1), 4)
    costs = (
        (
            len(tour) - (b - a) - (d - c),
            route_cost(day, 1, tour[a:b]) + route_cost(day, 2, tour[c:d]),
        )
        for a, b, c, d in cuts
    )
    value, unserved, _ = problem.score(split(problem.model, np.array([tour])))[0]
    assert (unserved, value) == pytest.approx(min(each for each in costs if each[1] < math.inf))


def test_without_a_table_of_distances_the_plan_is_as_valid(monkeypatch):
    monkeypatch.setattr("tsp_core.kinds.fleet.modelling.MOST_TABULATED", 0)
    for seed in range(6):
        day, options = random_day(150, seed, vans=14)
        plan = tsp_core.solve(**options, generations=2)
        assert plan.cost == pytest.approx(check_plan(day, plan.as_dict()))


def test_a_run_that_was_planned_for_a_time_limit_can_be_repeated():
    _, options = random_day(120, 3, vans=12)
    timed = tsp_core.solve(**options, time=0.4, seed=1).snapshot
    again = tsp_core.solve(
        **options, seed=1, settings=timed.origin.settings.values(), generations=timed.generation
    )
    whole = len(timed.history) - 1  # the last generation may have been cut short
    assert np.array_equal(again.history[:whole, 3], timed.history[:whole, 3])


def test_a_day_as_people_write_it(write):
    plan = tsp_core.solve(write(DAY), vehicles=2, capacity=10, speed=30)
    assert plan.routes == [[3], [0, 2]]
    assert (
        plan.arrivals[1] == [8 * 60, 13 * 60]
        and '2 vehicles start at "Depot", from 07:30' in plan.read
    )
    tour = tsp_core.solve(write(DAY))
    assert len(tour.order) == 4 and '"Parcels", "Service min", "Hours" and "Van"' in tour.notes[0]


@pytest.mark.parametrize(
    ("options", "names", "reason"),
    [
        ({"capacity": 5}, "Cy", "no vehicle can carry its load of 6"),
        ({"capacity": 6}, "Ann|Bo|Cy", "beside the others"),
        ({"vehicles": 1}, "Bo", 'tied to "Van 2", and the fleet has no such vehicle'),
        ({"shift": "12:30-17:00"}, "Ann", "arrive before it closes at 12:00"),
        ({"shift": "8-13"}, "Bo", "Vehicle 2, which it is tied to, cannot serve it and finish"),
        ({"max_duration": 15}, "Bo|Ann|Cy", "longest duration|among the other stops"),
    ],
)
def test_each_stop_that_is_left_has_its_reason(write, tmp_path, options, names, reason):
    plan = tsp_core.solve(write(DAY), **{"vehicles": 2, "speed": 30} | options)
    assert plan.unserved and all(re.fullmatch(names, each.name) for each in plan.unserved)
    assert all(re.search(reason, each.reason) for each in plan.unserved)
    for name in ("plan.csv", "plan.html"):
        plan.save(tmp_path / name)
        assert "not served" in (tmp_path / name).read_text("utf-8").lower()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("1-3 PM", "soon"), {}, '"Bo", column "Hours".*"soon"'),
        ((",5,1-3", ",-5,1-3"), {}, "an amount of 0 or more"),
        (("Cy", "Depot"), {}, "The depot could be"),
        (("Service min", "Weight"), {"capacity": 9}, '--role "load=Parcels"'),
        (("", ""), {"vehicles": 0}, "number of vehicles"),
        (("", ""), {"vehicles": None, "capacity": 5}, "give --vehicles"),
        (("", ""), {"shift": "18:00-20:00"}, "outside the hours of its depot"),
        (("", ""), {"locked": [("Ann", "Bo")]}, "locked legs"),
        (("", ""), {"vehicles": None, "fleet": [{"name": "A", "colour": "red"}]}, '"colour"'),
        (("", ""), {"bound": True}, "for one route"),
    ],
)
def test_what_cannot_be_planned_is_refused(write, change, options, message):
    with pytest.raises(tsp_core.InputError, match=message):
        tsp_core.solve(write(DAY.replace(*change)), **{"vehicles": 2} | options)


def test_forbidden_legs_and_the_shape_of_a_route_hold_for_a_fleet(write):
    options = {"vehicles": 1, "roles": {"vehicle": None, "hours": None}, "closed": False}
    plan = tsp_core.solve(write(DAY), **options, forbidden=[("Ann", "Bo"), ("Depot", "Ann")])
    assert plan.routes == [[2, 3, 0]] and len(plan.trips[0].visits) == 4


def test_every_export_and_a_project_hold_all_routes(write, tmp_path):
    fleet = write("Name;Capacity (kg);Start;End\nBig;10;Depot;\nVan 2;7,5;Depot;Ann\n", "vans.csv")
    plan = tsp_core.solve(write(DAY.replace("08:00-12:00", "")), fleet=fleet)
    for suffix in (".csv", ".gpx", ".kml", ".geojson", ".html", ".txt", ".svg", ".xlsx", ".png"):
        plan.save(tmp_path / f"out{suffix}")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["vehicle"], row["name"]) for row in rows[3:]] == [
        ("Van 2", "Depot"),
        ("Van 2", "Bo"),
        ("Van 2", "Ann"),
    ]
    assert rows[4]["arrival"] == "13:00"
    assert [each.name for each in gpxpy.parse((tmp_path / "out.gpx").read_text()).routes] == [
        "Big",
        "Van 2",
    ]
    assert (tmp_path / "out.html").read_text("utf-8").count("<section") == 2
    save_project(
        path := tmp_path / "day.tspstudio",
        Project(plan.problem, RunConfig(), last_run=plan.snapshot),
    )
    assert (
        tsp_core.Plan.of(parse_project(path.read_bytes()).last_run).as_dict()["routes"]
        == plan.as_dict()["routes"]
    )
    assert tsp_core.solve(path).routes == plan.routes
    damaged = json.loads(path.read_text())
    damaged["problem"]["fleet"]["vehicles"][0]["capacity"] = 1
    with pytest.raises(tsp_core.InputError, match="breaks a limit"):
        parse_project(json.dumps(damaged).encode())


def test_a_solomon_file_needs_no_flag_and_gives_a_solution_file(write, tmp_path):
    plan = tsp_core.solve(write(SOLOMON))
    assert plan.length == pytest.approx(2 * 1.4 + 14) and sorted(plan.arrivals) == [[7], [20]]
    plan.save(tmp_path / "tiny.sol")
    assert vrplib.read_solution(tmp_path / "tiny.sol") == {"routes": plan.routes, "cost": 16.8}
    again = tsp_core.solve(write(SOLOMON), initial=tmp_path / "tiny.sol", generations=0)
    assert again.length == plan.length


@needs_data
@pytest.mark.parametrize("path", sorted((DATA / "vrp").glob("*.vrp")), ids=lambda path: path.stem)
def test_every_published_solution_measures_its_listed_cost(path):
    problem, text = load_stops(path)[0], path.with_suffix(".sol").read_text()
    cost, unserved, _ = problem.score(read_solution(text, problem)[np.newaxis])[0]
    listed = vrplib.read_solution(path.with_suffix(".sol"))["cost"]
    assert unserved == 0 and cost * problem.fleet.listed_cost_factor == pytest.approx(
        listed, abs=0.006
    )


@needs_data
def test_a_delivery_day_on_streets():
    table, roads = ROADS / "liechtenstein-day.csv", ROADS / "liechtenstein.osm.pbf"
    plan = tsp_core.solve(table, roads=roads, vehicles=3, capacity=80, seed=1)
    orders, costs = plan.problem.orders, plan.problem.places.roads
    stops = [
        {"load": load, "service": service, "opens": opens, "closes": closes, "van": int(van or 0)}
        for load, service, (opens, closes), van in zip(*vars(orders).values(), strict=True)
    ]
    van = {"capacity": 80, "start": 0, "end": 0, "opens": 450, "closes": 1080, "longest": math.inf}
    day = Day(
        stops,
        [van | {"fixed": 0, "rate": 1}] * 3,
        costs.table[..., 1] / 1e5,
        costs.table[..., 0] / 6000,
    )
    check_plan(day, plan.as_dict())
    assert not plan.unserved and plan.minutes < 151.0 * 1.02  # PyVRP's figure on OSRM's times


@pytest.mark.parametrize("vans", [6, 9, 14])
def test_the_quick_split_for_equal_vehicles_costs_as_much_as_the_full_one(monkeypatch, vans):
    rng = np.random.default_rng(vans)
    day = [{"x": x, "y": y, "load": 1 + x % 9} for x, y in rng.integers(999, size=(40, 2)).tolist()]
    problem = load_stops(day, vehicles=vans, capacity=25)[0]
    tours = np.array([rng.permutation(problem.wanted) for _ in range(30)])
    quick = problem.score(split(problem.model, tours))
    monkeypatch.setattr("tsp_core.kinds.fleet.algorithms.ga._FEW_VEHICLES", 99)
    assert quick == pytest.approx(problem.score(split(problem.model, tours)))
