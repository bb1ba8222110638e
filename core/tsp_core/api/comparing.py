"""`compare`: several algorithms or settings, over many seeds."""

import contextlib
import functools
import inspect
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from tsp_core.api.functions import load_function, minimize
from tsp_core.api.keywords import check_keywords
from tsp_core.api.routes import load_route, solve
from tsp_core.errors import InputError
from tsp_core.experiments.comparison import Comparison
from tsp_core.experiments.execution import Experiment
from tsp_core.experiments.executors import open_executor
from tsp_core.experiments.plan import Plan, configurations_of
from tsp_core.experiments.report import REPORTS, report_suffix
from tsp_core.files import FilePath, write_whole
from tsp_core.problems.base import Problem
from tsp_core.stopping import Limits

__all__ = ["Comparison", "compare", "open_executor", "save_comparison"]


def compare(
    source: Any,
    algorithms: Sequence[str],
    *,
    bounds: Any = None,
    runs: int = 10,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    store: FilePath | None = None,
    **description: Any,
) -> Comparison:
    """Run each of the `algorithms`, such as "eax" or "ga population=20,50", so many times.

    `source` is what `solve` takes or, with `bounds`, what `minimize` takes. Runs happen in local
    processes, unless a Dask `scheduler` or an `executor` is given. With a `store` file, an
    interrupted experiment resumes. Further keywords describe the problem, as they do for `solve`
    or `minimize`.
    """
    known = inspect.signature(solve if bounds is None else minimize).parameters.keys()
    searching = {"algorithm", "initial", "bound", "x0", "stagnation"}
    check_keywords(
        "compare", description, [*inspect.signature(compare).parameters, *known - searching]
    )
    if bounds is None and callable(source):
        raise InputError("To compare algorithms on a function, give its bounds too.")
    problem = source
    if not isinstance(source, Problem):
        problem = (
            load_route(source, **description).problem
            if bounds is None
            else load_function(source, bounds, **description)
        )
    texts: Any = [algorithms] if isinstance(algorithms, str) or callable(algorithms) else algorithms
    limits = Limits(generations, time, evaluations, target)
    plan = Plan(problem, configurations_of(problem.kind, texts, settings), runs, limits, seed)
    experiment = Experiment(plan, False if store is None else Path(store))
    given = iter([executor])

    def borrow() -> Any:
        if (lent := next(given, None)) is None:
            raise BrokenExecutor("A process of the given executor has died.")
        return contextlib.nullcontext(lent)

    experiment.run(borrow if executor else functools.partial(open_executor, scheduler, threads))
    sources = (
        [os.fspath(source)] if isinstance(source, str | os.PathLike) and bounds is None else []
    )
    return replace(
        Comparison.of(experiment), sources=tuple(Path(each).absolute() for each in sources)
    )


def save_comparison(comparison: Comparison, path: FilePath) -> None:
    """Every run as .csv, or a report as .html."""
    write_whole(path, REPORTS[report_suffix(path)](comparison), comparison.sources)
