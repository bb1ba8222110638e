import math

import pytest

import tsp_core
from tsp_core import InputError
from tsp_core.kinds.fleet.orders import chosen_roles
from tsp_core.tables.clock import parse_hours, parse_span

INF = math.inf


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("08:00-12:00", (8, 12)),
        ("8:00 – 1:30 PM", (8, 13.5)),
        ("9am to 5 p.m.", (9, 17)),
        ("9-5", (9, 17)),
        ("1-4 PM", (13, 16)),
        ("5-14", (5, 14)),
        ("04:00-06:00", (4, 6)),
        ("4-6 AM", (4, 6)),
        ("11-1pm", (11, 13)),
        ("12 AM - 12 PM", (0, 12)),
        ("22:00-02:00", (22, 26)),
        ("8.30 - 12.15 Uhr", (8.5, 12.25)),
        ("8h30-12h", (8.5, 12)),
        ("0830-1200", (8.5, 12)),
        ("before noon", (-INF, 12)),
        ("after 14:00", (14, INF)),
        ("０８：００～１２：００", (8, 12)),
        ("any time", (-INF, INF)),
    ],
)
def test_spans_of_time(text, hours):
    assert parse_span(text, "Hours") == tuple(60 * each for each in hours)


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("08:30:00", "17:00:00"),
        ("0.3541666667", "0.7083333333"),
        ("8.5", "17"),
        ("830", "1700"),
        ("510", "1080"),
        ("2027-01-05 08:30:00", "2027-01-05 17:00:00"),
    ],
)
def test_times_from_spreadsheets(opens, closes):
    assert parse_hours([opens], [closes], [""], str, False)[0, 0] == 510


@pytest.mark.parametrize(
    "text",
    ["8-12, 14-18", "12:00-09:00", "8:61-9", "540-720", "8.3-12", "9", "1-5", "after 2", "by 3:30"],
)
def test_a_doubtful_span_is_refused(text):
    with pytest.raises(InputError, match="Hours"):
        parse_span(text, "Hours")


@pytest.mark.parametrize(
    ("title", "cell", "role"),
    [
        ("Demand", "3", "load"),
        ("Weight (kg)", "3.5", "load"),
        ("Parcel ID", "4711", None),
        ("Unit price", "3", None),
        ("Service time", "5", "service"),
        ("Service", "Express", None),
        ("Time window", "8-12", "hours"),
        ("Open", "08:00-12:00", "hours"),
        ("Earliest", "8", "opens"),
        ("Due date", "2027-01-05", None),
        ("Open until", "5 PM", "closes"),
        ("To", "Berlin", None),
        ("Driver", "Ann", "vehicle"),
        ("Driver notes", "ring twice", None),
    ],
)
def test_roles_by_heading(title, cell, role):
    assert chosen_roles({title: [cell]}, {}) == ({role: title} if role else {})


def stops(title, *cells):
    rows = zip(["Depot", "A", "B", "C"], ["", *cells], strict=False)
    return [
        {"name": name, "lat": 47.1 + at / 50, "lon": 9.5, title: cell}
        for at, (name, cell) in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("loads", "van"),
    [
        (("Weight (t)", 0.6, 0.7), {"Capacity (kg)": 1000}),
        (("Weight", "600 kg", "0.7 t"), {"Capacity (t)": 1}),
        (("Weight kg", 600, 700), {"capacity": "2200 lb"}),
    ],
)
def test_a_capacity_is_converted_to_the_unit_of_the_loads(loads, van):
    plan = tsp_core.solve(stops(*loads), fleet=[van], generations=2)
    assert plan.routes == [[1]] and len(plan.unserved) == 1


@pytest.mark.parametrize("unit", ["km", "mi"])
def test_a_running_cost_is_by_the_length_in_its_heading(unit):
    day = stops("Load", 1, 1)
    km = tsp_core.solve(day, vehicles=1, generations=1).length
    for title, cost in (("cost per km", 2 * km), ("cost per mile", 2 * km / 1.609344)):
        plan = tsp_core.solve(day, fleet=[{title: 2}], unit=unit, generations=1)
        assert plan.cost == pytest.approx(cost)


def test_hours_that_cannot_be_read_are_never_passed_over_silently():
    with pytest.raises(InputError, match='"AM"'):
        tsp_core.solve(stops("Time window", "AM", "PM", "13:00-14:00"), vehicles=1)
    plan = tsp_core.solve(stops("Hours", "closed", "mornings"), vehicles=1, generations=1)
    assert any('no opening hours from "Hours"' in note for note in plan.notes)
