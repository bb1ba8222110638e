"""One round of the search: Lin-Kernighan makes a herd of tours, and edge assembly breeds it out.

When breeding slows down, the best tours of earlier rounds join the herd, and its members are
kicked now and then. Kicks bring in the edges that no member has, and drift across the plateaus of
grid-like inputs.
"""

from collections.abc import Iterator

import numpy as np

from tsp_core.algorithms.eax.herd import Herd
from tsp_core.algorithms.lk.smith import Effort, Smith, Tools
from tsp_core.compiled import Array
from tsp_core.problems.graph import Graph
from tsp_core.problems.neighbours import nearest_neighbours
from tsp_core.threads import Team

SMALLEST_BATCH = 10
_EFFORT = Effort((4, 2), 10)
_ONE_WAY_EFFORT = Effort((2,), 6)  # there, a chain costs many times as much
_CHILDREN = 20
_BROODS_FROM = 4000
_NODES_PER_BROOD = 1000
_CHILDREN_PER_BROOD = 12
_KICKS_PER_NODE = 0.1
_MOST_KICKS = 150
_GENERATIONS_PER_KICKING = 3
_NODES_PER_BATCH = 40_000


def new_smith(graph: Graph, team: Team) -> Smith:
    near = nearest_neighbours(graph.costs, 8, around=True, team=team)
    return Smith(graph.costs, near, _ONE_WAY_EFFORT if graph.costs.split else _EFFORT)


def good_tours(tools: Tools, smith: Smith, count: int) -> Iterator[Array]:
    """Local optima from different starts, in batches."""
    batch = max(SMALLEST_BATCH, _NODES_PER_BATCH // smith.costs.size)
    for done in range(0, count, batch):
        tours = smith.first_tours(tools, min(batch, count - done))
        smith.improve(tools, tours)
        yield tours


class Round:
    def __init__(self, smith: Smith, tours: Array, guests: Array, patience: int) -> None:
        """`patience` is the number of kickings in a row that may fail to find a new best."""
        self.herd = Herd(smith.costs, smith.near, tours)
        self._smith, self._guests, self._patience = smith, guests, patience
        self._age = self._since_kicking = self._vain_kickings = self._idle = 0
        self._best_at_kicking = np.inf
        self.is_over = False

    def advance(self, tools: Tools) -> Iterator[int]:
        """One generation. Yields the numbers of tours tried, whenever the herd may have gained."""
        herd = self.herd
        if has_broods := herd.costs.size >= _BROODS_FROM:
            # Long cycles are dear to mend and cost much variety, so they are let in gradually.
            broods, longest = herd.costs.size // _NODES_PER_BROOD, 30 * 1.1 ** min(self._age, 150)
            yield from herd.generation(tools, _CHILDREN_PER_BROOD, broods, int(longest))
        else:
            yield from herd.generation(tools, _CHILDREN)
        self._age += 1
        self._idle = self._idle + 1 if herd.improved < 0.05 else 0
        self._since_kicking += 1
        if not herd.uses_blocks:
            if herd.improved < (0.3 if has_broods else 0.5):
                herd.uses_blocks, self._idle = True, 0
                herd.admit(self._guests)
        elif self._since_kicking >= _GENERATIONS_PER_KICKING or herd.is_uniform:
            best = herd.lengths.min()
            self._vain_kickings = 0 if best < self._best_at_kicking else self._vain_kickings + 1
            self._best_at_kicking, self._since_kicking = best, 0
            if self._vain_kickings < self._patience:
                yield self._kick(tools)
            else:
                self.is_over = herd.is_uniform or self._idle >= 3
        yield 0

    def _kick(self, tools: Tools) -> int:
        tours, costs = self.herd.tours(), self._smith.costs
        kicks = min(1 + int(_KICKS_PER_NODE * costs.size), _MOST_KICKS)
        kicks = 1 + kicks // 4 if costs.split else kicks
        self._smith.improve(tools, tours, kicks, is_settled=True)
        self.herd.replace(np.arange(len(tours)), tours)
        return kicks * len(tours)
