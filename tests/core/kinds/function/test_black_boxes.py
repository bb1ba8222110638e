import csv
import itertools
import json
import math
import subprocess
import sys
import threading

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

import tsp_core
from tsp_core import Bits, Choice, Command, InputError, Integer, Permutation, Real
from tsp_core.engine.registry import find_kind
from tsp_core.kinds.function.algorithms.forecast import log_expected_improvement
from tsp_core.kinds.function.algorithms.gaussian_process import GaussianProcess, Shape
from tsp_core.kinds.function.script import Script

MIXED = {
    "lr": Real(1e-6, 1, log=True),
    "layers": Integer(1, 8),
    "act": Choice("relu", "tanh", None),
}
SQUARE = {"a": (-1, 1), "b": (-1, 1)}
PROGRAM = """import json, os, sys, time
a, b = map(float, sys.argv[1:3])
open("calls.txt", "a").write(f"{a} {b}\\n")
print("starting")
"""


def loss(lr, layers, act):
    return (math.log10(lr) + 3) ** 2 + (layers - 3) ** 2 / 4 + (act != "tanh")


def conflicts(queens):
    return sum(
        abs(queens[i] - queens[j]) == j - i
        for i, j in itertools.combinations(range(len(queens)), 2)
    )


def program(write, ending):
    path = write(PROGRAM + ending, "sim.py")
    return Command(f'"{sys.executable}" -S sim.py {{a}} {{b}}', path.parent)


def test_few_calls_find_a_mixed_optimum():
    best = tsp_core.minimize(loss, MIXED, evaluations=50, seed=1)
    assert best.params == {"lr": pytest.approx(1e-3, rel=0.1), "layers": 3, "act": "tanh"}
    assert len(best.trials) == best.evaluations == 50 and best.value == loss(**best.params)


@pytest.mark.parametrize("algorithm", find_kind("function").algorithms)
def test_every_algorithm_hands_over_each_type_and_pays_once(algorithm):
    calls = []

    def objective(params):
        assert 1e-6 <= params["lr"] <= 1 and type(params["layers"]) is int
        assert sorted(params["order"]) == [0, 1, 2, 3] and set(params["bits"]) <= {0, 1}
        calls.append(repr(params))
        return loss(*list(params.values())[:3]) + params["order"][0] + params["bits"].sum()

    space = MIXED | {"order": Permutation(4), "bits": Bits(3)}
    best = tsp_core.minimize(objective, space, algorithm=algorithm, evaluations=600, seed=1)
    assert len(set(calls)) == len(calls) == best.evaluations and best.value == objective(
        best.params
    )


@pytest.mark.parametrize("algorithm", find_kind("ordering").algorithms)
def test_eight_queens(algorithm):
    best = tsp_core.minimize(
        conflicts, {"queens": Permutation(8)}, algorithm=algorithm, target=0, seed=1
    )
    assert conflicts(best.params["queens"]) == best.value == 0


def test_an_algorithm_that_cannot_order_names_those_that_can():
    with pytest.raises(InputError, match="for a permutation. Choose from: auto, ga"):
        tsp_core.minimize(conflicts, {"queens": Permutation(8)}, algorithm="cmaes")


def test_a_knapsack_written_with_lists_equals_brute_force():
    weights, values = np.random.default_rng(0).integers(1, 30, (2, 14))
    lists = f"w = {weights.tolist()}", f"v = {values.tolist()}"
    best = tsp_core.minimize(
        "sum(v[i]*x[i])",
        {"x": Bits(14)},
        inequalities=[*lists, "sum(w[i]*x[i]) <= 70"],
        maximize=True,
        seed=1,
    )
    every = np.array(list(itertools.product([0, 1], repeat=14)))
    assert best.value == (every @ values)[every @ weights <= 70].max()


def test_a_small_space_ends_a_large_budget():
    best = tsp_core.minimize(lambda x: x.sum(), {"x": Bits(3)}, algorithm="ga", evaluations=1000)
    assert best.evaluations == 8 and best.value == 0


