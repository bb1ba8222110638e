"""Rearranges a constraint, so that it can be judged on the scale of its own terms."""

import functools

from tsp_core.engine.formulas.operations import ROUNDED_DIFFERENCE
from tsp_core.engine.formulas.syntax import Node


def sides_of(tree: Node) -> tuple[Node, Node]:
    """Return the sum of the terms that are added, and the sum of those that are subtracted."""
    terms: tuple[list[Node], list[Node]] = ([], [])
    waiting = [(tree, 0)]
    while waiting:  # not recursive, because a long sum is a very deep tree
        node, side = waiting.pop()
        if node.kind in ("+", "-"):
            waiting += [(node.children[1], side ^ (node.kind == "-")), (node.children[0], side)]
        elif node.kind == "neg":
            waiting.append((node.children[0], 1 - side))
        else:
            terms[side].append(node)
    added, subtracted = (
        functools.reduce(lambda a, b: Node("+", tree.position, (a, b)), own or [Node("number", 0)])
        for own in terms
    )
    return added, subtracted


def forgiving_rounding(tree: Node) -> Node:
    """Return the tree as a difference that is zero if its sides differ only by rounding error."""
    return Node(ROUNDED_DIFFERENCE, tree.position, sides_of(tree))
