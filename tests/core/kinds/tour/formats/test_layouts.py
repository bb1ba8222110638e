"""Random problems, written in every layout and spelling, come back the same or with a question.

LAYOUT_ROUNDS lengthens the test.
"""

import contextlib
import csv
import dataclasses
import io
import json
import os
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tsp_core import AmbiguousError, InputError
from tsp_core.kinds.tour.loading import load_route

ROUNDS = int(os.environ.get("LAYOUT_ROUNDS", 400))
NAMES = {
    "utf-8": "Ash|Bay|New Cove|St. Dell|Élan|Fjörd|東京|Gate 7|O'Hare|Kiln|Łódź|Mill|Nook|Total",
    "cp1252": "München|Köln|Düsseldorf|Nürnberg|Würzburg|Lübeck|Gießen|Fürth|Osnabrück|Görlitz",
    "cp1251": "Москва|Казань|Самара|Пермь|Воронеж|Саратов|Тюмень|Ижевск|Иркутск|Томск",
    "gbk": "北京|上海|广州|深圳|天津|重庆|成都|武汉|南京|沈阳",
}


@dataclasses.dataclass
class Case:
    rows: list  # of text, numbers, and None for an empty cell
    names: list | None  # None where any names will do
    matrix: np.ndarray | None = None
    points: np.ndarray | None = None
    on_globe: bool = False
    has_headings: bool = True
    is_ordinary: bool = True  # it must open without a question


def some_names(rng, encoding, fewest=3):
    known = NAMES.get(encoding, NAMES["utf-8"]).split("|")
    return rng.sample(known, rng.randint(fewest if encoding.startswith("utf") else 8, 10))


def some_costs(rng, size, is_symmetric):
    top, decimals = rng.choice([(9, 0), (60, 0), (900, 1), (5000, 0), (80, 2)])
    costs = np.array(
        [[round(rng.uniform(1, top), decimals) for _ in range(size)] for _ in range(size)]
    )
    np.fill_diagonal(costs, 0)
    return np.triu(costs) + np.triu(costs).T if is_symmetric else costs


def matrix_case(rng, encoding):
    names = some_names(rng, encoding)
    size, half = len(names), rng.choice(["full", "full", "full", "lower", "upper"])
    costs = some_costs(rng, size, half != "full" or rng.random() < 0.5)
    labels = rng.choice(["none", "top", "side", "both", "both"])
    is_numbered = rng.random() < 0.25
    if is_numbered:
        first = rng.choice([0, 1, 70_001])
        names = [str(first + stop) for stop in range(size)]
    diagonal, blank = rng.choice([0, 0, 0, None, "-"]), rng.choice([None, None, 0])
    body = [
        [
            diagonal
            if a == b
            else costs[a, b]
            if half in ("full", ("upper", "lower")[a > b])
            else blank
            for b in range(size)
        ]
        for a in range(size)
    ]
    if half == "full" and size > 4 and rng.random() < 0.3:
        body[1][3] = body[3][1] = rng.choice([None, "inf", "x", -1])
        costs[1, 3] = costs[3, 1] = np.inf
    top, side = list(names), [[name] for name in names]
    if labels == "both" and half == "full" and rng.random() < 0.3:
        order = rng.sample(range(size), size)
        top, body = [top[c] for c in order], [[row[c] for c in order] for row in body]
    if labels in ("side", "both") and not is_numbered and rng.random() < 0.2:
        side = [[name, f"{stop + 3} Elm Way"] for stop, name in enumerate(names)]
    has_totals = labels == "both" and half == "full" and "Total" not in names and rng.random() < 0.2
    if has_totals and np.isfinite(costs).all():
        sums = np.array([[c if isinstance(c, float) else 0 for c in row] for row in body])
        body = [[*row, round(total, 2)] for row, total in zip(body, sums.sum(1), strict=True)]
        body.append([*sums.sum(0).round(2), round(sums.sum(), 2)])
        top, side = [*top, "Total"], [*side, ["Total", None][: len(side[0])]]
    if labels in ("side", "both"):
        body = [[*own, *row] for own, row in zip(side, body, strict=True)]
        top = [rng.choice([None, "km", "From/To"])] + [None] * (len(side[0]) - 1) + top
    rows = [top] * (labels in ("top", "both")) + body
    is_ordinary = size > 3 and not (is_numbered and diagonal is None)
    is_ordinary &= rows[0][1:] != list(range(1, size))  # such costs look like labels
    return Case(
        rows,
        names * (labels != "none") or None,
        costs,
        None,
        False,
        labels in ("top", "both"),
        is_ordinary,
    )


