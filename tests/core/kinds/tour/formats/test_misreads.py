"""Files that invite a wrong reading, and ordinary ones that must not be refused."""

import csv
import datetime
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tsp_core
from tests.support import DATA, needs_data
from tsp_core import AmbiguousError, InputError

RING = [[0, 4, 50, 6], [4, 0, 5, 60], [50, 5, 0, 7], [6, 60, 7, 0]]  # its shortest loop is 22
FARMS = [("Hof", 47.31, 9.42), ("Alp", 47.36, 9.51), ("Ried", 47.28, 9.55)]


@pytest.fixture
def solve(write):
    return lambda content, name="stops.csv", **options: tsp_core.solve(
        write(content, name), **options
    )


def places(tour):
    stops = tour.problem.stops
    return [
        (name, lat, lon)
        for name, (lon, lat) in zip(stops.names, stops.points.tolist(), strict=True)
    ]


def workbook(rows, prepare=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    prepare(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "0,4,50,6\n4,0,5,60\n50,5,0,7\n6,60,7,0",
        "4\n0 4 50 6\n4 0 5 60\n50 5 0 7\n6 60 7 0",
        "9999 4 50 6\n4 9999 5 60\n50 5 9999 7\n6 60 7 9999",
        "[[ 0  4 50  6]\n [ 4  0  5 60]\n [50  5  0  7]\n [ 6 60  7  0]]",
        json.dumps(RING),
        json.dumps(RING, indent=2),
        json.dumps({"code": "Ok", "distances": np.multiply(RING, 9).tolist(), "durations": RING}),
        "4\n50 5\n6 60 7",
        "4 50 6\n5 60\n7",
        "0 4 50 6\n0 5 60\n0 7\n0",
        "   A  B  C\nB  4\nC 50  5\nD  6 60  7",
        ",B,C,D\nA,4,50,6\nB,,5,60\nC,,,7",
        "Hof\n4,Alp\n50,5,Ried\n6,60,7,Tal",
        "     Hof  Old Alp  Ried  Tal\nHof 0 4 50 6\nOld Alp 4 0 5 60\nRied 50 5 0 7\nTal 6 60 7 0",
        "1,Hof,3 Elm Way,0\n2,Alp,4 Oak Way,4,0\n3,Ried,5 Fir Way,50,5,0\n4,Tal,6 Yew Way,6,60,7,0",
        ",A,B,C,D\nA,-1,4,-1,6\nB,4,-1,5,-1\nC,-1,5,-1,7\nD,6,-1,7,-1",
        ",A,B,C,D\nA,0,4 km,50 km,6000 m\nB,4 km,0,5 km,60 km"
        "\nC,50 km,5 km,0,7 km\nD,6 km,60 km,7 km,0",
        ",A,B,C,D\nA,0,0:04,0:50,0:06\nB,0:04,0,0:05,1:00\nC,0:50,0:05,0,0:07\nD,0:06,1:00,0:07,0",
        "from,to,id,toll,km\nA,B,7,9,4\nB,C,8,9,5\nC,D,9,0,7\nD,A,3,0,6\nA,C,2,1,50\nB,D,1,1,60",
        "from,to,fuel cost,total cost\nA,B,9,4\nB,C,9,5\nC,D,1,7\nD,A,1,6\nA,C,1,50\nB,D,1,60",
        "from,to,km\nA,B,4\n,C,50\n,D,6\nB,C,5\n,D,60\nC,D,7",
    ],
)
def test_every_stop_of_a_cost_table_is_kept(solve, content):
    tour = solve(content)
    assert (len(tour.order), tour.length, tour.optimal) == (4, pytest.approx(22), True)


def test_the_sentence_names_the_kind_count_columns_and_encoding(solve):
    legs = solve("from,to,toll,time,km\nA,B,1,2,3\nB,C,1,2,3\nC,A,1,2,3").read
    assert legs == (
        'Read 3 stops from a list of 3 legs, each from "from" to "to" at the cost in "time"; the'
        ' numbers in "toll" and "km" are not used.'
    )
    rows = "".join(f"Stop {n},{n * 371 % 900},{n * 53 % 700},{n}\n" for n in range(9))
    tour = solve(f"name,x,y,z\nMünchen,1,2,3\nKöln,4,5,6\n{rows}".encode("cp1252"))
    assert tour.problem.stops.names[:2] == ["München", "Köln"]
    assert tour.read == (
        'Read 11 stops on a plane, with x and y in "x" and "y" and names in "name"; the numbers in'
        ' "z" are not used; the encoding is Windows-1252.'
    )


