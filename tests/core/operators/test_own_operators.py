"""Operators that users write, as functions and in files."""

import numpy as np
import pytest

import tsp_core
from tests.support import CYCLE_CROSSOVER, EIGHT_CITIES, random_problem
from tsp_core.engine.config import RunConfig
from tsp_core.engine.jobs import Job
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.session.file import File
from tsp_core.session.project import parse_project
from tsp_core.session.session import Session


def solve(**settings):
    return tsp_core.solve(EIGHT_CITIES, algorithm="ga", settings=settings, generations=30, seed=1)


def test_a_file_and_its_function_give_the_same_run(write):
    exec(CYCLE_CROSSOVER, names := {})
    direct, from_file = (
        solve(crossover=names["cycle"]),
        solve(crossover=f"{write(CYCLE_CROSSOVER, 'my ops.py')}:cycle"),
    )
    assert np.array_equal(direct.history[:, 2:], from_file.history[:, 2:])
    assert not np.array_equal(direct.history[:, 2:], solve().history[:, 2:])


def test_a_seed_repeats_a_file_that_ignores_its_generator(write):
    code = "import random\ndef shuffle(genes, rng):\n    random.shuffle(genes)"
    first, second = (solve(mutation=f"{write(code, 'm.py')}:shuffle") for _ in range(2))
    assert np.array_equal(first.history[:, 2:], second.history[:, 2:])


def test_a_selection_gets_values_of_which_lower_is_better():
    settings = {
        "selection": lambda values, count, rng: [values.argmin()] * count,
        "mutation_rate": 0,
    }
    best = tsp_core.minimize(
        "x", [(0, 9)], maximize=True, algorithm="ga", settings=settings, generations=1
    )
    assert best.history[1, 4] == pytest.approx(best.history[0, 3])


def test_operators_get_bits_and_real_genes_as_they_are():
    def set_one(genes, rng):
        genes[rng.choice(np.flatnonzero(genes == genes.min()))] = 1

    options = {"algorithm": "ga", "generations": 12, "seed": 1, "maximize": True}
    settings = {"mutation": set_one, "mutation_rate": 1, "crossover": lambda a, b, rng: a | b}
    assert (
        tsp_core.minimize(
            lambda b: b.sum(), {"b": tsp_core.Bits(200)}, settings=settings, **options
        ).value
        == 200
    )
    settings = {"representation": "real", "crossover": lambda a, b, rng: a + b + 1}
    assert tsp_core.minimize("x + y", [(0, 9)] * 2, settings=settings, **options).value == 18


@pytest.mark.parametrize(
    ("role", "body", "message"),
    [
        (
            "crossover",
            "return [4 if x == 7 else x for x in a]",
            r"city 4 twice, city 7 missing.\na: .*\nb: .*\nchild: ",
        ),
        ("crossover", "pass", "`return` were missing"),
        ("crossover", "return a, b", "one list of 8 numbers"),
        ("crossover", "return a + 0.5", '".\\.5" is no city'),
        ("crossover", "x = 1\n    return a[9]", r"own.py, line 3 \(return a\[9\]\): IndexError"),
        ("crossover", "return a +", "own.py, line 2: this is not valid Python"),
        ("crossover", "import os; os._exit(1)", "has ended"),
        ("crossover", "while True: a = b", "own.py, line 2 .*Does a loop never end"),
        ("selection", "return [-1] * b", "must return 60 indices from 0 to 59"),
    ],
)
def test_a_fault_is_explained(write, role, body, message):
    path = write(f"def own(a, b, rng):\n    {body}\n", "own.py")
    with pytest.raises(tsp_core.InputError, match=message):
        solve(**{role: f"{path}:own"})


def test_a_comparison_names_the_file_and_notices_an_edit(write, tmp_path):
    path, store = write(CYCLE_CROSSOVER, "my ops.py"), tmp_path / "runs"
    options = {"runs": 2, "generations": 30, "seed": 1, "store": store}
    found = tsp_core.compare(EIGHT_CITIES, [f"ga crossover={path}:cycle,pmx"], **options)
    assert [each.label for each in found.summary] == [
        "ga crossover=my ops.py:cycle",
        "ga crossover=pmx",
    ]
    assert found.runs[0].value == pytest.approx(solve(crossover=f"{path}:cycle").length)
    path.write_text(CYCLE_CROSSOVER + "\n# edited")
    with pytest.raises(tsp_core.InputError, match="something other"):
        tsp_core.compare(EIGHT_CITIES, [f"ga crossover={path}:cycle,pmx"], **options)


def test_a_project_runs_no_operator_unasked(write, tmp_path):
    path = write(f"open({str(tmp_path / 'ran')!r}, 'w')\n{CYCLE_CROSSOVER}", "own.py")
    config = RunConfig("ga", {"crossover": f"{path}:cycle"}, Limits(3))
    first, second, asked = Session(random_problem(9)), Session(random_problem(9)), []
    first.edit_config(config)
    first.file.saver(first.document, tmp_path / "p")()
    second.open_project(parse_project((tmp_path / "p").read_bytes()), File())
    second.ask_consent = asked.append
    second.play()
    run = Run(second.problem, "ga", config.settings)
    assert asked == [path] and not (tmp_path / "ran").exists() and not second.player.has_run
    assert run.job == Job("route", "ga")  # so the process that compiles does not run it either
    second.ask_consent = lambda path: True
    second.play()
    second.player.wait()
    second.player.shut_down()
    assert second.snapshot.generation == 3 and (tmp_path / "ran").exists()
