import json

import numpy as np
import openpyxl
import pytest

from tests.support import DATA, needs_data
from tsp_core import AmbiguousError, InputError
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.tables.options import ReadOptions

CLEAN = "name,lat,lon\nKöln,50.94,6.96\nNew York,40.71,-74.01\nLima,-12.05,-77.04\n"
NAMES, POINTS = ["Köln", "New York", "Lima"], [[6.96, 50.94], [-74.01, 40.71], [-77.04, -12.05]]
INF = np.inf


@pytest.fixture
def read(write):
    return lambda content, **options: read_problem(write(content), ReadOptions(**options)).problem


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace("\n", ",,\n") + ",,,\n",
        CLEAN.replace("-", "−").replace("ö", "o\u0308"),
        CLEAN.replace("name,lat,lon", " Ort , Breitengrad , LÄNGENGRAD "),
        CLEAN.replace("name,lat,lon", "# name,lat,lon"),
        CLEAN.replace("lon\n", "lon\n,(deg),(deg)\n# a remark\n\n"),
        "sep=,\nDeliveries, May 2026\nExported,2026\n\n" + CLEAN + "Total,79.6,-144.09\n",
        'name,lat,lon\nKöln,"50,94","6,96"\n"New York","40,71","-74,01"\nLima,"-12,05","-77,04"',
        "#,经度,zip,纬度,名称\n1,6.96,50667,50.94,Köln\n"
        "2,-74.01,10001,40.71,New York\n3,-77.04,15001,-12.05,Lima",
        "name\tlat, lng\nKöln\t50.94, 6.96\nNew York\t40.71, -74.01\nLima\t-12.05,-77.04",
        "Köln;6.96° E;50.94° N\nNew York;74.01 W;40.71 N\nLima;W77.04;S12.05",
        "Köln;50°56'24\"N 6°57'36\"E\nNew York;40°42.6'N 74°0.6'W\nLima;12°3′S 77°2′24″W",
        "WKT,name\nPOINT (6.96 50.94),Köln\nPOINT (-74.01 40.71),New York\n"
        "POINT (-77.04 -12.05),Lima",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    problem = read(content)
    assert (problem.geometry, problem.stops.names) == ("latlon", NAMES)
    assert problem.stops.points == pytest.approx(np.array(POINTS))


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n10,20\n30,40\n50,1500",
        "Y;X\n20;10\n40;30\n1 500;50",
        "10 20\n30 40\n50 1500",
        "3\n10 20\n30 40\n50 1500\n",
        "1 10 20\n2 30 40\n3 50 1500\nEOF",
        "a\t\t10\t20\nbbbbbbbbb\t30\t40\nc\t\t50\t1500\nd\t\t1\t1\ne\t\t1\t1",
        'x,y\n10.0,20\n30,40\n50,"1,500.0"',
        "(10, 20)\n(30, 40)\n(50, 1500)",
    ],
)
def test_points_on_a_plane(read, content):
    problem = read(content)
    assert problem.geometry == "planar"
    assert problem.stops.points[:3].tolist() == [[10, 20], [30, 40], [50, 1500]]


def test_decimals_that_could_be_degrees_need_an_answer(read):
    text = "48.1,11.5\n52.5,13.4\n"
    with pytest.raises(AmbiguousError, match="--coordinates"):
        read(text)
    assert read(text, coordinates="xy").geometry == "planar"
    assert read(text, coordinates="latlon").stops.points[0].tolist() == [11.5, 48.1]
    assert read(text, coordinates="lonlat").stops.points[0].tolist() == [48.1, 11.5]


def test_other_doubts_need_an_answer_too(read):
    with pytest.raises(AmbiguousError, match=r'Line 2.*"1,234".*--decimal'):
        read("x;y\n1,234;5\n6;7")
    assert read("x;y\n1,234;5\n6;7", decimal=",").stops.points[0, 0] == 1.234
    with pytest.raises(AmbiguousError, match="--columns"):
        read("a,b,c\n5,6,7\n1,2,9\n8,8,8\n5,1,1")
    assert read("a,b,c\n5,6,7\n1,2,9", columns=("c", 1)).stops.points[0].tolist() == [7, 5]


