"""Computes minimum 1-trees, which give lower bounds on the length of a tour.

A minimum 1-tree is a minimum spanning tree of every node but node 0, plus the two cheapest edges of
node 0. Every tour is a 1-tree. Node penalties change the cost of all tours equally, but not that of
all trees, so any choice of penalties gives a lower bound (Held and Karp, 1971).
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.kinds.tour.costs import Costs, cost


class Edges(NamedTuple):
    """Holds both directions of each edge of a sparse graph, grouped by their first node."""

    bounds: Array
    others: Array
    prices: Array


class Tree(NamedTuple):
    parent: Array  # node 1 is the root; its entry and node 0's hold the two neighbours of node 0
    price: Array  # of the edge to the parent, with node penalties
    order: Array  # the nodes from 1 on, parents before children
    slot: Array  # in the heap, or JOINED
    heap: Array


UNSEEN, JOINED = -1, -2


def new_tree(size: int) -> Tree:
    parent, order, slot, heap = np.empty((4, size), np.int64)
    return Tree(parent, np.empty(size), order, slot, heap)


@inline
def price_of(costs: Costs, ceiling: float, a: int, b: int) -> float:
    """Return an edge's cost as a float, with `ceiling` in place of the constraint penalty.

    The penalty itself is too large for precise sums of floats.
    """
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
def reach(tree: Tree, count: int, node: int, parent: int, price: float) -> int:
    """Note a way to a node, if it is the cheapest so far. Return the heap's new size."""
    if (price < tree.price[unsigned(node)]) & (tree.slot[unsigned(node)] != JOINED):
        tree.price[node], tree.parent[node] = price, parent
        is_new = tree.slot[node] == UNSEEN
        _rise(tree, node, count if is_new else tree.slot[node])
        count += is_new
    return count


@inline
def pop(tree: Tree, count: int) -> int:
    """Remove and return the heap's cheapest node. `count` is the heap's size afterwards."""
    top, slot = tree.heap[0], 0
    while 2 * slot + 1 < count:
        child = 2 * slot + 1
        child += tree.price[unsigned(tree.heap[child + 1])] < tree.price[unsigned(tree.heap[child])]
        if child == count:
            break
        tree.heap[slot], tree.slot[unsigned(tree.heap[child])], slot = tree.heap[child], slot, child
    _rise(tree, tree.heap[count], slot)
    tree.slot[top] = JOINED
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
    """Fill `tree` with the minimum 1-tree of a connected sparse graph, by Prim's algorithm."""
    for node in range(len(penalties)):
        tree.slot[node], tree.price[node] = UNSEEN, np.inf
    tree.slot[0] = tree.slot[1] = JOINED
    node, count = 1, 0
    for joined in range(len(penalties) - 1):
        if joined:
            count -= 1
            node = pop(tree, count)
        tree.order[joined] = node
        for edge in range(edges.bounds[node], edges.bounds[node + 1]):
            other = edges.others[unsigned(edge)]
            price = (
                edges.prices[unsigned(edge)]
                + penalties[unsigned(node)]
                + penalties[unsigned(other)]
            )
            count = reach(tree, count, other, node, price)
    for edge in range(edges.bounds[0], edges.bounds[1]):
        other = edges.others[edge]
        _offer_to_node_0(tree, other, edges.prices[edge] + penalties[0] + penalties[other])


@kernel
def span_dense(
    costs: Costs, ceiling: float, penalties: Array, tree: Tree, first: int, end: int
) -> None:
    """Run the steps from `first` to `end` of Prim's algorithm on the complete graph.

    Between calls, `tree.order` also holds the nodes that are not in the tree yet.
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
    """Improve the node penalties by subgradient ascent, and return the best bound so far.

    Each step raises the penalties of nodes with more than two edges, and lowers those of leaves.
    The rows of `state` hold the penalties, their momentum, the penalties that gave the bound
    `record`, and a scratch buffer.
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
        excess[0] += 1  # the root's entry holds the second edge of node 0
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
    """Fill `alphas` with how much forcing each edge lengthens the 1-tree (Helsgaun, 2000)."""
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
