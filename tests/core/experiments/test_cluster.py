"""What happens when a Dask cluster of our own, on the loopback interface, goes wrong."""

import functools
import subprocess
import sys
import threading

import dask
import pytest
from distributed import LocalCluster

import tsp_core
from tests.support import SAMPLES, random_problem
from tsp_core.engine.stopping import Limits
from tsp_core.experiments import cluster as clusters
from tsp_core.experiments.execution import Experiment
from tsp_core.experiments.plan import Plan, configurations_of


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    # Or closing would wait half a minute for a scheduler that a test has ended.
    patience = dask.config.set({"distributed.comm.timeouts.connect": "4s"})
    with patience, LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        yield cluster


def long_experiment():
    plan = Plan(random_problem(30), configurations_of("route", ["ga"]), 500, Limits(time=0.2))
    return Experiment(plan)


def test_losing_every_worker_ends_the_experiment(cluster, monkeypatch):
    monkeypatch.setattr(clusters, "_PATIENCE", 2)
    experiment = long_experiment()

    def lose_workers():
        if experiment.trials:
            cluster.scale(0)
        return False

    with pytest.raises(tsp_core.InputError, match="lost all its workers"):
        experiment.run(
            functools.partial(tsp_core.open_executor, cluster.scheduler_address), lose_workers
        )
    assert experiment.trials and not any(trial.error for trial in experiment.trials)


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    connect = functools.partial(tsp_core.open_executor, cluster.scheduler_address)
    with connect() as executor:  # one that joins later is found out by its first task
        monkeypatch.setattr(clusters, "source_version", lambda: "other")
        with pytest.raises(tsp_core.InputError, match="another version"):
            executor.submit(abs, -1).result()
    with pytest.raises(tsp_core.InputError, match="another version.* It is at tcp://127.0.0.1"):
        long_experiment().run(connect)


def test_a_lost_scheduler_is_one_line(cluster, tmp_path):
    store, words = tmp_path / "runs.jsonl", [sys.executable, "-m", "tsp_studio", "compare"]
    words += [SAMPLES / "Sixty villages.csv", "--algorithm", "ga", "--runs", "500", "--time", "0.2"]
    words += ["--scheduler", cluster.scheduler_address, "--store", store, "--json"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as child:
        while child.poll() is None and not (store.exists() and "\n" in store.read_text()):
            threading.Event().wait(0.1)
        cluster.sync(cluster.scheduler.close)
        error = child.stderr.read()
    assert child.returncode == 2 and error.count("\n") == 1 and "Start again to resume" in error, (
        error
    )
