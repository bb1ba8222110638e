"""The particle swarm and the ant colony against their update rules and known optima."""

import numpy as np
import pytest

import tsp_core
from tests.support import distance_table, held_karp, random_points, random_problem
from tsp_core.engine.run import Run
from tsp_core.kinds.function.loading import load_function


@pytest.mark.parametrize("topology", ["global", "ring"])
def test_a_swarm_finds_the_bottom_of_a_bowl_by_itself(topology):
    settings = {"topology": topology, "polish": False}
    assert (
        tsp_core.minimize(
            "sum((x[i] - 1)^2)", [(-9, 9)] * 5, algorithm="pso", settings=settings, seed=1
        ).value
        < 1e-5
    )


def test_the_velocity_shown_is_the_last_move():
    run = Run(
        load_function("x^2 + y^2", [(-5, 5)] * 2), "pso", {"cognitive": 0, "social": 0}, seed=1
    )
    run.advance()
    before = run.snapshot(with_population=True)
    run.advance()
    after = run.snapshot(with_population=True)
    assert after.population - before.population == pytest.approx(after.markings["velocities"])
    assert after.markings["velocities"] == pytest.approx(0.73 * before.markings["velocities"])


def test_pheromone_evaporates_and_is_laid_on_the_best_tour():
    run = Run(random_problem(60), "aco", {"evaporation": 0.25}, seed=1)
    run.advance()
    first = run.snapshot(with_population=True)
    best = first.population[first.population_scores[:, 0].argmin()]
    legs = set(map(frozenset, zip(best.tolist(), np.roll(best, 1).tolist(), strict=True)))
    run.advance()
    run.close()
    marks = run.snapshot().markings
    assert marks["pheromone"].tolist() == [
        1 if frozenset(leg) in legs else 0.75 for leg in marks["legs"].tolist()
    ]


def test_ants_learn():
    def length(points, **settings):
        return tsp_core.solve(points, algorithm="aco", settings=settings, seed=1).length

    assert length(random_points(13)) == pytest.approx(held_karp(distance_table(random_points(13))))
    points = random_points(80)
    assert length(points) < 1.04 * tsp_core.solve(points).length < 0.85 * length(points, alpha=0)
