"""Keeps the curves of earlier runs on one problem, and labels them by how they differ."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tsp_core.engine.history import GENERATION
from tsp_core.engine.registry import find_algorithm
from tsp_core.engine.settings import Settings
from tsp_core.engine.snapshot import Snapshot
from tsp_core.jit.decorators import Array

MOST_EARLIER_RUNS = 3
_MOST_ROWS = 600


class EarlierRun(NamedTuple):
    algorithm: str
    settings: Settings
    seed: int
    history: Array

    @staticmethod
    def of(run: Snapshot[Any]) -> "EarlierRun | None":
        """Keep the part of the curve since the problem was last edited, if there is any."""
        edited = max((each.generation for each in run.changes if each.is_of_problem), default=-1)
        rows = run.history[run.history[:, GENERATION] > edited]
        if run.settings is None or len(rows) < 2:
            return None
        kept = np.unique(np.linspace(0, len(rows) - 1, _MOST_ROWS).astype(int))
        return EarlierRun(run.algorithm, run.settings, run.seed, rows[kept])


def labels_of(
    runs: Sequence[EarlierRun], kind: str, algorithm: str, settings: Settings
) -> list[str]:
    """Name each run by what sets it apart from a run with this algorithm and these settings."""
    labels = [
        run.settings.describe_change(settings)[:70]
        if run.algorithm == algorithm and type(run.settings) is type(settings)
        else find_algorithm(kind, run.algorithm).label
        for run in runs
    ]
    return [
        label if label and labels.count(label) == 1 else f"{label}, seed {run.seed}".lstrip(", ")
        for label, run in zip(labels, runs, strict=True)
    ]
