"""Implements hill climbing and simulated annealing once, for any neighbourhood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context
from tsp_core.engine.problem import VALUE
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array, inline


def tries_setting(default: int, per: str) -> Any:
    return setting(
        default,
        f"Tries per {per}",
        f"Changes tried in one generation, for each {per}. More makes a generation longer.",
        valid=(1, 100_000),
        slider=(1, 1000),
        logarithmic=True,
        primary=True,
    )


@dataclass(frozen=True)
class Cooling(Settings):
    temperature: float = setting(
        0.2,
        "Temperature",
        "How readily a worse change is accepted before cooling. More escapes deeper traps, but"
        " wanders for longer.",
        valid=(0, 1000),
        slider=(0.001, 10),
        logarithmic=True,
        primary=True,
    )
    cooling: float = setting(
        0.97,
        "Cooling",
        "The temperature is multiplied by this in each generation. Nearer 1 is slower and better.",
        valid=(0, 0.999999),
        slider=(0.8, 0.999),
        primary=True,
    )


@inline
def metropolis(change: float, temperature: float, draw: float) -> bool:
    """Decide whether to take a move, given a uniform draw. At temperature 0, only gains pass."""
    return change < 0 or (change < 40 * temperature and draw < np.exp(-change / temperature))


class Neighbourhood(ABC):
    """A neighbourhood defines the small moves of a candidate, which is an array of one row."""

    @abstractmethod
    def first(self, context: Context[Any], starts: Array | None) -> Array:
        """Return the candidate to begin with."""

    @abstractmethod
    def degree(self, context: Context[Any], scores: Array) -> float:
        """Return a typical change of value, which scales the temperature to the problem."""

    @abstractmethod
    def explore(self, walk: "Walk", context: Context[Any], settings: Any, heat: float) -> None:
        """Move the walk's candidate by one generation of tries, each judged by `metropolis`."""


class Walk(Algorithm[Any, Any]):
    """One candidate moves through a neighbourhood. It anneals if its settings have `Cooling`."""

    label = "Hill climbing"
    neighbourhood: ClassVar[Neighbourhood]

    def start(self, context: Context[Any], settings: Any, starts: Array | None) -> None:
        first = self.neighbourhood.first(context, starts)
        self.scores, self.points = context.score(first), first
        self.cooled, self.idle_tries = 1.0, 0
        anneals = isinstance(settings, Cooling)
        self._degree = self.neighbourhood.degree(context, self.scores) if anneals else 0.0

    def step(self, context: Context[Any], settings: Any) -> None:
        temperature, before = 0.0, self.scores[0, VALUE]
        if isinstance(settings, Cooling):
            self.cooled *= settings.cooling
            temperature = settings.temperature * self.cooled * self._degree
        self.neighbourhood.explore(self, context, settings, temperature)
        has_moved = self.scores[0, VALUE] != before
        self.idle_tries = 0 if has_moved else self.idle_tries + settings.tries

    def population(self) -> Array:
        return self.points

    def has_converged(self, stagnation: int) -> bool:
        # A tour has about 2n² moves, so by now each has probably been tried several times.
        return self.idle_tries >= max(400, 5 * self.points.shape[1])

    def restart(self, context: Context[Any], settings: Any) -> None:
        self.start(context, settings, None)
