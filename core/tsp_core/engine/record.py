"""Each kind of problem declares how projects hold it, as a record that msgspec checks."""

from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct

from tsp_core.jit.decorators import Array


class ProblemRecord(Struct):
    """Holds a problem as typed fields. Its readers raise ValueError on invalid values."""

    @classmethod
    def of(cls, problem: Any) -> Self:
        """Make the record of a problem. By default, copy the fields of the same names."""
        return cls(*(getattr(problem, name) for name in cls.__struct_fields__))

    def add_results(self, problem: Any, candidates: list[Array]) -> None:
        """Add whatever else it takes to show the results that are saved with the problem."""

    def problem(self) -> Any:
        raise NotImplementedError

    @staticmethod
    def write_candidate(problem: Any, candidate: Array) -> list[Any]:
        return candidate.tolist()

    @staticmethod
    def read_candidate(problem: Any, items: list[Any]) -> Array:
        """Check a candidate from a file, because compiled code trusts its input."""
        raise NotImplementedError

    @staticmethod
    def identities(problem: Any) -> Array:
        """Return the array that tells which parts of a problem an edited version has kept."""
        return np.empty(0, int)

    @classmethod
    def set_identities(cls, problem: Any, identities: list[int]) -> None:
        """Give a problem that has just been read the identities that it had when it was saved."""
        cls.identities(problem)[:] = identities

    def upgrade(self, version: int) -> None:
        """Convert fields written by an older format version to their present meaning."""

    def fields(self) -> dict[str, Any]:
        return msgspec.to_builtins(self, enc_hook=plain)

    def essentials(self) -> dict[str, Any]:
        """Return the fields that decide the outcome of a run."""
        return self.fields()


def plain(value: Any) -> Any:
    """Convert numpy values, which msgspec cannot encode, into plain Python values."""
    return value.tolist()
