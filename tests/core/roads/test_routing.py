import heapq
import itertools
import json
import math

import numpy as np
import osmium
import pytest

import tsp_core
from tests.street_maps import ROADS, Town, grid_town, lon_lat, needs_roads, stops_file
from tsp_core.errors import InputError
from tsp_core.roads import extract as extracts
from tsp_core.roads import router, streets
from tsp_core.roads.areas import metres_between
from tsp_core.roads.costs import RoadCosts
from tsp_core.roads.extract import Extract
from tsp_core.roads.profiles import speed_limit
from tsp_core.roads.streets import Streets

A, B = (-100, 0), (500, 0)


def metres(costs):
    return costs.table[..., 1] / 100


def short_cut(**tags):
    """From A to B it is 600 m by the short cut, and 1,200 m around it."""
    town = Town()
    town.street((-200, 0), (0, 0))
    town.street((400, 0), (600, 0))
    town.street((0, 0), (0, 300), (400, 300), (400, 0))
    town.street((0, 0), (200, 0), (400, 0), **tags)
    return town


@pytest.mark.parametrize(
    ("travel", "tags", "there", "back"),
    [
        ("car", {}, 600, 600),
        ("car", {"oneway": "yes"}, 600, 1200),
        ("car", {"oneway": "-1"}, 1200, 600),
        ("car", {"oneway": "reversible"}, 1200, 1200),
        ("car", {"junction": "roundabout"}, 600, 1200),
        ("car", {"highway": "motorway"}, 600, 1200),
        ("car", {"access": "no"}, 1200, 1200),
        ("car", {"access": "private"}, 1200, 1200),
        ("car", {"motor_vehicle": "destination"}, 1200, 1200),
        ("car", {"access": "no", "motorcar": "yes"}, 600, 600),
        ("car", {"motor_vehicle__backward": "no"}, 600, 1200),
        ("car", {"maxheight": "1.8"}, 1200, 1200),
        ("car", {"highway": "footway"}, 1200, 1200),
        ("car", {"highway": "construction"}, 1200, 1200),
        ("bicycle", {"oneway": "yes"}, 600, 1200),
        ("bicycle", {"oneway": "yes", "oneway__bicycle": "no"}, 600, 600),
        ("bicycle", {"oneway": "yes", "cycleway__left": "opposite_lane"}, 600, 600),
        ("bicycle", {"highway": "cycleway"}, 600, 600),
        ("bicycle", {"bicycle": "no"}, 1200, 1200),
        ("bicycle", {"highway": "motorway"}, 1200, 1200),
        ("foot", {"oneway": "yes", "motor_vehicle": "no"}, 600, 600),
        ("foot", {"highway": "steps"}, 600, 600),
        ("foot", {"highway": "trunk", "motorroad": "yes"}, 1200, 1200),
        ("foot", {"foot": "no"}, 1200, 1200),
    ],
)
def test_the_tags_of_a_street_are_honoured(tmp_path, travel, tags, there, back):
    found = metres(short_cut(**tags).costs(tmp_path, A, B, travel=travel))
    assert [found[0, 1], found[1, 0]] == pytest.approx([there, back], abs=1)


@pytest.mark.parametrize(
    ("tags", "by_car", "by_bicycle", "on_foot"),
    [
        ({"barrier": "bollard"}, 1200, 600, 600),
        ({"barrier": "gate"}, 600, 600, 600),
        ({"barrier": "gate", "access": "private", "foot": "yes"}, 1200, 1200, 600),
        ({"barrier": "gate", "locked": "yes"}, 1200, 1200, 1200),
        ({"barrier": "stile"}, 1200, 1200, 600),
    ],
)
def test_barriers(tmp_path, tags, by_car, by_bicycle, on_foot):
    town = short_cut()
    town.node((200, 0), **tags)
    found = [
        metres(town.costs(tmp_path, A, B, travel=each))[0, 1] for each in ("car", "bicycle", "foot")
    ]
    assert found == pytest.approx([by_car, by_bicycle, on_foot], abs=1)


def test_a_street_for_local_traffic_leads_to_its_own_stops(tmp_path):
    found = metres(short_cut(access="destination").costs(tmp_path, A, (150, 5)))
    assert [found[0, 1], found[1, 0]] == pytest.approx([250, 250], abs=1)


def test_speed_limits_and_turns_cost_time(tmp_path):
    town = short_cut(maxspeed="5")
    quickest, shortest = (
        town.costs(tmp_path, A, B, minimize=goal) for goal in ("time", "distance")
    )
    assert [metres(quickest)[0, 1], metres(shortest)[0, 1]] == pytest.approx([1200, 600], abs=1)
    assert shortest.table[0, 1, 0] / 100 == pytest.approx(200 / (25 / 3.6) + 400 / (4 / 3.6), abs=1)
    ahead, left, right = (
        grid_town()
        .costs(tmp_path, (100, 200), (300, 200), (200, 300), (200, 100), minimize="time")
        .table[0, 1:, 0]
        / 100
    )
    assert ahead == pytest.approx(200 / (25 / 3.6), abs=0.2) and ahead + 1 < right < left - 3
    assert [
        speed_limit(each) for each in ("30 mph", "DE:urban", "DE:zone30", "signals")
    ] == pytest.approx([48.28, 50, 30, 0], abs=0.01)


