"""Builds tours of one graph, and improves them by Lin-Kernighan local search."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from tsp_core.engine.problem import Immutable
from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import seeds
from tsp_core.jit.threads import ThreadPool
from tsp_core.kinds.tour.algorithms.construction import nearest_neighbour_tours
from tsp_core.kinds.tour.algorithms.lk.chains import improve_tours, new_scratch
from tsp_core.kinds.tour.costs import Costs
from tsp_core.kinds.tour.neighbours import Neighbours

_NO_PARTNERS = np.empty((0, 2), np.int32)


class Effort(NamedTuple):
    breadths: tuple[int, ...]  # options tried at the first levels of a chain; later, one each
    depth: int


class SearchContext(Protocol):
    """Describes what a local search needs from the context of its run."""

    pool: ThreadPool
    rng: np.random.Generator
    poll: Callable[[], None]
    trace: list[Any] | None


@Immutable.register
class LocalSearch:
    def __init__(self, costs: Costs, near: Neighbours, effort: Effort) -> None:
        self.costs, self.near, self.effort = costs, near, effort
        # An exchange reverses part of the tour, so slices shrink as tours grow.
        self._searches = min(10_000, 200 + 400_000_000 // costs.size)
        if costs.split:  # each level of a chain weighs pairs of exchanges
            self._searches //= 8

    def first_tours(self, context: SearchContext, count: int) -> Array:
        return nearest_neighbour_tours(
            self.costs, self.near, seeds(context.rng, count), context.pool
        )

    def improve(
        self,
        context: SearchContext,
        tours: Array,
        kicks: int = 0,
        start_at: Array | bool = True,
        guide: Array | None = None,
    ) -> None:
        """Take each tour to a local optimum, and then kick it `kicks` times.

        `start_at` masks the nodes from which the searches begin. None begins by removing an edge of
        the `guide`, a good tour, because most of those would fail (Helsgaun, 2000).
        """
        trusted = _NO_PARTNERS if guide is None else _partners(guide)
        unsettled = np.full(tours.shape, start_at)
        while (searching := unsettled.any()) or kicks > 0:
            is_quick = not searching or self.costs.size * 6 <= self._searches
            now = min(kicks, 1 + self._searches // max(20, len(tours))) * is_quick
            self._slice(context, tours, unsettled, trusted, now)
            kicks -= now
            context.poll()

    def _slice(
        self, context: SearchContext, tours: Array, unsettled: Array, trusted: Array, kicks: int
    ) -> None:
        shared = (
            self.costs,
            self.near,
            tours,
            unsettled,
            trusted,
            seeds(context.rng, len(tours)),
            self._searches,
            kicks,
        )

        def work(_: int, counter: Array) -> None:
            improve_tours(*shared, new_scratch(self.costs.size, *self.effort), counter)

        context.pool.share(work, len(tours))


def _partners(tour: Array) -> Array:
    partners = np.empty((len(tour), 2), np.int32)
    partners[tour, 0], partners[tour, 1] = np.roll(tour, 1), np.roll(tour, -1)
    return partners
