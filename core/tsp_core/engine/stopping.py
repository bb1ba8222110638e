"""Defines the limits that end a run, and the reasons that a run reports for ending."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from tsp_core.engine.settings import Settings, setting


class Reason(StrEnum):
    GENERATIONS = "generations"
    TIME = "time"
    EVALUATIONS = "evaluations"
    TARGET = "target"
    STAGNATION = "stagnation"
    CONVERGED = "converged"
    OPTIMAL = "optimal"
    INTERRUPTED = "interrupted"
    BY_HAND = "by hand"

    @property
    def phrase(self) -> str:
        return _PHRASES[self]


_PHRASES = {
    Reason.GENERATIONS: "generation limit reached",
    Reason.TIME: "time limit reached",
    Reason.EVALUATIONS: "evaluation limit reached",
    Reason.TARGET: "target reached",
    Reason.STAGNATION: "patience used up",
    Reason.CONVERGED: "no further improvement",
    Reason.OPTIMAL: "nothing better exists",
    Reason.INTERRUPTED: "interrupted",
    Reason.BY_HAND: "arranged without a search",
}


class Stop(BaseException):
    """Ends a run from inside a generation.

    It is not an Exception, so that it passes through the handlers of libraries and users'
    objectives.
    """

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Limits(Settings):
    """The first limit reached ends the run. With no limit, the run ends when it has converged."""

    generations: int | None = setting(
        None, "Generations", "Stop after this many generations.", type=int, valid=(0, math.inf)
    )
    time: float | None = setting(
        None, "Seconds", "Stop after searching for this long.", type=float, valid=(0, math.inf)
    )
    evaluations: int | None = setting(
        None,
        "Evaluations",
        "Stop after scoring this many candidates.",
        type=int,
        valid=(1, math.inf),
    )
    target: float | None = setting(
        None, "Target", "Stop at a result that is at least this good.", type=float
    )
    stagnation: int | None = setting(
        None,
        "Patience",
        "Stop after this many generations in a row without improvement.",
        type=int,
        valid=(1, math.inf),
    )

    @cached_property
    def has_budget(self) -> bool:
        """Return whether a limit is certain to end the run. A target may never be reached."""
        budgets = (self.generations, self.time, self.evaluations, self.stagnation)
        return any(budget is not None for budget in budgets)
