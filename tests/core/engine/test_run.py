import time

import numpy as np
import pytest

import tsp_core
from tests.support import EIGHT_CITIES, random_points, random_problem
from tsp_core.engine.history import History
from tsp_core.engine.registry import find_kind
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.jit.decorators import compiler_clock
from tsp_core.kinds.tour.stops import Stops


@pytest.mark.parametrize(
    ("limit", "value", "holds"),
    [
        ("generations", 7, lambda tour: tour.generations == 7),
        ("evaluations", 1234, lambda tour: tour.evaluations == 1234),
        ("target", 15_000, lambda tour: tour.length <= 15_000 < tour.history[-2, 3]),
        ("time", 0.02, lambda tour: tour.seconds >= 0.02),
        ("stagnation", 9, lambda tour: len(set(tour.history[-10:, 3])) == 1),
    ],
)
def test_each_limit_stops_the_run_and_is_named(limit, value, holds):
    tour = tsp_core.solve(random_points(50), algorithm="ga", seed=2, **{limit: value})
    assert tour.stopped == limit
    assert holds(tour)


@pytest.mark.parametrize("algorithm", find_kind("route").algorithms)
@pytest.mark.parametrize("target", [None, 1.0])
def test_a_run_without_a_budget_ends_by_itself(algorithm, target):
    tour = tsp_core.solve(random_points(25), algorithm=algorithm, target=target, seed=1)
    assert tour.stopped in ("converged", "optimal")


def test_the_reported_seed_repeats_the_run():
    first = tsp_core.solve(random_points(40), algorithm="ga", generations=20)
    again = tsp_core.solve(random_points(40), algorithm="ga", generations=20, seed=first.seed)
    assert again.order == first.order


@pytest.mark.parametrize("algorithm", find_kind("route").algorithms)
def test_editing_cities_repairs_the_population_and_carries_on(algorithm):
    problem = random_problem(40)
    run = Run(problem, algorithm, limits=Limits(generations=150), seed=1)
    before = run.finish().best.value
    stops = problem.stops.only(np.arange(2, 40)).plus(Stops.at([(500, 500)]))
    edited = problem.with_stops(stops.moved(np.array([0]), stops.points[:1] + 1))
    run.change_problem(edited, "Edit")
    assert run.snapshot().best.value < before + 1000
    run.change_limits(Limits(generations=152))
    result = run.finish()
    assert sorted(result.best.candidate) == list(range(39))
    assert [(change.generation, change.description) for change in result.changes] == [(150, "Edit")]


def test_history_is_thinned_past_its_cap():
    history = History(max_rows=1000)
    for generation in range(50_000):
        history.append((generation, 0, 0, 0, 0, 0))
    generations = history.rows[:, 0]
    assert len(generations) <= 1000 and (np.diff(generations) > 0).all()
    assert list(generations[:3]) == [0, 1, 2] and generations[-1] == 49_999


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithm": "magic"}, "Choose from: auto"),
        ({"algorithm": "ga", "settings": {"size": 3}}, 'no setting "size"'),
        ({"algorithm": "ga", "settings": {"mutation_rate": 2}}, "from 0 to 1"),
        ({"algorithm": "ga", "settings": {"population": 2.5}}, "whole number"),
        ({"time": float("nan")}, "time must be"),
        ({"seed": -1}, "seed must be"),
        ({"initial": [0, 0, 1]}, "each index"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    with pytest.raises(tsp_core.InputError, match=message):
        tsp_core.solve(EIGHT_CITIES, **arguments)


@pytest.mark.parametrize(
    "cities", [[], [[1, 2, 3]], [[1, np.nan]], [["a", "b"]], None, [[1], [1, 2]]]
)
def test_bad_cities_are_refused(cities):
    with pytest.raises(tsp_core.InputError):
        tsp_core.solve(cities)


def test_time_spent_compiling_on_another_thread_never_turns_the_clock_back():
    run = Run(random_problem(30), "ga", seed=1)
    compiler_clock.on_start(None)
    time.sleep(0.3)
    run.on_poll = lambda: compiler_clock.busy and compiler_clock.on_end(None)
    run.advance()
    assert run.seconds > 0 and not compiler_clock.busy
