"""Crosses each pair of parents and picks the child that will replace the first parent.

Breeding only reads the population, so threads can take the pairs in any order. The chosen children
are then committed one after another.

Comparing two parents takes time in proportion to the whole tour, whereas a child changes only a few
edges. A pair of long tours therefore has many batches of offspring, and the changes made by the
best child of each batch are combined.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel
from tsp_core.jit.randomness import new_stream
from tsp_core.jit.threads import next_task
from tsp_core.kinds.tour.algorithms.eax.blocks import grow_block
from tsp_core.kinds.tour.algorithms.eax.child import (
    TOUCHED,
    Child,
    lost_link,
    new_child,
    revert,
    set_node,
    swap_in_cycle,
)
from tsp_core.kinds.tour.algorithms.eax.cycles import (
    Cycles,
    find_cycles,
    new_cycles,
    note_owners,
    span_of,
)
from tsp_core.kinds.tour.algorithms.eax.linked_tours import (
    LinkedTours,
    Member,
    edge_count,
    member_of,
    refresh,
    set_links,
)
from tsp_core.kinds.tour.algorithms.eax.subtours import (
    Subtours,
    find_subtours,
    merge_subtours,
    new_subtours,
)
from tsp_core.kinds.tour.algorithms.moves import copy_into
from tsp_core.kinds.tour.costs import NOBODY, Costs
from tsp_core.kinds.tour.neighbours import Neighbours

CHANGES, GAIN, TRIED, FRUITFUL, CYCLE = range(5)
_NO_LOSS = 1e-9


class Scratch(NamedTuple):
    """Holds the scratch buffers of one thread."""

    cycles: Cycles
    child: Child
    subtours: Subtours
    stream: Array


def new_scratch(size: int) -> Scratch:
    return Scratch(new_cycles(size), new_child(size), new_subtours(size), new_stream())


class Offspring(NamedTuple):
    """Holds the chosen child of each pair of parents, as a row of changes to parent A."""

    changes: Array  # [pair, change]: a node and its two new neighbours
    tallies: Array  # [pair]: its CHANGES and their GAIN, children TRIED, FRUITFUL batches, a CYCLE


def new_offspring(pairs: int, size: int) -> Offspring:
    return Offspring(np.empty((pairs, 2 * size, 3), np.int32), np.zeros((pairs, 8), np.int64))


def entropy_terms(members: int) -> Array:
    """Return, for each k, what an edge that k members use adds to the edge entropy."""
    shares = np.arange(1, members + 2) / members
    return np.append(0.0, -shares * np.log(shares))


class BreedingTerms(NamedTuple):
    """Holds the parameters with which each pair of parents is crossed."""

    batches: int  # the best children of the batches are combined where they are compatible
    children: int  # in each batch
    longest_cycle: int
    uses_blocks: bool
    entropy: Array


@kernel
def breed(
    costs: Costs,
    near: Neighbours,
    population: LinkedTours,
    terms: BreedingTerms,
    lineup: Array,
    seeds: Array,
    offspring: Offspring,
    scratch: Scratch,
    counter: Array,
) -> None:
    """Cross each member of `lineup` but the last with the one after it."""
    while True:
        pair = next_task(counter)
        if pair >= len(lineup) - 1:
            return
        a, b, wanted = lineup[pair], lineup[pair + 1], terms.batches * terms.children
        scratch.stream[0] = seeds[pair]
        parent = member_of(population, a)
        most = costs.size if terms.uses_blocks else wanted
        count = find_cycles(parent.links, population.links[b], most, scratch.stream, scratch.cycles)
        tally, changes = offspring.tallies[pair], offspring.changes[pair]
        tally[TRIED], tally[GAIN], tally[CHANGES], tally[FRUITFUL] = min(count, wanted), 0, 0, 0
        if count == 0:
            continue
        refresh(population, a)
        copy_into(scratch.child.links.reshape(-1), parent.links.reshape(-1))
        if terms.uses_blocks:
            note_owners(scratch.cycles, count)
        for batch in range(min(terms.batches, count)):
            kept = tally[CHANGES]
            gain, added, index = _best_child(
                costs,
                near,
                population.census,
                terms,
                parent,
                scratch,
                batch,
                tally[TRIED],
                changes[kept:],
            )
            if added > 0 and (kept == 0 or _fit_together(parent, changes[: kept + added], scratch)):
                tally[GAIN] += gain
                tally[CHANGES] += added
                tally[FRUITFUL] += gain > 0
                tally[CYCLE] = index


@inline
def _best_child(
    costs: Costs,
    near: Neighbours,
    census: Array,
    terms: BreedingTerms,
    parent: Member,
    scratch: Scratch,
    batch: int,
    count: int,
    changes: Array,
) -> tuple[int, int, int]:
    """Find the best child of one batch, and write how it differs from A into `changes`.

    Return its gain, the number of its changes, and the index of its AB-cycle.
    """
    cycles, child, parts = scratch.cycles, scratch.child, scratch.subtours
    best, best_merit = (0, 0, 0), -1.0  # the merit of changing neither length nor diversity
    for index in range(batch, count, terms.batches):
        cycle = cycles.nodes[span_of(cycles, index)]
        if len(cycle) > terms.longest_cycle:
            continue
        gain = swap_in_cycle(costs, child, parent.position, cycle)
        if terms.uses_blocks:
            gain += grow_block(costs, child, parent, cycles, index, parts, scratch.stream)
        gain = merge_subtours(costs, near, child, parent, parts, gain)
        if gain > 0 or (gain == 0 and terms.batches == 1):
            loss = _entropy_loss(census, terms.entropy, parent.links, child)
            # Prefer the largest gain per diversity lost (Nagata and Kobayashi, 2013, section 2.4).
            # Failing that, take a child that is as long as its parent and adds diversity, so that
            # the search moves on among the many equally long tours of a grid.
            merit = gain / max(loss, _NO_LOSS) if gain else -np.exp(loss + _NO_LOSS)
            if merit > best_merit:
                best, best_merit = (gain, _note_changes(child, changes), index), merit
        revert(child, parent.links)
    return best


@helper
def _fit_together(parent: Member, changes: Array, scratch: Scratch) -> bool:
    """Tell whether several children's changes touch different nodes and leave a single tour."""
    child, is_apart = scratch.child, True
    for row in range(len(changes)):
        is_apart = not child.is_touched[changes[row, 0]]
        if not is_apart:
            break
        set_node(child, parent, changes[row, 0], changes[row, 1], changes[row, 2])
    fits = is_apart and find_subtours(child, parent, scratch.subtours) == 1
    revert(child, parent.links)
    return fits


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
def commit(population: LinkedTours, lineup: Array, offspring: Offspring) -> tuple[int, int]:
    """Replace each parent A with its chosen child.

    Return the number of children tried, and the number of batches that shortened a tour.
    """
    tried = fruitful = 0
    for pair in range(len(lineup) - 1):
        member, tally = lineup[pair], offspring.tallies[pair]
        for change in offspring.changes[pair, : tally[CHANGES]]:
            set_links(population, member, change[0], change[1], change[2])
        population.stale[member] |= tally[CHANGES] > 0
        population.lengths[member] -= tally[GAIN]
        tried, fruitful = tried + tally[TRIED], fruitful + tally[FRUITFUL]
    return tried, fruitful


@kernel
def repeat_cycles(a: Array, b: Array, count: int, scratch: Scratch) -> None:
    """Find a pair's first `count` AB-cycles again, from the seed in `scratch.stream`."""
    find_cycles(a, b, count, scratch.stream, scratch.cycles)
