"""A kind holds all that generic code needs to know about one family of problems."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tsp_core.engine.algorithm import Algorithm
from tsp_core.engine.config import Preset
from tsp_core.engine.problem import Problem
from tsp_core.engine.record import ProblemRecord
from tsp_core.errors import InputError, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.tables.files import FilePath

Call = tuple[str, list[Any], dict[str, Any]]  # a function's name, arguments and keywords


@dataclass(frozen=True)
class Export:
    """An export is a file format. `render` takes an `Outcome` and returns the file's content."""

    label: str
    render: Callable[[Any], str | bytes]
    applies: Callable[[Any], bool] = lambda problem: True
    needs: str = ""  # what a problem lacks if the format does not apply to it


def distinct_share(problem: Any, members: Array) -> float:
    return (len({member.tobytes() for member in members}) - 1) / (len(members) - 1)


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A kind is a family of problems. `register_kind` offers it to runs, projects and experiments.

    Attributes:
        name: The value of `Problem.kind`, which projects store.
        noun: The words that follow "for" in a message, such as "routes".
        algorithms: Classes by name. One given as "module:Class" is imported on first use.
        record: How a project holds a problem and its candidates.
        presets: Ready-made configurations by name. The first is the usual one.
        exports: File formats for results, by their ending.
        contenders: The algorithms that Compare proposes.
        has_single_value: Whether one number says how good a result is.
        curve_label: What the curve shows, if it is not the best and the mean.
        rescores_edits: Whether the best result is repaired and shown at once after an edit.
        diversity: Gives 0 for a population of equal members, and about 1 for a random one.
        preset_for: Names the preset that a problem calls for, if the usual one will not do.
        pace_for: Adapts the pace of a preset, given by name and pace, to a problem.
        command: Gives the words that solve a problem, which a file may hold, on the command line.
        call: Gives the call of `tsp_core` that does the same.
        warm_up_cases: Makes a small problem for each case that needs other compiled code.
        case_of: Names the case of a problem and an algorithm. Any other name needs no code.
        warm_up_tasks: Other compiled work on a problem, by name.
        libraries: The modules to import before a run is timed.
    """

    name: str
    noun: str
    algorithms: dict[str, type[Algorithm[Any, Any]] | str]
    record: type[ProblemRecord]
    presets: Mapping[str, Preset]
    exports: dict[str, Export] = field(default_factory=dict)
    contenders: tuple[str, ...] = ()
    has_single_value: bool = True
    curve_label: str = ""
    rescores_edits: bool = False
    diversity: Callable[[Any, Array], float] = distinct_share
    preset_for: Callable[[Any], str | None] = lambda problem: None
    pace_for: Callable[[Any, str, float], float] = lambda problem, preset, pace: pace
    command: Callable[[Any, Path | None], list[str] | None] = lambda problem, file: None
    call: Callable[[Any, Path | None], Call | None] = lambda problem, file: None
    warm_up_cases: Mapping[str, Callable[[], Problem]] = field(default_factory=dict)
    case_of: Callable[[Any, str], str] = lambda problem, algorithm: "usual"
    warm_up_tasks: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    libraries: tuple[str, ...] = ()

    def export_for(self, path: FilePath, problem: Problem) -> Export:
        """Find the format that a file's ending names. The ending "" stands for any other."""
        suffix = Path(path).suffix.lower()
        if (export := self.exports.get(suffix, self.exports.get(""))) is None:
            endings = listed(self.exports, 20, "or") or "an ending that has an export format"
            raise InputError(f"The name {quoted(Path(path).name)} must end with {endings}.")
        if not export.applies(problem):
            raise InputError(f"A {suffix} file needs {export.needs}.")
        return export
