"""Defines the whole-number leg costs that tour algorithms work with.

Whole numbers make gains exact, so local search cannot cycle on rounding errors. Distances are
scaled by a power of two that suits their size, so the unit of the coordinates does not matter.

Constraints become costs. A penalty that exceeds any tour's length is added to a forbidden leg and
subtracted from a locked one. An open path is a loop through one extra node, the dummy node, which
is free to reach.
"""

from typing import NamedTuple

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION, Immutable
from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.kinds.tour.distances import GEO, MATRIX, distance, plane_distance

NOBODY = -1
LOCK_SLOTS = 2
_MOST_TABULATED = 2000


@Immutable.register
class Costs(NamedTuple):
    size: int  # nodes in a tour
    rule: int
    points: Array  # embedded, one row per stop
    matrix: Array  # empty unless the rule is MATRIX; infinite where a leg is forbidden
    scale: float
    plain: bool  # no dummy node, locked or forbidden legs, and not split
    directed: bool  # a → b may cost other than b → a
    split: bool  # node 2s is the arrival at stop s, node 2s + 1 the departure from it
    dummy: int  # or NOBODY
    partners: Array  # per stop: LOCK_SLOTS locked partners, then the forbidden ones, or NOBODY
    is_special: Array  # per stop and the dummy node: it has partners, or is the dummy node
    locks: int
    penalty: int
    table: Array  # every cost, worked out in advance; or empty
    stand_in: float = 0.0  # from this length on, legs are really longer; 0 if none is


@inline
def cost(costs: Costs, a: int, b: int) -> int:
    here, there = unsigned(a), unsigned(b)
    if costs.rule < GEO and (costs.plain or not costs.is_special[here] | costs.is_special[there]):
        dx = costs.points[here, 0] - costs.points[there, 0]
        dy = costs.points[here, 1] - costs.points[there, 1]
        return int(plane_distance(costs.rule, dx * dx + dy * dy) * costs.scale)
    if len(costs.table):
        return costs.table[here, there]
    return _general_cost(costs, signed(a), signed(b))


@helper
def _general_cost(costs: Costs, a: int, b: int) -> int:
    if costs.split:
        if a >> 1 == b >> 1:
            return -costs.penalty
        if a & 1 == b & 1:
            return 2 * costs.penalty
        a, b = (a >> 1, b >> 1) if a & 1 else (b >> 1, a >> 1)
    surcharge = 0
    if not costs.plain:
        for slot in range(costs.partners.shape[1]):
            if costs.partners[a, slot] == b:
                surcharge = -costs.penalty if slot < LOCK_SLOTS else costs.penalty
        if a == costs.dummy or b == costs.dummy:
            return surcharge
    if costs.rule == MATRIX:
        length = costs.matrix[a, b]
        return costs.penalty if np.isinf(length) else int(length * costs.scale) + surcharge
    squared_gap = 0.0
    for axis in range(3):
        squared_gap += (costs.points[a, axis] - costs.points[b, axis]) ** 2
    return int(distance(costs.rule, squared_gap) * costs.scale) + surcharge


def special_nodes(partners: Array) -> Array:
    return np.append((partners[:-1] != NOBODY).any(axis=1), True)


def tabulated(costs: Costs) -> Costs:
    """Return the symmetric costs with a lookup table, if that is quicker than computing them."""
    if costs.rule < GEO or costs.size > _MOST_TABULATED:
        return costs
    table = np.empty((costs.size, costs.size), np.int64)
    _tabulate(costs, table)
    return costs._replace(table=table)


@kernel
def _tabulate(costs: Costs, table: Array) -> None:
    for a in range(costs.size):
        for b in range(a + 1):
            table[a, b] = table[b, a] = _general_cost(costs, a, b)


@helper
def tour_cost(costs: Costs, tour: Array) -> int:
    """Return the scaled length, plus one penalty for each constraint that the tour breaks."""
    total = costs.locks * costs.penalty
    previous = tour[len(tour) - 1]
    for node in tour:
        total += cost(costs, previous, node)
        previous = node
    return total


@kernel
def tour_costs(costs: Costs, tours: Array, totals: Array) -> None:
    for row in range(len(tours)):
        totals[row] = tour_cost(costs, tours[row])


@kernel
def _split_totals(totals: Array, penalty: int, scale: float, scores: Array) -> None:
    for row in range(len(totals)):
        broken = (totals[row] + penalty // 2) // penalty
        scores[row, VIOLATION] = broken
        scores[row, VALUE] = (totals[row] - broken * penalty) / scale


def scores_of(totals: Array, costs: Costs, km_per_unit: float) -> Array:
    """Turn tour costs into scores: the length in the user's unit, and the broken constraints."""
    scores = np.empty((len(totals), 2))
    _split_totals(totals, costs.penalty, costs.scale * km_per_unit, scores)
    return scores