@pytest.mark.parametrize(
    ("content", "option", "answer", "length"),
    [
        (";A;B;C\nA;0;1.500;900\nB;1.500;0;700\nC;900;700;0", "--decimal", {"decimal": ","}, 3100),
        ("x\ty\n0\t0\n1.200\t0\n1.200\t900", "--decimal", {"decimal": ","}, 3600),
        ("0,4,0,6\n4,0,5,0\n0,5,0,7\n6,0,7,0", "--no-leg 0", {"no_leg": 0}, 22),
        ("0,4,0,6\n4,0,5,0\n0,5,0,7\n6,0,7,0", "--no-leg none", {"no_leg": "none"}, 11),
        ("0,1,2,3\n1,0,5,6\n2,5,0,7\n3,6,7,0", "--labels both", {"labels": "both"}, 18),
        ("0,1,2,3\n1,0,5,6\n2,5,0,7\n3,6,7,0", "--labels none", {"labels": "none"}, 16),
        ("0,9\n9,0", "--kind matrix", {"kind": "matrix"}, 18),
        ("from,to,a,b\nA,B,1,2\nB,C,1,2\nC,A,1,2", "--cost-column 4", {"cost_column": "b"}, 6),
        ("name,age,salary\nA,30,400\nB,33,404", "--columns 2,3", {"columns": (2, 3)}, 10),
        ("X,Y,name\n0.5,0,A\n3.5,4,B", "--coordinates", {"coordinates": "xy"}, 10),
        ("x,y\n9.41,47.3\n9.44,47.34", "--coordinates", {"coordinates": "xy"}, 0.1),
        ("x1,y1,x2,y2\n0,0,1,1\n3,4,7,9", "--columns 3,4", {"columns": ("x2", "y2")}, 20),
        ("Depot,,\nA,0,0\nB,300,400\nC,0,0", "--skip-empty", {"skip_empty": True}, 1000),
        ('{"a": [[0,0],[3,4],[0,4]], "b": [[0,0],[6,8],[0,8]]}', "--sheet", {"sheet": "b"}, 24),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(solve, content, option, answer, length):
    with pytest.raises(AmbiguousError, match=option):
        solve(content)
    assert solve(content, **answer).length == pytest.approx(length)


def test_zeros_between_stops_at_one_place_stay_costs(solve):
    assert solve("0,0,5,7\n0,0,5,7\n5,5,0,4\n7,7,4,0").length == 16
    assert solve("0,-1,5\n-1,0,3\n5,3,0", no_leg="none").length == 7


@pytest.mark.parametrize(
    "content",
    [
        "name,x,y\nA,10.0000,5.0000\nB,40.0000,5.0000\nC,40.0000,45.0000",
        "name,x (mm),y (mm)\nA,10.5,5.5\nB,40.5,5.5\nC,40.5,45.5",
        "name,x,y\n,m,m\nA,10.5,5.5\nB,40.5,5.5\nC,40.5,45.5",
        "x,y\n10.5,5.5\n40.5,5.5\n40.5,45.5",
        "Part,Mid X,Mid Y\nR1,10.5mm,5mm\nR2,4.05 cm,5mm\nC1,40.5mm,45mm",
        "## Unit = mm\n# Ref Val PosX PosY Side\nR1 10k 10.5 5.5 top\nR2 1u 40.5 5.5 top"
        "\nC1 1u 40.5 45.5 top",
        "NAME: three\nNODE_COORD_SECTION\n1 10 5\n2 40 5\n3 40 45",
        ",0,1\n0,210.5,5.0\n1,240.5,5.0\n2,240.5,45.0",
        "0,1\n210.5,5.0\n240.5,5.0\n240.5,45.0",
    ],
)
def test_these_stay_a_plane_without_a_question(solve, content):
    tour = solve(content)
    assert (tour.problem.geometry, tour.length) == ("planar", pytest.approx(120))


@pytest.mark.parametrize(
    "content",
    [
        "name,lat,NS,lon,EW\nA,33.5,S,70.25,W\nB,10.75,N,20,E",
        "name,lat,lon,lat_dir,lon_dir\nA,33.5,70.25,South,West\nB,10.75,20,North,East",
        "name,lat_deg,lat_min,lon_deg,lon_min\nA,-33,30,-70,15\nB,10,45,20,0",
        "LatD,LatM,LatS,NS,LonD,LonM,LonS,EW,City\n33,29,60,S,70,15,0,W,A\n10,45,0,N,20,0,0,E,B",
        "A 33 30 S 70 15 W\nB 10 45 N 20 0 E",
        "Label,lngs,lats\nA,-70.25,-33.5\nB,20,10.75",
        '{"A": {"lat": -33.5, "lng": -70.25}, "B": {"lat": 10.75, "lng": 20}}',
        '{"depot": {"name": "A", "at": {"lat": -33.5, "lon": -70.25}}, "version": 2,'
        ' "stops": [{"name": "B", "at": {"lat": 10.75, "lon": 20}}]}',
    ],
)
def test_degrees_in_several_columns_and_in_json(solve, content):
    assert places(solve(content)) == [("A", -33.5, -70.25), ("B", 10.75, 20)]


def test_a_heading_may_name_the_hemisphere(solve):
    assert places(solve("name,Latitude (N),Longitude (W)\nA,40,74"))[0] == ("A", 40, -74)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Order no,Client,Street,Postcode\n71,Inn,2 Ash Lane,80331\n72,Spa,9 Bay Road,80469",
            "No coordinates",
        ),
        ("7100,Inn,2 Ash Lane,80331\n7104,Spa,9 Bay Road,80469", "No coordinates"),
        ("name,address\nInn,2 Ash Lane\nSpa,9 Bay Road", "No coordinates"),
        ("Home,?,?\nA,100,200\nB,300,150", "Line 1"),
        ("Home,#N/A,#N/A\nA,100,200\nB,300,150", "Line 1"),
        ("Home,later,maybe\nA,100,200\nB,300,150", "Line 1"),
        (",A,B,C,D\nB,4,0,5,60\nA,0,4,50,6\nCc,50,5,0,7\nD,6,60,7,0", '"Cc" .* has no column'),
        ("name,lat,lon\nA,47.1,9.2\nB,0,0\nC,47.2,9.3", "Line 3 is at exactly 0, 0"),
        (
            "M48\nINCH\nT1C0.03\n%\nT1\nX100Y50\nM30",
            "an Excellon drill file, which is not read as stops",
        ),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a picture, which is not read as stops"),
        ('<?xml version="1.0"?>\n<svg width="1"/>', "an SVG drawing, which is not read as stops"),
        ("<kml><Placemark><address>2 Ash Lane</address></Placemark></kml>", "No coordinates"),
        ('{"type":"Point","coordinates":[1,2],"a":' + "[" * 120 + "]" * 120 + "}", "100 levels"),
    ],
)
def test_what_cannot_be_read_is_named(solve, content, message):
    with pytest.raises(InputError, match=message):
        solve(content)


