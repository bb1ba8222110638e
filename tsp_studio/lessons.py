"""Short lessons, read from the files in resources/lessons."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tsp_core.presets import Recipe
from tsp_core.stopping import Limits
from tsp_studio import resources


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    recipes: dict[str, Recipe]
    opens_inside: bool
    pace: float
    _source: dict[str, Any]

    def problem(self) -> Any:
        from tsp_core.api.functions import load_function
        from tsp_core.formats.reading import read_problem
        from tsp_core.problems.gallery import GALLERY

        source = self._source
        if "sample" in source:
            path = resources.FOLDER / "samples" / f"{source['sample']}.csv"
            return replace(read_problem(path).problem, source=None)
        if "gallery" in source:
            return GALLERY[source["gallery"]]
        problem = load_function(
            source["formula"], source["bounds"], inequalities=source["constraints"]
        )
        return replace(problem, title=self.title)


def _read(path: Path) -> Lesson:
    source = tomllib.loads(path.read_text("utf-8"))
    recipes = {
        name: Recipe(
            run["algorithm"], run["settings"], Limits(**run.get("limits", {})), run["seed"]
        )
        for name, run in source["runs"].items()
    }
    return Lesson(
        source["title"],
        f"{source['text']} Try it: {source['try']}",
        recipes,
        source.get("inside", False),
        source.get("pace", 20),
        source,
    )


def all_lessons() -> list[Lesson]:
    return [_read(path) for path in sorted((resources.FOLDER / "lessons").glob("*.toml"))]
