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
    "function": {
        "Watch": Preset(
            "A population closes in on the best region; then a gradient method polishes.",
            Recipe("ga", {"population": 80, "representation": "real", "tournament_size": 2}),
            pace=10,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm: bit strings, roulette, one cut and bit flips.",
            Recipe(
                "ga",
                {
                    "representation": "binary",
                    "selection": "roulette",
                    "crossover": "one-point",
                    "polish": False,
                },
                Limits(generations=200),
            ),
            pace=20,
        ),
        "Fastest": Preset("The best point in the fewest evaluations.", Recipe(), FULL_SPEED),
    },
    "fit": {
        "Watch": Preset(
            "Formulas trade branches and bend towards the points.",
            Recipe("gp", {"population": 500}),
            pace=15,
        ),
        "Textbook": Preset(
            "Crossover and mutation alone, with no tuning and no price on size. See the bloat.",
            Recipe(
                "gp",
                {"population": 500, "tuning": False, "parsimony": 0, "max_size": 60},
                Limits(generations=50),
            ),
            pace=7,
        ),
        "Fastest": Preset("Many restarts, in search of an exact law.", Recipe(), FULL_SPEED),
    },
    "front": {
        "Watch": Preset(
            "A population spreads out along the best compromises.", Recipe("nsga2"), pace=20
        ),
        "Textbook": Preset(
            "NSGA-II as it was published: 100 members for 250 generations.",
            Recipe("nsga2", limits=Limits(generations=250)),
            pace=30,
        ),
        "Fastest": Preset("A dense front in the least time.", Recipe(), FULL_SPEED),
    },
}
