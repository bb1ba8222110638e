"""`compare`: several algorithms or settings, over many seeds."""

import contextlib
import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from tsp_core.engine.config import RunConfig
from tsp_core.engine.keywords import check_keywords, checks_keywords
from tsp_core.engine.problem import Problem
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError, listed, quoted
from tsp_core.experiments.comparison import Comparison
from tsp_core.experiments.execution import Experiment
from tsp_core.experiments.executors import open_executor
from tsp_core.experiments.plan import Plan, configurations_of
from tsp_core.experiments.report import REPORTS
from tsp_core.kinds.fleet.loading import LOADING_KEYWORDS, load_stops
from tsp_core.kinds.function.api import minimize as minimize_function
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.tour.loading import StopName
from tsp_core.session.project import SUFFIX, Project, save_project
from tsp_core.tables.files import FilePath, write_whole
from tsp_core.tables.options import Column

__all__ = ["Comparison", "compare", "open_executor", "save_comparison"]


@checks_keywords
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
    start: StopName | None = None,
    end: StopName | None = None,
    closed: bool | None = None,
    locked: Iterable[Sequence[StopName]] | None = None,
    forbidden: Iterable[Sequence[StopName]] | None = None,
    unit: str | None = None,
    roads: FilePath | None = None,
    travel: str | None = None,
    minimize: str | None = None,
    costs: Any = None,
    vehicles: int | None = None,
    capacity: float | None = None,
    depot: StopName | None = None,
    shift: str | None = None,
    fleet: Any = None,
    speed: float | None = None,
    kind: str | None = None,
    coordinates: str | None = None,
    columns: Sequence[Column] | None = None,
    name_column: Column | None = None,
    cost_column: Column | None = None,
    labels: str | None = None,
    no_leg: float | str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    skip_empty: bool | None = None,
    inequalities: Any = None,
    equalities: Any = None,
    equality_tolerance: float | None = None,
    maximize: bool | None = None,
    mode: str | None = None,
) -> Comparison:
    """Run each of several algorithms many times, and test which does best.

    The keywords from `start` to `skip_empty` describe stops as they do for `solve`. Those from
    `inequalities` to `mode` describe a function as they do for `minimize`.

    Args:
        source: What `solve` takes or, with `bounds`, what `minimize` takes, or any `Problem`.
        algorithms: Names with settings, such as "eax" or "ga population=20,50".
        bounds: The bounds of a function's variables.
        runs: The number of runs of each configuration.
        settings: Values for every algorithm that has such a setting.
        seed: The seed of each first run. Later runs count up from it.
        time: Stop each run after this many seconds.
        target: Stop each run at a result that is this good.
        generations: Stop each run after this generation.
        evaluations: Stop each run after scoring this many candidates.
        threads: The number of local processes. The default is one for each core.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        executor: An executor of your own, to use instead.
        store: A file that keeps finished runs, so that an interrupted experiment resumes.
    """
    given = locals()
    described = {*LOADING_KEYWORDS, *_keywords_of(load_function)}
    description = {name: given[name] for name in described if given.get(name) is not None}
    description.pop("executor", None)  # it runs the trials here, and not the objective
    allowed = LOADING_KEYWORDS if bounds is None else _keywords_of(minimize_function)
    check_keywords("compare, for this problem,", description, allowed)
    if bounds is None and callable(source):
        raise InputError("To compare algorithms on a function, give its bounds too.")
    problem = source
    if not isinstance(source, Problem):
        problem = (
            load_stops(source, **description)[0]
            if bounds is None
            else load_function(source, bounds, **description)
        )
    texts: Any = [algorithms] if isinstance(algorithms, str) or callable(algorithms) else algorithms
    limits = Limits(generations, time, evaluations, target)
    plan = Plan(problem, configurations_of(problem.kind, texts, settings), runs, limits, seed)
    experiment = Experiment(plan, False if store is None else Path(store))
    lenders = iter([executor])

    def borrow() -> Any:
        if (lent := next(lenders, None)) is None:
            raise BrokenExecutor("A process of the given executor has died.")
        return contextlib.nullcontext(lent)

    experiment.run(borrow if executor else functools.partial(open_executor, scheduler, threads))
    sources = (
        [os.fspath(source)] if isinstance(source, str | os.PathLike) and bounds is None else []
    )
    return replace(
        Comparison.of(experiment), sources=tuple(Path(each).absolute() for each in sources)
    )


def _keywords_of(*functions: Callable[..., Any]) -> list[str]:
    found = (each for own in functions for each in inspect.signature(own).parameters.values())
    return [each.name for each in found if each.default is not each.empty]


def save_comparison(comparison: Comparison, path: FilePath) -> None:
    """Save every run as .csv, a report as .html, or the whole experiment as a project."""
    if (suffix := comparison_suffix(path)) != SUFFIX:
        write_whole(path, REPORTS[suffix](comparison), comparison.sources)
        return
    plan = comparison.plan
    config = RunConfig(
        plan.configurations[0].algorithm, plan.configurations[0].settings, plan.limits
    )
    save_project(path, Project(plan.problem, config, experiment=comparison), comparison.sources)


def comparison_suffix(path: FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in (endings := [*REPORTS, SUFFIX]):
        raise InputError(
            f"The name {quoted(Path(path).name)} must end with {listed(endings, joint='or')}."
        )
    return suffix
