import math

import numpy as np
import pytest

import tsp_core
from tsp_core.engine.processes import ScriptError
from tsp_core.engine.registry import find_kind
from tsp_core.engine.run import Run
from tsp_core.kinds.function.callables import RUN_MODES
from tsp_core.kinds.function.gallery import GALLERY
from tsp_core.kinds.function.script import Script

EVERY = list(find_kind("function").algorithms)
SQUARE = [(-5, 5)] * 2
KNOWN = {"Rastrigin": 0, "Ackley": 0, "Rosenbrock": 0, "Schaffer": 0, "Himmelblau": 0, "OneMax": 40}
KNOWN |= {"Three-bar truss": 263.895843, "Pressure vessel": 6059.714335, "x² on 0..31": 961}


@pytest.mark.parametrize("name", KNOWN)
def test_auto_finds_the_published_optima(name):
    assert Run(GALLERY[name], seed=1).finish().history[-1, 3] == pytest.approx(
        KNOWN[name], abs=1e-5
    )


@pytest.mark.parametrize(
    "name", ["Rastrigin", "Himmelblau", "Rosenbrock", "Three-bar truss", "OneMax"]
)
def test_watch_ends_at_the_optimum_in_watchable_time(name):
    config = find_kind("function").presets["Watch"].config
    result = Run(GALLERY[name], config.algorithm, config.settings, seed=1).finish()
    assert result.history[-1, 3] == pytest.approx(KNOWN[name], abs=1e-5) and result.generation < 400


@pytest.mark.parametrize("algorithm", EVERY)
def test_constraints_hold(algorithm):
    options = {"algorithm": algorithm, "seed": 1}
    best = tsp_core.minimize("x^2 + y^2", SQUARE, equalities=[lambda x: x[0] * x[1] - 2], **options)
    assert (
        best.feasible
        and abs(best.x.prod() - 2) <= 1e-8
        and best.value == pytest.approx(4, abs=1e-6)
    )
    steep = tsp_core.minimize("-1e6 x", [(0, 10)], inequalities=["x <= 1"], **options)
    assert 1 - 1e-8 < steep.x[0] <= 1
    hopeless = tsp_core.minimize("x", [(0, 1)], inequalities="x >= 2", **options)
    assert not hopeless.feasible and hopeless.violations == {"x >= 2": pytest.approx(1, abs=1e-3)}


@pytest.mark.parametrize("algorithm", EVERY)
def test_every_call_is_counted_and_within_bounds_and_steps(algorithm):
    seen = []

    def objective(x):
        seen.append(x.copy())
        x -= [9, 2.4, 0.37, 0]  # changing the argument must do no harm
        return x @ x

    bounds = [(-1, 1), (0, 8, 1), (0, 1, 0.25), (3, 3)]
    best = tsp_core.minimize(
        objective, bounds, equalities="x1 + x3 = 1", algorithm=algorithm, evaluations=3001, seed=2
    )
    points = np.array(seen)
    assert len(seen) == best.evaluations == 3001 and np.abs(points[:, 0]).max() <= 1
    assert set(points[:, 1]) <= set(range(9)) and set(points[:, 2] * 4) <= set(range(5))
    assert set(points[:, 3]) == {3} and best.value == objective(best.x.copy())


@pytest.mark.parametrize("algorithm", EVERY)
def test_undefined_values_rank_last_and_starts_are_used(algorithm):
    best = tsp_core.minimize("sqrt(x)", [(-1, 1)], algorithm=algorithm, seed=1)
    assert 0 <= best.value < 0.05 and best.undefined > 0
    needle = tsp_core.minimize(
        "sign(|x - 0.123|)", [(-9, 9)], x0=[0.123], algorithm=algorithm, generations=2
    )
    assert needle.value == 0


