import numpy as np
import pytest

from tests.core.engine.test_contract import EVERY, new_run, variations
from tests.support import random_problem
from tsp_core.engine.birth import story_of
from tsp_core.engine.config import RunConfig
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.engine.timeline import Timeline, run_from_origin
from tsp_core.kinds.function.gallery import GALLERY
from tsp_core.kinds.tour.stops import Stops
from tsp_core.session import project, run_record


def outcome(run):
    result = run.snapshot(with_population=True)
    run.close()
    return result.evaluations, result.best.candidate.tolist(), result.population.tolist()


@pytest.mark.parametrize(("kind", "name"), EVERY)
def test_every_generation_comes_back_exactly(kind, name):
    run, outcomes = new_run(kind, name, generations=99), []
    timeline = Timeline(run)
    for generation in range(9):
        if generation == 4:
            run.change_settings(run.settings.changed(list(variations(kind, name))[-1]))
        run.advance()
        timeline._due = 0 if generation in (2, 6) else np.inf
        timeline.note()
        outcomes.append(outcome(run))
    assert [outcome(timeline.at(generation)) for generation in range(9)] == outcomes


def test_checkpoints_stay_within_their_budget():
    timeline = Timeline(Run(random_problem(100), "eax", seed=1), budget=600_000)
    for _ in range(20):
        timeline.run.advance()
        timeline._due = 0
        timeline.note()
    assert 0 < timeline.size <= 600_000 and outcome(timeline.at(19)) == outcome(timeline.run)


def test_a_saved_project_resumes_exactly_but_only_in_this_version(tmp_path, monkeypatch):
    problem = random_problem(40)
    run = Run(problem, "ga", limits=Limits(generations=5), seed=1)
    run.finish()
    run.change_problem(problem.with_stops(problem.stops.plus(Stops.at([(1, 2)]))), "Add")
    run.change_settings(run.settings.changed({"mutation_rate": 0.5}))
    run.change_limits(Limits(generations=9))
    halfway = run.finish()
    project.save_project(
        tmp_path / "p", project.Project(halfway.problem, RunConfig("ga"), None, halfway)
    )
    saved = project.parse_project((tmp_path / "p").read_bytes()).last_run
    timeline = Timeline(run_from_origin(saved, Limits(generations=20)))
    timeline.resume(saved)
    run.change_limits(Limits(generations=20))
    assert np.array_equal(timeline.run.finish().history[:, 2:], run.finish().history[:, 2:])
    monkeypatch.setattr(run_record, "engine_version", lambda: "later")
    later = project.parse_project((tmp_path / "p").read_bytes()).last_run
    assert (
        later.origin is None and later.best.value == halfway.best.value and len(later.changes) == 2
    )


def story(problem, algorithm, settings, child):
    run = Run(problem, algorithm, settings, seed=2)
    run.advance()
    return {stage.title: stage for stage in story_of(run, child)}, run.snapshot(
        with_population=True
    )


@pytest.mark.parametrize("child", range(6))
def test_a_pmx_birth_is_the_real_one(child):
    stages, after = story(
        random_problem(12), "ga", {"crossover_rate": 1, "selection": "tournament"}, child
    )
    (a, _, crossed), (low, high) = stages["Crossover"].strips, stages["Crossover"].cuts
    assert crossed.cells[low:high] == a.cells[low:high]
    assert [int(cell) - 1 for cell in stages["Mutation"].strips[1].cells] == list(
        after.population[1 + child]
    )
    for contest in stages["Selection"].strips:
        assert contest.origins[np.argmin(np.array(contest.cells, float))] != "plain"


@pytest.mark.parametrize("child", range(4))
def test_the_xor_mask_explains_the_child(child):
    stages, _ = story(
        GALLERY["OneMax"], "ga", {"crossover_rate": 1, "selection": "roulette"}, child
    )
    a, b, mask, crossed = (np.array(strip.cells, int) for strip in stages["Crossover"].strips)
    assert np.array_equal(crossed, a ^ ((a ^ b) & mask)) and stages["Selection"].wheel[
        0
    ].sum() == pytest.approx(1)


@pytest.mark.parametrize("child", range(4))
def test_an_exchanged_cycle_leaves_two_legs_at_every_city(child):
    stages, after = story(random_problem(30), "eax", {"first_tours": "random"}, child)
    assert len(stages["A cycle"].edges["A"]) == len(stages["A cycle"].edges["B"]) > 1
    assert set(np.bincount(np.vstack(list(stages["Exchange"].edges.values())).ravel())) == {2}
    legs = set(map(frozenset, np.vstack(list(stages["The child"].edges.values())).tolist()))
    assert any(
        legs == set(map(frozenset, zip(tour, np.roll(tour, 1), strict=True)))
        for tour in after.population
    )
