"""The strongest way to a short tour, with nothing to tune."""

from typing import Any, ClassVar

from tsp_core.algorithms.base import Context
from tsp_core.algorithms.eax.search import Eax, EaxSettings
from tsp_core.compiled import Array
from tsp_core.problems.tour import TourProblem
from tsp_core.settings import Settings


class TourAuto(Eax):
    label = "Automatic"
    summary = "Picks the strongest method and its settings for the size of the problem."
    settings_type: ClassVar[type[Any]] = Settings

    def start(self, context: Context[TourProblem], settings: Any, starts: Array | None) -> None:
        members = min(200, max(8, 4_000_000 // len(context.problem)))
        self._chosen = EaxSettings(population=members)
        super().start(context, self._chosen, starts)

    def step(self, context: Context[TourProblem], settings: Any) -> None:
        super().step(context, self._chosen)

    def renew(self, context: Context[TourProblem], settings: Any) -> None:
        super().renew(context, self._chosen)
