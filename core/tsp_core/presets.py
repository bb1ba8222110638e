"""Three ready-made ways to run each kind of problem."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tsp_core.stopping import Limits

FULL_SPEED = math.inf
MOST_CITIES_TO_WATCH = 300


@dataclass(frozen=True)
class Recipe:
    """All that defines a run, apart from its problem."""

    algorithm: str = "auto"
    settings: Mapping[str, Any] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    seed: int | None = None


@dataclass(frozen=True)
class Preset:
    hint: str
    recipe: Recipe
    pace: float  # generations per second


PRESETS = {
    "route": {
        "Watch": Preset(
            "Random tangles unwind into the shortest route, slowly enough to follow.",
            Recipe("eax", {"population": 100, "first_tours": "random"}),
            pace=5,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm: roulette, PMX and swaps. See where it gets stuck.",
            Recipe("ga", limits=Limits(generations=500)),
            pace=50,
        ),
        "Fastest": Preset("The shortest route in the least time.", Recipe(), FULL_SPEED),
    },
}
