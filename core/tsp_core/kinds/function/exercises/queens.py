"""Defines the exercise of placing N queens so that none attacks another."""

from typing import Any, ClassVar, Self

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.exercises.exercise import Exercise
from tsp_core.kinds.function.parameters import Permutation


class Queens(Exercise, frozen=True, tag="queens"):
    """A permutation gives the row of the queen in each column, so only diagonals can clash."""

    title: ClassVar[str] = "N-queens"
    noun: ClassVar[str] = "queens"
    task: ClassVar[str] = (
        "Place the queens so that no two attack each other. A permutation gives the row of the"
        " queen in each column, and the score counts the pairs that share a diagonal."
    )
    goal: ClassVar[str] = "Fewest attacks"
    sizes: ClassVar[tuple[int, int, int]] = 4, 12, 500
    outputs: ClassVar[tuple[str, ...]] = ("attacks",)

    size: int

    def __post_init__(self) -> None:
        self.check_size()

    @classmethod
    def of_size(cls, size: int) -> Self:
        return cls(size)

    def __len__(self) -> int:
        return self.size

    def parameters(self) -> dict[str, Any]:
        return {"row": Permutation(self.size)}

    def outputs_of(self, rows: Array) -> Array:
        columns, width = np.arange(self.size), 4 * self.size
        diagonals = np.hstack([rows + columns, rows - columns + 3 * self.size]).astype(int)
        diagonals += width * np.arange(len(rows))[:, np.newaxis]
        counts = np.bincount(diagonals.ravel(), minlength=width * len(rows)).reshape(-1, width)
        return (counts * (counts - 1) / 2).sum(axis=1, keepdims=True)

    def optimum(self) -> float:
        """There is a solution for every board from 4 by 4 (Pauls, 1874)."""
        return 0.0
