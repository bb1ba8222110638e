"""Reads short lessons from the files in resources/lessons."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits
from tsp_studio.shell import resources


@dataclass(frozen=True)
class Step:
    text: str
    watch: str  # canvas, curve, settings, population, birth or operator
    run: str = ""  # the configuration to begin afresh with
    generation: int | None = None  # at which that run pauses
    plays_on: bool = False  # whether the run of an earlier step goes on
    stage: int = 0  # of the birth


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: list[Step]
    configs: dict[str, RunConfig]
    pace: float
    source: dict[str, Any]  # the whole file, from which the workspace of its kind makes a problem


def _read(path: Path) -> Lesson:
    source = tomllib.loads(path.read_text("utf-8"))
    configs = {
        name: RunConfig(
            run["algorithm"], run["settings"], Limits(**run.get("limits", {})), run["seed"]
        )
        for name, run in source["runs"].items()
    }
    steps = [Step(**step) for step in source["steps"]]
    return Lesson(source["title"], steps, configs, source.get("pace", 20), source)


def all_lessons() -> list[Lesson]:
    return [_read(path) for path in sorted((resources.FOLDER / "lessons").glob("*.toml"))]
