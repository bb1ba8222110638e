"""Costs from elsewhere, everyday edits, and what the driver gets."""

import base64
import io
import itertools
import json
import math
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import gpxpy
import numpy as np
import openpyxl
import pytest
import zxingcpp
from PIL import Image
from shapely import LineString, MultiLineString

import tsp_core
from tests.street_maps import grid_town, lon_lat
from tests.support import brute_force, random_points
from tsp_core.engine.config import RunConfig
from tsp_core.errors import InputError
from tsp_core.session.project import Project, parse_project, save_project

STOPS = "name,x,y,id\nDock,0,0,k7\nMill,1,0,k2\nFarm,1,1,k9\nInn,0,1,k4\n"
NAMES = ["Dock", "Mill", "Farm", "Inn"]
COSTS = np.array([[0, 9, 1, 9], [9, 0, 9, 2], [9, 3, 0, 9], [4, 9, 9, 0]])
ROUND = """Customer,Address,Phone,Notes,Order
Ann,"1 Alder Street, Gridley",+49 (0)89 123456,<script>alert(1)</script>,004101
=1+1,"4 Blder Street, Gridley",,ring +49 170 7654321 first,12
Cy & Co,"2 Elder Street, Gridley",089/55 44 33,,13
Di,"8 Clder Street, Gridley",,,14
Ed,"7 Elder Street, Gridley",,,15
"""


def labelled(labels, order):
    rows = [[labels[a], *COSTS[a, order]] for a in order]
    return "\n".join(",".join(map(str, row)) for row in [["", *(labels[a] for a in order)], *rows])


@pytest.mark.parametrize(
    ("text", "how"),
    [
        (labelled([name.upper() for name in NAMES], [2, 0, 3, 1]), "by name"),
        (labelled(["k7", "k2", "k9", "k4"], [3, 2, 1, 0]), 'by "id"'),
        (labelled("ABCD", [0, 1, 2, 3]), "by order, as no names match"),
        (json.dumps({"code": "Ok", "durations": COSTS.tolist()}), "by order"),
    ],
)
def test_costs_are_attached_by_name_or_else_by_order(write, tmp_path, text, how):
    tour = tsp_core.solve(write(STOPS), costs=write(text, "costs.txt"))
    assert (tour.order, tour.length) == ([0, 2, 1, 3], 10) and f"matched {how}" in tour.read
    assert tour.as_dict()["route"][1] == {"index": 2, "name": "Farm", "x": 1, "y": 1}
    tour.save(tmp_path / "out.csv")
    assert "2,3,Farm,1,1,k9,1,1" in (tmp_path / "out.csv").read_text()
    with pytest.raises(InputError, match="is the input file"):
        tsp_core.solve(write(STOPS), costs=write(text, "costs.csv")).save(tmp_path / "costs.csv")


def test_costs_that_do_not_fit_are_refused(write):
    for costs, message in (
        (
            write(labelled(["Dock", "Mill", "Barn", "Inn"], [0, 1, 2, 3]), "a.csv"),
            'no row for "Farm"',
        ),
        (np.ones((5, 5)), "for 5 stops, but there are 4"),
        (write(STOPS, "b.csv"), "must be a matrix"),
    ):
        with pytest.raises(InputError, match=message):
            tsp_core.solve(write(STOPS), costs=costs)


def test_a_skipped_stop_keeps_its_row_and_its_costs(write, tmp_path):
    tour = tsp_core.solve(write(STOPS), costs=COSTS, skip=["Mill"], start="Inn")
    assert (tour.order, tour.length) == ([3, 0, 2], 14)
    save_project(tmp_path / "p.tspstudio", Project(tour.problem, RunConfig()))
    problem = parse_project((tmp_path / "p.tspstudio").read_bytes()).problem
    whole = problem.with_listed(problem.listed, np.zeros(4, bool))
    assert whole.stops.names == NAMES and (whole.matrix == COSTS).all()
    assert whole.constraints.start == 3


@pytest.mark.parametrize("ends", [{}, {"closed": False}, {"start": 2}, {"start": 2, "end": 4}])
def test_reversing_and_moving(ends):
    points = random_points(8)
    tour, is_loop = tsp_core.solve(points, **ends), "end" not in ends and "closed" not in ends
    back = tour.reversed()
    assert back.order == np.roll(tour.order[::-1], is_loop).tolist()
    assert back.length == pytest.approx(tour.length) and back.reversed().order == tour.order
    for position in range(1, 7):
        moved, others = tour.moved(tour.order[1], position), tour.order[:1] + tour.order[2:]
        assert moved.order == [*others[:position], tour.order[1], *others[position:]]
        legs = itertools.pairwise(points[moved.order + moved.order[:is_loop]])
        assert moved.length == pytest.approx(sum(math.dist(*leg) for leg in legs))
        assert not moved.optimal


