"""Finds the subtours of a child, and merges them into one tour, smallest first.

The removed edges cut parent A's sequence into segments. Subtours are traced segment by segment, so
finding them takes no time in proportion to the whole tour.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, signed, unsigned
from tsp_core.kinds.tour.algorithms.eax.child import CUTS, Child, relink
from tsp_core.kinds.tour.algorithms.eax.linked_tours import Member, onward
from tsp_core.kinds.tour.costs import NOBODY, Costs, cost
from tsp_core.kinds.tour.neighbours import Neighbours

# A child with no gain so far seldom ends with one, so it is given up if a subtour of more than
# this many nodes would have to be merged.
_WORTH_A_SEARCH = 40
_SAMPLE = 250
_NO_JOINT = np.iinfo(np.int64).max


class Subtours(NamedTuple):
    segment_at: Array  # [position]: valid at the two ends of each segment
    label: Array  # [segment]: its subtour
    sizes: Array  # [subtour]: its nodes, or 0 once it is merged into another
    some_node: Array  # [subtour]
    loop: Array  # the nodes of the subtour that is being merged
    in_loop: Array


def new_subtours(size: int) -> Subtours:
    per_node = [np.empty(size + 2, np.int32) for _ in range(5)]
    return Subtours(*per_node, np.zeros(size, bool))  # type: ignore[call-arg]


@helper
def merge_subtours(
    costs: Costs,
    near: Neighbours,
    child: Child,
    parent: Member,
    parts: Subtours,
    gain: int,
) -> int:
    """Merge the child's subtours. Return what is left of `gain`, or -1 after giving up."""
    count = find_subtours(child, parent, parts)
    cuts = child.cuts[: child.counts[CUTS] + 1]
    for _ in range(count - 1):
        smallest = smallest_of(parts, count)
        if gain <= 0 and parts.sizes[smallest] > _WORTH_A_SEARCH:
            return -1
        joint = (_NO_JOINT, 0, 0, 0, 0)
        if parts.sizes[smallest] > 2 * _SAMPLE:
            joint = _sampled_joint(costs, near, child, parent, parts, smallest)
        if joint[0] >= costs.penalty // 2:
            loop = parts.loop[: parts.sizes[smallest]]
            mark(child, parts, smallest, loop)
            joint = _cheapest_joint(costs, near, child.links, loop, parts.in_loop)
            unmark(parts, loop)
        price, a, b, c, d = joint
        relink(child, a, b, c)
        relink(child, b, a, d)
        relink(child, c, d, a)
        relink(child, d, c, b)
        gain -= price
        joined = parts.label[_segment_of(cuts, parent.position[c])]
        for segment in range(len(cuts)):
            if parts.label[segment] == smallest:
                parts.label[segment] = joined
        parts.sizes[joined] += parts.sizes[smallest]
        parts.sizes[smallest] = 0
    return gain


@helper
def find_subtours(child: Child, parent: Member, parts: Subtours) -> int:
    """Record the child's subtours in `parts`, and return their number."""
    child.cuts[child.counts[CUTS]] = len(parent.order) - 1
    cuts = child.cuts[: child.counts[CUTS] + 1]
    _sort(cuts)
    return _trace_subtours(child.links, parent.order, parent.position, cuts, parts)


@inline
def mark(child: Child, parts: Subtours, subtour: int, loop: Array) -> None:
    """Fill `loop` with the subtour's nodes, and flag them in `parts.in_loop`."""
    node = signed(parts.some_node[subtour])
    previous = signed(child.links[node, 0])
    for slot in range(len(loop)):
        loop[slot], parts.in_loop[unsigned(node)] = node, True
        previous, node = node, onward(child.links, node, previous)


@inline
def unmark(parts: Subtours, loop: Array) -> None:
    for node in loop:
        parts.in_loop[unsigned(node)] = False


@inline
def _sort(items: Array) -> None:
    """Sort in place by Shell sort, which suits both a handful of items and thousands.

    There are usually a handful of cuts, but thousands when the parents are random tours.
    """
    gap = 1
    while 9 * gap < len(items):
        gap = 3 * gap + 1
    while gap > 0:
        for last in range(gap, len(items)):
            item, slot = items[last], last
            while slot >= gap and items[unsigned(slot - gap)] > item:
                items[unsigned(slot)] = items[unsigned(slot - gap)]
                slot -= gap
            items[unsigned(slot)] = item
        gap //= 3


@inline
def _trace_subtours(
    links: Array, order: Array, position: Array, cuts: Array, parts: Subtours
) -> int:
    """Label each segment with its subtour. Segment s ends at position `cuts[s]`."""
    for segment in range(len(cuts)):
        parts.segment_at[_first_of(cuts, segment)] = parts.segment_at[cuts[segment]] = segment
        parts.label[segment] = NOBODY
    count = 0
    for origin in range(len(cuts)):
        if parts.label[origin] != NOBODY:
            continue
        segment, entry, size = origin, _first_of(cuts, origin), 0
        came_from = signed(links[order[entry], 0])
        parts.some_node[count] = order[entry]
        while parts.label[segment] == NOBODY:
            first, last = _first_of(cuts, segment), signed(cuts[segment])
            parts.label[segment] = count
            size += last - first + 1
            way_out = first + last - entry
            if first < last:
                came_from = signed(order[way_out - 1 if way_out == last else way_out + 1])
            entry = signed(position[onward(links, order[way_out], came_from)])
            came_from, segment = signed(order[way_out]), signed(parts.segment_at[entry])
        parts.sizes[count] = size
        count += 1
    return count


