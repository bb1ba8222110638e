import json
import subprocess
import sys

import numpy as np
import pytest

import tsp_core
from tests.support import EIGHT_CITIES, FIXTURES, SAMPLES
from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits
from tsp_core.session.project import Project, parse_project, save_project

ROUTE_FIXTURE = FIXTURES / "route-version-1.tspstudio"


@pytest.mark.parametrize("sample", ["European capitals", "One-way streets"])
def test_a_project_comes_back_whole(sample, tmp_path):
    tour = tsp_core.solve(SAMPLES / f"{sample}.csv", end=3, forbidden=[(0, 1)], seed=4)
    config = RunConfig("ga", {"population": 7}, Limits(time=2.5), seed=2**62 + 1)
    save_project(tmp_path / "p", Project(tour.problem, config, "Textbook", tour.snapshot))
    project = parse_project((tmp_path / "p").read_bytes())
    problem, run = project.problem, project.last_run
    assert (problem.constraints, problem.stops.names) == (
        tour.problem.constraints,
        tour.problem.stops.names,
    )
    assert problem.route_of(run.best.candidate).tolist() == tour.order
    assert problem.length(np.array(tour.order)) == tour.length
    assert np.array_equal(run.history, tour.history, equal_nan=True)
    assert (project.config.seed, project.config.limits) == (config.seed, config.limits)
    assert (project.config.settings["population"], project.preset, run.seed) == (7, "Textbook", 4)


def test_a_route_project_of_version_1_opens():
    project = parse_project(ROUTE_FIXTURE.read_bytes())
    problem = project.problem
    route = problem.route_of(project.last_run.best.candidate)
    assert (problem.stops.names[route[0]], problem.length(route)) == ("Depot", 39)
    assert (project.config.algorithm, project.config.seed) == ("ga", 5)


def test_a_newer_version_is_explained():
    document = json.loads(ROUTE_FIXTURE.read_text()) | {"version": 99, "problem": "changed"}
    with pytest.raises(tsp_core.InputError, match="newer TSP Studio"):
        parse_project(json.dumps(document).encode())


def test_a_kill_during_a_save_leaves_the_old_file_whole(write):
    path = write("old")
    script = (
        "import os, sys; from tsp_core.tables.files import write_whole;"
        "os.fsync = lambda _: os._exit(9); write_whole(sys.argv[1], 'new')"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "old"


@pytest.mark.parametrize("kind", ["function", "front", "fit"])
def test_other_projects_of_version_1_open_with_true_scores(kind):
    project = parse_project((FIXTURES / f"{kind}-version-1.tspstudio").read_bytes())
    candidates, scores = project.last_run.results()
    assert project.problem.kind == kind and len(project.last_run.history) == 5
    assert project.problem.score(candidates) == pytest.approx(scores)


def test_formulas_of_version_1_keep_their_meaning():
    document = json.loads((FIXTURES / "function-version-1.tspstudio").read_text())
    document["problem"]["objectives"][0]["formula"] = "e^-2a + b"
    document["last_run"]["seconds"] = -0.53
    project = parse_project(json.dumps(document).encode())
    assert project.problem.score(np.array([[0.5, 1.0]]))[0, 0] == pytest.approx(np.e**-2 / 2 + 1)
    assert project.last_run.seconds == 0


def test_a_project_of_version_2_opens_with_its_experiment_and_draft():
    project = parse_project((FIXTURES / "function-version-2.tspstudio").read_bytes())
    assert [run.label for run in project.experiment.runs] == ["de", "ga"] * 2
    assert project.draft["constraints"] == ["x + y <"]


def test_a_wrong_type_is_named_by_its_place():
    document = json.loads(ROUTE_FIXTURE.read_text())
    document["problem"]["x"][1] = "east"
    with pytest.raises(tsp_core.InputError, match=r"damaged.*x\[1\]"):
        parse_project(json.dumps(document).encode())


@pytest.mark.parametrize("name", ["route", "function"])
def test_a_store_of_runs_from_the_first_release_resumes(name, tmp_path):
    store = tmp_path / "runs.jsonl"
    store.write_bytes((FIXTURES / f"{name}-runs-1.jsonl").read_bytes())
    source, bounds = (EIGHT_CITIES, None) if name == "route" else ("x^2", [(-1, 2)])
    found = tsp_core.compare(source, ["ga"], bounds=bounds, runs=2, generations=2, store=store)
    stored = [json.loads(line)["seconds"] for line in store.read_text().splitlines()[1:]]
    assert sorted(run.seconds for run in found.runs) == sorted(stored)
