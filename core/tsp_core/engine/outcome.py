"""What every result says about the run that found it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tsp_core.engine.registry import find_kind
from tsp_core.engine.run import Snapshot
from tsp_core.jit.decorators import Array
from tsp_core.tables.files import FilePath, write_whole


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    snapshot: Snapshot[Any] = field(repr=False)
    sources: tuple[Path | None, ...] = field(default=(), repr=False)  # `save` never replaces them

    @property
    def seed(self) -> int:
        return self.snapshot.seed

    @property
    def generations(self) -> int:
        return self.snapshot.generation

    @property
    def evaluations(self) -> int:
        return self.snapshot.evaluations

    @property
    def seconds(self) -> float:
        return self.snapshot.seconds

    @property
    def stopped(self) -> str:
        return str(self.snapshot.stopped)

    @property
    def history(self) -> Array:
        """One row per generation: generation, seconds, evaluations, best, mean and spread."""
        return self.snapshot.history

    def save(self, path: FilePath) -> None:
        """Export the result in the format that the file's ending names."""
        problem = self.snapshot.problem
        content = find_kind(problem.kind).export_for(path, problem).render(self)
        write_whole(path, content, [*self.sources, *problem.files])

    def as_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {name: getattr(self, name) for name in ("seed", "generations", "seconds", "stopped")}
