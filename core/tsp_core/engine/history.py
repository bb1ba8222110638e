"""Stores the convergence curve of a run in bounded memory."""

import math

import numpy as np

from tsp_core.jit.decorators import Array

COLUMNS = ("generation", "seconds", "evaluations", "best", "mean", "spread")
GENERATION, SECONDS, EVALUATIONS, BEST, MEAN, SPREAD = range(len(COLUMNS))
MAX_ROWS = 100_000


def scaled_rows(rows: Array, factor: float) -> Array:
    return rows * [factor if column >= BEST else 1 for column in range(len(COLUMNS))]


class History:
    """A history has one row per generation. At `max_rows`, it thins out the older rows."""

    def __init__(self, max_rows: int = MAX_ROWS) -> None:
        self._max_rows = max_rows
        self._rows = np.empty((min(256, max_rows), len(COLUMNS)))
        self._count = 0

    def append(self, row: tuple[float, ...]) -> None:
        if self._count == len(self._rows):
            self._make_room()
        self._rows[self._count] = row
        self._count += 1

    @property
    def rows(self) -> Array:
        """Return a read-only view. Rows are never overwritten, so another thread may keep it."""
        view = self._rows[: self._count]
        view.flags.writeable = False
        return view

    def until(self, generation: float) -> "History":
        earlier, rows = History(self._max_rows), self.rows[self.rows[:, GENERATION] <= generation]
        earlier._rows, earlier._count = np.vstack([rows, np.zeros((1, len(COLUMNS)))]), len(rows)
        return earlier

    def scaled(self, factor: float) -> "History":
        """Return the history with its values multiplied by `factor`, for a change of unit."""
        if factor == 1:
            return self
        other = self.until(math.inf)
        other._rows = scaled_rows(other._rows, factor)
        return other

    def _make_room(self) -> None:
        kept = self._rows
        if self._count >= self._max_rows:
            old, recent = np.split(kept, [self._count * 3 // 4])
            # Geometric spacing keeps the early generations, where most of the progress is.
            wanted = np.geomspace(1, old[-1, GENERATION] + 1, self._max_rows // 4) - 1
            chosen = np.searchsorted(old[:, GENERATION], wanted.round())
            kept = np.concatenate([old[np.unique(chosen)], recent])
        self._rows = np.empty((min(2 * len(self._rows), self._max_rows), len(COLUMNS)))
        self._count = len(kept)
        self._rows[: self._count] = kept