def test_a_fixed_penalty_lets_the_population_leave_the_feasible_region():
    problem = tsp_core.kinds.function.loading.load_function(
        "-1e6 x", [(0, 10)], inequalities="x <= 1"
    )
    run = Run(problem, "ga", {"constraints": "penalty"}, seed=1)
    run.finish()
    result = run.snapshot(with_population=True)
    assert np.median(result.population) > 9 and result.best.violation == 0


def test_equalities_on_a_grid_come_as_near_as_it_allows():
    exact = tsp_core.minimize("x", [(0, 1, 0.1)] * 1, equalities="3x = 0.9")
    assert exact.feasible and exact.x[0] == 0.3
    near = tsp_core.minimize("x - y", [(0, 1, 0.1)] * 2, equalities="x + y = 0.53")
    assert not near.feasible and list(near.x) == [0, 0.5]


@pytest.mark.parametrize("mode", RUN_MODES)
def test_run_modes_give_one_result(mode):
    options = {"algorithm": "de", "generations": 3, "seed": 1}
    best = tsp_core.minimize(lambda x: (x**2).sum(axis=-1), SQUARE, mode=mode, **options)
    assert best.value == pytest.approx(tsp_core.minimize("x^2 + y^2", SQUARE, **options).value)


def test_maximising_with_a_target_and_one_argument_per_variable():
    best = tsp_core.minimize(
        lambda a, b: 3 - a * a - b * b, SQUARE, maximize=True, target=2.99, seed=1
    )
    assert best.stopped == "target" and 2.99 <= best.value <= 3


def test_an_exception_keeps_the_best_so_far():
    values = []

    def objective(x):
        if len(values) == 77:
            raise ZeroDivisionError("mine")
        values.append(math.hypot(*x))
        return values[-1]

    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        tsp_core.minimize(objective, SQUARE, algorithm="ga", seed=1)
    assert caught.value.best.value == min(values)


def test_a_script_runs_in_another_process_and_its_error_is_named(write):
    path = write(
        "import os\ndef pid(x):\n    return os.getpid()\ndef bad(x):\n    return x[5]\n", "mine.py"
    )
    assert (
        tsp_core.minimize(Script(path, "pid"), SQUARE, evaluations=3).value
        != __import__("os").getpid()
    )
    with pytest.raises(ScriptError, match=r"mine.py, line 5 \(return x\[5\]\): IndexError"):
        tsp_core.minimize(Script(path, "bad"), SQUARE)


@pytest.mark.parametrize(
    ("objective", "bounds", "message"),
    [
        ("x + y", [(0, 1), (2, 1)], "lower bound of y"),
        ("x + y", [(0, 1)], "bounds for 1 variables"),
        ("xy", {"x": (0, 1), "y": (0, 1)}, r"write x\*y"),
        ("x", [(0, math.inf)], "finite"),
        ("x", [(0, 1, 0)], "step of x"),
        ("log(-1 - x^2)", [(0, 1)], "no finite value"),
        (lambda x: None, [(0, 1)], "must give a number"),
        (lambda x: x, SQUARE, "one number"),
    ],
)
def test_bad_problems_are_explained(objective, bounds, message):
    with pytest.raises(tsp_core.InputError, match=message):
        tsp_core.minimize(objective, bounds, evaluations=100)


def test_the_front_of_zdt1_is_found():
    front = Run(GALLERY["ZDT1"], "nsga2", seed=1).finish().front
    first, second = GALLERY["ZDT1"].values_in(front.scores).T
    assert (
        np.abs(second - (1 - np.sqrt(first))).mean() < 0.01 and np.diff(np.sort(first)).max() < 0.06
    )


def test_a_front_honours_goals_and_constraints():
    front = tsp_core.minimize(
        ["x", "y"], SQUARE, maximize=[True, False], equalities="x^2 + y^2 = 4", seed=1
    )
    assert front.feasible and len(front.x) > 50 and np.array_equal(front.values, front.x)
    assert np.hypot(*front.x.T) == pytest.approx(2) and (front.x * [1, -1] > -0.2).all()
    assert (np.diff(front.values, axis=0) > 0).all()
