"""Fills the kernel cache for one algorithm: `python -m tsp_core.warmup route eax`.

Compiling holds the GIL for seconds at a time, so the window has a child process do it.
"""

import contextlib
import hashlib
import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.algorithms.bound.ascent import lower_bounds
from tsp_core.algorithms.registry import find_algorithm
from tsp_core.api.fitting import Fit
from tsp_core.formats.data_table import DataReading
from tsp_core.insight.birth import story_of
from tsp_core.kernel_cache import CACHE_FOLDER, PACKAGE_FOLDER
from tsp_core.problems.demands import Demands
from tsp_core.problems.fit import FitProblem
from tsp_core.problems.gallery import FIT_EXAMPLES, GALLERY
from tsp_core.problems.stops import Stops
from tsp_core.problems.tour import TourProblem
from tsp_core.run import Run
from tsp_core.stopping import Limits
from tsp_core.version import engine_version


def _marker(kind: str, algorithm: str) -> Path:
    place = hashlib.sha256(f"{PACKAGE_FOLDER} {sys.version}".encode()).hexdigest()[:8]
    return CACHE_FOLDER / engine_version() / f"{place}-{kind}-{algorithm}"


def is_warm(kind: str, algorithm: str) -> bool:
    return os.path.exists(_marker(kind, algorithm))  # noqa: PTH110 - never raises


def _small_problems(kind: str) -> Iterator[Any]:
    if kind == "fit":
        yield FIT_EXAMPLES["Noisy wave"]()
        return
    if kind != "route":
        yield GALLERY["Pressure vessel" if kind == "function" else "Three objectives (DTLZ2)"]
        return
    stops = Stops.at(np.random.default_rng(0).random((40, 2)))
    yield TourProblem(stops)
    yield TourProblem(stops, demands=Demands(closed=False, start=0, forbidden=((1, 2),)))
    yield TourProblem.from_matrix(np.random.default_rng(0).random((40, 40)))


def _every_option(kind: str, algorithm: str) -> Iterator[dict[str, Any]]:
    yield {}
    for name, spec in find_algorithm(kind, algorithm).settings_type.specs().items():
        values = [True, False] if spec.type is bool else [0.5] * name.endswith("_rate")
        yield from ({name: value} for value in spec.choices or values)


def warm_up(kind: str, algorithm: str) -> None:
    for problem in _small_problems(kind):
        if algorithm == "bound":
            list(itertools.islice(lower_bounds(problem), 2))
            continue
        for settings in _every_option(kind, algorithm):
            run = Run(problem, algorithm, settings, Limits(generations=3), seed=0, threads=1)
            run.finish()
            run.snapshot(with_population=True)
        story_of(run, 0)
        if isinstance(problem, TourProblem) and problem.matrix is None:
            run.change_problem(problem.with_stops(problem.stops.plus(Stops.at([(0, 0)]))), "")
            run.advance()
        if isinstance(problem, FitProblem):
            Fit.of(run.snapshot(), DataReading(problem, ""))
    with contextlib.suppress(OSError):  # then the kernels could not be stored either
        _marker(kind, algorithm).parent.mkdir(parents=True, exist_ok=True)
        _marker(kind, algorithm).touch()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    warm_up(*sys.argv[1:])
