"""Runs one round: Lin-Kernighan makes a population, and edge assembly evolves it to convergence.

When progress slows down, the best tours of earlier rounds join the population, and its members are
kicked (perturbed and improved again) now and then. Kicks bring in edges that no member has, and
move between the equally long tours of grid-like inputs.
"""

from collections.abc import Iterator

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.ascent import alpha_nearest
from tsp_core.kinds.tour.algorithms.eax.population import Population
from tsp_core.kinds.tour.algorithms.lk.local_search import Effort, LocalSearch, SearchContext
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.neighbours import nearest_neighbours

SMALLEST_BATCH = 10
_MOST_NODES_FOR_ALPHA = 8000  # beyond this, α-nearness costs as much time as it saves
_ALPHA_NEIGHBOURS = 6
_ALPHA_STEPS = 30
_EFFORT = Effort((4, 2), 10)
_ONE_WAY_EFFORT = Effort((2,), 6)  # with one-way costs, a move takes far longer to find
_UNGUIDED_TOURS = 2
_CHILDREN = 12
_BATCHES_FROM = 1500
_NODES_PER_OFFSPRING_BATCH = 500
_KICKS_PER_NODE = 0.1
_MOST_KICKS = 150
_GENERATIONS_PER_KICKING = 3
_NODES_PER_BATCH = 40_000


def new_local_search(graph: Graph, context: SearchContext) -> LocalSearch:
    costs = graph.costs
    if costs.size <= _MOST_NODES_FOR_ALPHA and not costs.split:
        near = alpha_nearest(costs, _ALPHA_NEIGHBOURS, context.poll, _ALPHA_STEPS)
    else:
        near = nearest_neighbours(costs, 8, around=True, pool=context.pool, poll=context.poll)
    return LocalSearch(costs, near, _ONE_WAY_EFFORT if costs.split else _EFFORT)


def good_tours(context: SearchContext, local_search: LocalSearch, count: int) -> Iterator[Array]:
    """Yield batches of locally optimal tours, made from different starting tours.

    The first of them guides the local search of later batches.
    """
    batch, guide = max(SMALLEST_BATCH, _NODES_PER_BATCH // local_search.costs.size), None
    while count:
        now = min(count, _UNGUIDED_TOURS if guide is None else batch)
        tours = local_search.first_tours(context, now)
        local_search.improve(context, tours, guide=guide)
        guide, count = tours[0] if guide is None else guide, count - now
        yield tours


class Round:
    def __init__(
        self, local_search: LocalSearch, tours: Array, elites: Array, patience: int
    ) -> None:
        """Begin a round. Kicks end once `patience` checks in a row find no shorter tour."""
        self.population = Population(local_search.costs, local_search.near, tours)
        self._local_search, self._elites, self._patience = local_search, elites, patience
        self._age = self._since_kicking = self._stagnant_kickings = self._idle = 0
        self._best_at_kicking = np.inf
        self.is_over = False

    def advance(self, context: SearchContext) -> Iterator[int]:
        """Run one generation, and yield the number of tours tried after each part of it."""
        population = self.population
        if has_batches := population.costs.size >= _BATCHES_FROM:
            # Long AB-cycles are slow to repair and reduce diversity, so they come in gradually.
            batches, longest = (
                population.costs.size // _NODES_PER_OFFSPRING_BATCH,
                30 * 1.1 ** min(self._age, 150),
            )
            yield from population.generation(context, _CHILDREN, batches, int(longest))
        else:
            yield from population.generation(context, _CHILDREN)
        self._age += 1
        self._idle = self._idle + 1 if population.improved < 0.05 else 0
        self._since_kicking += 1
        if not population.uses_blocks:
            if population.improved < (0.3 if has_batches else 0.5):
                population.uses_blocks, self._idle = True, 0
                population.admit(self._elites)
        elif self._since_kicking >= _GENERATIONS_PER_KICKING or population.is_uniform:
            best = population.lengths.min()
            self._stagnant_kickings = (
                0 if best < self._best_at_kicking else self._stagnant_kickings + 1
            )
            self._best_at_kicking, self._since_kicking = best, 0
            if self._stagnant_kickings < self._patience:
                yield self._kick(context)
            else:
                self.is_over = population.is_uniform or self._idle >= 3
        yield 0

    def _kick(self, context: SearchContext) -> int:
        """Kick the better half of the members, guided by the best. Return the number of kicks."""
        rows = self.population.lengths.argsort(kind="stable")[: max(2, len(self.population) // 2)]
        tours, costs = self.population.tours()[rows], self._local_search.costs
        kicks = min(1 + int(_KICKS_PER_NODE * costs.size), _MOST_KICKS)
        kicks = 1 + kicks // 4 if costs.split else kicks
        self._local_search.improve(context, tours, kicks, start_at=False, guide=tours[0])
        self.population.replace(rows, tours)
        return kicks * len(tours)
