"""Holds a fleet's problem in the arrays that compiled code reads.

Each route is a doubly linked list of nodes. With n stops, the nodes below n are the stops, and
vehicle v starts at node n + 2v and ends at the next one.

A *plan* has one number for each stop: its vehicle times n plus its position in the route, or
UNSERVED. Sorting the stops by these numbers gives the routes one after another.
"""

from typing import Any, NamedTuple

import numpy as np

from tsp_core.engine.problem import Immutable
from tsp_core.jit.decorators import Array, inline, unsigned
from tsp_core.kinds.tour.distances import distance

UNSERVED = ANY_VEHICLE = -1
SLACK = 1e-7  # rounding errors of this size break no limit
NODE = np.dtype(
    [
        *((name, np.int32) for name in ("next", "previous", "route", "place")),
        ("leg", float),  # the cost to the next node
        ("ready", float),  # the earliest time to leave
        ("latest", float),  # the latest start of service that keeps the rest of the route on time
        *((name, float) for name in ("opens", "closes", "service", "load")),
        ("reach", float),  # the cost from the nearest depot
        ("tie", np.int32),
        ("is_changed", np.int32),
    ],
    align=True,
)
ROUTE = np.dtype(
    [
        ("room", float),  # the capacity that is left
        ("length", float),  # the sum of the legs' costs
        ("work", float),  # the time for driving and service
        *((name, float) for name in ("max_duration", "fixed_cost", "rate")),
        ("size", np.int32),
        ("first", np.int32),  # its start node
        ("group", np.int32),  # the first of the vehicles that are interchangeable with it
        ("is_changed", np.int32),
    ],
    align=True,
)


@Immutable.register
class Model(NamedTuple):
    nodes: Array  # as they are in an empty plan, like the routes
    routes: Array
    costs: Array  # between places; empty if they are worked out from the points
    times: Array  # empty if they are the costs times `pace`
    points: Array  # the last place is the end of a route that does not return, and costs nothing
    near: Array  # each stop's nearest stops, itself first
    rule: int
    pace: float
    is_directed: bool
    is_timed: bool
    balance: float  # the weight of the longest route's work; 0 to minimise the cost alone
    no_leg: float  # the cost of a leg that cannot be used, which is more than any route's
    penalty: float  # for leaving a stop unserved, which is more than any plan's cost


@inline
def leg_cost(model: Model, origin: int, end: int) -> float:
    a, b = unsigned(origin), unsigned(end)
    if len(model.costs):
        return model.costs[a, b]
    points = model.points
    if end == len(points) - 1:
        return 0.0
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    return distance(model.rule, x * x + y * y + z * z)


@inline
def leg_time(model: Model, origin: int, end: int, cost: float) -> float:
    return model.times[unsigned(origin), unsigned(end)] if len(model.times) else cost * model.pace


# A clock follows a route that is begun as early as possible. It has the time to leave the last
# stop, the waiting so far, and how much later the route could be begun (Savelsbergh, 1992).
Clock = tuple[float, float, float]


@inline
def after_visit(clock: Clock, travel: float, node: Any) -> Clock:
    """Drive to a node and serve it. The time is infinite if that is too late."""
    time, waited, spare = clock
    start = max(time + travel, node["opens"])
    waited += start - time - travel
    leaves = start + node["service"] if start <= node["closes"] + SLACK else np.inf
    return leaves, waited, min(spare, waited + node["closes"] - start)


@inline
def least_duration(clock: Clock, earliest: float) -> float:
    """Return the duration of a route if it is begun late enough to wait as little as possible."""
    time, waited, spare = clock
    return time - earliest - min(waited, max(spare, 0.0))


def vehicles_of(plan: Array) -> Array:
    return plan // len(plan)  # UNSERVED stays as it is


def stops_in_order(plan: Array) -> Array:
    served = np.flatnonzero(plan >= 0)
    return served[np.argsort(plan[served], kind="stable")]


def routes_of(plan: Array) -> dict[int, Array]:
    """Return the stops of each vehicle that is used."""
    order = stops_in_order(plan)
    vehicles, firsts = np.unique(vehicles_of(plan)[order], return_index=True)
    return dict(zip(vehicles.tolist(), np.split(order, firsts[1:]), strict=False))


def plan_of(routes: dict[int, Array], size: int) -> Array:
    plan = np.full(size, UNSERVED, np.int64)
    for vehicle, stops in routes.items():
        plan[stops] = vehicle * size + np.arange(len(stops))
    return plan
