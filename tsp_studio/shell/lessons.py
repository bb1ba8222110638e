"""Reads short lessons from the files in resources/lessons."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits
from tsp_studio.shell import resources


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    configs: dict[str, RunConfig]
    opens_inside: bool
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
    return Lesson(
        source["title"],
        f"{source['text']} Try it: {source['try']}",
        configs,
        source.get("inside", False),
        source.get("pace", 20),
        source,
    )


def all_lessons() -> list[Lesson]:
    return [_read(path) for path in sorted((resources.FOLDER / "lessons").glob("*.toml"))]
