"""Recreates any earlier generation of a run from checkpoints and the log of changes."""

import io
import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tsp_core.engine.algorithm import Best, ContextState
from tsp_core.engine.problem import Immutable, Problem
from tsp_core.engine.run import Run, RunState
from tsp_core.engine.settings import Settings
from tsp_core.engine.snapshot import Change, Snapshot
from tsp_core.engine.stopping import Limits, Reason

MEMORY_BUDGET = 250_000_000
_SPACING = 0.03  # seconds of search between checkpoints, until the budget widens it
_MOST_CHECKPOINTS = 4000
_COST_SHARE = 0.04
_NEVER_CHANGED = (Problem, Settings, Best, Immutable)


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint is the pickled state of a run. It stays in memory and is never saved."""

    generation: int
    changes: int  # how many had been made
    state: bytes
    shared: list[Any]
    is_anchor: bool  # a replay cannot recreate this state, so it must be kept

    @staticmethod
    def of(run: Run[Any], is_anchor: bool) -> "Checkpoint":
        file, shared = io.BytesIO(), list[Any]()

        class Packer(pickle.Pickler):
            def persistent_id(self, item: Any) -> int | None:
                if not isinstance(item, _NEVER_CHANGED):
                    return None
                shared.append(item)
                return len(shared) - 1

        Packer(file, protocol=5).dump(run.state())
        return Checkpoint(run.generation, len(run.changes), file.getvalue(), shared, is_anchor)

    def unpacked(self) -> tuple[RunState, ContextState]:
        shared = self.shared

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, index: int) -> Any:
                return shared[index]

        return Unpacker(io.BytesIO(self.state)).load()


def replay(
    run: Run[Any],
    changes: Sequence[Change[Any]],
    generation: int,
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Advance to a generation, making each of the `changes` at its time, unless interrupted."""
    limits = run.context.limits
    run.context.limits = Limits(evaluations=limits.evaluations, target=limits.target)
    while run.generation < generation and run.stopped != Reason.INTERRUPTED:
        make_changes(run, changes)
        run.advance()
        after_each()
    run.context.limits = limits


def make_changes(run: Run[Any], changes: Sequence[Change[Any]]) -> None:
    for change in changes[len(run.changes) :]:
        if change.generation > run.generation or change.settings is None:
            break
        if change.problem is not run.context.problem:
            run.change_problem(change.problem, change.description)
        else:
            run.change_settings(change.settings)


class Timeline:
    def __init__(self, run: Run[Any], budget: int = MEMORY_BUDGET) -> None:
        self.run, self._budget = run, budget
        self.checkpoints = [Checkpoint.of(run, is_anchor=True)]
        self._spacing, self._due = _SPACING, 0.0
        self.on_poll: Callable[[], None] | None = None  # for replays

    def note(self) -> None:
        """Take a checkpoint if one is due. Call this after each generation."""
        run = self.run
        is_anchor = run.was_cut_short or run.is_timed_plan
        if run.seconds < self._due and not is_anchor:
            return
        began = time.perf_counter()
        self.checkpoints.append(Checkpoint.of(run, is_anchor))
        self._due = run.seconds + max(self._spacing, (time.perf_counter() - began) / _COST_SHARE)
        while len(self.checkpoints) > (1 if self.size > self._budget else _MOST_CHECKPOINTS):
            thinned = [
                each for i, each in enumerate(self.checkpoints) if i % 2 == 0 or each.is_anchor
            ]
            self.checkpoints = (
                thinned if len(thinned) < len(self.checkpoints) else self.checkpoints[::2]
            )
            self._spacing *= 2

    @property
    def size(self) -> int:
        return sum(len(each.state) for each in self.checkpoints)

    def at(self, generation: int) -> Run[Any]:
        """Return a fork of the run as it was at the end of a generation."""
        nearest = [each for each in self.checkpoints if each.generation <= generation][-1]
        fork = self.run.fork(*nearest.unpacked(), nearest.changes)
        fork.on_poll = self.on_poll
        replay(fork, self.run.changes, generation)
        fork.close()
        factor = self.run.context.problem.unit_size / fork.context.problem.unit_size
        fork.history, fork.stopped = self.run.history.until(generation).scaled(factor), None
        return fork

    def before(self, generation: int) -> Run[Any]:
        """Return a fork of the run as it was just before a generation."""
        fork = self.at(generation - 1)
        make_changes(fork, self.run.changes)
        return fork

    def rewind(self, fork: Run[Any]) -> None:
        """Continue from a fork that `at` returned, and drop the later checkpoints."""
        self.checkpoints = [each for each in self.checkpoints if each.generation <= fork.generation]
        self.run, self._due = fork, 0.0

    def catch_up(self, saved: Snapshot[Any], generation: int) -> None:
        """Replay `saved` up to a generation. This timeline's run must have the same origin."""
        replay(self.run, saved.changes, generation, self.note)

    def resume(self, saved: Snapshot[Any]) -> None:
        """Replay all of `saved`. This timeline's run must be new and have the same origin."""
        self.catch_up(saved, saved.generation)
        if self.run.generation == saved.generation:
            make_changes(self.run, saved.changes)
            self.run.seconds = max(saved.seconds, 0.0)
        self.run.stopped, self._due = None, 0.0


def run_from_origin(saved: Snapshot[Any], limits: Limits) -> Run[Any]:
    origin = saved.origin
    assert origin is not None
    return Run(
        origin.problem,
        saved.algorithm,
        origin.settings.values(),
        limits,
        saved.seed,
        starts=origin.starts,
    )
