"""Minimum 1-trees: a spanning tree of every node but node 0, and the two cheapest edges of node 0.

Every tour is a 1-tree. A node penalty on each node changes all tours alike but not all trees, so
any node penalties give a lower bound (Held and Karp, 1971).
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.kinds.tour.costs import Costs, cost


class Edges(NamedTuple):
    """Both directions of each edge, grouped by their first node."""

    bounds: Array
    others: Array
    prices: Array


class Tree(NamedTuple):
    parent: Array  # node 1 is the root; its entry and node 0's hold the two neighbours of node 0
    price: Array  # of the edge to the parent, with node penalties
    order: Array  # the nodes from 1 on, parents before children
    slot: Array  # in the heap, or _JOINED
    heap: Array


_UNSEEN, _JOINED = -1, -2


def new_tree(size: int) -> Tree:
    parent, order, slot, heap = np.empty((4, size), np.int64)
    return Tree(parent, np.empty(size), order, slot, heap)


@inline
def price_of(costs: Costs, ceiling: float, a: int, b: int) -> float:
    """The cost, with `ceiling` in the place of the penalty, which is too large for a float."""
    own = cost(costs, a, b)
    if abs(own) < costs.penalty // 2:
        return float(own)
    return ceiling if own > 0 else own + costs.penalty - ceiling


@kernel
def price_edges(costs: Costs, ceiling: float, edges: Edges) -> None:
    for a in range(costs.size):
        for edge in range(edges.bounds[a], edges.bounds[a + 1]):
            edges.prices[edge] = price_of(costs, ceiling, a, edges.others[edge])


@inline
def _rise(tree: Tree, node: int, slot: int) -> None:
    while slot > 0:
        above = tree.heap[unsigned((slot - 1) >> 1)]
        if tree.price[unsigned(above)] <= tree.price[unsigned(node)]:
            break
        tree.heap[unsigned(slot)], tree.slot[unsigned(above)], slot = above, slot, (slot - 1) >> 1
    tree.heap[unsigned(slot)], tree.slot[unsigned(node)] = node, slot


@inline
def _pop(tree: Tree, count: int) -> int:
    """Take the cheapest off a heap that is left with `count` nodes."""
    top, slot = tree.heap[0], 0
    while 2 * slot + 1 < count:
        child = 2 * slot + 1
        child += tree.price[unsigned(tree.heap[child + 1])] < tree.price[unsigned(tree.heap[child])]
        if child == count:
            break
        tree.heap[slot], tree.slot[unsigned(tree.heap[child])], slot = tree.heap[child], slot, child
    _rise(tree, tree.heap[count], slot)
    tree.slot[top] = _JOINED
    return top


@inline
def _offer_to_node_0(tree: Tree, other: int, price: float) -> None:
    if price < tree.price[0]:
        tree.parent[1], tree.price[1] = tree.parent[0], tree.price[0]
        tree.parent[0], tree.price[0] = other, price
    elif price < tree.price[1]:
        tree.parent[1], tree.price[1] = other, price


@helper
def span_sparse(edges: Edges, penalties: Array, tree: Tree) -> None:
    """Prim's method on connected edges."""
    for node in range(len(penalties)):
        tree.slot[node], tree.price[node] = _UNSEEN, np.inf
    tree.slot[0] = tree.slot[1] = _JOINED
    node, count = 1, 0
    for joined in range(len(penalties) - 1):
        if joined:
            count -= 1
            node = _pop(tree, count)
        tree.order[joined] = node
        for edge in range(edges.bounds[node], edges.bounds[node + 1]):
            other = edges.others[unsigned(edge)]
            price = (
                edges.prices[unsigned(edge)]
                + penalties[unsigned(node)]
                + penalties[unsigned(other)]
            )
            if (price < tree.price[unsigned(other)]) & (tree.slot[unsigned(other)] != _JOINED):
                tree.price[other], tree.parent[other] = price, node
                is_new = tree.slot[other] == _UNSEEN
                _rise(tree, other, count if is_new else tree.slot[other])
                count += is_new
    for edge in range(edges.bounds[0], edges.bounds[1]):
        other = edges.others[edge]
        _offer_to_node_0(tree, other, edges.prices[edge] + penalties[0] + penalties[other])


@kernel
def span_dense(
    costs: Costs, ceiling: float, penalties: Array, tree: Tree, first: int, end: int
) -> None:
    """Steps `first` to `end` of Prim's method over all edges.

    `order` holds the waiting nodes too.
    """
    size = costs.size
    if first == 0:
        for node in range(size):
            tree.order[node], tree.price[node] = node + 1, np.inf
    for joined in range(first, min(end, size - 1)):
        node, cheapest, least = tree.order[joined], joined + 1, np.inf
        _offer_to_node_0(
            tree, node, price_of(costs, ceiling, 0, node) + penalties[0] + penalties[node]
        )
        for slot in range(joined + 1, size - 1):
            other = unsigned(tree.order[unsigned(slot)])
            price = (
                price_of(costs, ceiling, node, signed(other)) + penalties[node] + penalties[other]
            )
            if price < tree.price[other]:
                tree.price[other], tree.parent[other] = price, node
            if tree.price[other] < least:
                cheapest, least = slot, tree.price[other]
        tree.order[joined + 1], tree.order[cheapest] = tree.order[cheapest], tree.order[joined + 1]


@kernel
def ascend(edges: Edges, tree: Tree, steps: Array, record: float, state: Array) -> float:
    """Raise the node penalties of nodes with more than two edges, and lower those of leaves.

    `state` holds the node penalties, their momentum, the node penalties that gave `record`, and
    scratch. Returns the new record.
    """
    penalties, momentum, best_penalties, excess = state[0], state[1], state[2], state[3]
    for step in steps:
        span_sparse(edges, penalties, tree)
        bound = 0.0
        for node in range(len(penalties)):
            excess[node] = -1.0
            bound += tree.price[node] - 2 * penalties[node]
        for node in range(len(penalties)):
            excess[tree.parent[node]] += 1
        excess[0] += 1  # it owns the root's entry too
        excess[1] -= 1
        for node in range(len(penalties)):
            if bound > record:
                best_penalties[node] = penalties[node]
            momentum[node] = 0.9 * momentum[node] + excess[node]
            penalties[node] += step * (0.5 * momentum[node] + excess[node])
        record = max(record, bound)
    return record


@kernel
def alpha_values(edges: Edges, penalties: Array, tree: Tree, alphas: Array) -> None:
    """By how much forcing each edge into the tree would lengthen it (Helsgaun, 2000)."""
    span_sparse(edges, penalties, tree)
    rank = tree.heap
    for joined in range(len(penalties) - 1):
        rank[tree.order[joined]] = joined
    for node in range(len(penalties)):
        for edge in range(edges.bounds[node], edges.bounds[node + 1]):
            a, b = node, edges.others[edge]
            price, dearest = edges.prices[edge] + penalties[a] + penalties[b], -np.inf
            if a == 0 or b == 0:
                a, dearest = b, tree.price[1]
            while a != b:
                a, b = (a, b) if rank[a] > rank[b] else (b, a)
                a, dearest = tree.parent[a], max(dearest, tree.price[a])
            alphas[edge] = max(price - dearest, 0.0)
