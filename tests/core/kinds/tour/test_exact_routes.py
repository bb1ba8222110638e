"""`auto` against brute force, on every mix of constraints and on extreme costs.

BRUTE_FORCE_CASES lengthens the comparison.
"""

import math
import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import tsp_core
from tests.support import brute_force, distance_table, held_karp, legs_of, random_points

CASES = int(os.environ.get("BRUTE_FORCE_CASES", 400))
HUGE = [1e6, 1e9, 1e12, 1e15, 1e18, 1e30, 1e99]


def small_case(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(1, 8))
    if seed % 3 == 0:
        source = rng.integers(0, 5, (size, 2)) * rng.choice([1, 0.1, 1e-9, 1e40])
        source[0] += rng.choice([0, 0, 1e15])
        table, options = np.array(distance_table(source)), {"kind": "stops"}
    else:
        table = rng.integers(rng.choice([-3, 0, 1]), 50, (size, size)) / rng.choice([1, 7])
        is_huge = rng.random((size, size)) < rng.choice([0, 0.2, 0.6])
        table[is_huge] = rng.choice([*HUGE, np.inf], is_huge.sum())
        source = table = table if seed % 3 == 1 else np.maximum(table, table.T)
        np.fill_diagonal(table, 0)
        options = {"kind": "matrix"}

    def legs():
        return [
            tuple(rng.permutation(size)[:2].tolist()) for _ in range(rng.integers(3) * (size > 1))
        ]

    start, end = (
        int(stop) if rng.random() < 0.5 else None for stop in np.resize(rng.permutation(size), 2)
    )
    end = None if size == 1 else end
    closed = end is None and bool(rng.random() < 0.5)
    rules = {"closed": closed, "start": start, "end": end, "locked": legs(), "forbidden": legs()}
    return source, table, rules, options


def test_small_cases_equal_brute_force():
    for seed in range(CASES):
        source, table, rules, options = small_case(seed)
        exact = [[cost if cost == math.inf else Fraction(cost) for cost in row] for row in table]
        best = brute_force(exact, **rules)
        if best == math.inf:
            with pytest.raises(tsp_core.NoRouteError):
                tsp_core.solve(source, **rules, **options)
            continue
        tour = tsp_core.solve(source, **rules, **options)
        legs = legs_of(tour.order, rules["closed"])
        used = set(legs) | (set() if tour.problem.directed else {(b, a) for a, b in legs})
        assert used.issuperset(rules["locked"]) and used.isdisjoint(rules["forbidden"]), seed
        assert rules["start"] in (None, tour.order[0]) and rules["end"] in (None, tour.order[-1])
        length = sum(exact[a][b] for a, b in legs)
        # Distances between points are rounded, each way in its own manner. Costs are exact.
        assert length == (best if source is table else pytest.approx(best, rel=1e-14)), seed
        assert tour.optimal and tour.generations == 0


def test_a_square_with_one_forbidden_side():
    tour = tsp_core.solve([(0, 0), (1, 0), (1, 1), (0, 1)], forbidden=[(0, 1)])
    assert tour.length == pytest.approx(2 + 2 * math.sqrt(2))


def test_twelve_stops_need_no_compiled_code(tmp_path):
    script = (
        "import numpy, tsp_core; points = numpy.random.default_rng(0).random((12, 2)) * 1000;"
        "print(tsp_core.solve(points, bound=True).length); tsp_core.solve(points, closed=False)"
    )
    environment = os.environ | {"TSP_STUDIO_CACHE": str(tmp_path)}
    length = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert float(length) == pytest.approx(held_karp(distance_table(random_points(12))))
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("limits", [{"generations": 0}, {"time": 0}, {"evaluations": 1}])
def test_no_result_is_longer_than_the_listed_or_the_starting_order(limits):
    points = random_points(400)
    best = tsp_core.solve(points, seed=1)
    assert tsp_core.solve(points[best.order], **limits).length <= best.length * (1 + 1e-12)
    assert tsp_core.solve(points, initial=best.order, **limits).length <= best.length * (1 + 1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_the_only_route_among_few_legs_is_found(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(13, 60))
    table = np.where(rng.random((size, size)) < 1.5 / size, 1.0, np.inf)
    table[tuple(np.transpose(legs_of(rng.permutation(size))))] = 900
    table = table if seed % 2 else np.minimum(table, table.T)
    assert tsp_core.solve(table, seed=seed, generations=0).length <= 900 * size


@pytest.mark.parametrize("seed", range(12))
def test_several_levels_of_huge_cost_do_not_drown_the_real_ones(seed):
    rng = np.random.default_rng(seed)
    table = np.array(distance_table(rng.random((30, 2)))) * rng.uniform(1, 1.2, (30, 30))
    huge = rng.choice(HUGE, (30, 30)) if seed % 3 else 10 ** rng.uniform(3, 60, (30, 30))
    table = np.where(rng.random((30, 30)) < 0.3, huge, table)
    table = table if seed % 2 else np.maximum(table, table.T)
    without = tsp_core.solve(np.where(table > 100, np.inf, table), seed=1)
    assert tsp_core.solve(table, seed=1).length == pytest.approx(without.length)


@pytest.mark.parametrize("seed", range(8))
def test_huge_costs_that_cannot_be_avoided_leave_the_best_order(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(1, 99, (14, 14)).astype(float)
    table[rng.random((14, 14)) < 0.1] = 1e18
    table[:7, 7:] += 1e12
    table = table if seed % 2 else np.maximum(table, table.T)
    assert tsp_core.solve(table, seed=1).length == held_karp(table)


@pytest.mark.parametrize(("scale", "place"), [(1, 0), (1, 60), (1e-3, 60), (1e-9, 0)])
def test_one_far_outlier_leaves_the_best_order_of_the_cluster(scale, place):
    cluster = random_points(60)

    def way_through(far, scale):
        points = np.insert(cluster * scale, place, [far, 0], axis=0)
        tour = tsp_core.solve(points, start=place, seed=1)
        path = points[tour.order[1:]] / scale
        return np.hypot(*np.diff(path, axis=0).T).sum() - path[0, 0] - path[-1, 0]

    assert way_through(1e15, scale) == pytest.approx(way_through(1e7, 1), rel=1e-6)