@pytest.mark.parametrize("system", ["4258", "4269", "4979", "4326"])
def test_geojson_in_degrees_without_its_placeholders(solve, system):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [lon, lat]},
            "properties": {"place": {"name": name}},
        }
        for name, lat, lon in [("Lost", 0, 0), *FARMS]
    ]
    crs = {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{system}"}}
    tour = solve(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    assert places(tour) == FARMS and "Lost" in tour.notes[0]


def test_kmz_with_an_undeclared_prefix_and_an_address(solve):
    marks = "".join(
        f"<Placemark><name>{name}</name><Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>"
        for name, lat, lon in FARMS
    )
    marks += "<Placemark><name>Inn</name><address>2 Ash Lane</address></Placemark>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(
            "doc.kml", f'<kml><Document xsi:schemaLocation="a b">{marks}</Document></kml>'
        )
    tour = solve(file.getvalue())
    assert places(tour) == FARMS
    assert tour.notes == ['Left out for lack of coordinates: "Inn" (it has only an address).']


def test_gpx_route_points_join_the_waypoints_once(solve):
    points = [f'lat="{lat}" lon="{lon}"' for _, lat, lon in FARMS]
    route = "".join(f"<rtept {each}/>" for each in [*points, points[1]])
    assert len(solve(f"<gpx><wpt {points[0]}/><rte>{route}</rte></gpx>").order) == 3


def test_a_workbook_as_its_user_sees_it(solve):
    def hide_first(book):
        old = book.create_sheet("Old", 0)
        for row in [("x", "y"), (1, 2), (3, 4)]:
            old.append(row)
        old.sheet_state = "hidden"
        book["Sheet"]["CZ900000"] = "ask about parking"

    tour = solve(workbook([("name", "lat", "lon"), *FARMS], hide_first))
    assert places(tour) == FARMS and "row 900000" in tour.notes[0] and '"Sheet"' in tour.read
    with pytest.raises(InputError, match='Row 3, column "lat": "#N/A"'):
        solve(workbook([("name", "lat", "lon"), FARMS[0], ("#N/A", "#N/A", "#N/A"), FARMS[1]]))
    with pytest.raises(InputError, match='Row 2, column 3: "#DIV/0!"'):
        solve(workbook([RING[0], [4, 0, "#DIV/0!", 60], *RING[2:]]))


def test_excel_times_and_merged_origins(solve):
    times = [[datetime.timedelta(minutes=cost * 30) for cost in row] for row in RING]
    tour = solve(workbook(times))
    assert (tour.length, tour.problem.unit) == (660, "min")
    legs = [
        ("ABCD"[a], "ABCD"[b], datetime.time(*divmod(RING[a][b], 60)))
        for a in range(4)
        for b in range(a + 1, 4)
    ]
    merged = workbook(
        [("from", "to", "time"), *legs], lambda book: book.active.merge_cells("A2:A4")
    )
    assert solve(merged).length == 22


def test_the_labels_of_a_data_frame_count():
    assert places(tsp_core.solve(pd.DataFrame(FARMS, columns=["name", "lat", "lon"]))) == FARMS
    matrix = pd.DataFrame(RING, index=list("ABCD"), columns=list("ABCD"))
    assert tsp_core.solve(matrix.loc[list("CADB")]).length == 22
    assert tsp_core.solve(pd.DataFrame(RING).sample(frac=1, random_state=1)).length == 22
    assert tsp_core.solve(pd.DataFrame([(0.5, 0), (3.5, 4)])).length == 10


def test_two_by_two_needs_an_answer():
    with pytest.raises(AmbiguousError, match='kind="matrix"'):
        tsp_core.solve([[0, 9], [9, 0]])
    assert tsp_core.solve([[0, 9], [9, 0]], kind="matrix").length == 18


@pytest.mark.parametrize(
    ("content", "dialect"),
    [
        ("name,x,y,note,row\n=A,0.5,1.5,-soon,7\nB,3.5,5.5,,8\nC,0.5,5.5,x,9", ",."),
        ("name;lat;lon;load\nHof;47,31;9,42;1,5\nAlp;47,36;9,51;2\nRied;47,28;9,55;3", ";,"),
        ("x\ty\n10\t20\n40\t60\n10\t60", "\t."),
    ],
)
def test_an_export_is_written_like_its_source_and_opens_again(solve, tmp_path, content, dialect):
    tour = solve(content, coordinates="xy" if "x" in content[:8] else None)
    tour.save(path := tmp_path / "route.csv")
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=dialect[0]))
    assert rows[0][:3] == ["visit", "row", "name"]
    assert len(rows[-1][-1].partition(dialect[1])[2]) <= 3
    assert float(rows[-1][-1].replace(dialect[1], ".")) == pytest.approx(tour.length, abs=1e-3)
    before, again = tour.problem.stops, tsp_core.solve(path).problem.stops
    assert again.points.tolist() == before.points[tour.order].tolist()
    assert again.names == [before.names[stop] for stop in tour.order]
    assert again.columns == {
        title: [cells[s] for s in tour.order] for title, cells in before.columns.items()
    }


