"""Declares how a project holds a run: its result, its curve, and what it takes to replay it."""

from dataclasses import replace
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from tsp_core.engine.algorithm import Best, Front
from tsp_core.engine.history import COLUMNS
from tsp_core.engine.problem import Problem
from tsp_core.engine.registry import find_algorithm, find_kind
from tsp_core.engine.run import MAX_SEED
from tsp_core.engine.snapshot import Change, Origin, Snapshot
from tsp_core.engine.stopping import Reason
from tsp_core.jit.decorators import Array
from tsp_core.jit.version import engine_version
from tsp_core.tables.json_text import floats_of, numbers_or_null

_MOST_REPLAY_NUMBERS = 2_000_000
Count = Annotated[int, Meta(ge=0)]


class Entry(Struct):
    candidate: list[Any]
    scores: list[float | None]  # None stands for infinity


class Replay(Struct):
    """Only the version of the engine that wrote this can repeat the run from it."""

    engine: str
    earlier_problems: list[dict[str, Any]]
    identities: list[list[int]] | None
    steps: list[
        tuple[Count, dict[str, Any]]
    ]  # the problem and settings at first and at each change
    starts: list[list[Any]] | None

    @staticmethod
    def of(run: Snapshot[Any]) -> "Replay | None":
        origin, record = run.origin, find_kind(run.problem.kind).record
        if origin is None:
            return None
        steps: list[Any] = [origin, *run.changes]
        earlier = [*dict.fromkeys(s.problem for s in steps if s.problem is not run.problem)]
        if sum(problem.numbers for problem in earlier) > _MOST_REPLAY_NUMBERS:
            return None
        if any(step.settings.scripts for step in steps):
            return None  # the user's operator may be edited before the project is opened again
        problems = [*earlier, run.problem]
        return Replay(
            engine_version(),
            [record.of(problem).fields() for problem in earlier],
            [record.identities(each).tolist() for each in problems] if earlier else None,
            [(problems.index(step.problem), step.settings.values()) for step in steps],
            None if origin.starts is None else origin.starts.tolist(),
        )

    def added_to(self, run: Snapshot[Any]) -> Snapshot[Any]:
        if self.engine != engine_version():
            return run
        record = find_kind(run.problem.kind).record
        usual = find_algorithm(run.problem.kind, run.algorithm).settings_type()
        problems = [msgspec.convert(each, record).problem() for each in self.earlier_problems]
        problems.append(run.problem)
        for problem, identities in zip(problems, self.identities or [], strict=False):
            if len(set(identities)) != len(record.identities(problem)):
                raise ValueError("parts of the problem share an identity")
            record.set_identities(problem, identities)
        (first, settings), *later = ((problems[i], usual.changed(own)) for i, own in self.steps)

        def checked(row: Array) -> Array:
            read = record.read_candidate(first, record.write_candidate(first, row))
            return row.astype(read.dtype) if row.shape == read.shape else read

        starts = np.array([checked(np.array(row)) for row in self.starts]) if self.starts else None
        changes = tuple(
            replace(change, problem=problem, settings=own)
            for change, (problem, own) in zip(run.changes, later, strict=True)
        )
        return replace(run, origin=Origin(first, settings, starts), changes=changes)


class RunRecord(Struct):
    algorithm: str
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)]
    generation: Count
    seconds: float
    evaluations: int
    stopped: Reason | None
    best: Entry | None
    history: dict[str, list[float | None]]
    changes: list[tuple[int, str]]
    front: list[Entry] | None = None
    replay: Replay | None = None

    @staticmethod
    def of(run: Snapshot[Any]) -> "RunRecord":
        def entry(candidate: Array, scores: Array) -> Entry:
            written = find_kind(run.problem.kind).record.write_candidate(run.problem, candidate)
            return Entry(written, numbers_or_null(scores))

        return RunRecord(
            run.algorithm,
            run.seed,
            run.generation,
            float(run.seconds),
            int(run.evaluations),
            run.stopped,
            entry(run.best.candidate, run.best.scores) if run.best else None,
            dict(zip(COLUMNS, numbers_or_null(run.history.T), strict=True)),
            [(change.generation, change.description) for change in run.changes],
            list(map(entry, run.front.candidates, run.front.scores)) if run.front else None,
            Replay.of(run),
        )

    def snapshot(self, problem: Problem) -> Snapshot[Any]:
        def read(entry: Entry) -> tuple[Array, Array]:
            scores = floats_of(entry.scores, missing=np.inf).reshape(problem.score_columns)
            return find_kind(problem.kind).record.read_candidate(problem, entry.candidate), scores

        best = front = None
        if self.best is not None:
            best = Best.of(*read(self.best))
        if self.front:
            front = Front(*map(np.array, zip(*map(read, self.front), strict=True)))
        run = Snapshot(
            problem=problem,
            algorithm=self.algorithm,
            seed=self.seed,
            generation=self.generation,
            seconds=max(self.seconds, 0.0),  # version 1 could store a negative time
            evaluations=self.evaluations,
            best=best,
            front=front,
            stopped=self.stopped,
            history=np.column_stack([floats_of(self.history[name]) for name in COLUMNS]),
            changes=tuple(Change(*each) for each in self.changes),
        )
        return self.replay.added_to(run) if self.replay else run
