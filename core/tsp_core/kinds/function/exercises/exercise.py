"""Defines what every exercise offers."""

from typing import Any, ClassVar, Self

from msgspec import Struct

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array


class Exercise(Struct, frozen=True, tag_field="exercise", dict=True):
    """An exercise works out named outputs, which its objective and constraints then use."""

    title: ClassVar[str]
    noun: ClassVar[str]  # for what the size counts
    task: ClassVar[str]
    goal: ClassVar[str]  # the heading of a result
    sizes: ClassVar[tuple[int, int, int]]  # the least, the usual and the most
    outputs: ClassVar[tuple[str, ...]]  # the first is the objective
    maximize: ClassVar[bool] = False

    @classmethod
    def of_size(cls, size: int) -> Self:
        """Make an instance, which is always the same for one size."""
        raise NotImplementedError

    def __len__(self) -> int:
        raise NotImplementedError

    def parameters(self) -> dict[str, Any]:
        raise NotImplementedError

    def constraints(self) -> list[str]:
        return []

    def outputs_of(self, rows: Array) -> Array:
        raise NotImplementedError

    def optimum(self) -> float | None:
        """Find the best value exactly, or return None if that takes too long. No search sees it."""
        raise NotImplementedError

    def check_size(self) -> None:
        least, _, most = self.sizes
        if not least <= len(self) <= most:
            raise InputError(f"There must be {least} to {most:,} {self.noun}, not {len(self):,}.")
