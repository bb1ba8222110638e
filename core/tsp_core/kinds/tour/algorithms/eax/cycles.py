"""Splits the edges in which two parents differ into AB-cycles.

An AB-cycle alternates between an edge of parent A and an edge of parent B. Exchanging the first
kind for the second leaves every node with two edges.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, signed, unsigned
from tsp_core.jit.randomness import below
from tsp_core.kinds.tour.costs import NOBODY


class Cycles(NamedTuple):
    nodes: Array  # the cycles one after another; each begins with an edge of A
    bounds: Array  # cycle c is nodes[bounds[c]:bounds[c + 1]]
    unused: Array  # [node, parent]: up to two edges that are in no cycle yet, then NOBODY
    differing: Array  # the nodes at which the parents differ
    path: Array  # the random walk so far; it leaves even steps by an edge of A
    step_at: Array  # [node, parity]: where the walk has passed it, or NOBODY
    owners: Array  # [node]: the two cycles that pass through it, or NOBODY
    inside: Array  # [cycle]: a counter that is zero except while a block grows


def new_cycles(size: int) -> Cycles:
    return Cycles(
        nodes=np.empty(4 * size, np.int32),
        bounds=np.zeros(size + 2, np.int32),
        unused=np.empty((size, 2, 2), np.int32),
        differing=np.empty(size + 1, np.int32),
        path=np.empty(4 * size + 1, np.int32),
        step_at=np.empty((size, 2), np.int32),
        owners=np.empty((size, 2), np.int32),
        inside=np.zeros(size + 2, np.int32),
    )


@inline
def span_of(cycles: Cycles, index: int) -> slice:
    return slice(cycles.bounds[index], cycles.bounds[index + 1])


@inline
def note_owners(cycles: Cycles, count: int) -> None:
    for node in range(len(cycles.owners)):
        cycles.owners[node, 0] = cycles.owners[node, 1] = NOBODY
    for index in range(count):
        for node in cycles.nodes[span_of(cycles, index)]:
            cycles.owners[node, signed(cycles.owners[node, 0] != NOBODY)] = index


@helper
def find_cycles(a: Array, b: Array, most: int, stream: Array, cycles: Cycles) -> int:
    """Find up to `most` random AB-cycles of the parents `a` and `b`, and return their number."""
    left = _note_differences(a, b, cycles)
    path, step_at, count, step = cycles.path, cycles.step_at, 0, 0
    while count < most:
        if step == 0:
            while left > 0:
                pick = below(stream, left)
                path[0] = cycles.differing[pick]
                if cycles.unused[path[0], 0, 0] != NOBODY:
                    break
                left -= 1
                cycles.differing[pick] = cycles.differing[left]
            if left == 0:
                break
            step_at[path[0], 0] = 0
        node = _take_edge(cycles.unused, path[step], step & 1, stream)
        step += 1
        earlier = step_at[node, step & 1]
        path[step] = node
        if earlier == NOBODY:
            step_at[node, step & 1] = step
            continue
        _cut_off_cycle(cycles, count, earlier, step)
        count, step = count + 1, signed(earlier)
        if step == 0:
            step_at[node, 0] = NOBODY
    return count


@inline
def _note_differences(a: Array, b: Array, cycles: Cycles) -> int:
    count = 0
    for node in range(len(a)):  # this avoids branches, which would be hard to predict
        cycles.differing[unsigned(count)] = node
        same_sum = a[node, 0] + a[node, 1] == b[node, 0] + b[node, 1]
        count += 1 - (same_sum & ((a[node, 0] == b[node, 0]) | (a[node, 0] == b[node, 1])))
    for node in cycles.differing[:count]:
        _note_own_edges(a, b, node, cycles.unused[node, 0])
        _note_own_edges(b, a, node, cycles.unused[node, 1])
        cycles.step_at[node, 0] = cycles.step_at[node, 1] = NOBODY
    return count


@inline
def _note_own_edges(own: Array, other: Array, node: int, unused: Array) -> None:
    first, second = own[node, 0], own[node, 1]
    first_shared = (first == other[node, 0]) | (first == other[node, 1])
    second_shared = (second == other[node, 0]) | (second == other[node, 1])
    unused[0] = second if first_shared else first
    unused[1] = NOBODY if first_shared | second_shared else second


@inline
def _take_edge(unused: Array, node: int, parent: int, stream: Array) -> int:
    here = unused[unsigned(node), parent]
    side = below(stream, 2) & (here[1] != NOBODY)
    other = here[side]
    here[0], here[1] = here[1 - side], NOBODY
    there = unused[unsigned(other), parent]
    there[0], there[1] = there[0] + there[1] - node, NOBODY
    return other


@inline
def _cut_off_cycle(cycles: Cycles, index: int, first_step: int, last_step: int) -> None:
    begin, shift = cycles.bounds[index], first_step & 1
    for offset in range(last_step - first_step):
        cycles.nodes[begin + offset] = cycles.path[first_step + shift + offset]
    for step in range(first_step + 1, last_step):
        cycles.step_at[cycles.path[step], step & 1] = NOBODY
    cycles.bounds[index + 1] = begin + last_step - first_step
