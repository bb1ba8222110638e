"""Tour algorithms against brute force and published optima."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import tsp_core
from tests import support
from tests.support import EIGHT_CITIES, brute_force, distance_table, held_karp, random_points
from tsp_core.engine.registry import find_kind
from tsp_core.kinds.tour.algorithms.bound.ascent import lower_bounds
from tsp_core.kinds.tour.algorithms.bound.assignment import relax
from tsp_core.kinds.tour.graph import Graph

EVERY = list(find_kind("route").algorithms)


@pytest.mark.parametrize("algorithm", EVERY)
def test_the_eight_cities(algorithm):
    tour = tsp_core.solve(EIGHT_CITIES, algorithm=algorithm, seed=1, generations=500)
    assert tour.length == pytest.approx(179.99337, abs=1e-5)
    assert tour.length == pytest.approx(brute_force(distance_table(EIGHT_CITIES)))


@pytest.mark.parametrize("algorithm", EVERY)
@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([(3, 4)], 0),
        ([(0, 0), (3, 4)], 10),
        ([(0, 0), (3, 0), (0, 4)], 12),
        ([(1, 1)] * 9, 0),
        ([(0, 0), (3, 4)] * 30, 10),
        ([(x, 2 * x) for x in (5, 1, 9, 3, 7, 0, 3)], 18 * math.sqrt(5)),
    ],
)
def test_degenerate_inputs_are_solved_at_once(algorithm, points, length):
    tour = tsp_core.solve(points, algorithm=algorithm)
    assert (tour.length, tour.generations, tour.stopped) == (pytest.approx(length), 0, "optimal")
    assert sorted(tour.order) == list(range(len(points)))


def test_duplicates_stay_separate_stops():
    points = np.random.default_rng(1).permutation(np.repeat(random_points(11), 20, axis=0))
    tour = tsp_core.solve(points, seed=1)
    assert sorted(tour.order) == list(range(220))
    assert tour.length == pytest.approx(held_karp(distance_table(random_points(11))))


@pytest.mark.parametrize("scale", [1e-6, 1e-60, 1e9])
def test_the_scale_does_not_change_the_tour(scale):
    points = random_points(60)
    assert tsp_core.solve(points * scale, seed=1).order == tsp_core.solve(points, seed=1).order


@pytest.mark.parametrize("preset", ["Watch", "Fastest"])
def test_presets_end_at_the_optimum(preset):
    config = find_kind("route").presets[preset].config
    for seed, size in enumerate([4, 5, 6, 7, 9, 12, 14, 15, 16, 17]):
        points = random_points(size, seed)
        tour = tsp_core.solve(
            points, algorithm=config.algorithm, settings=config.settings, seed=seed
        )
        assert tour.length == pytest.approx(held_karp(distance_table(points)))


def random_case(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, 8))
    source = rng.integers(0, 6, (size, 2)) * 10.0  # with duplicates and ties
    table = np.array(distance_table(source))
    if seed % 3 and size > 2:
        table = rng.integers(1, 50, (size, size)).astype(float)
        table[rng.random((size, size)) < 0.1] = np.inf
        source = table = table if seed % 3 == 1 else np.maximum(table, table.T)
        np.fill_diagonal(table, 0)

    def legs():
        return [tuple(rng.permutation(size)[:2].tolist()) for _ in range(rng.integers(3))]

    start, end = (int(stop) if rng.random() < 0.5 else None for stop in rng.permutation(size)[:2])
    closed = end is None and bool(rng.random() < 0.5)
    constraints = {
        "closed": closed,
        "start": start,
        "end": end,
        "locked": legs(),
        "forbidden": legs(),
    }
    return source, table, constraints


@pytest.mark.parametrize("algorithm", EVERY)
def test_constraints_are_honoured_as_brute_force_would(algorithm):
    misses = 0
    for seed in range(150):
        source, table, constraints = random_case(seed)
        best = brute_force(table, **constraints)
        if best == math.inf:
            with pytest.raises(tsp_core.NoRouteError, match="Stop"):
                tsp_core.solve(source, algorithm=algorithm, seed=seed, **constraints)
            continue
        tour = tsp_core.solve(source, algorithm=algorithm, seed=seed, **constraints)
        legs = support.legs_of(tour.order, constraints["closed"])
        used = set(legs) | (set() if tour.problem.directed else {(b, a) for a, b in legs})
        assert used.issuperset(constraints["locked"]) and used.isdisjoint(constraints["forbidden"])
        assert constraints["start"] in (None, tour.order[0]) and constraints["end"] in (
            None,
            tour.order[-1],
        )
        assert tour.length == pytest.approx(sum(table[a][b] for a, b in legs))
        misses += tour.length > best + 1e-6
    assert misses <= {"hill-climb": 15, "annealing": 8, "ga": 4, "aco": 4}.get(algorithm, 0)


@pytest.mark.parametrize("algorithm", EVERY)
def test_many_constraints_on_a_larger_problem(algorithm):
    locked, forbidden = [(3, 90), (90, 41), (7, 8)], [(a, a + 1) for a in range(10, 60)]
    tour = tsp_core.solve(
        random_points(500),
        algorithm=algorithm,
        start=5,
        end=7,
        locked=locked,
        forbidden=forbidden,
        seed=1,
        generations=5,
    )
    used = {frozenset(leg) for leg in support.legs_of(tour.order, closed=False)}
    assert (tour.order[0], tour.order[-1]) == (5, 7)
    assert used >= set(map(frozenset, locked)) and used.isdisjoint(map(frozenset, forbidden))


def test_a_loop_is_reported_from_its_start_in_one_direction():
    orders = {tuple(tsp_core.solve(EIGHT_CITIES, start=4, seed=seed).order) for seed in range(8)}
    assert orders == {(4, 3, 2, 7, 6, 1, 0, 5)}


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ({"locked": [(0, 1), (0, 2), (0, 3)]}, '"Stop 1" has more locked legs'),
        ({"locked": [(0, 1), (1, 2), (2, 0)]}, "no way to visit every stop"),
        ({"locked": [(0, 1)], "forbidden": [(1, 0)]}, "both locked and forbidden"),
        ({"forbidden": [(7, other) for other in range(6)]}, '"Stop 8" has too few allowed legs'),
        ({"start": 0, "end": 1, "locked": [(0, 1)]}, "no way to visit every stop"),
        ({"start": 8}, "no stop 8"),
        ({"end": "Rome"}, 'No stop is called "Rome"'),
    ],
)
def test_an_impossible_constraint_is_named(constraints, message):
    with pytest.raises(tsp_core.InputError, match=message):
        tsp_core.solve(EIGHT_CITIES, **constraints)


@support.needs_data
@pytest.mark.parametrize("algorithm", ["auto", "eax"])
@pytest.mark.parametrize("name", ["berlin52", "kroA200", "gr96", "att48", "si175", "ftv70", "br17"])
def test_published_optima_are_reached(algorithm, name):
    best = support.optima()[name]
    tour = tsp_core.solve(support.tsplib_file(name), algorithm=algorithm, target=best, seed=1)
    assert (tour.length, tour.stopped) == (best, "target")


@support.needs_data
def test_a_fixed_edge_of_a_file_is_kept():
    assert tsp_core.solve(support.tsplib_file("linhp318"), target=45214, seed=1).length == 45214


def one_way_case(seed):
    """Costs with ties, gaps or fractions, and constraints that one known route meets."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(30, 60))
    table = rng.integers(-2, [4, 1000, 10**9][seed % 3], (size, size)) / [1, 7][seed % 2]
    route = rng.permutation(size).tolist()
    legs = support.legs_of(route, closed=True)
    banned = rng.random((size, size)) < [0, 0.6][seed % 5 == 0]
    banned[tuple(np.transpose(legs))] = False
    table[banned] = np.inf
    ends = [{}, {"closed": False}, {"start": route[0], "end": route[-1]}, {}][seed % 4]
    locked = legs[3 : 3 + seed % 4]
    return table, {"locked": locked, "forbidden": [(route[1], route[0])]} | ends


