"""Makes and improves tours of one graph."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from tsp_core.algorithms.lk.chains import improve_tours, new_forge
from tsp_core.compiled import Array
from tsp_core.operators.construction import nearest_neighbour_tours
from tsp_core.problems.costs import Costs
from tsp_core.problems.neighbours import Neighbours
from tsp_core.randomness import seeds
from tsp_core.threads import Team


class Effort(NamedTuple):
    breadths: tuple[int, ...]  # options tried at the first levels of a chain; later, one each
    depth: int


class Tools(Protocol):
    """What a search needs from its run's context."""

    team: Team
    rng: np.random.Generator
    poll: Callable[[], None]
    witnessed: list[Any] | None


class Smith:
    def __init__(self, costs: Costs, near: Neighbours, effort: Effort) -> None:
        self.costs, self.near, self.effort = costs, near, effort
        # An exchange reverses part of the tour, so slices shrink as tours grow.
        self._searches = min(10_000, 200 + 400_000_000 // costs.size)
        if costs.split:  # each level of a chain weighs pairs of exchanges
            self._searches //= 8

    def first_tours(self, tools: Tools, count: int) -> Array:
        return nearest_neighbour_tours(self.costs, self.near, seeds(tools.rng, count), tools.team)

    def improve(self, tools: Tools, tours: Array, kicks: int = 0, is_settled: bool = False) -> None:
        """Take each tour to a local optimum, and then kick it so many times."""
        unsettled = np.full(tours.shape, not is_settled)
        while (searching := unsettled.any()) or kicks > 0:
            is_quick = not searching or self.costs.size * 6 <= self._searches
            now = min(kicks, 1 + self._searches // max(20, len(tours))) * is_quick
            self._slice(tools, tours, unsettled, now)
            kicks -= now
            tools.poll()

    def _slice(self, tools: Tools, tours: Array, unsettled: Array, kicks: int) -> None:
        shared = (
            self.costs,
            self.near,
            tours,
            unsettled,
            seeds(tools.rng, len(tours)),
            self._searches,
            kicks,
        )

        def work(_: int, counter: Array) -> None:
            improve_tours(*shared, new_forge(self.costs.size, *self.effort), counter)

        tools.team.share(work, len(tours))
