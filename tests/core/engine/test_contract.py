"""What every algorithm in the registry must do."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from tests.fleets import random_fleet
from tests.support import random_problem
from tsp_core.engine.formulas.operations import ARITY
from tsp_core.engine.history import BEST
from tsp_core.engine.registry import find_algorithm, find_kind, kind_names
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits, Reason, Stop
from tsp_core.kinds.function.gallery import GALLERY
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.regression.gallery import FIT_EXAMPLES

PROBLEMS = {
    "route": lambda: random_problem(150),
    "fleet": lambda: random_fleet(90, seed=1),
    "function": lambda: GALLERY["Pressure vessel"],
    "front": lambda: GALLERY["Two-bar truss: volume and stress"],
    "bits": lambda: load_function("sum(sin(i)*b[i]*b[i+1] + cos(3*i)*b[i])", {"b": "bits(40)"}),
    "fit": FIT_EXAMPLES["Noisy wave"],
    "ordering": lambda: load_function("sum(sin(i*q[i]))", {"q": "permutation(12)"}),
    "model": lambda: replace(FIT_EXAMPLES["Noisy wave"](), model="a*sin(b*x + c) + d*x"),
}
VALIDITY = {
    "ordering": lambda problem, rows: (np.sort(problem.space.values(rows)) == np.arange(12)).all(),
    "model": lambda problem, rows: np.isfinite(rows).all(),
    "fleet": lambda problem, rows: np.array_equal(
        problem.score(rows)[:, 1], (rows[:, problem.customers] < 0).sum(axis=1)
    ),
    "route": lambda problem, rows: (np.sort(rows) == np.arange(len(problem))).all(),
    "function": lambda problem, rows: np.array_equal(problem.snapped(rows), rows),
    "bits": lambda problem, rows: np.isin(rows, [0, 1]).all(),
    "front": lambda problem, rows: np.array_equal(problem.snapped(rows), rows),
    "fit": lambda problem, rows: (
        (1 - ARITY[rows[:, ::2].astype(int)]).sum(1, where=rows[:, ::2] > 0) == 1
    ).all(),
}
EVERY = [(kind, name) for kind in kind_names() for name in find_kind(kind).algorithms]
pytestmark = pytest.mark.parametrize(("kind", "name"), EVERY)


def new_run(kind, name, settings=None, threads=2, seed=3, **limits):
    return Run(
        PROBLEMS[kind](), name, settings, Limits(**limits or {"generations": 8}), seed, threads
    )


def variations(kind, name):
    yield {}
    for key, spec in find_algorithm(kind, name).settings_type.specs().items():
        values = spec.choices or spec.slider or ([True, False] if spec.type is bool else [])
        if key == "tries" and kind != "route":  # each is a call from Python, and many add nothing
            values = [1, 20]
        yield from ({key: value} for value in values)


def test_candidates_are_valid_and_scores_true_under_every_setting(kind, name):
    for settings in variations(kind, name):
        run = new_run(kind, name, settings, generations=3)
        run.finish()
        result, problem = run.snapshot(with_population=True), run.context.problem
        assert VALIDITY[kind](problem, np.vstack([result.population, result.best.candidate]))
        assert problem.score(result.best.candidate[None])[0, 0] == pytest.approx(result.best.value)


def test_one_seed_gives_one_result_on_any_number_of_threads(kind, name):
    first, second, other = (
        new_run(kind, name, threads=threads, seed=seed).finish()
        for threads, seed in ((1, 3), (3, 3), (1, 4))
    )
    assert np.array_equal(first.best.candidate, second.best.candidate)
    assert np.array_equal(first.history[:, 2:], second.history[:, 2:], equal_nan=True)
    assert not np.array_equal(first.history[:, 2:], other.history[:, 2:], equal_nan=True)


def test_a_resumed_run_equals_an_uninterrupted_one(kind, name):
    run = new_run(kind, name, generations=3)
    run.finish()
    run.change_limits(Limits(generations=8))
    whole = new_run(kind, name).finish()
    assert np.array_equal(run.finish().history[:, 2:], whole.history[:, 2:], equal_nan=True)


def test_the_best_is_never_lost_while_settings_change(kind, name):
    run = new_run(kind, name, generations=1000)
    for settings in itertools.chain(variations(kind, name), [{}] * 3):
        run.change_settings(type(run.settings)().changed(settings))
        run.advance()
    run.close()
    best = run.history.rows[:, BEST]
    # A front is thinned, and a fleet's cost rises when it serves one more stop.
    assert kind in ("front", "fleet") or (np.diff(best[np.isfinite(best)]) <= 0).all()


def test_a_run_goes_on_after_being_cut_short_anywhere(kind, name):
    run, polls = new_run(kind, name, generations=30), itertools.count(1)

    def interrupt_now_and_then():
        if next(polls) in (1, 2, 3, 5, 8, 13, 21, 34):
            raise Stop(Reason.INTERRUPTED)

    run.on_poll = interrupt_now_and_then
    while run.stopped in (None, Reason.INTERRUPTED):
        run.advance()
    assert VALIDITY[kind](run.context.problem, run.snapshot().best.candidate[None])


def test_settings_explain_themselves(kind, name):
    for spec in find_algorithm(kind, name).settings_type.specs().values():
        assert len(spec.help) > 20
        assert (
            spec.slider is None or spec.valid[0] <= spec.slider[0] < spec.slider[1] <= spec.valid[1]
        )