@pytest.mark.parametrize("seed", range(24))
def test_penalties_keep_every_length_and_the_floor_is_the_cheapest_assignment(seed):
    table, constraints = one_way_case(seed)
    tour = tsp_core.solve(table, seed=seed, **constraints)
    problem, costs = tour.problem, tour.problem.costs
    relaxed, nodes = relax(costs, lambda: None), range(costs.size)
    assert sorted(relaxed.tour) == list(nodes)
    plain, lightened = Graph(problem), Graph(problem, costs=relaxed.costs)
    best = plain.from_problem(problem.tour_of(np.array(tour.order)))[np.newaxis]
    assert relaxed.floor <= lightened.lengths(best)[0] == plain.lengths(best)[0]
    assert max(itertools.islice(lower_bounds(problem), 2)) <= tour.length + 1e-6
    if seed % 4 == 0 and seed % 5:  # no gaps, locks or ends
        np.fill_diagonal(table, np.inf)
        table[constraints["forbidden"][0]] = np.inf
        cheapest = table[linear_sum_assignment(table)].sum()
        assert relaxed.floor / costs.scale == pytest.approx(cheapest)
    other = tsp_core.solve(table, algorithm="eax", seed=seed, **constraints)
    assert tour.length <= other.length + 1e-6


@support.needs_data
@pytest.mark.parametrize("name", ["rbg323", "rbg358", "rbg403", "rbg443"])
def test_a_tour_as_cheap_as_the_best_assignment_ends_the_run(name):
    tour = tsp_core.solve(support.tsplib_file(name), seed=1)
    assert (tour.length, tour.stopped) == (support.optima()[name], "optimal")


@pytest.mark.parametrize("no_road", [99_999, 1e9, 2**63, 1e30])
@pytest.mark.parametrize("is_one_way", [False, True])
def test_a_huge_cost_for_no_road_gives_the_route_of_an_empty_cell(no_road, is_one_way):
    rng = np.random.default_rng(5)
    table = np.array(distance_table(rng.random((40, 2)))) * rng.uniform(1, 1.2, (40, 40))
    table[rng.random((40, 40)) < 0.2] = np.inf
    table = table if is_one_way else np.maximum(table, table.T)
    tour = tsp_core.solve(table.clip(max=no_road), seed=1, bound=True)
    assert tour.length == pytest.approx(tsp_core.solve(table, seed=1).length)
    assert tour.lower_bound > 0.9 * tour.length


@pytest.mark.parametrize("algorithm", EVERY)
def test_a_huge_cost_that_cannot_be_avoided_counts_in_full(algorithm):
    table = np.random.default_rng(5).integers(1, 9, (7, 7)).astype(float)
    table[:, 3] = table[5] = 1e12
    tour = tsp_core.solve(table, algorithm=algorithm, seed=1, generations=200)
    assert tour.length == brute_force(table) == tour.history[-1, 3]