def test_names_columns_and_duplicates_are_kept(read):
    stops = read(
        'name,x,y,zip\n#1 Depot,1,2,01067\n"Total",1,2,\n"A, ""B""",3,4,7\nTotal,9,9,'
    ).stops
    assert stops.names == ["#1 Depot", "Total", 'A, "B"', "Total"]
    assert list(stops.columns["zip"]) == ["01067", "", "7", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows of data"),
        ("title\n\nx,y\n1,2\n\n3,abc\n", 'Line 6, column "y": "abc" is not a number'),
        ("x,y\nabc,def\n1,2\n3,4", 'Line 2, column "x": "abc"'),
        ("1,abc\n1,2\n3,4", 'Line 1, column 2: "abc"'),
        ('n,x,y\n"two\nlines",1,2\nb,3,\n', 'Line 4, column "y": the cell is empty'),
        ("x,y\n1,2\n3,nan", '"nan"'),
        ("x,y\n1,2\n3,1e999", '"1e999"'),
        ("x,y\n1,2\n3,4,5\n6,7", "Line 3 has 3 cells"),
        ('n,x,y\n"a,1,2\nb,3,4\nc,5,6', "Line 2: a quote is not closed"),
        ("5\n1 2\n3 4\n", "not the number of rows"),
        ("lat,lon\n48,11\n120,30", "Line 3: latitude 120.*swapped"),
        ("a,b,c\n0,1,2\n1,0,oops\n2,3,0", 'Line 3, column "c": "oops"'),
        ("id,x\n1,200\n2,300", "seems to be missing"),
        ("from,to,km\nA,B,n/a\nA,C,1\nB,C,2", 'Line 2, column "km": "n/a"'),
        ("from,to,km\nA,B,1\nB,C,1\nA,B,2", "Line 2.*again"),
        (bytes(range(256)), "not a text file"),
        (b"PK\x03\x04 cut short", "not a spreadsheet"),
    ],
)
def test_bad_input_names_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_named_encoding_is_used(read):
    assert read("name,x,y\nŁódź,1,2".encode("cp1250"), encoding="cp1250").stops.names == ["Łódź"]


@pytest.mark.parametrize(
    "content",
    [
        ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0",
        "A;B;C\n0;1;2\n1;0;3\n2;3;0",
        "A 0 1 2\nB 1 0 3\nC 2 3 0",
        "A\tB\tC\nA\t-\t1\t2\nB\t1\t-\t3\nC\t2\t3\t-",
        "Distances\n,C,A,B\nA,2,0,1\nB,3,1,0\nC,0,2,3",
        ",A,B,C\nA,,1,2\nB,,,3\nC",
        ",A,B,C\nA\nB,1\nC,2,3",
        "km,A,B,C\nA,0,0,0\nB,1,0,0\nC,2,3,0",
        "from,to,km,minutes\nA,B,1,9\nA,C,2,9\nB,C,3,9",
        "A,B,1\nC,A,2\nB,C,3",
        "from,to,km\nA,B,1\na.,C,2\nＢ,c,3",
        "Depots,,,\n,A,B,C,Total,note\nA,0,1,2,3,ok\nB,1,0,3,4,\nC,2,3,0,5,ok\nTotal,3,4,5,12",
        "C,B,A,km\n2,1,0,A\n3,0,1,B\n0,3,2,C",
    ],
)
def test_a_cost_table_in_every_shape(read, content):
    problem = read(content)
    assert problem.stops.names == ["A", "B", "C"]
    assert problem.matrix.tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


def test_one_way_costs_and_missing_legs(read):
    expected = [[0, 1, INF], [5, 0, 3], [2, INF, 0]]
    assert read("0,1,\n5,0,3\n2,inf,0").matrix.tolist() == expected
    legs = "from,to,km,min\nA,B,1,7\nB,A,5,8\nB,C,3,7\nC,A,2,7\nA,C,,\nC,B,inf,inf"
    assert read(legs).matrix.tolist() == expected
    assert read(legs, cost_column="min").matrix[1, 0] == 8


def test_a_workbook_counts_rows_as_the_spreadsheet_does(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "stops.xlsx"
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Stops")
    for row in [
        [],
        [],
        [None, "name", "lon", "lat"],
        *([None, n, *p] for n, p in zip(NAMES, POINTS, strict=True)),
    ]:
        sheet.append(row)
    book.save(path)
    stops = read_problem(path).problem.stops
    assert (stops.names, stops.points.tolist()) == (NAMES, POINTS)
    sheet["C5"] = "?"
    book.save(path)
    with pytest.raises(InputError, match='Row 5, column "lon"'):
        read_problem(path)
    for row in range(7, 7000):
        sheet[f"XFD{row}"] = 1
    book.save(path)
    with pytest.raises(InputError, match="over the limit"):
        read_problem(path)


@needs_data
def test_files_as_people_saved_them():
    for case in json.loads((DATA / "stops" / "expected.json").read_text()):
        options = ReadOptions(coordinates=case.get("flags", [None])[-1])
        problem, first = read_problem(DATA / "stops" / case["file"], options).problem, case["first"]
        assert (problem.geometry, len(problem)) == (case["kind"], case["stops"]), case["file"]
        assert (problem.stops.names[0] or None) == first["name"]
        if case["kind"] == "matrix":
            assert problem.matrix[0, problem.stops.find(first["to"])] == first["cost"]
        else:
            place = [first[key] for key in (("x", "y") if "x" in first else ("lon", "lat"))]
            assert problem.stops.points[0].tolist() == place


def test_stops_without_coordinates_are_left_out_only_on_request(read):
    table = "name,lat,lon\nA,1,2\nMill,,\nB,3,4"
    with pytest.raises(InputError, match='Line 3, column "lat".*--skip-empty'):
        read(table)
    assert read(table, skip_empty=True).stops.names == ["A", "B"]


def test_one_swapped_stop_is_pointed_out(write):
    rows = [f"51.{n},-1.{n * 7 % 10}" for n in range(9)]
    assert read_problem(write("\n".join(["lat,lon", *rows]))).notes == []
    (note,) = read_problem(write("\n".join(["lat,lon", "-1.2,51.7", *rows]))).notes
    assert note.startswith("Line 2 is far")
