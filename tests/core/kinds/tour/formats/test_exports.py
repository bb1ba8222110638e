"""Each export is read back by a library that is not ours."""

import csv
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import fastkml
import gpxpy
import numpy as np
import pytest
import shapely
import svgelements
from PIL import Image

import tsp_core
from tests.support import SAMPLES
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.tables.files import write_whole

ODD_NAMES = ["=1+1", '<b>A & "B"</b>', "-Zürich", "東京\x07"]
TABLE = [
    ["name", "lat", "lon", "@note", "load"],
    [ODD_NAMES[0], 35.7, 139.7, "+cmd", -5],
    [ODD_NAMES[1], 49.3, -123.1, "", 1],
    [ODD_NAMES[2], 47.4, 8.5, "", 2],
    [ODD_NAMES[3], -36.8, 174.8, "", 3],
]


@pytest.fixture
def tour(write):
    text = io.StringIO()
    csv.writer(text).writerows(TABLE)
    return tsp_core.solve(write(text.getvalue()), seed=1)


@pytest.fixture
def saved(tour, tmp_path):
    def saved(suffix, result=tour):
        result.save(tmp_path / f"route{suffix}")
        return tmp_path / f"route{suffix}"

    return saved


def lon_lat(tour):
    return [(TABLE[stop + 1][2], TABLE[stop + 1][1]) for stop in tour.order]


def test_csv(tour, saved):
    data = saved(".csv").read_bytes()
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert data.startswith(b"\xef\xbb\xbf")
    assert [int(row["row"]) - 1 for row in rows] == [*tour.order, 0]
    assert sum(float(row["leg (km)"]) for row in rows) == pytest.approx(tour.length)
    assert float(rows[-1]["running total (km)"]) == pytest.approx(tour.length)
    assert (rows[0]["name"], rows[0]["'@note"], rows[0]["load"]) == ("'=1+1", "'+cmd", "-5")
    assert {"-123.1", "8.5"} < {row["longitude"] for row in rows}


def test_gpx(tour, saved):
    document = gpxpy.parse(saved(".gpx").read_text())
    line = [(point.longitude, point.latitude) for point in document.routes[0].points]
    assert line == [*lon_lat(tour), line[0]]
    assert set(ODD_NAMES[:3]) < {point.name for point in document.waypoints}


def test_kml(tour, saved):
    *points, line = fastkml.KML.parse(saved(".kml")).features[0].features
    assert [(mark.geometry.x, mark.geometry.y) for mark in points] == lon_lat(tour)
    assert list(line.geometry.coords)[:-1] == lon_lat(tour) and line.kml_geometry.tessellate
    assert set(ODD_NAMES[:3]) < {mark.name for mark in points}


def test_geojson(tour, saved):
    features = json.loads(saved(".geojson").read_text())["features"]
    line, *points = (shapely.geometry.shape(feature["geometry"]) for feature in features)
    assert [(point.x, point.y) for point in points] == lon_lat(tour)
    for piece in line.geoms:
        assert np.abs(np.diff(piece.xy[0])).max() < 30
    assert line.bounds[0] == -180 and line.bounds[2] == 180


@pytest.mark.parametrize("suffix", [".gpx", ".kml", ".geojson"])
def test_map_formats_import_again(tour, saved, suffix):
    stops = read_problem(saved(suffix)).problem.stops
    assert list(map(tuple, stops.points)) == lon_lat(tour)
    assert stops.names[0] == ODD_NAMES[0]


def test_svg_suits_a_pen_plotter(saved):
    path = saved(".svg", tsp_core.solve([(0, 0), (40, 0), (0, 30)]))
    root = ElementTree.parse(path).getroot()
    assert root.get("viewBox") == f"0 0 {root.get('width')[:-2]} {root.get('height')[:-2]}"
    assert root.get("width").endswith("mm") and [child.get("fill") for child in root] == ["none"]
    (line,) = (
        e
        for e in svgelements.SVG.parse(path, ppi=25.4).elements()
        if isinstance(e, svgelements.Path)
    )
    assert line.length() == pytest.approx(120 * 190 / 40, rel=1e-3)
    assert line[2].end.y < line[0].end.y  # up on the plane is up on the page


def test_png(saved):
    assert len(Image.open(saved(".png")).getcolors(100_000)) > 2


@pytest.mark.parametrize(("options", "waypoints"), [({}, 3), ({"waypoints": 9}, 9)])
def test_map_links_are_chained_in_the_documented_form(tmp_path, options, waypoints):
    tour = tsp_core.solve(SAMPLES / "European capitals.csv", seed=1)
    tour.save(tmp_path / "links.txt", **options)
    links = []
    for line in (tmp_path / "links.txt").read_text().split():
        assert line.startswith("https://www.google.com/maps/dir/?api=1&")
        query = dict(parse_qsl(urlsplit(line).query))
        between = query["waypoints"].split("|") if "waypoints" in query else []
        links.append([query["origin"], *between, query["destination"]])
    assert max(map(len, links)) == waypoints + 2
    assert [link[0] for link in links[1:]] == [link[-1] for link in links[:-1]]
    places = [links[0][0]] + [place for link in links for place in link[1:]]
    assert [tuple(map(float, place.split(",")))[::-1] for place in places] == [
        tuple(tour.problem.stops.points[stop]) for stop in [*tour.order, 0]
    ]


def test_map_formats_need_the_globe(saved):
    with pytest.raises(tsp_core.InputError, match="latitude"):
        saved(".gpx", tsp_core.solve([(0, 0), (1, 1)]))


def test_a_full_disk_leaves_the_old_file_whole(write, monkeypatch, tmp_path):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = write("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(tsp_core.InputError, match="No space left"):
        write_whole(path, "new")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_gpx_never_has_the_longitude_180(saved):
    tour = tsp_core.solve([(10, 180), (12, 170)], coordinates="latlon")
    assert {
        point.longitude for point in gpxpy.parse(saved(".gpx", tour).read_text()).waypoints
    } == {-180, 170}


def test_no_result_replaces_its_input(write):
    stops, table = write("x,y\n0,0\n3,4\n0,4"), write("x,y\n1,2\n2,4\n3,6", "law.txt")
    with pytest.raises(tsp_core.InputError, match="is the input file"):
        tsp_core.solve(stops).save(stops)
    with pytest.raises(tsp_core.InputError, match="is the input file"):
        tsp_core.fit(table, generations=1).save(table)
    with ThreadPoolExecutor() as threads:
        comparison = tsp_core.compare(stops, ["auto"], runs=1, executor=threads)
    with pytest.raises(tsp_core.InputError, match="is the input file"):
        tsp_core.save_comparison(comparison, stops)
