"""Defines the 0-1 knapsack exercise."""

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.exercises.exercise import Exercise
from tsp_core.kinds.function.parameters import Bits

_MOST_STATES = 6_000_000  # summed over the items


class Knapsack(Exercise, frozen=True, tag="knapsack"):
    title: ClassVar[str] = "Knapsack"
    noun: ClassVar[str] = "items"
    task: ClassVar[str] = (
        "Pack the items of the highest total value that fit. A bit says whether each is taken."
    )
    goal: ClassVar[str] = "Highest value"
    sizes: ClassVar[tuple[int, int, int]] = 2, 30, 2000
    outputs: ClassVar[tuple[str, ...]] = ("value", "weight")
    maximize: ClassVar[bool] = True

    names: tuple[str, ...]
    weights: tuple[float, ...]
    values: tuple[float, ...]
    capacity: float

    def __post_init__(self) -> None:
        self.check_size()
        if not len(self.names) == len(self.weights) == len(self.values):
            raise InputError("Each item needs a name, a weight and a value.")
        if not all(0 <= each < 1e15 for each in (*self.weights, *self.values, self.capacity)):
            raise InputError("Weights, values and the capacity must be from 0 to 10¹⁵.")

    @classmethod
    def of_size(cls, size: int) -> Self:
        rng = np.random.default_rng(size)
        weights = rng.integers(5, 60, size).astype(float)
        values = (weights + rng.integers(-15, 30, size)).clip(3)
        names = tuple(str(item + 1) for item in range(size))
        return cls(
            names, tuple(weights.tolist()), tuple(values.tolist()), float(weights.sum() * 2 // 5)
        )

    def __len__(self) -> int:
        return len(self.names)

    def parameters(self) -> dict[str, Any]:
        return {"taken": Bits(len(self))}

    def constraints(self) -> list[str]:
        return [f"weight <= {self.capacity!r}"]

    @cached_property
    def _table(self) -> Array:
        return np.array([self.values, self.weights]).T

    def _forgiven(self, weights: Array) -> Array:
        """Rounding must not make 0.1 and 0.2 too heavy for a capacity of 0.3."""
        return np.where(
            np.abs(weights - self.capacity) <= 1e-13 * self.capacity, self.capacity, weights
        )

    def outputs_of(self, rows: Array) -> Array:
        totals = rows @ self._table
        totals[:, 1] = self._forgiven(totals[:, 1])
        return totals

    def optimum(self) -> float | None:
        """Keep the packings that no lighter one beats (Nemhauser and Ullmann, 1969).

        Those that could not catch up with the best, even with parts of items, are dropped.
        """
        table = self._table[np.argsort(-np.arctan2(*self._table.T), kind="stable")]
        values, weights, best, states = np.zeros(1), np.zeros(1), 0.0, 0
        for item, (value, weight) in enumerate(table):
            fits = self._forgiven(weights + weight) <= self.capacity
            values, weights = (
                np.append(values, values[fits] + value),
                np.append(weights, weights[fits] + weight),
            )
            order = np.lexsort((-values, weights))
            values, weights = values[order], weights[order]
            rest = np.vstack([[0, 0], table[item + 1 :]]).cumsum(axis=0)
            room = (self.capacity - weights).clip(0)
            hopes = values + np.interp(room, rest[:, 1], rest[:, 0])
            best = max(
                best, (values + rest[np.searchsorted(rest[:, 1], room, "right") - 1, 0]).max()
            )
            is_kept = values > np.maximum.accumulate(np.append(-1, values[:-1]))
            is_kept &= hopes >= best * (1 - 1e-9)
            values, weights = values[is_kept], weights[is_kept]
            if (states := states + len(values)) > _MOST_STATES:
                return None
        return float(values.max())
