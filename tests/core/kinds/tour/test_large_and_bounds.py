import math

import numpy as np
import pytest

import tsp_core
from tests import support
from tests.core.kinds.tour.test_routes import random_case
from tsp_core.engine.run import Run
from tsp_core.kinds.tour.algorithms.auto import rounds, search
from tsp_core.kinds.tour.algorithms.bound.ascent import alpha_nearest, lower_bounds
from tsp_core.kinds.tour.algorithms.eax.population import Population
from tsp_core.kinds.tour.generators import clustered_cities
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.loading import load_route
from tsp_core.kinds.tour.neighbours import nearest_neighbours


def test_neighbours_equal_those_of_a_full_sort():
    costs = Graph(load_route(clustered_cities(700, np.random.default_rng(0))).problem).costs
    offsets = costs.points[None, :, :2] - costs.points[:, None, :2]
    gaps = np.linalg.norm(offsets, axis=2) + np.diag(np.full(700, np.inf))
    assert np.array_equal(nearest_neighbours(costs, 8).nodes, gaps.argsort(axis=1)[:, :8])
    rightwards = np.where(offsets[..., 0] > np.abs(offsets[..., 1]), gaps, np.inf)
    for listed, row in zip(
        nearest_neighbours(costs, 8, around=True).nodes, rightwards, strict=True
    ):
        assert row.argmin() in listed or row.min() == np.inf


@pytest.mark.parametrize(
    "constraints", [{}, {"start": 3, "end": 9, "locked": [(5, 700)], "forbidden": [(1, 2)]}]
)
def test_regions_improve_a_long_tour_and_keep_its_constraints(monkeypatch, constraints):
    points = support.random_points(1500)
    whole = tsp_core.solve(points, seed=1, generations=80, **constraints)
    monkeypatch.setattr(search, "_REGIONS_FROM", 1000)
    monkeypatch.setattr(search, "_PASSES", ((700, 2), (300, 16), (500, 16), (500, 16)) * 9)
    tours = [
        tsp_core.solve(points, seed=1, generations=16, threads=n, **constraints) for n in (1, 2)
    ]
    assert tours[0].order == tours[1].order and sorted(tours[0].order) == list(range(1500))
    assert tours[0].length < min(1.06 * whole.length, tours[0].history[2, 3])


@pytest.mark.parametrize("one_way", [False, True])
def test_combined_children_are_tours_of_the_length_that_is_claimed(one_way):
    rng = np.random.default_rng(0)
    source = rng.integers(1, 1000, (300, 300)) if one_way else support.random_points(3000)
    run = Run(load_route(source, start=0, end=1, locked=[(5, 200)]).problem, seed=1)
    context = run.context
    graph = Graph(context.problem)
    local_search = rounds.new_local_search(graph, context)
    population = Population(graph.costs, local_search.near, local_search.first_tours(context, 12))
    for generation in range(30):
        population.uses_blocks, before = generation > 15, population.lengths.copy()
        assert sum(population.generation(context, children=3, batches=10)) <= 12 * 30
        assert (np.sort(population.tours(), axis=1) == np.arange(graph.size)).all()
        assert (graph.lengths(population.tours()) == population.lengths).all() and (
            population.lengths <= before
        ).all()
        assert generation > 0 or population.improved > 0.1, "more than one brood in ten bears fruit"
    context.pool.shut_down()


def test_a_long_tour_gets_its_population_over_several_generations(monkeypatch):
    points = support.random_points(600)
    best = tsp_core.solve(points, seed=1)
    monkeypatch.setattr(search, "_LONG_FROM", 500)
    monkeypatch.setattr(rounds, "_BATCHES_FROM", 500)
    monkeypatch.setattr(rounds, "_NODES_PER_OFFSPRING_BATCH", 200)
    tours = [tsp_core.solve(points, seed=1, threads=threads) for threads in (1, 2)]
    assert tours[0].order == tours[1].order and tours[0].length < 1.002 * best.length
    assert tours[0].history[:5, 2].tolist() == [0, 2, 12, 22, 32]


def test_the_bound_never_exceeds_brute_force_and_often_proves_it():
    proofs = 0
    for seed in range(90):
        source, table, constraints = random_case(seed)
        best = support.brute_force(table, **constraints)
        if best < math.inf:
            bound = max(lower_bounds(load_route(source, **constraints).problem))
            assert bound <= best * (1 + 1e-12)
            proofs += bound >= best * (1 - 1e-9)
    assert proofs > 30


def test_the_bound_holds_for_edges_beyond_the_neighbour_lists():
    rng = np.random.default_rng(3)
    tour = tsp_core.solve(
        np.repeat(rng.random((6, 2)) * 1e4, 25, axis=0) + rng.random((150, 2)), seed=1, bound=True
    )
    assert 0.9 * tour.length < tour.lower_bound <= tour.length
    assert max(lower_bounds(tour.problem)) <= tour.length


@support.needs_data
def test_the_bound_never_exceeds_a_published_optimum():
    for name, optimum in support.optima().items():
        problem = load_route(support.tsplib_file(name)).problem if name != "linhp318" else None
        if problem is not None and len(problem) <= 450:
            bound = next(lower_bounds(problem))
            assert bound <= optimum, name


@support.needs_data
def test_five_alpha_candidates_hold_nearly_every_optimal_edge():
    problem = load_route(support.tsplib_file("pr1002")).problem
    graph = Graph(problem)
    tour = graph.from_problem(
        tsp_core.kinds.tour.api.initial_tours(problem, support.TSPLIB / "pr1002.opt.tour")[0]
    )
    listed = alpha_nearest(graph.costs, 5, lambda: None).nodes
    assert (listed[tour] == np.roll(tour, 1)[:, None]).any(axis=1).mean() > 0.985