@pytest.mark.parametrize("seed", range(6))
def test_a_new_stop_is_fitted_in_where_it_costs_least(seed, tmp_path):
    points, closed = random_points(9, seed), bool(seed % 2)
    earlier = tsp_core.solve(points[:8], closed=closed)
    earlier = earlier.moved(earlier.order[2], 6)
    earlier.save(tmp_path / "yesterday.csv")
    options = [[*earlier.order[:at], 8, *earlier.order[at:]] for at in range(closed, 9)]
    lengths = [
        np.linalg.norm(np.diff(points[each + each[:closed]], axis=0), axis=1).sum()
        for each in options
    ]
    for source in (earlier, tmp_path / "yesterday.csv"):
        fitted = tsp_core.solve(points, closed=closed, keep_order=source)
        assert fitted.order == options[np.argmin(lengths)]


@pytest.fixture
def tour(write, tmp_path):
    return tsp_core.solve(write(ROUND), roads=grid_town().write(tmp_path / "town.osm"))


def test_a_route_on_streets_has_kilometres_and_minutes(tour, write, tmp_path):
    assert tour.optimal and tour.minutes == pytest.approx(brute_force(tour.problem.matrix))
    assert (
        tour.as_dict().items() >= {"kind": "latlon", "unit": "km", "minutes": tour.minutes}.items()
    )
    miles = tsp_core.solve(
        write(ROUND), roads=tmp_path / "town.osm", minimize="distance", unit="mi"
    )
    assert miles.cost == miles.length == pytest.approx(3.2 / 1.609344, abs=0.002)
    tour.save(tmp_path / "out.csv")
    again = tsp_core.solve(tmp_path / "out.csv", roads=tmp_path / "town.osm")
    assert again.minutes == pytest.approx(tour.minutes)
    assert list(again.problem.stops.columns) == ["Address", "Phone", "Notes", "Order"]


def test_map_formats_carry_addresses_and_follow_the_streets(tour, tmp_path):
    for suffix in ("gpx", "kml", "geojson"):
        tour.save(tmp_path / f"out.{suffix}")
    gpx, kml = (
        gpxpy.parse((tmp_path / "out.gpx").read_text()),
        ElementTree.parse(tmp_path / "out.kml"),
    )
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    addresses = (
        gpx.waypoints[0].description,
        kml.findtext(".//{*}address"),
        features[1]["properties"]["address"],
    )
    assert set(addresses) == {"1 Alder Street, Gridley"}
    line = features[0]["geometry"]["coordinates"]
    assert [[p.longitude, p.latitude] for p in gpx.tracks[0].segments[0].points] == line
    assert [
        list(map(float, p.split(",")))
        for p in kml.findtext(".//{*}LineString/{*}coordinates").split()
    ] == line
    assert gpx.tracks[0].length_2d() == pytest.approx(tour.length * 1000, rel=0.005)
    grid = [
        lon_lat(*ends)
        for at in range(0, 1000, 200)
        for ends in ([(at, 0), (at, 800)], [(0, at), (800, at)])
    ]
    assert MultiLineString([each.tolist() for each in grid]).buffer(1e-6).contains(LineString(line))


def test_the_workbook_has_numbers_and_no_formulas(tour, tmp_path):
    tour.save(tmp_path / "out.xlsx")
    headings, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    cells = {h.value: [row[c] for row in rows] for c, h in enumerate(headings)}
    assert {cell.value for cell in cells["Order"]} == {"004101", 12, 13, 14, 15}
    assert ("=1+1", "s") in [(cell.value, cell.data_type) for cell in cells["name"]]
    assert cells["running total (min)"][-1].value == pytest.approx(tour.minutes, abs=1e-3)


def test_the_drivers_page(tour, tmp_path):
    tour.save(tmp_path / "out.html")
    page, tags, texts = (tmp_path / "out.html").read_text("utf-8"), [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(page)
    text, links = " ".join(texts), [own["href"] for tag, own in tags if tag == "a"]
    assert "script" not in dict(tags) and "<script>alert(1)</script>" in text
    assert re.findall(r"\d \wlder Street, Gridley", text)[:5] == [
        tour.problem.stops.columns["Address"][s] for s in tour.order
    ]
    assert {"tel:+4989123456", "tel:+491707654321", "tel:089554433"} == {
        e for e in links if "tel:" in e
    }
    assert sum("destination=" in each and "origin=" not in each for each in links) == 6
    assert "© OpenStreetMap contributors" in text and "Alder Street" in text
    codes = [own["src"].partition("base64,")[2] for _, own in tags if "src" in own]
    read = [
        zxingcpp.read_barcode(Image.open(io.BytesIO(base64.b64decode(each))).convert("L")).text
        for each in codes
    ]
    assert read == [each for each in links if "origin=" in each] and len(read) == 2


def test_a_project_keeps_its_costs_and_its_route_without_the_map(tour, tmp_path):
    path = tmp_path / "round.tspstudio"
    save_project(path, Project(tour.problem, RunConfig(), last_run=tour.snapshot))
    (tmp_path / "town.osm").unlink()
    again = tsp_core.solve(path, keep_order=path)
    assert (again.order, again.length, again.minutes) == (tour.order, tour.length, tour.minutes)
    assert np.array_equal(again.trips[0].line(), tour.trips[0].line())
    again.save(tmp_path / "out.html")
    with pytest.raises(InputError, match="town.osm, which has been moved or changed"):
        again.reversed().save(tmp_path / "out.gpx")
