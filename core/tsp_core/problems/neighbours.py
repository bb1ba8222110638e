"""Each node's nearest others: the only new legs that the fast searches try."""

from typing import NamedTuple

import numpy as np

from tsp_core.compiled import Array, helper, inline, kernel, signed
from tsp_core.problems.costs import LOCK_SLOTS, NOBODY, Costs, cost
from tsp_core.problems.distances import MATRIX

_TREE_PAYS_FROM = 400


class Neighbours(NamedTuple):
    """One row per node, cheapest first."""

    nodes: Array
    costs: Array


def nearest_neighbours(costs: Costs, count: int) -> Neighbours:
    count = min(count, costs.size - 1)
    found = Neighbours(
        np.full((costs.size, count), NOBODY, np.int32),
        np.full((costs.size, count), np.iinfo(np.int64).max),
    )
    nearby = np.empty((0, 0), np.int64)
    if costs.rule != MATRIX and costs.size >= _TREE_PAYS_FROM:
        from scipy.spatial import KDTree  # slow to import, and small problems do without

        tree = KDTree(costs.points, balanced_tree=False, compact_nodes=False)
        nearby = np.ascontiguousarray(tree.query(costs.points, count + 1)[1])
    _keep_cheapest(costs, nearby, found)
    return found


@kernel
def _keep_cheapest(costs: Costs, nearby: Array, found: Neighbours) -> None:
    """Rank the `nearby` nodes of those that have some, and all nodes for the rest."""
    for node in range(costs.size):
        if node >= len(nearby):
            for step in range(1, costs.size):
                _consider(costs, found, node, (node + step) % costs.size)
            continue
        for other in nearby[node]:
            _consider(costs, found, node, other)
        for slot in range(LOCK_SLOTS):
            _consider(costs, found, node, signed(costs.partners[node, slot]))
        _consider(costs, found, node, costs.hub)


@inline
def _consider(costs: Costs, found: Neighbours, node: int, other: int) -> None:
    if other == node or other == NOBODY:  # noqa: SIM109
        return
    price = cost(costs, node, other)
    if price < found.costs[node, found.costs.shape[1] - 1]:
        insert_ranked(found.nodes[node], found.costs[node], other, price)


@helper
def insert_ranked(nodes: Array, keys: Array, node: int, key: int) -> None:
    """Put a node into a list that is sorted by key, pushing out the last, unless it is there."""
    for present in nodes:
        if present == node:
            return
    slot = len(nodes) - 1
    while slot > 0 and keys[slot - 1] > key:
        nodes[slot], keys[slot] = nodes[slot - 1], keys[slot - 1]
        slot -= 1
    nodes[slot], keys[slot] = node, key