def test_one_stop_far_from_a_town_is_pointed_out(solve):
    rows = "".join(f"S{n},47.{n * 7 % 60:03},9.{n * 13 % 60:03}\n" for n in range(59))
    assert solve(f"name,lat,lon\n{rows}", generations=0).notes == []
    (note,) = solve(f"name,lat,lon\n{rows}Astray,-33.1,151.2", generations=0).notes
    assert note.startswith('Line 61 ("Astray") is far from the other stops: 16,')


SQUARES = "".join(f"{t} {3 * t * t}\n" for t in range(1, 9))
DAYS = [datetime.date(2024, 2, 20) + datetime.timedelta(3 * n) for n in range(12)]


@pytest.mark.parametrize(
    ("content", "options", "formula"),
    [
        (f"# drop test\n# t fall\n{SQUARES}", {"predict": "fall"}, "3*t**2"),
        ("index,w,y\n" + "".join(f"{n},{10 * n + 5},{20 * n + 10}\n" for n in range(9)), {}, "2*w"),
        (",w,y\n" + "".join(f"{n},{10 * n + 5},{20 * n + 10}\n" for n in range(9)), {}, "2*w"),
        ("run,t,y\na,1,4\nb,2,7\nc,3,10\nd,5,16\nSum,11,37\nMean,2.75,9.25", {}, "3*t + 1"),
        ("t,y\n1,4\n2,7\n3,10\n5,16\nTotal,37", {}, "3*t + 1"),
        ("1,3,5,5\n2,6,,\n3,9,,\n4,12,,\n5,15,,", {"predict": 2, "inputs": [1]}, "3*x1"),
        ("t;y\n1;500\n2;1.000\n3;1.500\n5;2.500", {"decimal": ","}, "500*t"),
        ("温度 (K),y\n1,3\n2,6\n3,9\n5,15", {}, "3*温度"),
        (
            "day,y\n" + "".join(f"{day},{6 * n + 1}\n" for n, day in enumerate(DAYS)),
            {},
            "2*day + 1",
        ),
        (
            "day;y\n" + "".join(f"{day:%d.%m.%Y};{6 * n + 1}\n" for n, day in enumerate(DAYS)),
            {},
            "2*day + 1",
        ),
        (
            "day,y\n" + "".join(f"{day:%m/%d/%y},{6 * n + 1}\n" for n, day in enumerate(DAYS)),
            {},
            "2*day + 1",
        ),
        (
            workbook([("day", "y"), *((day, 6 * n + 1) for n, day in enumerate(DAYS))]),
            {},
            "2*day + 1",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_tables_for_fitting(write, content, options, formula):
    found = tsp_core.fit(write(content), seed=1, **options)
    assert found.formula == formula and found.read.startswith("Read ")


def test_doubts_in_tables_for_fitting(write):
    with pytest.raises(AmbiguousError, match="--decimal"):
        tsp_core.fit(write("t;y\n1;500\n2;1.000\n3;1.500"))
    dates = write("day,y\n01/02/2024,0\n02/02/2024,1\n03/02/2024,2\n05/02/2024,4")
    with pytest.raises(AmbiguousError, match="--dates dmy"):
        tsp_core.fit(dates)
    assert tsp_core.fit(dates, dates="dmy", seed=1).formula == "day"
    assert (
        tsp_core.fit(pd.DataFrame({"t": [1, 2, 4], "y": [3, 6, 12]}), "y", seed=1).formula == "3*t"
    )


@needs_data
@pytest.mark.parametrize(
    ("name", "stops", "length"),
    [
        ("bare-matrix.csv", 5, 67),
        ("bare-matrix-one-way.txt", 4, 26),
        ("legs-toll.csv", 4, 19),
        ("minus-one.csv", 4, 22),
        ("saved-places.json", 3, 30.485),
        ("two-label-triangle.csv", 5, 15),
        ("comment-heading.pos", 3, 120),
        ("units-in-cells.csv", 3, 120),
        ("bare-section.tsp", 3, 120),
        ("plural-headings.csv", 3, 33.849),
        ("stops.json", 3, 30.485),
        ("matrix.json", 4, 26),
        ("two-huge-costs.csv", 5, 85),
    ],
)
def test_files_that_were_made_to_mislead(name, stops, length):
    tour = tsp_core.solve(DATA / "faults" / name)
    assert (len(tour.order), tour.length) == (stops, pytest.approx(length, abs=1e-3))


def test_an_array_means_its_numbers_unless_it_is_a_triangle():
    costs = np.array([[0, 2, 9, 4], [2, 0, 3, 8], [9, 3, 0, 5], [4, 8, 5, 0]])
    assert tsp_core.solve(np.triu(costs)).length == 14
    assert tsp_core.solve(np.where(costs > 7, -1, costs), no_leg=-1).length == 14
    assert tsp_core.solve(np.where(costs > 7, -1, costs)).length == 5
    assert tsp_core.solve(np.where(costs == 2, 0, costs)).length == 12