def legs_case(rng, encoding):
    names, is_symmetric = some_names(rng, encoding, 4), rng.random() < 0.5
    costs, has_headings = some_costs(rng, len(names), is_symmetric), rng.random() < 0.8
    if rng.random() < 0.2:
        names = [str(stop + 1) for stop in range(len(names))]
    pairs = [(a, b) for a, b in np.ndindex(costs.shape) if a < b or (a > b and not is_symmetric)]
    ends = rng.choice([("from", "to"), ("Origin", "Destination"), ("source", "target")])
    columns = [
        (ends[0], [names[a] for a, _ in pairs]),
        (ends[1], [names[b] for _, b in pairs]),
        (rng.choice(["km", "Distance", "travel_time", "cost"]), [costs[pair] for pair in pairs]),
    ]
    if has_headings and rng.random() < 0.5:
        columns.insert(rng.randint(2, 3), ("toll", [rng.randint(0, 9) for _ in pairs]))
    if rng.random() < 0.3:
        columns.insert(0, ("id", list(range(1, len(pairs) + 1))))
    return Case(rows_of(columns, has_headings), names, costs, has_headings=has_headings)


def stops_case(rng, encoding):
    names, on_globe = some_names(rng, encoding), rng.random() < 0.6
    has_headings, has_names = rng.random() < 0.8, rng.random() < 0.8
    if on_globe:
        points = [(round(rng.uniform(-179, 179), 4), round(rng.uniform(-80, 80), 4)) for _ in names]
        titles = rng.choice([("lon", "lat"), ("Longitude", "Latitude"), ("lngs", "lats")])
    else:
        decimals = rng.choice([0, 1, 2])
        points = [tuple(round(rng.uniform(200, 5000), decimals) for _ in "xy") for _ in names]
        titles = rng.choice([("x", "y"), ("X (mm)", "Y (mm)"), ("Easting", "Northing")])
    axes = [
        [(title, list(own))] for title, own in zip(titles, zip(*points, strict=True), strict=True)
    ]
    spelling = rng.choice(["plain", "plain", "letters", "compass", "minutes", "units"])
    if spelling == "letters" and encoding == "gbk":  # its degree sign alone tells no language
        spelling = "plain"
    for axis, letters in zip(axes, ("EW", "NS"), strict=True):
        title, values = axis[0]
        sides = [letters[value < 0] for value in values]
        if spelling == "letters" and on_globe:
            axis[0] = title, [f"{abs(v)}°{side}" for v, side in zip(values, sides, strict=True)]
        elif spelling == "compass" and on_globe:
            axis[:] = [(title, list(map(abs, values))), (letters, sides)]
        elif spelling == "minutes" and on_globe:
            minutes = [round(abs(value) % 1 * 60, 4) for value in values]
            axis[:] = [
                (f"{title}_deg", [int(abs(v)) for v in values]),
                (f"{title}_min", minutes),
                (letters, sides),
            ]
        elif spelling == "units" and not on_globe:
            axis[0] = title, [f"{value}mm" for value in values]
    is_swapped = rng.random() < 0.5 and (has_headings or on_globe)
    columns = [("name", names)] * has_names + axes[is_swapped] + axes[not is_swapped]
    if has_headings and rng.random() < 0.4:
        columns.insert(
            rng.choice([0, len(columns)]), ("zip", [rng.randint(10_000, 99_999) for _ in names])
        )
    if rng.random() < 0.3:
        columns.insert(0, (rng.choice(["id", None]), list(range(1, len(names) + 1))))
    loads = [rng.randint(1, 40) for _ in names]
    rows = rows_of(columns + [("load", loads)] * has_headings, has_headings)
    if has_headings and columns[0][0] == "name" and rng.random() < 0.3:
        rows.append(["Total", *[None] * (len(columns) - 1), sum(loads)])
    is_ordinary = has_headings or not on_globe or spelling in ("letters", "compass", "minutes")
    return Case(
        rows,
        names if has_names else None,
        None,
        np.array(points),
        on_globe,
        has_headings,
        is_ordinary,
    )


