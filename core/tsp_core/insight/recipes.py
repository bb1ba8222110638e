"""The command and the Python that repeat a run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from tsp_core.problems.distances import Rule
from tsp_core.problems.fit import FitProblem
from tsp_core.problems.function import FunctionProblem
from tsp_core.problems.script import Script
from tsp_core.problems.tour import TourProblem
from tsp_core.run import Snapshot
from tsp_core.stopping import Reason

_MOST_NUMBERS_INLINE = 5000


def is_repeatable(run: Snapshot[Any]) -> bool:
    """Whether the seed is all that it takes. Otherwise it takes a project."""
    return run.origin is not None and not run.changes and run.origin.starts is None


def _options(run: Snapshot[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    assert run.origin is not None and run.best is not None
    usual = type(run.origin.settings)().values()
    settings = {
        name: value for name, value in run.origin.settings.values().items() if value != usual[name]
    }
    options: dict[str, Any] = {
        "algorithm": run.algorithm,
        "seed": run.seed,
        "generations": run.generation,
    }
    if run.stopped == Reason.EVALUATIONS:
        options["evaluations"] = run.evaluations
    if run.stopped == Reason.TARGET:
        options["target"] = run.problem.sign * run.best.value
    return options, settings


def as_command(run: Snapshot[Any], file: Path | None) -> str | None:
    """`file` holds the problem. None if one is needed but there is none."""
    problem = run.problem
    if isinstance(problem, FunctionProblem):
        words = ["optimize"]
        for each in problem.objectives:
            is_script = isinstance(each.source, Script)
            source = f"{each.source.path}:{each.source.function}" if is_script else each.label  # type: ignore[union-attr]
            words.append("max: " * each.maximize + source)
        for variable in problem.variables:
            numbers = [variable.low, variable.high] + [variable.step] * (variable.step is not None)
            words += ["--var", f"{variable.name}={':'.join(map(repr, numbers))}"]
        words += [
            word for each in problem.constraints for word in ("--subject-to", str(each.source))
        ]
        words += ["--equality-tolerance", repr(problem.equality_tolerance)] * (
            problem.equality_tolerance is not None
        )
    elif file is None:
        return None
    else:
        words = ["solve" if problem.kind == "route" else "fit", str(file)]
    options, settings = _options(run)
    words += [word for name, value in options.items() for word in (f"--{name}", str(value))]
    words += [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    return command_line(["tsp-studio", *words])


def command_line(words: list[str]) -> str:
    """Quote the words for this system's shell. Both of Windows' shells take double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    # Windows' own quoting leaves ^, < and | bare, which its shells would act on.
    return " ".join(
        word
        if re.fullmatch(r"[\w.:=/\\-]+", word)
        else '"' + subprocess.list2cmdline([word + " "])[1:-2] + '"'
        for word in words
    )


def as_python(run: Snapshot[Any], file: Path | None) -> str | None:
    call = _call(run.problem, file)
    if call is None:
        return None
    function, sources, description = call
    options, settings = _options(run)
    named = description | options | ({"settings": settings} if settings else {})
    arguments = [*map(repr, sources), *(f"{name}={value!r}" for name, value in named.items())]
    lines = "".join(f"    {argument},\n" for argument in arguments)
    head = "from math import inf\n\n" * ("inf," in lines or "inf]" in lines)
    return f"{head}import tsp_core\n\nresult = tsp_core.{function}(\n{lines})\nprint(result)\n"


def _call(problem: Any, file: Path | None) -> tuple[str, list[Any], dict[str, Any]] | None:
    if isinstance(problem, FunctionProblem):
        bounds = {each.name: (each.low, each.high, each.step) for each in problem.variables}
        description: dict[str, Any] = {
            "maximize": [each.maximize for each in problem.objectives],
            "inequalities": [each.source for each in problem.constraints],
            "equality_tolerance": problem.equality_tolerance,
        }
        formulas = [each.label for each in problem.objectives]
        return ("minimize", [formulas, bounds], description) if problem.is_typed else None
    if file is not None:
        return "solve" if problem.kind == "route" else "fit", [str(file)], {}
    if isinstance(problem, FitProblem) and problem.inputs.size <= _MOST_NUMBERS_INLINE:
        description = {"inputs": problem.names, "functions": problem.functions}
        return "fit", [problem.inputs.tolist(), problem.target.tolist()], description
    if isinstance(problem, TourProblem) and problem.rule in (Rule.PLANE, Rule.SPHERE, Rule.MATRIX):
        numbers = problem.stops.points if problem.matrix is None else problem.matrix
        description = {
            name: value for name, value in vars(problem.demands).items() if value not in (None, ())
        }
        description |= (
            {"kind": "stops" if problem.matrix is None else "matrix"} if len(problem) <= 3 else {}
        )
        description |= {"coordinates": "lonlat", "unit": problem.unit} if problem.on_globe else {}
        return (
            ("solve", [numbers.tolist()], description)
            if numbers.size <= _MOST_NUMBERS_INLINE
            else None
        )
    return None
