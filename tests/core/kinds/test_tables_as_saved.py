"""Tables with extra rows, columns and units give the result of the clean table."""

import json
import math

import numpy as np
import pytest

import tsp_core

LEGS = [("A", "B", 3), ("B", "C", 4), ("A", "C", 5)]
LINE = "x,y\n" + "".join(f"{x},{3 * x + 2}\n" for x in (1, 2, 4, 5, 7, 9))
PLACES = {"name": ["A", "B", "C"], "lat": [40.5, 41.25, 40.75], "lon": [7.5, 7.25, 8.75]}
ROWS = list(zip(*PLACES.values(), strict=True))


def lines(heading, rows):
    return "\n".join([heading, *(",".join(map(str, row)) for row in rows)])


@pytest.mark.parametrize(
    "places",
    [["12 Main St", "40 Main St", "7 Main St"], ["350 5th Ave"] * 3, ["Troy", "Rome", "Ely"]],
)
def test_postal_codes_without_headings_are_no_coordinates(write, places):
    rows = zip("ABC", places, (10001, 10008, 10029), (3, 1, 4), strict=True)
    with pytest.raises(tsp_core.InputError):
        tsp_core.solve(write(lines("", rows)))


@pytest.mark.parametrize(
    ("heading", "cells", "length"),
    [
        ("from,to,toll cost,distance", lambda a, b, d: (a, b, 1, d), 12),
        ("from,to,cost center,km", lambda a, b, d: (a, b, 4100, d), 12),
        ("from,to,waiting time,distance", lambda a, b, d: (a, b, 9, d), 12),
        ("from,to,hours,minutes", lambda a, b, d: (a, b, 1, d), 192),
        ("From State,From City,To State,To City,Miles", lambda a, b, d: ("NY", a, "NY", b, d), 12),
    ],
)
def test_legs_cost_what_their_distance_columns_say(write, heading, cells, length):
    assert tsp_core.solve(write(lines(heading, (cells(*leg) for leg in LEGS)))).length == length


def test_units_in_a_column_or_in_headings_are_converted(write):
    tour = tsp_core.solve(write("from,to,distance,unit\nA,B,300,m\nB,C,0.4,km\nA,C,500,m"))
    assert tour.length * {"m": 1, "km": 1000}[tour.problem.unit] == pytest.approx(1200)
    tour = tsp_core.solve(write("x (m),y (cm)\n0,0\n3,0\n3,400"))
    assert tour.length * {"m": 100, "cm": 1}[tour.problem.unit] == pytest.approx(1200)


def test_totals_of_a_matrix_are_known_under_any_label(write):
    costs = np.array([[0, 2, 9, 4], [2, 0, 3, 8], [9, 3, 0, 5], [4, 8, 5, 0]])
    rows = [(name, *row, row.sum()) for name, row in zip("ABCD", costs, strict=True)]
    text = lines(",A,B,C,D,All", [*rows, ("All", *costs.sum(axis=0), costs.sum())])
    assert tsp_core.solve(write(text)).length == 14


@pytest.mark.parametrize(
    "text",
    [
        lines(
            "name,lat (rad),lon (rad)", ((n, math.radians(a), math.radians(b)) for n, a, b in ROWS)
        ),
        lines(
            "name,Latitude,,Longitude,",
            ((n, int(a), a % 1 * 60, int(b), b % 1 * 60) for n, a, b in ROWS),
        ),
        json.dumps({key: dict(enumerate(cells)) for key, cells in PLACES.items()}),
        "\n".join(json.dumps(dict(zip(PLACES, row, strict=True))) for row in ROWS),
    ],
)
def test_places_are_the_same_however_they_are_written(write, text):
    points = tsp_core.solve(write(text)).problem.stops.points
    assert points == pytest.approx(np.column_stack([PLACES["lon"], PLACES["lat"]]))


@pytest.mark.parametrize(
    "foot",
    [
        "Mean,16\nn,6",
        "Mean,16\nKurtosis,1.7\nMax,29",
        "Total for all samples,96",
        "28,96",
        "8,-9999",
    ],
)
def test_what_stands_below_the_data_is_not_fitted(write, foot):
    problem = tsp_core.fit(write(LINE + foot), generations=0).snapshot.problem
    assert problem.target.tolist() == [5, 8, 14, 17, 23, 29]


@pytest.mark.parametrize(
    ("heading", "cells", "inputs"),
    [
        ("Run #,load", ["1,10", "2,25", "3,30"], [10, 25, 30]),
        ("Date", ["20240130", "20240131", "20240201"], [0, 1, 2]),
        ("Month", ["2024-01", "2024-02", "2024-03"], [0, 31, 60]),
        ("Month", ["Jan 2024", "Feb 2024", "Mar 2024"], [0, 31, 60]),
    ],
)
def test_inputs_are_quantities_or_days(write, heading, cells, inputs):
    path = write(lines(f"{heading},y", zip(cells, (2, 3, 7), strict=True)))
    assert tsp_core.fit(path, generations=0).snapshot.problem.inputs.ravel().tolist() == inputs


def test_supplies_and_demands_beside_a_matrix_are_not_a_stop(write):
    text = ",A,B,C,Supply\nA,0,3,5,10\nB,3,0,4,4\nC,5,4,0,7\nDemand,6,7,8,"
    assert tsp_core.solve(write(text)).length == 12