def rows_of(columns, has_headings):
    titles, cells = zip(*columns, strict=True)
    return [list(titles)] * has_headings + [list(row) for row in zip(*cells, strict=True)]


def as_text(case, rng, encoding):
    separator, mark = rng.choice([",.", ",.", ";,", ";.", "\t.", "\t,", "|.", " ."])
    if separator == " " and any(cell is None for row in case.rows for cell in row):
        separator = ","  # spaces cannot show an empty cell

    def cell(value):
        is_number = isinstance(value, float)
        return f"{value:.10g}".replace(".", mark) if is_number else value

    rows = [list(map(cell, row)) for row in case.rows]
    if rng.random() < 0.3:
        rows = [
            row[: max((c + 1 for c, v in enumerate(row) if v is not None), default=0)]
            for row in rows
        ]
    text = io.StringIO()
    text.write(
        rng.choice(
            [
                "",
                "",
                "",
                "# exported today\n",
                "Deliveries in the north of town by van as planned on a Monday in May\n\n",
            ]
        )
    )
    csv.writer(text, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n"])).writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(case, rng):
    book, margin = openpyxl.Workbook(), rng.choice([0, 0, 2])
    for row in [[]] * margin + case.rows:
        book.active.append(
            [None] * margin + [c.item() if isinstance(c, np.generic) else c for c in row]
        )
    book.save(file := io.BytesIO())
    return file.getvalue()


def some_source(case, rng, encoding, write):
    form = rng.choice(["text"] * 6 + ["workbook", "frame", "json"])
    is_plain = case.has_headings and len(set(case.rows[0])) == len(case.rows[0])
    if form == "frame" and is_plain:
        frame = pd.DataFrame(case.rows[1:], columns=[title or "" for title in case.rows[0]])
        return frame.set_index(frame.columns[0]) if isinstance(case.rows[1][0], str) else frame
    if form == "json" and is_plain and all(case.rows[0]):
        records = [dict(zip(case.rows[0], row, strict=True)) for row in case.rows[1:]]
        return write(json.dumps(rng.choice([records, {"data": {"items": records}, "count": 3}])))
    return write(as_workbook(case, rng) if form == "workbook" else as_text(case, rng, encoding))


def readings(source, options):
    """The problem, or if there is a question, that of each answer."""
    try:
        return [load_route(source, **options).problem]
    except AmbiguousError as question:
        assert question.answers and "--" in str(question) and len(options) < 6
        found = [None]
        for answer in question.answers.values():
            with contextlib.suppress(InputError):  # a wrong answer may lead to an error
                found += readings(source, options | answer)
        return found


def is_same(problem, case):
    if problem is None or (case.names is not None and list(problem.stops.names) != case.names):
        return False
    if case.matrix is not None:
        return np.array_equal(problem.matrix, case.matrix)
    points = problem.stops.points
    return (
        problem.on_globe == case.on_globe
        and points.shape == case.points.shape
        and np.allclose(points, case.points, 0, 1e-5)
    )


@pytest.mark.parametrize("make", [matrix_case, legs_case, stops_case])
def test_a_problem_comes_back_the_same_or_with_a_question(make, write):
    faults = []
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        encoding = rng.choice(["utf-8"] * 4 + ["utf-8-sig", "utf-16", "cp1252", "cp1251", "gbk"])
        case = make(rng, encoding)
        source = some_source(case, rng, encoding, write)
        try:
            found = readings(source, {})
        except Exception as error:
            found = [None, None, error]
        if not any(not isinstance(each, Exception) and is_same(each, case) for each in found) or (
            case.is_ordinary and found[1:]
        ):
            faults.append(f"Seed {seed}: {case.rows[:3]} gave {found}")
    assert not faults, f"{len(faults)} faults:\n" + "\n\n".join(faults[:9])
