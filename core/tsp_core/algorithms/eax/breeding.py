"""Breeds each pair of parents and picks the child that will replace the first.

Breeding only reads the population, so threads can take the pairs in any order. The chosen
children are then committed one after another.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.algorithms.eax.blocks import grow_block
from tsp_core.algorithms.eax.child import (
    TOUCHED,
    Child,
    lost_link,
    new_child,
    revert,
    swap_in_cycle,
)
from tsp_core.algorithms.eax.cycles import Cycles, find_cycles, new_cycles
from tsp_core.algorithms.eax.population import Population, edge_count, refresh, set_links
from tsp_core.algorithms.eax.subtours import Subtours, merge_subtours, new_subtours
from tsp_core.compiled import Array, helper, inline, kernel
from tsp_core.operators.tour_moves import copy_into
from tsp_core.problems.costs import NOBODY, Costs
from tsp_core.problems.neighbours import Neighbours
from tsp_core.randomness import new_stream
from tsp_core.threads import next_task

_NO_LOSS = 1e-9


class Workbench(NamedTuple):
    """One thread's scratch space."""

    cycles: Cycles
    child: Child
    subtours: Subtours
    stream: Array


def new_workbench(size: int) -> Workbench:
    return Workbench(new_cycles(size), new_child(size), new_subtours(size), new_stream())


class Births(NamedTuple):
    """One row per pair: its chosen child, as changes to parent A."""

    changes: Array  # [pair, change]: a node and its two new neighbours
    change_counts: Array
    gains: Array
    cycle_indices: Array
    tried: Array  # how many children the pair had


def new_births(pairs: int, size: int) -> Births:
    return Births(np.empty((pairs, size, 3), np.int32), *np.zeros((4, pairs), np.int64))


def entropy_terms(members: int) -> Array:
    """What an edge that k members use adds to the population's edge entropy, for each k."""
    shares = np.arange(1, members + 2) / members
    return np.append(0.0, -shares * np.log(shares))


@kernel
def breed(
    costs: Costs,
    near: Neighbours,
    population: Population,
    entropy: Array,
    lineup: Array,
    seeds: Array,
    children: int,
    uses_blocks: bool,
    births: Births,
    bench: Workbench,
    counter: Array,
) -> None:
    """Cross each member of `lineup` but the last with the one after it."""
    cycles, child = bench.cycles, bench.child
    while True:
        pair = next_task(counter)
        if pair >= len(lineup) - 1:
            return
        a, b = lineup[pair], lineup[pair + 1]
        bench.stream[0] = seeds[pair]
        parent = population.links[a]
        most = costs.size if uses_blocks else children
        count = find_cycles(parent, population.links[b], most, bench.stream, cycles)
        births.tried[pair], births.gains[pair], births.change_counts[pair] = (
            min(count, children),
            0,
            0,
        )
        if count == 0:
            continue
        refresh(population, a)
        order, position = population.order[a], population.position[a]
        copy_into(child.links.reshape(-1), parent.reshape(-1))
        best_merit = 0.0
        for index in range(min(count, children)):
            cycle = cycles.nodes[cycles.bounds[index] : cycles.bounds[index + 1]]
            gain = swap_in_cycle(costs, child, position, cycle)
            if uses_blocks:
                gain += grow_block(
                    costs,
                    child,
                    order,
                    position,
                    cycles,
                    count,
                    index,
                    bench.subtours,
                    bench.stream,
                )
            gain = merge_subtours(costs, near, child, order, position, bench.subtours, gain)
            if gain > 0:
                # Section 2.4: the most length gained for the least variety lost.
                merit = gain / max(
                    _entropy_loss(population.census, entropy, parent, child), _NO_LOSS
                )
                if merit > best_merit:
                    best_merit, births.gains[pair], births.cycle_indices[pair] = merit, gain, index
                    births.change_counts[pair] = _note_changes(child, births.changes[pair])
            revert(child, parent)


@helper
def _entropy_loss(census: Array, entropy: Array, parent: Array, child: Child) -> float:
    loss = 0.0
    for node in child.touched[: child.counts[TOUCHED]]:
        for side in range(2):
            for having, lacking, change in ((parent, child.links, -1), (child.links, parent, 1)):
                other = lost_link(having, lacking, node, side)
                if other != NOBODY:
                    users = edge_count(census, node, other)
                    loss += entropy[users] - entropy[users + change]
    return loss


@inline
def _note_changes(child: Child, changes: Array) -> int:
    for row in range(child.counts[TOUCHED]):
        node = changes[row, 0] = child.touched[row]
        changes[row, 1], changes[row, 2] = child.links[node, 0], child.links[node, 1]
    return child.counts[TOUCHED]


@kernel
def commit(population: Population, lineup: Array, births: Births) -> int:
    """Let the chosen children replace their parents. Returns how many were tried."""
    tried = 0
    for pair in range(len(lineup) - 1):
        member = lineup[pair]
        for change in births.changes[pair, : births.change_counts[pair]]:
            set_links(population, member, change[0], change[1], change[2])
        population.stale[member] |= births.gains[pair] > 0
        population.lengths[member] -= births.gains[pair]
        tried += births.tried[pair]
    return tried


@kernel
def repeat_cycles(a: Array, b: Array, count: int, bench: Workbench) -> None:
    """Find a pair's first cycles again, from the seed in `bench.stream`."""
    find_cycles(a, b, count, bench.stream, bench.cycles)