@inline
def _first_of(cuts: Array, segment: int) -> int:
    return cuts[segment - 1] + 1 if segment > 0 else 0


@inline
def _segment_of(cuts: Array, position: int) -> int:
    first, remaining = 0, len(cuts)
    while remaining > 1:
        half = remaining >> 1
        first += half * (cuts[first + half - 1] < position)
        remaining -= half
    return first


@inline
def smallest_of(parts: Subtours, count: int) -> int:
    smallest, least = 0, np.iinfo(np.int32).max
    for subtour, size in enumerate(parts.sizes[:count]):
        if 0 < size < least:
            smallest, least = subtour, size
    return smallest


@inline
def _cheapest_joint(
    costs: Costs, near: Neighbours, links: Array, loop: Array, in_loop: Array
) -> tuple[int, int, int, int, int]:
    """Find the cheapest way to join the subtour `loop` to another one.

    The edge a-b inside it and the edge c-d outside it are replaced by a-c and b-d. Return the added
    cost, followed by a, b, c and d.
    """
    best = (_NO_JOINT, 0, 0, 0, 0)
    for a in loop:
        longest = -_NO_JOINT  # of the two edges at a, once it is needed
        for rank in range(near.nodes.shape[1]):
            c, bridge = near.nodes[unsigned(a), rank], near.costs[unsigned(a), rank]
            if in_loop[unsigned(c)]:
                continue
            if longest == -_NO_JOINT:
                longest = max(
                    cost(costs, a, links[unsigned(a), 0]), cost(costs, a, links[unsigned(a), 1])
                )
            # A joint's price is the sum of two exchanges, and it is found from the cheaper one.
            if bridge - longest >= max(best[0], best[0] // 2):
                break
            best = _joint_at(costs, links, a, c, bridge, best)
    if best[0] >= costs.penalty // 2:  # a far cluster, or all near ways break a constraint
        best = _distant_joint(costs, links, loop, in_loop, best)
    return best


@helper
def _sampled_joint(
    costs: Costs, near: Neighbours, child: Child, parent: Member, parts: Subtours, subtour: int
) -> tuple[int, int, int, int, int]:
    """Find a cheap way to join a large subtour to another, from a sample of its nodes.

    A large subtour can be joined cheaply in many places, so a sample is enough.
    """
    cuts, best = child.cuts[: child.counts[CUTS] + 1], (_NO_JOINT, 0, 0, 0, 0)
    for segment in range(len(cuts)):
        if parts.label[segment] != subtour:
            continue
        first, last = _first_of(cuts, segment), signed(cuts[segment])
        for slot in range(first, last + 1, parts.sizes[subtour] // _SAMPLE):
            a = parent.order[unsigned(slot)]
            for rank in range(near.nodes.shape[1]):
                c = near.nodes[unsigned(a), rank]
                there = parent.position[unsigned(c)]
                if not first <= there <= last and parts.label[_segment_of(cuts, there)] != subtour:
                    best = _joint_at(costs, child.links, a, c, near.costs[unsigned(a), rank], best)
    return best


@helper
def _distant_joint(
    costs: Costs, links: Array, loop: Array, in_loop: Array, best: tuple[int, int, int, int, int]
) -> tuple[int, int, int, int, int]:
    """Find a way to join a subtour to another when the neighbour lists offer none.

    The search alternates between the nodes outside and inside the subtour, and each time moves to
    the cheapest partner.
    """
    a = signed(loop[0])
    for _ in range(2):
        for c in range(costs.size):
            if not in_loop[c]:
                best = _joint_at(costs, links, a, c, cost(costs, a, c), best)
        c = best[3]
        for node in loop:
            best = _joint_at(costs, links, node, c, cost(costs, node, c), best)
        a = signed(best[1])
    return best


@inline
def _joint_at(
    costs: Costs, links: Array, a: int, c: int, bridge: int, best: tuple[int, int, int, int, int]
) -> tuple[int, int, int, int, int]:
    first, second = links[unsigned(c), 0], links[unsigned(c), 1]
    to_first, to_second = cost(costs, c, first), cost(costs, c, second)
    for side in range(2):
        b = links[unsigned(a), side]
        opened = bridge - cost(costs, a, b)
        by_first, by_second = cost(costs, b, first) - to_first, cost(costs, b, second) - to_second
        if opened + min(by_first, by_second) < best[0]:
            d = first if by_first <= by_second else second
            best = (opened + min(by_first, by_second), signed(a), signed(b), signed(c), signed(d))
    return best
