"""Changes the routes of a plan in compiled code, in a way that can be kept or undone."""

from typing import Any, NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed, unsigned
from tsp_core.jit.randomness import new_stream
from tsp_core.kinds.fleet.model import (
    ANY_VEHICLE,
    SLACK,
    UNSERVED,
    Model,
    after_visit,
    least_duration,
    leg_cost,
    leg_time,
)

# Each of these lists begins with its length.
CHANGED_NODES, CHANGED_ROUTES, OPEN_ROUTES, PENDING, WAITING = range(5)


class Routes(NamedTuple):
    """Holds one thread's copy of a plan, and its scratch buffers."""

    nodes: Array
    routes: Array
    kept_nodes: Array  # as they were after the last move that was kept
    kept_routes: Array
    lists: Array
    keys: Array
    spots: Array  # the node after which each stretch to try begins, and its number of legs
    absences: Array  # how many moves have left each stop unserved
    stream: Array

    @staticmethod
    def empty(model: Model, seed: int = 0) -> "Routes":
        size = len(model.nodes)
        # As bytes, records are copied many times faster.
        own, kept = (
            [each.view(np.uint8).copy().view(each.dtype) for each in (model.nodes, model.routes)]
            for _ in range(2)
        )
        lists, spots = np.zeros((5, size + 1), np.int32), np.empty((2 * size, 2), np.int32)
        return Routes(*own, *kept, lists, np.empty(size), spots, np.zeros(size), new_stream(seed))  # type: ignore[call-arg]


@inline
def count_of(state: Routes, which: int) -> int:
    return signed(state.lists[which, 0])


@inline
def item_of(state: Routes, which: int, index: int) -> int:
    return signed(state.lists[which, unsigned(index + 1)])


@inline
def add_to(state: Routes, which: int, item: int) -> None:
    state.lists[which, 0] += 1
    state.lists[which, unsigned(state.lists[which, 0])] = item


@inline
def node_at(state: Routes, node: int) -> Any:
    return state.nodes[unsigned(node)]


@inline
def route_at(state: Routes, vehicle: int) -> Any:
    return state.routes[unsigned(vehicle)]


@inline
def _changing(state: Routes, index: int) -> Any:
    node = node_at(state, index)
    if not node["is_changed"]:
        node["is_changed"] = 1
        add_to(state, CHANGED_NODES, index)
    return node


@inline
def _join(model: Model, state: Routes, route: Any, first: int, second: int) -> None:
    a, b = _changing(state, first), _changing(state, second)
    a["next"], b["previous"] = second, first
    a["leg"] = leg_cost(model, a["place"], b["place"])
    route["length"] += a["leg"]
    route["work"] += leg_time(model, a["place"], b["place"], a["leg"])


@inline
def _cut_after(model: Model, state: Routes, route: Any, first: int) -> None:
    a = node_at(state, first)
    route["length"] -= a["leg"]
    route["work"] -= leg_time(model, a["place"], node_at(state, a["next"])["place"], a["leg"])


@inline
def _count_in(state: Routes, vehicle: int, node: Any, sign: int) -> Any:
    route = route_at(state, vehicle)
    if not route["is_changed"]:
        route["is_changed"] = 1
        add_to(state, CHANGED_ROUTES, vehicle)
    route["size"] += sign
    route["room"] -= sign * node["load"]
    route["work"] += sign * node["service"]
    return route


@inline
def insert(model: Model, state: Routes, stop: int, after: int) -> None:
    node, vehicle = _changing(state, stop), node_at(state, after)["route"]
    route, following = _count_in(state, vehicle, node, 1), node_at(state, after)["next"]
    node["route"] = vehicle
    _cut_after(model, state, route, after)
    _join(model, state, route, after, stop)
    _join(model, state, route, stop, following)


@inline
def remove(model: Model, state: Routes, stop: int) -> None:
    """Take a stop out of its route, and add it to those that are pending."""
    node = _changing(state, stop)
    route = _count_in(state, node["route"], node, -1)
    node["route"] = UNSERVED
    _cut_after(model, state, route, node["previous"])
    _cut_after(model, state, route, stop)
    _join(model, state, route, node["previous"], node["next"])
    add_to(state, PENDING, stop)