@pytest.mark.parametrize(
    ("rule", "to", "tags", "travel", "expected"),
    [
        ("no_straight_on", 4, {}, "car", 1200),
        ("only_left_turn", 3, {}, "car", 1200),
        ("only_straight_on", 4, {}, "car", 600),
        ("no_straight_on", 4, {}, "bicycle", 1200),
        ("no_straight_on", 4, {"except_": "psv;bicycle"}, "bicycle", 600),
        ("no_straight_on", 4, {"key": "restriction:hgv"}, "car", 600),
        ("no_straight_on", 4, {}, "foot", 600),
    ],
)
def test_turn_restrictions(tmp_path, rule, to, tags, travel, expected):
    town = short_cut()
    town.restrict(rule, 1, (0, 0), to, **tags)
    found = metres(town.costs(tmp_path, A, B, travel=travel))
    assert [found[0, 1], found[1, 0]] == pytest.approx([expected, 600], abs=1)


def naive_metres(arcs, forbidden, origin, end):
    """The shortest walk between junctions without a forbidden run of arcs, by its last arcs."""
    queue, seen = [(0.0, (origin,))], set()
    while queue:
        length, path = heapq.heappop(queue)
        if path[-1] == end:
            return length
        if path not in seen:
            seen.add(path)
            onward = [b for a, b in arcs if a == path[-1]]
            for place in onward:
                longer = (*path, place)
                turns_round = len(path) > 1 and place == path[-2] and len(onward) > 1
                if not turns_round and not any(longer[cut:] in forbidden for cut in range(3)):
                    heapq.heappush(queue, (length + math.dist(path[-1], place), longer[-4:]))
    return math.inf


@pytest.mark.parametrize("seed", range(12))
def test_random_towns_equal_a_naive_search(tmp_path, seed):
    rng, town, arcs = np.random.default_rng(seed), Town(), {}
    at = {
        cell: tuple(np.multiply(cell, 100) + rng.integers(-25, 25, 2)) for cell in np.ndindex(5, 5)
    }
    for (x, y), (dx, dy) in itertools.product(at, [(1, 0), (0, 1)]):
        if (x + dx, y + dy) in at:
            a, b = (at[x, y], at[x + dx, y + dy])[:: rng.choice([1, -1])]
            is_one_way = rng.random() < 0.15
            arcs[a, b] = way = town.street(a, b, oneway="yes" if is_one_way else "no")
            arcs |= {} if is_one_way else {(b, a): way}
    forbidden = set()
    for size in rng.integers(3, 6, 25):
        path = list(list(arcs)[rng.integers(len(arcs))])
        while len(path) < size and (
            onward := [b for a, b in arcs if a == path[-1] and b not in path]
        ):
            path.append(onward[rng.integers(len(onward))])
        ways = [arcs[leg] for leg in itertools.pairwise(path)]
        if len(ways) > 1:
            town.restrict("no_left_turn", ways[0], ways[1:-1] or path[1], ways[-1])
            forbidden.add(tuple(path))
    places = list(at.values())
    costs = town.costs(tmp_path, *places)
    usable = np.flatnonzero(costs.gaps < 0.1)
    assert len(usable) > 15
    for a, b in rng.choice(usable, (40, 2)):
        expected = naive_metres(arcs, forbidden, places[a], places[b])
        assert metres(costs)[a, b] == pytest.approx(expected, abs=0.5)
        (line,) = costs.lines(np.array([a, b]))
        assert metres_between(line[:-1], line[1:]).sum() == pytest.approx(expected, abs=0.5)


def test_a_stop_joins_a_street_that_can_be_reached_and_left(tmp_path):
    town = grid_town()
    town.street((400, 400), (400, 450), (460, 450), oneway="yes")
    town.street((300, 260), (340, 260))
    costs = town.costs(tmp_path, (460, 455), (320, 262), (100, 0))
    assert costs.gaps == pytest.approx([55, 62, 0], abs=0.5)
    assert metres(costs)[2, 1] == pytest.approx(420, abs=1)


def test_stops_outside_the_map_or_far_from_a_street_are_named(tmp_path):
    town = Town()
    town.street((0, 0), (0, 20_000), (20_000, 20_000), (20_000, 0), (0, 0))
    roads, near = town.write(tmp_path / "town.osm"), [(0, 100), (0, 900), (400, 500)]
    tour = tsp_core.solve(stops_file(tmp_path / "stops.csv", *near), roads=roads)
    assert tour.notes == [
        'Far from the nearest usable street, where the route stops instead: "S2" (400 m).'
    ]
    stops = stops_file(tmp_path / "stops.csv", *near, (-900, 0), (10_000, 10_000))
    with pytest.raises(
        InputError, match=r'"S3" is outside the map town.osm. "S4" is more than 5 km'
    ):
        tsp_core.solve(stops, roads=roads)
    assert tsp_core.solve(stops, roads=roads, skip=["S3", 4]).length == tour.length


