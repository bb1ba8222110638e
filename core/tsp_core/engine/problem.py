"""Defines the interface that every problem offers to algorithms."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

import numpy as np

from tsp_core.jit.decorators import Array, inline, kernel

# Scores are a float array with one row per candidate. VALUE is always minimised, and is infinite
# where it is undefined. VIOLATION is 0 for a feasible candidate. Problems may add more columns.
VALUE, VIOLATION = 0, 1


class Immutable(ABC):  # noqa: B024
    """Checkpoints share the instances of classes registered here, and do not copy them."""


class Problem(ABC):
    """A problem is a task to solve. Subclasses are frozen dataclasses, so an edit makes a copy."""

    title: str

    @property
    @abstractmethod
    def kind(self) -> str:
        """Return the name of the registered `Kind`, which has the algorithms and presets."""

    @property
    def may_be_slow(self) -> bool:
        """Return whether even one candidate may take long to score."""
        return False

    @property
    def sign(self) -> float:
        """Return the factor that turns a minimised VALUE into the user's: -1 when maximising."""
        return 1.0

    @property
    def numbers(self) -> int:
        """Return roughly how many numbers it takes to write the problem down."""
        return 100

    @property
    def score_columns(self) -> int:
        return 2

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields, so that another process recomputes the cached values."""
        return {name: vars(self)[name] for name in self.__dataclass_fields__}  # type: ignore[attr-defined]

    @property
    def is_blank(self) -> bool:
        """Return whether the user has yet to enter anything."""
        return False

    @property
    def can_run(self) -> bool:
        """Return whether the user has entered enough for Run to be offered."""
        return not self.is_blank

    @property
    def files(self) -> list[Path]:
        """Return the user's Python files that scoring runs, which needs the user's consent."""
        return []

    @property
    def commands(self) -> list[str]:
        """Describe the programs that scoring runs, which needs the user's consent too."""
        return []

    @property
    def user_code(self) -> list[Path | str]:
        return [*self.files, *self.commands]

    @property
    def pays_per_point(self) -> bool:
        """Return whether a candidate that comes again is neither scored nor counted again."""
        return False

    def keys(self, candidates: Array) -> list[bytes]:
        """Return for each candidate what equal candidates have in common."""
        return [each.tobytes() for each in candidates]

    def first_candidates(self, starts: Array | None) -> Array | None:
        """Add to the candidates that a new run begins with any that have been paid for."""
        return starts

    def reported_value(self, candidate: Array, value: float) -> float:
        """Return the figure to report for a candidate whose `value` the search has recorded."""
        return value

    @abstractmethod
    def score(self, candidates: Array) -> Array:
        """Return the scores of a batch that has one candidate per row."""

    def adopt(self, candidates: Array, previous: Self) -> Array:
        """Repair candidates of `previous`, of which this problem is an edited version."""
        return candidates

    def can_adopt(self, previous: Self) -> bool:
        """Return whether `adopt` can carry candidates of `previous` over to this problem."""
        return self is previous

    def is_same_task(self, other: Self) -> bool:
        """Return whether an edit has left every candidate and score as it was, as renaming does."""
        return self is other

    def check(self) -> None:  # noqa: B027
        """Raise InputError if the problem clearly cannot be solved."""

    @property
    def unit_size(self) -> float:
        """Return the factor that converts values from the user's chosen unit to a fixed one."""
        return 1.0

    def is_better(self, candidate: Array, scores: Array, other: Array, other_scores: Array) -> bool:
        """Compare two candidates: less violation wins, and at equal violation the lower value."""
        own, others = scores.tolist(), other_scores.tolist()
        return (own[VIOLATION], own[VALUE]) < (others[VIOLATION], others[VALUE])

    def obvious_optimum(self) -> tuple[Array, Array] | None:
        """Return the best candidate and its scores, where it takes no search to find."""
        return None


@inline
def is_better(scores: Array, row: int, others: Array, other_row: int) -> bool:
    """Compare two rows of scores: less violation wins, and at equal violation the lower value."""
    if scores[row, VIOLATION] != others[other_row, VIOLATION]:
        return scores[row, VIOLATION] < others[other_row, VIOLATION]
    return scores[row, VALUE] < others[other_row, VALUE]


@kernel
def best_row(scores: Array) -> tuple[int, float, float, int]:
    """Return the best row's index, violation and value, and the number of undefined values."""
    best = undefined = 0
    for row in range(len(scores)):
        undefined += scores[row, VALUE] == np.inf
        if is_better(scores, row, scores, best):
            best = row
    return best, scores[best, VIOLATION], scores[best, VALUE], undefined


@kernel
def mean_and_spread(scores: Array) -> tuple[float, float]:
    """Return the mean and standard deviation of the defined values."""
    count, total, squares = 0, 0.0, 0.0
    for row in range(len(scores)):
        if np.isfinite(scores[row, VALUE]):
            count += 1
            total += scores[row, VALUE]
    if count == 0:
        return np.nan, np.nan
    for row in range(len(scores)):
        if np.isfinite(scores[row, VALUE]):
            squares += (scores[row, VALUE] - total / count) ** 2
    return total / count, np.sqrt(squares / count)
