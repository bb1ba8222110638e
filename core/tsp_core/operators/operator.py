"""An operator is a registered way to select, cross or mutate, which reports what it did."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array

NOT_CROSSED = -1


class Report(dict[str, Array]):
    """Operators note here what they did to one batch, and the Birth view draws it.

    "cuts" has a row for each pair: the two places at which it was cut, which are equal if the
    crossover has none, or NOT_CROSSED. "masks" has the bits that each pair exchanged. "rivals"
    has the members of each tournament, and "shares" the fitness that sizes each slice of the wheel.
    """

    def table(self, name: str, rows: int, columns: int) -> Array:
        """Return an array for a kernel to fill. That of `NO_REPORT` has no rows."""
        self[name] = np.full((rows, columns), NOT_CROSSED, np.int64)
        return self[name]


class _NoReport(Report):
    _nothing = np.empty((0, 0), np.int64)

    def table(self, name: str, rows: int, columns: int) -> Array:
        return self._nothing

    def __setitem__(self, name: str, value: Array) -> None:
        """Forget the value."""


NO_REPORT = _NoReport()


@dataclass(frozen=True)
class Operator:
    name: str  # the value of the setting that chooses it
    label: str
    help: str  # a sentence on what it does, which the Birth view shows
    apply: Callable[..., Any]  # works on a whole batch; its table says with which arguments
    keeps_slice: bool = False  # whether a child has A's genes between the cuts, and else B's
    # From two parents and their cuts, this gives the genes that were replaced, and by which.
    mapping: Callable[[Array, Array, int, int], list[tuple[int, int]]] | None = None


class Operators(dict[str, Operator]):
    """Holds the operators that one setting chooses from, by name."""

    def __init__(self, *operators: Operator) -> None:
        self.labels: dict[str, str] = {}  # a setting holds this, so it sees later additions too
        for operator in operators:
            self.add(operator)

    def add(self, operator: Operator) -> None:
        self[operator.name], self.labels[operator.name] = operator, operator.label
