"""Defines the plan of an experiment, and carries out a single run of it."""

import importlib
import itertools
import math
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.history import BEST, EVALUATIONS, GENERATION, SECONDS
from tsp_core.engine.problem import Problem
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import Run
from tsp_core.engine.scripts import FileFunction
from tsp_core.engine.settings import is_code, short_text
from tsp_core.engine.stopping import Limits, Reason
from tsp_core.errors import InputError, quoted

MAX_RUNS = 100_000
MAX_CONFIGURATIONS = 200
EFFORTS = {GENERATION: "generations", SECONDS: "seconds", EVALUATIONS: "evaluations"}
_CURVE_POINTS = 60


@dataclass(frozen=True)
class Configuration:
    algorithm: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return " ".join(
            [
                self.algorithm,
                *(f"{name}={short_text(value)}" for name, value in self.settings.items()),
            ]
        )


def configurations_of(
    kind: str, texts: Sequence[str], shared: Mapping[str, Any] | None = None
) -> list[Configuration]:
    """Parse texts such as "ga population=20,50". Several values make a parameter sweep.

    A `shared` setting goes to every algorithm that has it.
    """
    found: dict[str, Configuration] = {}
    unused = set(shared or ())
    for text in texts:
        if not isinstance(text, str):
            raise InputError(
                f'Algorithms are given by name, as in "ga", not as {quoted(repr(text))}.'
            )
        algorithm, rest = [*text.replace(", ", ",").split(maxsplit=1), "", ""][:2]
        assignments = (
            re.split(r"\s+(?=[\w-]+=)", rest.strip()) if rest else []
        )  # a path may hold spaces
        usual = find_algorithm(kind, algorithm).settings_type()
        given = {k: v for k, v in (shared or {}).items() if k.replace("-", "_") in usual.specs()}
        unused -= set(given)
        for assignment in assignments:
            name, equals, values = assignment.partition("=")
            if not equals:
                raise InputError(
                    f"Write settings as in population=20,50, not {quoted(assignment)}."
                )
            given[name] = values
        lists = [
            v.split(",") if isinstance(v, str) else np.ravel(v).tolist() for v in given.values()
        ]
        if len(found) + math.prod(map(len, lists)) > MAX_CONFIGURATIONS:
            raise InputError(f"The limit is {MAX_CONFIGURATIONS} configurations.")
        for chosen in itertools.product(*lists):
            configuration = Configuration(algorithm, dict(zip(given, chosen, strict=True)))
            usual.changed(configuration.settings)
            found[configuration.label] = _absolute(configuration, found.get(configuration.label))
    for name in unused:
        raise InputError(f"None of these algorithms has a setting {quoted(name)}.")
    return list(found.values())


def _absolute(configuration: Configuration, namesake: Configuration | None) -> Configuration:
    """Name users' files in full, because a worker may have another working folder."""
    settings = {
        name: str(script) if (script := FileFunction.named_by(value)) else value
        for name, value in configuration.settings.items()
    }
    if namesake and any(
        is_code(own) and own != namesake.settings[name] for name, own in settings.items()
    ):
        raise InputError(f"Two operators have one name, in {quoted(configuration.label, 200)}.")
    return Configuration(configuration.algorithm, settings)


@dataclass(frozen=True)
class Plan:
    problem: Problem
    configurations: Sequence[Configuration]
    runs: int  # of each configuration, with the seeds seed, seed + 1, …
    limits: Limits
    seed: int | None = None

    def __post_init__(self) -> None:
        self.problem.check()
        if not find_kind(self.problem.kind).has_single_value:
            raise InputError("Runs are compared by one value, so there must be one objective.")
        if not 1 <= self.runs * len(self.configurations) <= MAX_RUNS:
            raise InputError(f"An experiment has 1 to {MAX_RUNS:,} runs in all.")

    @property
    def files(self) -> list[Path]:
        """Return the users' files that the runs depend on."""
        values = (value for each in self.configurations for value in each.settings.values())
        scripts = filter(None, map(FileFunction.named_by, values))
        return [*dict.fromkeys([*self.problem.files, *(each.path for each in scripts)])]

    @property
    def size(self) -> int:
        return self.runs * len(self.configurations)


def effort_column(limits: Limits) -> int:
    """Return the history column that measures the budget, which is equal for all runs."""
    if limits.time is None and limits.evaluations is not None:
        return EVALUATIONS
    return GENERATION if limits.time is None and limits.generations is not None else SECONDS


@dataclass(frozen=True)
class Trial:
    label: str
    algorithm: str
    seed: int
    value: float | None = None  # None if the run failed or found nothing feasible
    seconds: float = 0.0
    evaluations: int = 0
    generations: int = 0
    reached_target: bool = False
    error: str | None = None
    curve: Sequence[tuple[float, float]] = ()  # effort and the best value then


def run_trial(
    problem: Problem,
    configuration: Configuration,
    limits: Limits,
    seed: int,
    registrations: Iterable[Callable[[], None]] = (),
) -> Trial:
    """Carry out one run on a worker. An error is recorded in the trial instead of raised."""
    names = configuration.label, configuration.algorithm, seed
    try:
        for register in registrations:
            register()
        with warnings.catch_warnings(action="ignore"):  # cma warns that it cannot plot
            for library in find_kind(problem.kind).libraries:
                importlib.import_module(library)
        run = Run(problem, configuration.algorithm, configuration.settings, limits, seed, threads=1)
        result = run.finish()
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Trial(*names, error=cause[:500])
    points = result.history[:, [effort_column(limits), BEST]]
    points = points[np.isfinite(points[:, 1])]
    value = None if len(points) == 0 else float(points[-1, 1])
    if value is not None and result.best is not None:
        value = problem.reported_value(result.best.candidate, value)
    gains = points[np.flatnonzero(np.diff(points[:, 1], prepend=np.nan))]
    curve = gains[
        np.unique(np.linspace(0, len(gains) - 1, min(len(gains), _CURVE_POINTS)).astype(int))
    ]
    has_reached = result.stopped == Reason.TARGET or run.context.target_reached
    return Trial(
        *names,
        value,
        result.seconds,
        result.evaluations,
        result.generation,
        has_reached,
        None,
        list(map(tuple, curve.tolist())),
    )
