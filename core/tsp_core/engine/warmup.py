"""Fills the kernel cache for one job. Several processes can run this side by side.

Compiling holds the GIL for seconds at a time, so the window leaves it to child processes.
"""

import contextlib
import gc
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from tsp_core.engine.birth import story_of
from tsp_core.engine.jobs import Job
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.jit.cache import prune
from tsp_core.jit.compiling import compile_share, noting_missing_kernels


def _options(job: Job) -> Iterator[dict[str, Any]]:
    specs = find_algorithm(job.kind, job.name).settings_type.specs()
    small = {"population": max(8, specs["population"].valid[0])} if "population" in specs else {}
    small |= {name: 1 for name in ("tries", "moves", "effort") if name in specs}
    chosen = json.loads(job.options)
    yield small | (chosen or {})
    for name, spec in specs.items() if chosen is None else ():
        values = [True, False] if spec.type is bool else [0.5] * name.endswith("_rate")
        yield from (small | {name: value} for value in spec.choices or values)


def rehearse(job: Job) -> None:
    """Do the job's work on a tiny problem, which calls every kernel that the job needs."""
    kind = find_kind(job.kind)
    problem = kind.warm_up_cases[job.case]()
    if job.name in kind.warm_up_tasks:
        kind.warm_up_tasks[job.name](problem)
        return
    for settings in _options(job):
        run = Run(problem, job.name, settings, Limits(generations=3), seed=0, threads=1)
        run.finish()
        run.snapshot(with_population=True)
    if job.options == "null":
        story_of(run, 0)


def warm_up(job: Job, is_leader: bool = True) -> None:
    """Compile a job's kernels and print the progress. The leader also waits for the others."""
    with noting_missing_kernels() as needed, contextlib.suppress(ArithmeticError):
        rehearse(job)
    for share in compile_share(needed):
        print(share, flush=True)
    prune()
    if is_leader:
        rehearse(job)
        with contextlib.suppress(OSError):  # then the kernels could not be stored either
            job.marker.parent.mkdir(parents=True, exist_ok=True)
            job.marker.touch()


if __name__ == "__main__":
    gc.disable()
    if hasattr(os, "nice"):
        os.nice(5)
    warm_up(Job(*sys.argv[2:]), is_leader=sys.argv[1] == "lead")
    os._exit(0)  # a tidy exit would free the compiler's objects one by one
