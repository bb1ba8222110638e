"""Warming up in one process leaves nothing for a run in another to compile."""

import os
import subprocess
import sys

import pytest

from tests.support import random_problem
from tsp_core.engine.run import Run

PROGRAM = """
import sys
from tests.core.engine.test_contract import PROBLEMS
from tsp_core.engine.registry import find_kind
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.jit.compiling import noting_missing_kernels

config = find_kind(sys.argv[1]).presets[sys.argv[2]].config
run = Run(PROBLEMS[sys.argv[1]](), config.algorithm, config.settings, Limits(generations=2), 1, 1)
assert not run.job.is_done
import subprocess
subprocess.run(run.job.command("lead"), check=True, stdout=subprocess.DEVNULL)
assert run.job.is_done
with noting_missing_kernels() as missing:
    run.finish()
    run.snapshot(with_population=True)
print([kernel.py_func.__name__ for kernel, _ in missing])
"""


@pytest.mark.parametrize(
    ("kind", "preset"),
    [("route", "Watch"), ("route", "Textbook"), ("function", "Watch"), ("fit", "Watch")],
)
def test_a_warm_up_leaves_nothing_to_compile(kind, preset, tmp_path):
    environment = os.environ | {"TSP_STUDIO_CACHE": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM, kind, preset]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "[]"


def test_only_the_exact_method_needs_no_warm_up(monkeypatch, tmp_path):
    monkeypatch.setattr("tsp_core.engine.jobs.CACHE_FOLDER", tmp_path)
    assert [Run(random_problem(8), name).job.is_done for name in ("auto", "ga")] == [True, False]
