"""Extends a child from one AB-cycle to a block of several.

Late in a run, a single cycle mostly breaks the tour into subtours that are costly to join. The
cycles that lead out of the smallest subtour hold the edges by which parent B connects it, so they
are applied as well.
"""

from tsp_core.jit.decorators import Array, helper, inline, signed, unsigned
from tsp_core.jit.randomness import below
from tsp_core.kinds.tour.algorithms.eax.child import Child, swap_in_cycle
from tsp_core.kinds.tour.algorithms.eax.cycles import Cycles, span_of
from tsp_core.kinds.tour.algorithms.eax.linked_tours import Member
from tsp_core.kinds.tour.algorithms.eax.subtours import (
    Subtours,
    find_subtours,
    mark,
    smallest_of,
    unmark,
)
from tsp_core.kinds.tour.costs import NOBODY, Costs

_MOST_ADDED = 8
# Beyond these limits, one child would take time in proportion to the whole tour.
_LARGEST_LOOP = 1500
_LONGEST_CYCLE = 200


@helper
def grow_block(
    costs: Costs,
    child: Child,
    parent: Member,
    cycles: Cycles,
    centre: int,
    parts: Subtours,
    stream: Array,
) -> int:
    """Apply more AB-cycles to a child that has the cycle `centre`. Return the added gain."""
    block, gain = cycles.path, 0  # the search for cycles is over, so its buffer is reused
    block[0] = centre
    for size in range(1, 2 + below(stream, _MOST_ADDED)):
        pieces = find_subtours(child, parent, parts)
        smallest = smallest_of(parts, pieces)
        if pieces == 1 or parts.sizes[smallest] > _LARGEST_LOOP:
            break
        loop = parts.loop[: parts.sizes[smallest]]
        mark(child, parts, smallest, loop)
        unmark(parts, loop)
        block[size] = _way_out(cycles, loop, block[:size], stream)
        if block[size] == NOBODY:
            break
        gain += swap_in_cycle(
            costs, child, parent.position, cycles.nodes[span_of(cycles, block[size])]
        )
    return gain


@inline
def _way_out(cycles: Cycles, loop: Array, used: Array, stream: Array) -> int:
    """Pick an unused AB-cycle that lies partly in the subtour `loop`, or return NOBODY.

    The choice is random, and favours short cycles.
    """
    met, count = cycles.differing, 0
    for node in loop:
        for side in range(2):
            index = cycles.owners[unsigned(node), side]
            if index != NOBODY:
                met[count] = index
                count += cycles.inside[index] == 0
                cycles.inside[index] += 1
    for index in used:
        cycles.inside[index] = 0
    chosen, lightest = NOBODY, 1 << 60
    for index in met[:count]:
        length = cycles.bounds[index + 1] - cycles.bounds[index]
        if 0 < cycles.inside[index] < length <= _LONGEST_CYCLE:
            weight = length * (256 + below(stream, 1024))
            if weight < lightest:
                chosen, lightest = signed(index), weight
        cycles.inside[index] = 0
    return chosen
