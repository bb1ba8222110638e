"""Reads and writes projects: JSON with a problem, how to run it, and what has been found.

docs/files.md describes the format. What a released version has written must open for ever, so a
change of meaning needs a new VERSION and a step in the `upgrade` of the records that it concerns.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tsp_core.engine.config import RunConfig
from tsp_core.engine.problem import Problem
from tsp_core.engine.record import plain
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import checked_seed
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError
from tsp_core.experiments.comparison import Comparison
from tsp_core.experiments.plan import Configuration, Plan, Trial
from tsp_core.session.run_record import RunRecord
from tsp_core.tables.files import MAX_FILE_BYTES, FilePath, write_whole
from tsp_core.tables.json_text import parse_json

SUFFIX = ".tspstudio"
FORMAT = "tsp-studio-project"
VERSION = 2
_SIGNATURE = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())
_SIGNS_OF_DAMAGE = (
    msgspec.MsgspecError,
    LookupError,
    TypeError,
    ValueError,
    ArithmeticError,
    RecursionError,
)

Draft = dict[str, list[str]]  # typed text that does not make a problem yet, by its field


@dataclass(frozen=True)
class Project:
    problem: Any
    config: RunConfig
    preset: str | None = None
    last_run: Snapshot[Any] | None = None
    record: Snapshot[Any] | None = None  # the run that found the best result
    experiment: Comparison | None = None
    draft: Draft | None = None


class _ExperimentRecord(Struct):
    kind: str
    problem: dict[str, Any] | None  # None if it is the problem of the project
    configurations: list[Configuration]
    runs: int
    limits: dict[str, float | None]
    seed: int
    seconds: float
    trials: list[Trial]

    @staticmethod
    def of(found: Comparison, shared: Problem) -> "_ExperimentRecord":
        plan = found.plan
        own = None if plan.problem is shared else _written(plan.problem)
        terms = list(plan.configurations), plan.runs, plan.limits.values()
        return _ExperimentRecord(
            plan.problem.kind, own, *terms, found.seed, found.seconds, found.runs
        )

    def comparison(self, shared: Problem, version: int) -> Comparison:
        problem = shared if self.problem is None else _read(self.kind, self.problem, version)
        limits, seed = Limits().changed(self.limits), checked_seed(self.seed)
        plan = Plan(problem, self.configurations, self.runs, limits, seed)
        if not {each.label for each in self.trials} <= {each.label for each in self.configurations}:
            raise ValueError("a run belongs to no configuration")
        return Comparison.of_trials(plan, seed, self.seconds, self.trials)


class _Header(Struct):
    format: str
    version: int


class _ProjectRecord(_Header):
    kind: str
    problem: dict[str, Any]  # the record of its kind checks this
    preset: str | None
    algorithm: str
    settings: dict[str, Any]
    limits: dict[str, Any]
    seed: int | None
    last_run: RunRecord | None
    record: RunRecord | None
    experiment: _ExperimentRecord | None = None
    draft: Draft | None = None


def is_project(data: bytes) -> bool:
    return _SIGNATURE.search(data) is not None


def save_project(path: FilePath, project: Project, sources: Iterable[Path] = ()) -> None:
    problem, config = project.problem, project.config
    tried = project.experiment.plan.configurations if project.experiment else []
    chosen = [config.settings, *(each.settings for each in tried)]
    if any(callable(value) for settings in chosen for value in settings.values()):
        raise InputError("To store an operator in a project, give it as FILE.py:FUNCTION.")
    record = _ProjectRecord(
        FORMAT,
        VERSION,
        problem.kind,
        _written(problem, project.last_run, project.record),
        project.preset,
        config.algorithm,
        dict(config.settings),
        config.limits.values(),
        config.seed,
        RunRecord.of(project.last_run) if project.last_run else None,
        RunRecord.of(project.record) if project.record else None,
        _ExperimentRecord.of(project.experiment, problem) if project.experiment else None,
        project.draft,
    )
    content = msgspec.json.encode(record, enc_hook=plain)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"The project would be over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    write_whole(path, content, sources)


def parse_project(data: bytes) -> Project:
    try:
        document = parse_json(data.decode("utf-8-sig"))
        if (version := msgspec.convert(document, _Header).version) > VERSION:
            raise InputError(
                f"This project was saved by a newer TSP Studio (format {version}; this one"
                f" reads up to {VERSION}). Update TSP Studio to open it."
            )
        msgspec.json.encode(document)  # refuses text that could not be saved again
        record = msgspec.convert(document, _ProjectRecord)
        problem = _read(record.kind, record.problem, version)
        usual = find_algorithm(problem.kind, record.algorithm).settings_type()
        config = RunConfig(
            record.algorithm,
            usual.changed(record.settings).values(),
            Limits().changed(record.limits),
            None if record.seed is None else checked_seed(record.seed),
        )
        return Project(
            problem,
            config,
            record.preset,
            record.last_run.snapshot(problem) if record.last_run else None,
            record.record.snapshot(problem) if record.record else None,
            record.experiment.comparison(problem, version) if record.experiment else None,
            record.draft,
        )
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:120]
        raise InputError(f"The project is damaged: {cause}.") from error


def _written(problem: Problem, *runs: Snapshot[Any] | None) -> dict[str, Any]:
    record = find_kind(problem.kind).record.of(problem)
    record.add_results(problem, [run.best.candidate for run in runs if run and run.best])
    return record.fields()


def _read(kind: str, fields: dict[str, Any], version: int) -> Problem:
    record = msgspec.convert(fields, find_kind(kind).record)
    if version < VERSION:
        record.upgrade(version)
    return record.problem()
