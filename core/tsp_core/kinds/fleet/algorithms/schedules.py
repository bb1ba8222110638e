"""Fits the annealing's moves and temperatures to a problem."""

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.local_search.annealing import Schedule
from tsp_core.kinds.fleet.model import stops_in_order, vehicles_of
from tsp_core.kinds.fleet.problem import FleetProblem


def usual_schedule(problem: FleetProblem, plan: Array) -> Schedule:
    """Return a schedule that suits a plan's routes. Both temperatures are a typical leg's cost."""
    model, places, order = problem.model, problem.places, stops_in_order(plan)
    owners = vehicles_of(plan)[order]
    used, is_leg = np.unique(owners), np.diff(owners) == 0
    per_route, ends = len(order) / max(len(used), 1), (order[:-1][is_leg], order[1:][is_leg])
    if model.balance:
        legs = problem.minutes(*ends)
    elif len(model.costs):
        legs = model.costs[model.nodes["place"][ends[0]], model.nodes["place"][ends[1]]]
    else:
        legs = places.distances(*ends) * places.km_per_unit
    unit = legs.mean() if legs.any() else model.no_leg / len(problem) / 100
    if len(order) and not model.balance:  # far from the depot, a move's stakes are higher
        unit += 0.03 * model.nodes["reach"][order].mean()
    unit *= 1.0 if model.balance or not len(used) else model.routes["rate"][used].mean()
    has_sorts = len(np.unique(model.routes["group"])) > 1
    # With opening hours, a stop often fits only far from its neighbours.
    nearest = 20 if not model.is_timed else 40 if per_route > 60 else 0
    return Schedule(
        moves=0,
        hot=float(unit),
        cold=float(unit),
        longest_string=float(np.clip(per_route, 1, 10)),
        nearest=nearest,
        vehicle_changes=0.05 * has_sorts,
    )
