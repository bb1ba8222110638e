"""Writes the shell command and the Python code that repeat a run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from tsp_core.engine.registry import find_kind
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason

MOST_NUMBERS_INLINE = 5000


def is_repeatable(run: Snapshot[Any]) -> bool:
    """Return whether the seed is enough to repeat the run. Otherwise a project file is needed."""
    return run.origin is not None and not run.changes and run.origin.starts is None


def _options(run: Snapshot[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    assert run.origin is not None and run.best is not None
    settings = run.origin.settings.unusual_values()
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
    """Return the command that repeats a run, or None if it needs a `file` and there is none."""
    words = find_kind(run.problem.kind).command(run.problem, file)
    if words is None:
        return None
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
    call = find_kind(run.problem.kind).call(run.problem, file)
    if call is None:
        return None
    function, sources, description = call
    options, settings = _options(run)
    named = description | options | ({"settings": settings} if settings else {})
    arguments = [*map(repr, sources), *(f"{name}={value!r}" for name, value in named.items())]
    lines = "".join(f"    {argument},\n" for argument in arguments)
    head = "from math import inf\n\n" * ("inf," in lines or "inf]" in lines)
    return f"{head}import tsp_core\n\nresult = tsp_core.{function}(\n{lines})\nprint(result)\n"
