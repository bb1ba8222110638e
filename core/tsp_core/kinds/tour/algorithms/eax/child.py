"""Holds a child under construction, as a copy of parent A's links and a list of the changes."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, unsigned
from tsp_core.kinds.tour.algorithms.eax.linked_tours import Member
from tsp_core.kinds.tour.costs import NOBODY, Costs, cost

TOUCHED, CUTS = range(2)


class Child(NamedTuple):
    links: Array
    touched: Array  # the nodes whose links may differ from A's, each once
    is_touched: Array
    cuts: Array  # positions in A after which its edge was removed
    counts: Array  # of TOUCHED and CUTS


def new_child(size: int) -> Child:
    return Child(
        links=np.empty((size, 2), np.int32),
        touched=np.empty(size + 1, np.int32),
        is_touched=np.zeros(size, bool),
        cuts=np.empty(size + 2, np.int32),
        counts=np.zeros(16, np.int64),  # a cache line of its own
    )


@inline
def relink(child: Child, node: int, old: int, new: int) -> None:
    at = unsigned(node)
    child.links[at, unsigned(child.links[at, 0] != old)] = new
    child.touched[unsigned(child.counts[TOUCHED])] = node
    child.counts[TOUCHED] += not child.is_touched[at]
    child.is_touched[at] = True


@inline
def set_node(child: Child, parent: Member, node: int, first: int, second: int) -> None:
    """Set both neighbours of a node that the child has not changed yet."""
    child.links[node, 0], child.links[node, 1] = first, second
    child.touched[child.counts[TOUCHED]], child.is_touched[node] = node, True
    child.counts[TOUCHED] += 1
    slot = parent.position[node]
    if slot + 1 < len(parent.order) and first != parent.order[slot + 1] != second:
        child.cuts[child.counts[CUTS]] = slot
        child.counts[CUTS] += 1


@helper
def swap_in_cycle(costs: Costs, child: Child, position: Array, cycle: Array) -> int:
    """Replace an AB-cycle's edges of A with those of B, and return the gain.

    The child may then consist of several subtours.
    """
    gain, size = 0, len(position)
    for step in range(0, len(cycle), 2):
        before, a, b = cycle[step - 1], cycle[step], cycle[step + 1]
        after = cycle[step + 2 if step + 2 < len(cycle) else 0]
        relink(child, a, b, before)
        relink(child, b, a, after)
        gain += cost(costs, a, b) - cost(costs, b, after)
        low, high = min(position[a], position[b]), max(position[a], position[b])
        if high - low < size - 1:  # the edge across the array's end always counts as cut
            child.cuts[child.counts[CUTS]] = low
            child.counts[CUTS] += 1
    return gain


@inline
def revert(child: Child, parent: Array) -> None:
    """Undo the child's changes, so that its links equal `parent` again."""
    for node in child.touched[: child.counts[TOUCHED]]:
        at = unsigned(node)
        child.links[at, 0], child.links[at, 1] = parent[at, 0], parent[at, 1]
        child.is_touched[at] = False
    child.counts[TOUCHED] = child.counts[CUTS] = 0


@inline
def lost_link(links: Array, other: Array, node: int, side: int) -> int:
    """Return a node's neighbour on one side if `other` lacks that edge, or else NOBODY.

    An edge is reported only from its lower-numbered end, so that it counts once.
    """
    neighbour = links[node, side]
    lost = (neighbour > node) & (neighbour != other[node, 0]) & (neighbour != other[node, 1])
    return neighbour if lost else NOBODY
