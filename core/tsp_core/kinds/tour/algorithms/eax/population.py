"""Holds a population of tours of one graph, and evolves it one generation at a time."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import seeds
from tsp_core.kinds.tour.algorithms.eax import breeding
from tsp_core.kinds.tour.algorithms.eax.cycles import span_of
from tsp_core.kinds.tour.algorithms.eax.linked_tours import (
    new_population,
    population_of_links,
    replace_members,
    tours_of,
)
from tsp_core.kinds.tour.algorithms.lk.local_search import SearchContext
from tsp_core.kinds.tour.birth import edge_assembly
from tsp_core.kinds.tour.costs import Costs
from tsp_core.kinds.tour.neighbours import Neighbours

_NODES_PER_SLICE = 600_000


class Population:
    def __init__(self, costs: Costs, near: Neighbours, tours: Array) -> None:
        self.costs, self._near = costs, near
        self.members = new_population(costs, tours)
        self.lengths = self.members.lengths
        self._entropy = breeding.entropy_terms(len(tours))
        self._pairs_per_slice = min(len(tours), max(8, _NODES_PER_SLICE // costs.size))
        self._offspring = breeding.new_offspring(self._pairs_per_slice, costs.size)
        self._scratches: dict[int, breeding.Scratch] = {}
        self.uses_blocks = False
        self.improved = 1.0  # the share of the last generation's batches that shortened a tour

    def __len__(self) -> int:
        return len(self.lengths)

    def tours(self) -> Array:
        return tours_of(self.members, np.arange(len(self)))

    def replace(self, members: Array, tours: Array) -> None:
        replace_members(self.costs, self.members, members, tours)

    def admit(self, elites: Array) -> None:
        """Replace the worst members, at most half of the population, with `elites`."""
        elites = elites[: len(self) // 2]
        self.replace(self.lengths.argsort(kind="stable")[::-1][: len(elites)].copy(), elites)

    def best_tour(self) -> Array:
        return tours_of(self.members, self.lengths.argmin(0, keepdims=True))[0]

    @property
    def is_uniform(self) -> bool:
        return bool(self.lengths.min() == self.lengths.max())

    def generation(
        self, context: SearchContext, children: int, batches: int = 1, longest_cycle: int = 2**31
    ) -> Iterator[int]:
        """Cross each member with the next one in a random cyclic order.

        The pairs are bred in slices. Yield the number of children tried in each slice.
        """
        loop = context.rng.permutation(len(self))
        loop = np.concatenate([loop, loop[:1]])
        terms = breeding.BreedingTerms(
            batches, children, longest_cycle, self.uses_blocks, self._entropy
        )
        fruitful = 0
        for first in range(0, len(self), self._pairs_per_slice):
            counts = self._breed(context, loop[first : first + self._pairs_per_slice + 1], terms)
            fruitful += counts[1]
            yield counts[0]
        self.improved = fruitful / (batches * len(self))

    def _breed(
        self, context: SearchContext, lineup: Array, terms: breeding.BreedingTerms
    ) -> tuple[int, int]:
        pair_seeds = seeds(context.rng, len(lineup) - 1)
        shared = self.costs, self._near, self.members, terms, lineup, pair_seeds, self._offspring

        def work(worker: int, counter: Array) -> None:
            if worker not in self._scratches:
                self._scratches[worker] = breeding.new_scratch(self.costs.size)
            breeding.breed(*shared, self._scratches[worker], counter)

        context.pool.share(work, len(pair_seeds))
        if context.trace is None:
            return breeding.commit(self.members, lineup, self._offspring)
        links, before = self.members.links.copy(), self.tours()
        counts = breeding.commit(self.members, lineup, self._offspring)
        scratch, tallies = breeding.new_scratch(self.costs.size), self._offspring.tallies
        for pair in np.flatnonzero(tallies[: len(pair_seeds), breeding.GAIN]):
            (a, b), index = lineup[pair : pair + 2], int(tallies[pair, breeding.CYCLE])
            scratch.stream[0] = pair_seeds[pair]
            breeding.repeat_cycles(links[a], links[b], index + 1, scratch)
            cycle = scratch.cycles.nodes[span_of(scratch.cycles, index)]
            child = tours_of(self.members, lineup[pair : pair + 1])[0]
            mating = before[a], before[b], cycle.copy(), child
            context.trace.append(functools.partial(edge_assembly, mating))
        return counts

    def __getstate__(self) -> dict[str, Any]:
        """Return the state for a checkpoint, without the arrays that can be rebuilt."""
        return vars(self) | {"members": self.members.links, "_offspring": None, "_scratches": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, members=population_of_links(state["members"], state["lengths"]))
        self._offspring = breeding.new_offspring(self._pairs_per_slice, self.costs.size)
