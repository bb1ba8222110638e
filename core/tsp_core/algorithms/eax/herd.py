"""A population of tours of one graph, bred a generation at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tsp_core.algorithms.eax import breeding
from tsp_core.algorithms.eax.cycles import span_of
from tsp_core.algorithms.eax.population import (
    new_population,
    population_of_links,
    replace_members,
    tours_of,
)
from tsp_core.algorithms.lk.smith import Tools
from tsp_core.compiled import Array
from tsp_core.problems.costs import Costs
from tsp_core.problems.neighbours import Neighbours
from tsp_core.randomness import seeds

_NODES_PER_SLICE = 600_000


class Mating(NamedTuple):
    """Two parents, the cycle of their chosen child, and that child, for the birth inspector."""

    a: Array
    b: Array
    cycle: Array
    child: Array


class Herd:
    def __init__(self, costs: Costs, near: Neighbours, tours: Array) -> None:
        self.costs, self._near = costs, near
        self.members = new_population(costs, tours)
        self.lengths = self.members.lengths
        self._entropy = breeding.entropy_terms(len(tours))
        self._pairs_per_slice = min(len(tours), max(8, _NODES_PER_SLICE // costs.size))
        self._births = breeding.new_births(self._pairs_per_slice, costs.size)
        self._benches: dict[int, breeding.Workbench] = {}
        self.uses_blocks = False
        self.improved = 1.0  # the share of broods that did so in the last generation

    def __len__(self) -> int:
        return len(self.lengths)

    def tours(self) -> Array:
        return tours_of(self.members, np.arange(len(self)))

    def replace(self, members: Array, tours: Array) -> None:
        replace_members(self.costs, self.members, members, tours)

    def admit(self, guests: Array) -> None:
        """Put tours in the places of the worst members."""
        guests = guests[: len(self) // 2]
        self.replace(self.lengths.argsort(kind="stable")[::-1][: len(guests)].copy(), guests)

    def best_tour(self) -> Array:
        return tours_of(self.members, self.lengths.argmin(0, keepdims=True))[0]

    @property
    def is_uniform(self) -> bool:
        return bool(self.lengths.min() == self.lengths.max())

    def generation(
        self, tools: Tools, children: int, broods: int = 1, longest_cycle: int = 2**31
    ) -> Iterator[int]:
        """Each member meets the next in a random ring. Yields each slice's number of children."""
        ring = tools.rng.permutation(len(self))
        ring = np.concatenate([ring, ring[:1]])
        terms = breeding.Terms(broods, children, longest_cycle, self.uses_blocks, self._entropy)
        fruitful = 0
        for first in range(0, len(self), self._pairs_per_slice):
            counts = self._breed(tools, ring[first : first + self._pairs_per_slice + 1], terms)
            fruitful += counts[1]
            yield counts[0]
        self.improved = fruitful / (broods * len(self))

    def _breed(self, tools: Tools, lineup: Array, terms: breeding.Terms) -> tuple[int, int]:
        pair_seeds = seeds(tools.rng, len(lineup) - 1)
        shared = self.costs, self._near, self.members, terms, lineup, pair_seeds, self._births

        def work(worker: int, counter: Array) -> None:
            if worker not in self._benches:
                self._benches[worker] = breeding.new_workbench(self.costs.size)
            breeding.breed(*shared, self._benches[worker], counter)

        tools.team.share(work, len(pair_seeds))
        if tools.witnessed is None:
            return breeding.commit(self.members, lineup, self._births)
        links, before = self.members.links.copy(), self.tours()
        counts = breeding.commit(self.members, lineup, self._births)
        bench, tallies = breeding.new_workbench(self.costs.size), self._births.tallies
        for pair in np.flatnonzero(tallies[: len(pair_seeds), breeding.GAIN]):
            (a, b), index = lineup[pair : pair + 2], int(tallies[pair, breeding.CYCLE])
            bench.stream[0] = pair_seeds[pair]
            breeding.repeat_cycles(links[a], links[b], index + 1, bench)
            cycle = bench.cycles.nodes[span_of(bench.cycles, index)]
            child = tours_of(self.members, lineup[pair : pair + 1])[0]
            tools.witnessed.append(Mating(before[a], before[b], cycle.copy(), child))
        return counts

    def __getstate__(self) -> dict[str, Any]:
        """A checkpoint needs only the links; the rest follows from them."""
        return vars(self) | {"members": self.members.links, "_births": None, "_benches": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, members=population_of_links(state["members"], state["lengths"]))
        self._births = breeding.new_births(self._pairs_per_slice, self.costs.size)