def test_one_call_gives_objectives_and_constraints():
    calls = []

    def model(a, b):
        calls.append((a, b))
        return {
            "mass": (a - 0.5) ** 2 + b * b,
            "cost": (a + 0.5) ** 2 + b * b,
            "stress": 1 - a,
            "file": "x",
        }

    options = {"objectives": ["mass", "cost"], "inequalities": "stress <= 1", "evaluations": 50}
    front = tsp_core.minimize(model, SQUARE, **options, seed=1)
    assert len(calls) == 50 and len(front.x) > 20 and front.x[:, 0].min() >= 0
    assert np.median(np.abs(front.x[:, 1])) < 0.02 and front.trials[0].outputs.keys() == {
        "mass",
        "cost",
        "stress",
    }
    with pytest.raises(InputError, match='"mass", "cost" and "stress". Name the objectives'):
        tsp_core.minimize(model, SQUARE)
    with pytest.raises(InputError, match='"weight" is none of those'):
        tsp_core.minimize(model, SQUARE, objectives="weight")


def test_named_errors_fail_a_trial_and_the_region_is_avoided():
    def objective(a, b):
        return math.sqrt(b) and (a - 0.3) ** 2 + (b - 0.4) ** 2

    best = tsp_core.minimize(objective, SQUARE, catch=(ValueError,), evaluations=60, seed=1)
    failures = [each.failure for each in best.trials if each.failure]
    assert best.value < 1e-4 and 0 < len(failures) < 15 and failures[0].startswith("ValueError: ")
    with pytest.raises(ValueError, match="domain|nonnegative"):
        tsp_core.minimize(objective, SQUARE, catch=KeyError, evaluations=60)
    with pytest.raises(InputError, match="first 10 calls all failed. ZeroDivisionError"):
        tsp_core.minimize(lambda x: 1 / 0, SQUARE, catch=ZeroDivisionError)


@pytest.mark.parametrize("calls", [100, 3000])
def test_noise_is_noticed_and_the_value_is_honest(calls):
    rng, seen = np.random.default_rng(0), []

    def objective(x):
        seen.append(x)
        return x @ x + rng.normal(0, 0.05)

    best = tsp_core.minimize(objective, [(-2, 3)] * 3, evaluations=calls, seed=1)
    luckiest = min(each.outputs["value"] for each in best.trials)
    assert (
        best.x @ best.x < 0.03
        and abs(best.value - best.x @ best.x) < 0.08
        and best.value > luckiest
    )
    assert len(np.unique(np.round(seen, 4), axis=0)) > 0.9 * calls


def test_calls_run_side_by_side_and_a_callback_can_end_the_search():
    meeting, generations = threading.Barrier(3, timeout=20), []

    def callback(snapshot):
        generations.append(snapshot.generation)
        return snapshot.generation == 1

    best = tsp_core.minimize(
        lambda x: meeting.wait(), SQUARE, workers=3, evaluations=60, callback=callback
    )
    assert generations == [0, 1] and best.evaluations == 6 and best.stopped == "interrupted"


def test_a_program_that_crashes_hangs_or_babbles_gives_failed_trials(write):
    ending = """if a > 0.7: sys.exit("diverged")
if a < -0.8: time.sleep(60)
print("oops" if b > 0.7 else json.dumps({"loss": a * a + b * b, "steps": 3}))"""
    starts = [[0.9, 0], [-0.9, 0], [0, 0.9]]
    best = tsp_core.minimize(
        program(write, ending),
        SQUARE,
        call_timeout=1.5,
        evaluations=25,
        x0=starts,
        seed=1,
        workers=2,
    )
    failures = " ".join(each.failure for each in best.trials)
    assert all(each in failures for each in ("status 1. diverged", "longer than 1.5 s", '"oops"'))
    assert best.value < 0.01


def test_values_reach_a_program_as_they_are_and_never_a_shell(write, tmp_path):
    write("import sys; print(len(sys.argv[1]) + len(sys.argv))", "sim.py")
    command = Command(f'"{sys.executable}" -S sim.py --name={{word}} {{order}} > out', tmp_path)
    best = tsp_core.minimize(
        command, {"word": Choice("a b; touch x", "$(id)"), "order": Permutation(2)}
    )
    assert best.value == len("--name=$(id)") + 6 and not (tmp_path / "out").exists()
    with pytest.raises(InputError, match='Cannot run "no-such-program"'):
        tsp_core.minimize(Command("no-such-program {a}"), SQUARE)


def test_a_python_file_that_dies_or_hangs_is_started_again(write):
    text = "import os, time\ndef f(a, b):\n    if a > 0.8: os._exit(3)\n"
    text += "    time.sleep(60 * (a < -0.9))\n    return a * a"
    options = {"x0": [[0.9, 0], [-1, 0]], "call_timeout": 1, "evaluations": 12, "seed": 1}
    best = tsp_core.minimize(Script(write(text, "model.py"), "f"), SQUARE, **options)
    assert {each.failure for each in best.trials} == {
        "",
        "It took longer than 1 s.",
        "The process that ran the function has ended.",
    }