@inline
def update_times(model: Model, state: Routes, first: int, last: int) -> None:
    """Pass on a change between two nodes: the ready times forwards, and the latest backwards."""
    if not model.is_timed:
        return
    start = route_at(state, node_at(state, first)["route"])["first"]
    here, is_past = node_at(state, first), False
    while here["next"] != start + 1:
        is_past |= here["next"] == last
        node = node_at(state, here["next"])
        arrival = here["ready"] + leg_time(model, here["place"], node["place"], here["leg"])
        ready = max(arrival, node["opens"]) + node["service"]
        if is_past and ready == node["ready"]:
            break
        _changing(state, here["next"])["ready"] = ready
        here = node
    here, is_past = node_at(state, last), False
    while here["previous"] != start:
        is_past |= here["previous"] == first
        node = node_at(state, here["previous"])
        leaves = here["latest"] - leg_time(model, node["place"], here["place"], node["leg"])
        latest = min(leaves - node["service"], node["closes"])
        if is_past and latest == node["latest"]:
            break
        _changing(state, here["previous"])["latest"] = latest
        here = node


@helper
def is_on_time(model: Model, nodes: Array, route: Any, stop: int, after: int) -> bool:
    """Follow a route's clock, with one more stop after a node unless that is -1."""
    index = signed(route["first"])
    start = nodes[index]
    place, clock = signed(start["place"]), (start["opens"], 0.0, start["closes"] - start["opens"])
    while index != route["first"] + 1:
        index = stop if index == after else signed(nodes[after if index == stop else index]["next"])
        node = nodes[index]
        cost = leg_cost(model, place, node["place"])
        clock = after_visit(clock, leg_time(model, place, node["place"], cost), node)
        place = signed(node["place"])
    duration = least_duration(clock, start["opens"])
    return duration < np.inf and duration <= route["max_duration"] + SLACK


@inline
def is_feasible(model: Model, state: Routes, route: Any) -> bool:
    if route["size"] == 0:
        return True
    if route["room"] < -SLACK or route["length"] > model.no_leg / 2:
        return False
    return not model.is_timed or is_on_time(model, state.nodes, route, signed(-1), signed(-1))


@inline
def cost_of(route: Any) -> float:
    return route["fixed_cost"] + route["rate"] * route["length"] if route["size"] else 0.0


@inline
def settle(state: Routes, is_kept: bool) -> None:
    """Keep all changes since the last call, or undo them."""
    nodes, other_nodes = state.nodes, state.kept_nodes
    routes, other_routes = state.routes, state.kept_routes
    if not is_kept:
        nodes, other_nodes, routes, other_routes = other_nodes, nodes, other_routes, routes
    for index in range(count_of(state, CHANGED_NODES)):
        node = unsigned(item_of(state, CHANGED_NODES, index))
        nodes[node]["is_changed"] = 0
        other_nodes[node] = nodes[node]
    for index in range(count_of(state, CHANGED_ROUTES)):
        vehicle = unsigned(item_of(state, CHANGED_ROUTES, index))
        routes[vehicle]["is_changed"] = 0
        other_routes[vehicle] = routes[vehicle]
    state.lists[CHANGED_NODES, 0] = state.lists[CHANGED_ROUTES, 0] = state.lists[PENDING, 0] = 0


@helper
def append(model: Model, state: Routes, stop: int, vehicle: int) -> None:
    end = route_at(state, vehicle)["first"] + 1
    insert(model, state, stop, node_at(state, end)["previous"])


@helper
def take_out(model: Model, state: Routes, after: int, count: int) -> None:
    """Remove a number of stops that follow a node, or as many as there are."""
    end = route_at(state, node_at(state, after)["route"])["first"] + 1
    while count > 0 and node_at(state, after)["next"] != end:
        remove(model, state, node_at(state, after)["next"])
        count -= 1


@helper
def update_changed_routes(model: Model, state: Routes) -> None:
    for index in range(count_of(state, CHANGED_ROUTES)):
        first = signed(route_at(state, item_of(state, CHANGED_ROUTES, index))["first"])
        update_times(model, state, first, first + 1)


@kernel
def lay_out(model: Model, state: Routes, plan: Array, stops: Array) -> None:
    """Build the routes of some stops, which come in their order. A route that breaks a limit is
    left empty."""
    for stop in stops:
        vehicle, tie = plan[stop] // len(plan), state.nodes[stop]["tie"]
        if vehicle >= 0 and (tie == ANY_VEHICLE or tie == vehicle):  # noqa: SIM109
            append(model, state, stop, vehicle)
    for route in state.routes:
        if not is_feasible(model, state, route):
            take_out(model, state, signed(route["first"]), signed(route["size"]))
    update_changed_routes(model, state)
    settle(state, len(plan) > 0)


@helper
def write_plan(nodes: Array, routes: Array, stops: Array, plan: Array) -> None:
    """Write the numbers of the stops in some routes into a plan. It keeps all others."""
    for stop in stops:
        plan[stop] = UNSERVED
    for vehicle in range(len(routes)):
        node = routes[vehicle]["first"]
        for position in range(routes[vehicle]["size"]):
            node = nodes[node]["next"]
            plan[node] = vehicle * len(plan) + position
