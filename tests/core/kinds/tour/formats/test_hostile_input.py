"""Oversized, deeply nested and randomly damaged input gives nothing but clear errors."""

import contextlib
import json
import os
import random
import subprocess
import sys

import pytest

from tests.support import FIXTURES, SAMPLES, random_problem
from tsp_core import InputError
from tsp_core.kinds.tour.formats.reading import read_problem, read_route

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
TSPLIB = "TYPE: TSP\nDIMENSION: {}\nEDGE_WEIGHT_TYPE: {}\n"
OVERSIZED = [
    TSPLIB.format(10**12, "EUC_2D") + "NODE_COORD_SECTION\n1 0 0",
    TSPLIB.format(10**6, "EXPLICIT") + "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0",
    f'<?xml version="1.0"?><!DOCTYPE gpx [<!ENTITY e0 "ha">{LAUGHS}]><gpx>&e11;</gpx>',
    "<kml>" + "<Folder>" * 500_000,
    "[" * 1_000_000,
    '{"type":"Feature","geometry":' * 500 + "null" + "}" * 500,
    "1,2\n" * 2_100_000,
    "x,y\n" + "9" * 5_000_000 + ",1",
    "from,to,cost\n" + "".join(f"a{n},b{n},1\n" for n in range(20_000)),
    "x,y\n" + "1,2\n" * 20_000 + "1,2" + ",a" * 20_000,
]
# Processor time and address space are capped, so a busy machine cannot fail this.
REFUSE_UNDER_CAPS = """
import resource, signal, sys, psutil
from tsp_core import InputError
from tsp_core.kinds.tour.formats.reading import read_problem
cap = psutil.Process().memory_info().vms + 500_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    signal.setitimer(signal.ITIMER_VIRTUAL, 1.0)
    try:
        read_problem(path)
    except InputError as error:
        print(ascii(str(error)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_oversized_input_is_refused_quickly_in_little_memory(write):
    paths = [write(text, f"{number}.txt") for number, text in enumerate(OVERSIZED)]
    with write("", "huge.csv").open("wb") as file:
        file.truncate(10**10)
    command = [sys.executable, "-c", REFUSE_UNDER_CAPS, *paths, file.name]
    result = subprocess.run(command, capture_output=True, text=True)
    assert len(result.stdout.splitlines()) == len(paths) + 1, result.stdout + result.stderr
    assert max(map(len, result.stdout.splitlines())) < 300


SEEDS = [
    (SAMPLES / "Eight cities.csv").read_text(),
    (SAMPLES / "One-way streets.csv").read_text(),
    "# stops\nname;lat;lon\nA;48°8'N;11,5\nB;52,5;13,4\nTotal;;\n",
    "from\tto\tkm\nA\tB\t1\nB\tC\t2\nC\tA\t3\n",
    '3\n"a b" 1 2\nc 3 4\nd 5 6\n',
    TSPLIB.format(3, "GEO")
    + "NODE_COORD_SECTION\n1 0 0\n2 1.3 2\n3 4 5\nFIXED_EDGES_SECTION\n1 2\n-1",
    TSPLIB.format(3, "EXPLICIT") + "EDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2 3\nEOF",
    '<gpx><wpt lat="1" lon="2"><name>A</name></wpt></gpx>',
    "<kml><Placemark><Point><coordinates>1,2</coordinates></Point></Placemark></kml>",
    '{"type":"Feature","properties":{"name":"A"},"geometry":{"type":"Point","coordinates":[1,2]}}',
    (FIXTURES / "route-version-1.tspstudio").read_text(),
]
SPLINTERS = [
    *'\n\t ,;"#-.:°²[]{}<>\0',
    "nan",
    "1e400",
    "null",
    "0",
    "-1",
    "9" * 30,
    "EOF",
    "x",
    "\n\n",
]


def damaged(text, rng, splinters=SPLINTERS):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        insert = rng.choice([rng.choice(splinters), "", text[rng.randrange(len(text) + 1) :][:12]])
        text = text[:at] + insert + text[at + rng.choice([0, 0, 1, 3, 15, 10**6]) :]
    return text


@pytest.mark.parametrize("number", range(len(SEEDS)))
def test_random_damage_gives_a_problem_or_a_clear_error(write, number):
    rng, readable = random.Random(number), 0
    for _ in range(ROUNDS):
        with contextlib.suppress(InputError):
            readable += len(read_problem(write(damaged(SEEDS[number], rng))).problem) > 0
    assert readable < ROUNDS


def test_a_damaged_tour_gives_a_whole_route_or_a_clear_error(write):
    rng, problem = random.Random(0), random_problem(4)
    for _ in range(ROUNDS):
        text = damaged("TYPE: TOUR\nDIMENSION: 4\nTOUR_SECTION\n1\n3\n2\n4\n-1\nEOF", rng)
        with contextlib.suppress(InputError):
            assert sorted(read_route(write(text), problem)) == [0, 1, 2, 3]


def wrong_values(value):
    """Copies of a JSON value, each with one part replaced."""
    yield from (None, -1, 10**30, "text", [], {}, [[1]], 0.5)
    keys = (
        value
        if isinstance(value, dict)
        else range(min(len(value), 2))
        if isinstance(value, list)
        else []
    )
    for key in keys:
        for wrong in wrong_values(value[key]):
            copy = value.copy()
            copy[key] = wrong
            yield copy


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.tspstudio")), ids=lambda path: path.stem)
def test_any_wrong_value_in_a_project_is_refused_or_harmless(path):
    from tsp_core.session.project import parse_project

    refused = 0
    for document in wrong_values(json.loads(path.read_text())):
        try:
            project = parse_project(json.dumps(document).encode())
            project.problem.check()
        except InputError:
            refused += 1
        else:
            if project.last_run and project.last_run.best:
                assert len(project.problem.score(project.last_run.best.candidate[None])) == 1
    assert refused > 100
