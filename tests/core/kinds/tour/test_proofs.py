"""Proofs of optimality, against brute force, dynamic programming and published optima."""

import math
from dataclasses import replace

import numpy as np
import pytest

import tsp_core
from tests import support
from tests.core.kinds.tour.test_routes import random_case
from tsp_core.engine.algorithm import Best
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.kinds.tour.algorithms.bound import assignment
from tsp_core.kinds.tour.algorithms.proof.search import BranchAndCut
from tsp_core.kinds.tour.loading import load_route
from tsp_core.kinds.tour.proving import proven


def proof_from(problem, tour):
    steps = list(BranchAndCut(problem, tour, lambda: None).run())
    assert steps[-1].is_optimal
    assert all(step.tour is steps[-1].tour for step in steps if step.is_optimal)
    return problem.length(problem.route_of(steps[-1].tour)), max(step.bound for step in steps)


def test_ends_locks_and_one_way_costs_are_honoured():
    improved = 0
    for seed in range(120):
        source, table, constraints = random_case(seed)
        best = support.brute_force(table, **constraints)
        if best == math.inf or len(table) < 5:
            continue
        problem, rng = load_route(source, **constraints).problem, np.random.default_rng(seed)
        tours = np.array([rng.permutation(problem.costs.size) for _ in range(3000)], np.int32)
        scores = problem.score(tours)
        for row in np.flatnonzero(scores[:, 1] == 0)[:1]:
            length, bound = proof_from(problem, tours[row])
            assert length == pytest.approx(best) and bound <= best + 1e-9 * abs(best), seed
            improved += scores[row, 0] > best + 1e-6
    assert improved > 20


@pytest.mark.parametrize("is_one_way", [False, True])
def test_any_tour_is_replaced_by_the_optimum_of_dynamic_programming(is_one_way):
    for seed in range(12):
        table = np.random.default_rng(seed).integers(1, [4, 1000][seed % 2], (15, 15))
        table = (table if is_one_way else table + table.T) * (1 - np.eye(15))
        length, bound = proof_from(load_route(table).problem, np.arange(15, dtype=np.int32))
        assert length == bound == support.held_karp(table)


@pytest.mark.parametrize("scale", [1, 10**6])
def test_a_tour_one_unit_too_long_is_not_called_optimal(scale):
    table = np.round(support.distance_table(support.random_points(60, 3))) * scale
    first = tsp_core.solve(table, seed=1, prove=True)
    a, b, c, d = first.order[:4]
    # Swapping two stops now saves exactly one unit, so the proven tour is too long by that.
    table[a, c] = table[c, a] = table[a, b] + table[c, d] - table[b, d] - 1
    problem = load_route(table).problem
    tour = problem.tour_of(np.array(first.order))
    best = Best.of(tour, problem.score(tour[None])[0])
    claim = replace(first.snapshot, problem=problem, best=best, stopped=Reason.CONVERGED)
    run, bound = proven(claim, None)
    length = problem.length(problem.route_of(run.best.candidate))
    assert run.stopped == Reason.OPTIMAL and bound == length <= first.length - 1


def test_a_cancelled_proof_claims_nothing():
    def poll():
        polls.append(1)
        if len(polls) > 2:
            raise Stop(Reason.INTERRUPTED)

    polls, tour = [], tsp_core.solve(support.random_points(150), seed=1)
    run, _ = proven(tour.snapshot, None, poll)
    assert run.stopped == Reason.CONVERGED and not tour.optimal


def test_a_weak_search_ends_optimal_too():
    points = support.random_points(14)
    tour = tsp_core.solve(points, algorithm="ga", generations=1, seed=1, prove=True)
    assert tour.optimal and tour.length == pytest.approx(tour.lower_bound)
    assert tour.length == pytest.approx(support.held_karp(support.distance_table(points)))


def test_a_proof_is_refused_where_it_cannot_be_given():
    with pytest.raises(tsp_core.InputError, match="up to 2,000 stops"):
        tsp_core.solve(support.random_points(2001), prove=True)
    with pytest.raises(tsp_core.InputError, match="not for a fleet"):
        tsp_core.solve(support.random_points(20), vehicles=2, prove=True)


@support.needs_data
@pytest.mark.parametrize("name", ["gr96", "kroA150", "ftv64"])
def test_published_optima_are_proven(name):
    tour = tsp_core.solve(support.tsplib_file(name), seed=1, generations=0, prove=True)
    assert tour.optimal and tour.length == tour.lower_bound == support.optima()[name]


@pytest.mark.parametrize(
    "rules", [{}, {"start": 0, "end": 1, "locked": [(2, 3)], "forbidden": [(4, 5)]}]
)
def test_breaking_an_assignments_loops_agrees_with_branch_and_cut(monkeypatch, rules):
    monkeypatch.setattr(assignment, "_BRANCHING_FROM", 0)
    proofs = 0
    for seed in range(20):
        table = np.random.default_rng(seed).integers(1, [60, 10**6][seed % 2], (45, 45))
        problem = load_route(table, **rules).problem
        relaxed = assignment.relax(problem.costs, lambda: None)
        start = tsp_core.solve(problem, algorithm="eax", seed=1).snapshot.best.candidate
        best = proof_from(problem, start)[0]
        floor = relaxed.floor / problem.costs.scale
        assert sorted(relaxed.tour) == list(range(problem.costs.size)) and floor <= best
        proofs += floor == best == problem.score(relaxed.tour[None])[0, 0]
    assert proofs >= (10 if rules else 18), (
        "fixed ends leave many equal legs, of which it lists few"
    )


def test_a_large_matrix_has_a_fair_route_however_soon_its_time_is_up():
    table = np.random.default_rng(0).integers(1, 10**6, (600, 600))
    tour = tsp_core.solve(table, seed=1, time=0)
    assert tour.length < tour.problem.listed_length / 20
