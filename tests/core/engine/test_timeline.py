import numpy as np
import pytest

from tests.core.engine.test_contract import EVERY, new_run, variations
from tests.support import random_problem
from tsp_core.engine.config import RunConfig
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.engine.timeline import Timeline, run_from_origin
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