def test_after_a_kill_the_same_command_repeats_no_call(write, tmp_path):
    ending = (
        'if len(open("calls.txt").readlines()) == 9: os.kill(os.getppid(), 9)\nprint(a * a + b)'
    )
    words = [
        sys.executable,
        "-m",
        "tsp_studio",
        "optimize",
        "--command",
        program(write, ending).template,
    ]
    words += [
        "--var",
        "a=-1:1",
        "--var",
        "b=1e-3:1:log",
        "--evaluations",
        "16",
        "--trials",
        "t.csv",
        "--json",
    ]
    assert subprocess.run(words, cwd=tmp_path).returncode == -9
    with (tmp_path / "t.csv").open("a") as file:
        file.write("9,0.12")
    assert json.loads(subprocess.check_output(words, cwd=tmp_path))["evaluations"] == 16
    calls = (tmp_path / "calls.txt").read_text().splitlines()
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert len(set(calls)) == len(calls) == 17 and [int(row["trial"]) for row in rows] == [
        *range(1, 17)
    ]


def test_a_file_of_trials_keeps_every_type_and_refuses_another_problem(tmp_path):
    space = MIXED | {"order": Permutation(3), "sign": Choice("-", "=1"), "size": Choice(16, 32.5)}
    options = {"trials": tmp_path / "t.csv", "evaluations": 12}
    first = tsp_core.minimize(lambda lr: lr, space, **options)
    again = tsp_core.minimize(lambda lr: 1 / 0, space, **options)
    assert repr([each.params for each in again.trials]) == repr(
        [each.params for each in first.trials]
    )
    with pytest.raises(InputError, match="does not hold trials of this problem"):
        tsp_core.minimize(loss, MIXED, **options)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("if(x > 1, 10, 20) + if(x < 0, sqrt(x - 9), 3)", 13),
        ("x if x < 1 else 5 if x == 2 else 6", 5),
        ("(1 < x <= 2) + (x != 2) + 2(x >= 2) + 4(x > 5 or x = 2 and x > 0)", 7),
        ("w = [12, 7, 11]; sum(w[i]*x) + w[2]", 67),
        ("ｍａｘ（ｘ，３）＋１．５", 4.5),
    ],
)
def test_conditions_lists_and_wide_punctuation(formula, value):
    assert tsp_core.minimize(formula, {"x": (2, 2)}).value == value


def test_the_models_slopes_and_expected_improvement_equal_their_definitions():
    rng = np.random.default_rng(0)
    features, values, owners = rng.random((20, 3)), rng.random(20), np.array([0, 1, 1])

    def model(logs):
        return GaussianProcess(features, values, owners, Shape(logs, 0.1))

    logs = np.array([-1.0, 0.2, -3.0])
    assert model(logs)._gradient() == pytest.approx(
        approx_fprime(logs, lambda own: model(own)._misfit()), rel=1e-4
    )
    z = np.linspace(-5, 5, 21)
    assert log_expected_improvement(0, -2 * z, 2.0) == pytest.approx(
        np.log(2 * (norm.pdf(z) + z * norm.cdf(z)))
    )


def test_trials_of_another_objective_are_not_taken_up_or_overwritten(write, tmp_path):
    space, options = {"a": (0, 1), "b": (0, 1)}, {"trials": tmp_path / "t.csv", "evaluations": 3}
    first = program(write, "print(a + b)")
    with pytest.raises(InputError, match="is the input file"):
        tsp_core.minimize(first, space, **options).save(options["trials"])
    other = tsp_core.Command(f"{first.template} 4", first.folder)
    with pytest.raises(InputError, match="line 2: this trial is of another objective"):
        tsp_core.minimize(other, space, **options)


@pytest.mark.parametrize(
    ("text", "values"),
    [("3.9,3.10,3.11", {"3.9", "3.10", "3.11"}), ("0.10,0.25,0.50", {0.1, 0.25, 0.5})],
)
def test_versions_stay_words_and_decimals_numbers(text, values):
    best = tsp_core.minimize(lambda c: 0, {"c": text}, evaluations=9)
    assert {each.params["c"] for each in best.trials} == values
