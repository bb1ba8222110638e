"""Defines what every result reports about the run that found it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tsp_core.engine.registry import find_kind
from tsp_core.engine.snapshot import Snapshot
from tsp_core.jit.decorators import Array
from tsp_core.tables.files import FilePath, write_whole


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """An outcome is the result of one run, with the facts that all kinds of problem share."""

    snapshot: Snapshot[Any] = field(repr=False)
    sources: tuple[Path | None, ...] = field(default=(), repr=False)  # `save` never replaces them

    @property
    def seed(self) -> int:
        """Return the seed that repeats the run."""
        return self.snapshot.seed

    @property
    def generations(self) -> int:
        """Return the number of the last generation, where the first population is 0."""
        return self.snapshot.generation

    @property
    def evaluations(self) -> int:
        """Return the number of candidates that were scored."""
        return self.snapshot.evaluations

    @property
    def seconds(self) -> float:
        """Return the time spent searching, without pauses and without compiling."""
        return self.snapshot.seconds

    @property
    def stopped(self) -> str:
        """Return why the run ended, such as "time", "target" or "converged"."""
        return str(self.snapshot.stopped)

    @property
    def history(self) -> Array:
        """Return one row per generation: generation, seconds, evaluations, best, mean, spread."""
        return self.snapshot.history

    def save(self, path: FilePath) -> None:
        """Export the result in the format that the file's ending names."""
        problem = self.snapshot.problem
        content = find_kind(problem.kind).export_for(path, problem).render(self)
        write_whole(path, content, [*self.sources, *problem.files])

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        return {name: getattr(self, name) for name in ("seed", "generations", "seconds", "stopped")}
