"""Grows, crosses and mutates syntax trees (Koza, 1992).

A tree is postfix code, so each subtree is one slice.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.engine.formulas.operations import ARITY, END, NUMBER, VARIABLE
from tsp_core.jit.decorators import Array, helper, inline, kernel, signed
from tsp_core.jit.randomness import below, uniform

_LARGEST_GRAFT = 7


class Grammar(NamedTuple):
    unary: Array
    binary: Array
    variables: int
    number_share: float  # of the leaves


@inline
def size_of(tree: Array) -> int:
    size = 0
    while size < len(tree) and tree[size, 0] != END:
        size += 1
    return size


@inline
def _subtree(tree: Array, size: int, stream: Array) -> tuple[int, int]:
    """Return the slice of a random subtree. A leaf changes little, so it is redrawn once."""
    root = below(stream, size)
    root = root if ARITY[signed(tree[root, 0])] else below(stream, size)
    first, missing = root, ARITY[signed(tree[root, 0])]
    while missing:
        first -= 1
        missing += ARITY[signed(tree[first, 0])] - 1
    return first, root + 1


@helper
def _draw_node(grammar: Grammar, arity: int, stream: Array, node: Array) -> None:
    if arity:
        choices = grammar.unary if arity == 1 else grammar.binary
        node[0], node[1] = choices[below(stream, len(choices))], 0.0
    elif uniform(stream) < grammar.number_share:
        node[0], node[1] = (
            NUMBER,
            1.0 + below(stream, 3) if below(stream, 2) else 4 * uniform(stream) - 2,
        )
    else:
        node[0], node[1] = VARIABLE, below(stream, grammar.variables)


@helper
def _grow(grammar: Grammar, most: int, stream: Array, tree: Array) -> int:
    """Write a random tree of up to `most` nodes, and return its size."""
    size = height = 0
    while size == 0 or height > 1 or size + 2 <= most:
        spare = most - size - (height - 1)  # nodes left after joining the subtrees on the stack
        arity = 2 if height > 1 and (spare < 2 or below(stream, 2)) else 0
        if height and spare > 0 and len(grammar.unary) and below(stream, 5) == 0:
            arity = 1
        _draw_node(grammar, arity, stream, tree[size])
        size, height = size + 1, height + 1 - arity
    if size < most and len(grammar.unary) and below(stream, 2):
        _draw_node(grammar, 1, stream, tree[size])
        size += 1
    return size


@helper
def _graft(host: Array, size: int, first: int, end: int, graft: Array, child: Array) -> None:
    """Write the host to `child` with `graft` in place of a slice. `child` must overlap neither."""
    after = first + len(graft)
    for slot in range(first):
        child[slot, 0], child[slot, 1] = host[slot, 0], host[slot, 1]
    for slot in range(len(graft)):
        child[first + slot, 0], child[first + slot, 1] = graft[slot, 0], graft[slot, 1]
    for slot in range(size - end):
        child[after + slot, 0], child[after + slot, 1] = host[end + slot, 0], host[end + slot, 1]
    for slot in range(after + size - end, len(child)):
        child[slot, 0], child[slot, 1] = END, 0.0


@kernel
def plant(grammar: Grammar, stream: Array, trees: Array) -> None:
    """Fill zeroed rows with random trees of mixed sizes."""
    for tree in trees:
        _grow(grammar, 1 + below(stream, min(len(tree), 15)), stream, tree)


@kernel
def cross_subtrees(
    parents: Array, rate: float, stream: Array, children: Array, cuts: Array
) -> None:
    """Graft a subtree of its partner into each parent. `cuts` gets both slices, if it has rows."""
    for row in range(len(parents)):
        host, donor = parents[row], parents[row ^ 1]
        size, donor_size = size_of(host), size_of(donor)
        first = end = low = high = 0
        for _ in range(4 if uniform(stream) < rate else 0):
            first, end = _subtree(host, size, stream)
            low, high = _subtree(donor, donor_size, stream)
            if size - (end - first) + (high - low) <= len(host):
                break
            first = end = low = high = 0
        _graft(host, size, first, end, donor[low:high], children[row])
        if len(cuts):
            cuts[row, 0], cuts[row, 1], cuts[row, 2], cuts[row, 3] = first, end, low, high


@kernel
def mutate_trees(
    grammar: Grammar, trees: Array, rate: float, stream: Array, scratch: Array
) -> None:
    """Mutate each tree with probability `rate`, changing a subtree or one node equally often."""
    for tree in trees:
        if uniform(stream) >= rate:
            continue
        size = size_of(tree)
        if below(stream, 2):
            first, end = _subtree(tree, size, stream)
            most = 1 + below(stream, min(_LARGEST_GRAFT, len(tree) - size + end - first))
            _graft(
                tree,
                size,
                first,
                end,
                scratch[0][: _grow(grammar, most, stream, scratch[0])],
                scratch[1],
            )
            _graft(scratch[1], len(tree), 0, 0, scratch[0][:0], tree)
            continue
        node = tree[below(stream, size)]
        if node[0] == NUMBER and below(stream, 2):
            node[1] *= np.exp(uniform(stream) - 0.5)
        else:
            _draw_node(grammar, ARITY[signed(node[0])], stream, node)