def test_moving_a_stop_searches_only_its_row_and_column(tmp_path, monkeypatch):
    town, rng = grid_town(), np.random.default_rng(1)
    town.ways[2][1]["oneway"] = "yes"
    town.restrict("no_left_turn", 1, (200, 0), 4)
    places = rng.uniform(0, 800, (12, 2))
    costs, searches, fill = town.costs(tmp_path, *places, minimize="time"), [], router.fill_rows
    monkeypatch.setattr(router, "fill_rows", lambda *a: searches.append(len(a[4])) or fill(*a))
    places[5] = 310, 190
    moved = costs.for_points(lon_lat(*places))
    assert searches == [1, 1]
    afresh = town.costs(tmp_path, *places, minimize="time")
    assert np.abs(moved.table[..., 0] - afresh.table[..., 0]).max() <= 2


def test_every_form_of_a_map_gives_the_same_costs(tmp_path):
    town, points = short_cut(oneway="yes", name="Ä %20%, @=x"), lon_lat(A, B)
    town.ways[0][0].insert(0, 999)  # as in an extract that is cut at its edge
    files = [town.write(tmp_path / "a.osm"), town.write(tmp_path / "overpass.txt", ways_first=True)]
    for name in ("b.osm.pbf", "c.osm.bz2", "d.osm.gz"):
        with osmium.SimpleWriter(tmp_path / name) as writer:
            osmium.apply(files[0], writer)
        files.append(tmp_path / name)
    for file in files:
        costs = RoadCosts.between(points, Streets(Extract.at(file)))
        assert metres(costs).ravel() == pytest.approx([0, 600, 1200, 0], abs=1)
        assert "Ä %20%, @=x" in costs.streets.router.map.names


def test_a_large_extract_is_read_around_the_stops_and_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr(streets, "WHOLE_BYTES", 0)
    town = short_cut()
    far = town.street((600, 0), (90_000, 0)), town.street((90_000, 0), (95_000, 0))
    extract, shares = Extract.at(town.write(tmp_path / "region.osm")), []
    costs = RoadCosts.between(
        lon_lat(A, B), Streets(extract), lambda _, share: shares.append(share)
    )
    assert far[1] not in costs.streets.router.map.ids and all(0 <= each <= 1 for each in shares)
    wider = costs.for_points(lon_lat(A, B, (93_000, 0)))
    assert metres(wider)[1, 2] == pytest.approx(92_500, rel=1e-3)
    monkeypatch.delattr(Extract, "lines")
    assert np.array_equal(RoadCosts.between(lon_lat(A, B), Streets(extract)).table, costs.table)


def test_reading_can_be_cancelled(tmp_path):
    def cancel(what, share):
        raise KeyboardInterrupt

    extract = Extract.at(grid_town().write(tmp_path / "town.osm"))
    with pytest.raises(KeyboardInterrupt):
        RoadCosts.between(lon_lat(A), Streets(extract), cancel)


def test_bad_maps_get_a_message(tmp_path, write, monkeypatch):
    stops, good = stops_file(tmp_path / "stops.csv", A, B), short_cut().write(tmp_path / "good.osm")
    for roads, message in (
        (write(good.read_bytes()[:400], "cut.osm"), "cut.osm cannot be read: XML"),
        (write('<osm version="0.6"/>', "empty.osm"), "holds no streets"),
        (stops, "not a street map"),
        (tmp_path / "absent.osm", "Cannot read"),
    ):
        with pytest.raises(InputError, match=message):
            tsp_core.solve(stops, roads=roads)
    for options, message in (
        ({"source": good}, "This is a street map"),
        ({"source": stops, "travel": "foot"}, "need a street map"),
        ({"source": stops, "roads": good, "travel": "boat"}, "travel must be"),
        ({"source": [(0, 0), (1, 1), (5, 0)], "roads": good}, "needs stops with latitude"),
    ):
        with pytest.raises(InputError, match=message):
            tsp_core.solve(**options)
    monkeypatch.setattr(extracts, "MAX_EXTRACT_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        tsp_core.solve(stops, roads=good)


@needs_roads
@pytest.mark.parametrize(
    ("town", "left_out"), [("liechtenstein", []), ("helsinki", [10, 14, 21, 26, 28, 31, 38, 39])]
)
def test_routes_agree_with_osrm(town, left_out):
    stops, skip = ROADS / f"{town}-stops.csv", [f"Stop {number}" for number in left_out]
    tour = tsp_core.solve(stops, roads=ROADS / f"{town}.osm.pbf", skip=skip, seed=1)
    theirs = json.loads((ROADS / f"{town}-osrm.json").read_text())
    legs = tour.order, np.roll(tour.order, -1)
    seconds, length = (
        np.array(theirs[key], float)[legs].sum() for key in ("durations", "distances")
    )
    best = tsp_core.solve(stops, costs=ROADS / f"{town}-osrm.json", skip=skip, seed=1)
    assert seconds <= 1.02 * best.length
    assert tour.length == pytest.approx(length / 1000, rel=0.05)
    assert tour.minutes == pytest.approx(seconds / 60, rel=0.15)
