"""Made-up delivery days, and a checker of plans that shares no code with the solver."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from tsp_core.kinds.fleet.loading import load_stops


class Day(NamedTuple):
    stops: list  # dictionaries with load, service, opens, closes and van
    vans: list  # dictionaries with capacity, start, end, opens, closes, longest, fixed and rate
    lengths: np.ndarray
    minutes: np.ndarray

    @property
    def customers(self):
        depots = {0} | {van[key] for van in self.vans for key in ("start", "end")}
        return [stop for stop in range(len(self.stops)) if stop not in depots]


def clock(minutes):
    return f"{minutes // 60}:{minutes % 60:02}" if minutes < math.inf else ""


def random_day(size, seed, vans=2):
    """Returns a day, and the arguments of `solve` for it. Each limit is there or not by chance."""
    rng = np.random.default_rng(seed)
    has = dict(
        zip(
            ("load", "hours", "ties", "depots", "open", "longest", "costs", "matrix"),
            rng.random(8) < 0.5,
            strict=True,
        )
    )
    points, stops, fleet = rng.integers(0, 400, (size, 2)) * 1000, [], []
    lengths = np.linalg.norm(points[:, None] - points, axis=2) / 10_000
    if has["matrix"]:  # one-way, and with detours that are quicker than direct legs
        lengths = (lengths * rng.uniform(0.5, 2, lengths.shape)).round(1) + 1 - np.eye(size)
    for index in range(size):
        opens = (
            int(rng.integers(480, 660)) if has["hours"] and index > 1 and rng.random() < 0.7 else 0
        )
        stop = {"load": int(rng.integers(1, 9)) * (index > 0), "service": int(rng.integers(0, 12))}
        stop |= {"opens": opens, "closes": opens + int(rng.integers(10, 90)) if opens else math.inf}
        stops.append(
            stop | {"van": int(rng.integers(1, vans + 1)) * (has["ties"] and rng.random() < 0.2)}
        )
    for index in range(vans):
        start = index % 2 * has["depots"]
        van = {"capacity": int(rng.integers(3, 7)) * size // vans if has["load"] else math.inf}
        van |= {"start": start, "end": None if has["open"] and index == 0 else start}
        van |= {"opens": 480, "closes": 480 + 60 * int(rng.integers(3, 6)) + 25 * size // vans}
        van |= {"longest": 60 + 25 * size // vans if has["longest"] else math.inf}
        costs = (int(rng.integers(0, 50)), int(rng.integers(1, 4))) if has["costs"] else (0, 1)
        fleet.append(van | dict(zip(("fixed", "rate"), costs, strict=True)))
    table = pd.DataFrame(
        {
            "Name": [f"S{index}" for index in range(size)],
            "x (km)": points[:, 0] / 10_000,
            "y (km)": points[:, 1] / 10_000,
            "Parcels": [stop["load"] for stop in stops],
            "Service min": [stop["service"] for stop in stops],
            "Open from": [clock(stop["opens"] or math.inf) for stop in stops],
            "Open until": [clock(stop["closes"]) for stop in stops],
            "Van": [stop["van"] or "" for stop in stops],
        }
    )
    rows = [
        {
            "capacity": van["capacity"] if van["capacity"] < math.inf else "",
            "start": f"S{van['start']}",
            "end": "no return" if van["end"] is None else "",
            "shift": f"{clock(van['opens'])}-{clock(van['closes'])}",
            "max duration": van["longest"] if van["longest"] < math.inf else "",
            "fixed cost": van["fixed"],
            "cost per km": van["rate"],
        }
        for van in fleet
    ]
    options = {"source": table, "fleet": pd.DataFrame(rows), "speed": 40, "coordinates": "xy"}
    return Day(stops, fleet, lengths, lengths * 1.5), options | (
        {"costs": lengths} if has["matrix"] else {}
    )


def random_fleet(size, seed):
    return load_stops(**random_day(size, seed, vans=size // 10)[1])[0]


def path_of(van, route):
    return [van["start"], *route, *[van["end"]] * (van["end"] is not None)]


def finish_of(day, van, route, departure):
    """Returns when a van is done if it leaves at a time, or None if it is late anywhere."""
    time = departure
    for position, (a, b) in enumerate(itertools.pairwise(path_of(van, route))):
        time += day.minutes[a][b]
        if position < len(route):
            if (time := max(time, day.stops[b]["opens"])) > day.stops[b]["closes"] + 1e-6:
                return None
            time += day.stops[b]["service"]
    return time if time <= van["closes"] + 1e-6 else None


def route_cost(day, number, route):
    """Returns infinity if the route breaks a limit."""
    van = day.vans[number - 1]
    if not route:
        return 0.0
    finish = finish_of(day, van, route, van["opens"])
    if finish is None or any(day.stops[stop]["van"] not in (0, number) for stop in route):
        return math.inf
    departure = max(van["opens"], finish - van["longest"])  # leaving earlier cannot finish sooner
    finish = finish_of(day, van, route, departure)
    if finish is None or finish - departure > van["longest"] + 1e-6:
        return math.inf
    if sum(day.stops[stop]["load"] for stop in route) > van["capacity"]:
        return math.inf
    length = sum(day.lengths[a][b] for a, b in itertools.pairwise(path_of(van, route)))
    return van["fixed"] + van["rate"] * length


def check_plan(day, report):
    """Recomputes the loads, times and costs of a plan in the form of `--json`."""
    served, cost = [], 0.0
    for route in report["routes"]:
        van, stops = day.vans[route["vehicle"] - 1], [stop["index"] for stop in route["stops"]]
        cost, served = cost + route_cost(day, route["vehicle"], stops), served + stops
        legs = list(itertools.pairwise(path_of(van, stops)))
        assert route["length"] == pytest.approx(sum(day.lengths[a][b] for a, b in legs))
        assert route["load"] == sum(day.stops[stop]["load"] for stop in stops)
        time = route["departure"]
        assert time >= van["opens"]
        for (a, b), stop in zip(legs, route["stops"], strict=False):
            time = max(time + day.minutes[a][b], day.stops[b]["opens"])
            assert stop["arrival"] == pytest.approx(time) and time <= day.stops[b]["closes"] + 1e-6
            time += day.stops[b]["service"]
        assert route["finish"] == pytest.approx(finish_of(day, van, stops, route["departure"]))
        assert route["finish"] - route["departure"] <= van["longest"] + 1e-6
    assert sorted(served + [each["index"] for each in report["unserved"]]) == day.customers
    assert all(each["reason"] for each in report["unserved"])
    assert report["length"] == pytest.approx(sum(route["length"] for route in report["routes"]))
    assert cost < math.inf
    return cost


def best_plan(day, measure=route_cost, combine=sum):
    """Returns the fewest unserved stops and the least cost, by trying everything."""
    numbers, best = range(1, len(day.vans) + 1), {}
    for size in range(len(day.customers) + 1):
        for route, number in itertools.product(
            itertools.permutations(day.customers, size), numbers
        ):
            key = number, frozenset(route)
            best[key] = min(best.get(key, math.inf), measure(day, number, list(route)))
    options = []
    for owners in itertools.product([0, *numbers], repeat=len(day.customers)):
        pairs = list(zip(day.customers, owners, strict=True))
        cost = combine(best[n, frozenset(s for s, own in pairs if own == n)] for n in numbers)
        options += [(owners.count(0), cost)] * bool(cost < math.inf)
    return min(options)
