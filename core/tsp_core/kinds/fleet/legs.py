"""Compares plans by their legs, for diversity and for the pictures of a population."""

from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.model import stops_in_order, vehicles_of

_DEPOT, _NONE = -1, -2
_MOST_LEGS = 150_000


def adjacent_stops(plan: Array) -> Array:
    """Return a row with each stop's predecessor, and one with its successor."""
    order, beside = stops_in_order(plan), np.full((2, len(plan)), _NONE, np.int32)
    is_leg = np.diff(vehicles_of(plan)[order]) == 0
    beside[:, order] = _DEPOT
    first, second = order[:-1][is_leg], order[1:][is_leg]
    beside[0, second], beside[1, first] = first, second
    return beside


def broken_pairs(own: Array, others: Array) -> Array:
    """Return the share of a plan's legs that each other plan lacks, from their adjacent stops."""
    return ((own[1] != others[:, 0]) & (own[1] != others[:, 1])).mean(axis=1)


def plan_diversity(problem: Any, plans: Array) -> float:
    beside = np.array(
        [adjacent_stops(each) for each in plans[: max(2, _MOST_LEGS // plans.shape[1])][:30]]
    )
    return float(
        sum(broken_pairs(own, beside).sum() for own in beside) / len(beside) / (len(beside) - 1)
    )


def leg_keys(vehicles: Array, plan: Array) -> Array:
    """Return a number for each leg that identifies it, whichever way it is travelled."""
    order, size = stops_in_order(plan), len(plan)
    (before, after), own = adjacent_stops(plan)[:, order], vehicles[vehicles_of(plan)[order]]
    is_last = (after == _DEPOT) & (own["end"] < size)
    origins = np.append(np.where(before == _DEPOT, own["start"], before), order[is_last])
    ends = np.append(order, own["end"][is_last])
    return np.unique(np.minimum(origins, ends) * size + np.maximum(origins, ends))
