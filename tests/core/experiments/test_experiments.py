import csv
import functools
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from scipy.stats import mannwhitneyu

import tsp_core
from tests.support import random_points, random_problem
from tsp_core.engine.stopping import Limits
from tsp_core.experiments import execution
from tsp_core.experiments.execution import Experiment
from tsp_core.experiments.executors import open_executor
from tsp_core.experiments.plan import Plan, configurations_of

POINTS = random_points(30)


def in_threads(*arguments, **options):
    with ThreadPoolExecutor(1) as executor:
        return tsp_core.compare(*arguments, executor=executor, seed=1, **options)


def values(trials):
    return [(trial.label, trial.seed, trial.value, trial.evaluations) for trial in trials]


def test_local_processes_give_the_results_of_single_runs_and_a_verdict():
    comparison = tsp_core.compare(POINTS, ["ga", "eax"], runs=6, generations=5, seed=1)
    for trial in comparison.runs:
        assert (
            trial.value
            == tsp_core.solve(
                POINTS, algorithm=trial.algorithm, seed=trial.seed, generations=5
            ).length
        )
    assert comparison.verdict.startswith("eax is better than ga: its run wins 100%")
    ga, eax = ([t.value for t in comparison.runs if t.label == name] for name in ("ga", "eax"))
    assert comparison.differences[0].p_value == pytest.approx(
        mannwhitneyu(ga, np.round(eax, 4)).pvalue
    )
    assert comparison.summary[0].median == np.median(ga)


def test_equal_methods_show_no_clear_difference():
    assert in_threads(POINTS, ["auto", "eax"], runs=4).verdict.startswith("No clear difference")
    assert in_threads(POINTS, ["ga tournament_size=2,3,4"], generations=3).verdict.startswith(
        "No clear"
    )


def test_a_sweep_with_a_target_and_its_exports(tmp_path):
    sweep = ["ga population=6,60 mutation_rate=0,0.2"]
    comparison = in_threads(
        "-x^2 - y^2",
        sweep,
        bounds=[(-5, 5)] * 2,
        maximize=True,
        runs=8,
        generations=25,
        target=-1e-3,
    )
    assert comparison.summary[0].success_rate < comparison.summary[-1].success_rate == 1
    assert comparison.summary[0].best >= comparison.summary[0].worst
    for name in ("runs.csv", "report.html"):
        tsp_core.save_comparison(comparison, tmp_path / name)
    assert (
        len(list(csv.DictReader((tmp_path / "runs.csv").read_text("utf-8-sig").splitlines()))) == 32
    )
    page = (tmp_path / "report.html").read_text()
    assert (
        page.count("<svg") == 2
        and "stronger is better" in page
        and "http" not in page
        and "nan" not in page
    )


def test_failing_and_crashing_runs_are_recorded_and_the_rest_go_on():
    points = [
        tsp_core.minimize("x", [(0, 1)], algorithm="hill-climb", generations=0, seed=s).x[0]
        for s in (2, 4)
    ]

    def objective(x):
        if x[0] == points[0]:
            raise ValueError("<bad>")
        return os._exit(1) if x[0] == points[1] else x[0]

    comparison = tsp_core.compare(
        objective, ["hill-climb"], bounds=[(0, 1)], runs=5, generations=2, seed=1
    )
    assert [trial.error for trial in comparison.runs] == [
        None,
        "ValueError: <bad>",
        None,
        "Its process died.",
        None,
    ]


def test_an_interrupted_experiment_resumes_without_repeating(tmp_path, monkeypatch):
    store, calls, run_trial = tmp_path / "runs.jsonl", [], execution.run_trial
    monkeypatch.setattr(
        execution, "run_trial", lambda *job: calls.append(job[3]) or run_trial(*job)
    )
    first = in_threads(POINTS, ["ga"], runs=3, generations=2, store=store)
    store.write_bytes(store.read_bytes()[:-20])  # killed while writing the third
    again = in_threads(POINTS, ["ga"], runs=5, generations=2, store=store)
    assert calls == [1, 2, 3, 3, 4, 5] and values(again.runs[:3]) == values(first.runs)
    with pytest.raises(tsp_core.InputError, match="something other"):
        in_threads(POINTS, ["ga"], generations=3, store=store)


def test_a_cluster_that_loses_a_worker_loses_no_run():
    from distributed import LocalCluster

    problem = random_problem(60)
    plan = Plan(problem, configurations_of("route", ["ga"]), 24, Limits(generations=3000), seed=1)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        experiment, victims = Experiment(plan), [cluster.workers[0].process.pid]

        def kill_midway():
            if len(experiment.trials) >= 4 and victims:
                os.kill(victims.pop(), 9)
            return False

        experiment.run(
            functools.partial(tsp_core.open_executor, cluster.scheduler_address), kill_midway
        )
        with tsp_core.open_executor(cluster.scheduler_address) as executor:
            options = {"algorithm": "de", "generations": 1, "seed": 1}
            remote = tsp_core.minimize(lambda x: abs(x[0]), [(-1, 1)], executor=executor, **options)
    assert not victims and values(experiment.trials) == values(
        in_threads(problem, ["ga"], runs=24, generations=3000).runs
    )
    assert remote.value == tsp_core.minimize("|x|", [(-1, 1)], **options).value


def test_an_unreachable_scheduler_is_explained():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        with pytest.raises(tsp_core.InputError, match="No Dask scheduler answers"):
            tsp_core.compare(POINTS, ["ga"], scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_cancelling_with_many_runs_waiting_leaves_no_worker():
    plan = Plan(random_problem(30), configurations_of("route", ["ga"]), 200, Limits(time=60))
    before = set(psutil.Process().children())

    def workers():
        return [
            p
            for p in set(psutil.Process().children()) - before
            if "LokyProcess" in str(p.cmdline())
        ]

    experiment = Experiment(plan)
    experiment.run(open_executor, lambda: experiment.seconds > 0.5 and bool(workers()))
    assert experiment.trials == [] and workers() == []


def test_verdicts_say_when_nothing_can_be_told_and_what_was_ranked():
    terms = {"bounds": [(0, 1)], "runs": 5, "generations": 30}
    assert "feasible" in in_threads("x", ["de", "ga"], inequalities="x >= 2", **terms).verdict
    assert "Every run failed. ZeroDiv" in in_threads(lambda x: 1 // 0, ["de"], **terms).verdict
    assert "equally well" in in_threads("0*x", ["de", "ga"], **terms).verdict
    racing = in_threads(POINTS, ["lk", "ga"], runs=6, generations=9, target=6000)
    assert "in fewer generations" in racing.verdict and racing.summary[0].effort_to_target == 0
