"""Independent truth, and data that several tests use."""

import functools
import itertools
import json
import math
import os
from pathlib import Path

import numpy as np
import pytest

from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
SAMPLES = ROOT / "resources" / "samples"
DATA = Path(os.environ.get("TSP_STUDIO_DATA", ROOT.parent / "shared"))
TSPLIB = DATA / "tsplib"
needs_data = pytest.mark.skipif(
    not TSPLIB.is_dir(), reason="the public data sets are absent; see docs/architecture.md"
)
EIGHT_CITIES = [(60, 30), (70, 50), (25, 35), (15, 25), (10, 10), (45, 15), (50, 45), (30, 60)]


@functools.cache
def optima():
    return json.loads((TSPLIB / "optima.json").read_text())


def tsplib_file(name):
    return next(TSPLIB.glob(f"{name}.*tsp"))


def random_points(count, seed=0):
    return np.random.default_rng(seed).random((count, 2)) * 1000


def random_problem(count, seed=0):
    return TourProblem(Stops.at(random_points(count, seed)))


def distance_table(points):
    return [[math.dist(a, b) for b in points] for a in points]


def legs_of(order, closed=True):
    order = list(order)
    return list(itertools.pairwise(order + order[:1] * closed))


def brute_force(table, closed=True, start=None, end=None, locked=(), forbidden=()):
    """The least cost over every order; infinite if none is allowed."""
    is_symmetric, best = np.array_equal(table, np.transpose(table)), math.inf
    for order in itertools.permutations(range(len(table))):
        if order[0] != (order[0] if start is None else start) or (
            closed and order[0] != (start or 0)
        ):
            continue
        if end is not None and order[-1] != end:
            continue
        legs = legs_of(order, closed)
        used = set(legs) | ({(b, a) for a, b in legs} if is_symmetric else set())
        if used.issuperset(locked) and used.isdisjoint(forbidden):
            best = min(best, sum(table[a][b] for a, b in legs))
    return best


def held_karp(table):
    """The shortest loop, by dynamic programming over subsets."""
    table = np.asarray(table, float)
    others = len(table) - 1
    best = np.full((1 << others, others), np.inf)
    best[1 << np.arange(others), np.arange(others)] = table[0, 1:]
    subsets = np.arange(1 << others)
    for size in range(2, others + 1):
        layer = subsets[np.bitwise_count(subsets) == size]
        for last in range(others):
            having = layer[layer >> last & 1 == 1]
            best[having, last] = (best[having ^ (1 << last)] + table[1:, last + 1]).min(axis=1)
    return (best[-1] + table[1:, 0]).min()


# The manual's tutorial is the source of this, so that its code is what the tests run.
CYCLE_CROSSOVER = (
    (ROOT / "docs" / "classroom.md").read_text().split("```python\n")[1].split("```")[0]
)
