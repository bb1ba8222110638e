"""Grows a child from one AB-cycle to a block of them.

Late in a run, single cycles mostly break the tour into pieces that are dear to join. The cycles
that reach out of the smallest piece are how parent B joins it, so they are swapped in as well.
"""

from tsp_core.algorithms.eax.child import Child, swap_in_cycle
from tsp_core.algorithms.eax.cycles import Cycles
from tsp_core.algorithms.eax.subtours import Subtours, find_subtours, mark_smallest, unmark
from tsp_core.compiled import Array, helper, unsigned
from tsp_core.problems.costs import Costs
from tsp_core.randomness import below

_MOST_ADDED = 8


@helper
def grow_block(
    costs: Costs,
    child: Child,
    order: Array,
    position: Array,
    cycles: Cycles,
    count: int,
    centre: int,
    parts: Subtours,
    stream: Array,
) -> int:
    """The child holds the cycle `centre`, one of `count`. Returns the further gain."""
    is_used, gain = cycles.path, 0  # the walk is over, so its array is free
    for index in range(count):
        is_used[index] = index == centre
    for _ in range(1 + below(stream, _MOST_ADDED)):
        pieces = find_subtours(child, order, position, parts)
        if pieces == 1:
            break
        ring, chosen, lightest = mark_smallest(child, parts, pieces)[1], -1, 1 << 60
        for index in range(count):
            cycle, inside = cycles.nodes[cycles.bounds[index] : cycles.bounds[index + 1]], 0
            for node in cycle:
                inside += parts.in_ring[unsigned(node)]
            if 0 < inside < len(cycle) and not is_used[index]:
                weight = len(cycle) * (256 + below(stream, 1024))
                if weight < lightest:
                    chosen, lightest = index, weight
        unmark(parts, ring)
        is_used[chosen] = True
        gain += swap_in_cycle(
            costs, child, position, cycles.nodes[cycles.bounds[chosen] : cycles.bounds[chosen + 1]]
        )
    return gain
