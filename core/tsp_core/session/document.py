"""A document is the work in a workspace at one moment. It never changes, which makes undo easy."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.algorithm import Best
from tsp_core.engine.config import RunConfig
from tsp_core.engine.history import scaled_rows
from tsp_core.engine.kind import Kind
from tsp_core.engine.problem import Problem
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.settings import Settings
from tsp_core.engine.snapshot import Snapshot
from tsp_core.experiments.comparison import Comparison
from tsp_core.jit.decorators import Array
from tsp_core.session.earlier import MOST_EARLIER_RUNS, EarlierRun, labels_of
from tsp_core.session.project import Draft, Project


@dataclass(frozen=True, eq=False)
class Document:
    problem: Any
    config: RunConfig = field(default_factory=RunConfig)
    preset: str | None = None
    is_borrowed: bool = False  # whether the configuration is meant for this problem only
    snapshot: Snapshot[Any] | None = None  # the run on display
    record: Snapshot[Any] | None = None  # the best of all runs on this problem
    before_edits: Snapshot[Any] | None = None  # the last result, while edits await a new one
    starts: Array | None = None  # the candidates that the next run begins with
    stored_run: Snapshot[Any] | None = None  # it has no thread, but a replay brings it back
    old_futures: tuple[Array, ...] = ()  # the curves that branching has left behind
    earlier_runs: tuple[EarlierRun, ...] = ()  # on this very problem
    experiment: Comparison | None = None
    draft: Draft | None = None

    @staticmethod
    def of(project: Project) -> "Document":
        kind, run = find_kind(project.problem.kind), project.last_run
        return Document(
            project.problem,
            project.config,
            project.preset if project.preset in kind.presets else None,
            snapshot=run,
            record=project.record or run,
            experiment=project.experiment,
            draft=project.draft,
        ).with_run_stored()

    def project(self) -> Project:
        run = self.snapshot
        return Project(
            self.problem,
            replace(self.config, settings=self.settings.values()),
            self.preset,
            run if run and run.problem.is_same_task(self.problem) else None,
            self.better_record,
            self.experiment,
            self.draft,
        )

    @property
    def kind(self) -> Kind:
        return find_kind(self.problem.kind)

    @property
    def settings(self) -> Settings:
        algorithm = find_algorithm(self.problem.kind, self.config.algorithm)
        return algorithm.settings_type().changed(self.config.settings)

    @property
    def best(self) -> Best | None:
        return None if self.snapshot is None else self.snapshot.best

    @property
    def better_record(self) -> Snapshot[Any] | None:
        """Return an earlier run, if it found something better than the one on display."""
        is_better = self.kind.has_single_value and rank(self.record) < rank(self.snapshot)
        return self.record if is_better else None

    @property
    def user_code(self) -> list[Path | str]:
        """List the files and commands that running or replaying this document would run."""
        run = self.stored_run
        steps: list[Any] = [self, *([run.origin, *run.changes] if run else [])]
        code = [own for step in steps for own in step.problem.user_code]
        return [
            *dict.fromkeys(code + [own.path for step in steps for own in step.settings.scripts])
        ]

    @property
    def earlier_curves(self) -> list[tuple[str, Array]]:
        """Return the earlier runs' curves, labelled by how they differ from the run on display."""
        runs, run = self.earlier_runs, self.snapshot
        if not runs:
            return []
        if run is not None and run.settings is not None:
            labels = labels_of(runs, self.problem.kind, run.algorithm, run.settings)
        else:
            labels = labels_of(runs, self.problem.kind, self.config.algorithm, self.settings)
        return [(label, each.history) for label, each in zip(labels, runs, strict=True)]

    def with_run_set_aside(self) -> "Document":
        """Let the curve of the run on display stay, while another run takes its place."""
        run = self.snapshot
        earlier = EarlierRun.of(run) if run and run.problem.is_same_task(self.problem) else None
        runs = (*self.earlier_runs, earlier) if earlier else self.earlier_runs
        return replace(self, snapshot=None, old_futures=(), earlier_runs=runs[-MOST_EARLIER_RUNS:])

    def with_run_stored(self) -> "Document":
        """Prepare to go on without the thread of the run: by a replay, or else from its best."""
        run = self.snapshot
        if run is None or run.best is None or not run.problem.is_same_task(self.problem):
            return replace(self, snapshot=None)
        return replace(
            self,
            starts=None if run.stopped else run.best.candidate[np.newaxis],
            stored_run=run if run.origin else None,
        )

    def with_preset(self, name: str) -> "Document":
        config = replace(self.kind.presets[name].config, seed=self.config.seed)
        return replace(self, config=config, preset=name, is_borrowed=False)

    def suited(self, before: Problem) -> "Document":
        """Adapt the configuration to a new problem. A target or a lesson was for the old one."""
        kind, config = self.kind, self.config
        usual, wanted = next(iter(kind.presets)), kind.preset_for(self.problem)
        if self.is_borrowed:
            return replace(self, config=replace(config, seed=None)).with_preset(wanted or usual)
        if before.kind != kind.name:
            kept = self.preset if self.preset in kind.presets else None
            return self.with_preset(wanted or kept or usual)
        if wanted or kind.preset_for(before):
            return self.with_preset(wanted or usual)
        settings = {
            name: own for name, own in config.settings.items() if name != "first_population"
        }
        limits = replace(config.limits, target=None)
        return replace(self, config=replace(config, settings=settings, limits=limits))

    def carried_over(self, before: Problem) -> "Document":
        """Repair the best candidate for the edited problem, when no run is there to do it."""
        old, problem = self.snapshot, self.problem
        if old is None or old.best is None:
            return replace(self, snapshot=None)
        starts = problem.adopt(old.best.candidate[np.newaxis], before)
        if not self.kind.rescores_edits:
            return replace(self, snapshot=None, starts=starts)
        run = replace(
            old,
            problem=problem,
            best=Best.of(starts[0], problem.score(starts)[0]),
            history=scaled_rows(old.history, old.problem.unit_size / problem.unit_size),
            stopped=None,
            origin=None,
            population=None,
            markings={},
            settings=None,
        )
        return replace(self, snapshot=run, starts=starts)


def rank(run: Snapshot[Any] | None) -> tuple[float, float]:
    """Order runs by their best result, the better one first."""
    best = run and run.best
    return (best.violation, best.value) if best else (math.inf, math.inf)
