"""Makes the moves that string removal cannot: reversing a stretch, and exchanging two tails."""

from tsp_core.jit.decorators import Array, helper, inline, signed, unsigned
from tsp_core.jit.randomness import below
from tsp_core.kinds.fleet.model import ANY_VEHICLE, SLACK, Model, leg_cost, leg_time
from tsp_core.kinds.fleet.routes import (
    OPEN_ROUTES,
    PENDING,
    Routes,
    append,
    count_of,
    item_of,
    node_at,
    route_at,
    take_out,
    update_changed_routes,
)

_NEIGHBOURS = 10


@inline
def is_promising(model: Model, state: Routes, first: int, second: int, allowed: float) -> bool:
    """Tell quickly whether 2-opt or 2-opt* after two nodes might be accepted."""
    a, b = node_at(state, first), node_at(state, second)
    after_a, after_b = node_at(state, a["next"]), node_at(state, b["next"])
    if a["route"] == b["route"]:
        if first == second or a["next"] == second or b["next"] == first:
            return False
        # No leg leads away from an end node.
        earlier = after_a if a["next"] < len(model.near) else after_b
        later = after_a if a["next"] >= len(model.near) else after_b
        added = leg_cost(model, a["place"], b["place"]) + leg_cost(
            model, earlier["place"], later["place"]
        )
        return added - a["leg"] - b["leg"] < allowed
    one, other = (
        leg_cost(model, a["place"], after_b["place"]),
        leg_cost(model, b["place"], after_a["place"]),
    )
    if one + other - a["leg"] - b["leg"] >= allowed:
        return False
    return (
        a["ready"] + leg_time(model, a["place"], after_b["place"], one) <= after_b["latest"]
        and b["ready"] + leg_time(model, b["place"], after_a["place"], other) <= after_a["latest"]
    )


@inline
def partner_of(model: Model, state: Routes, stop: int) -> int:
    """Pick the node to exchange at, so that a stop is followed by a near one. It may be -1."""
    index = 1 + below(state.stream, min(_NEIGHBOURS, model.near.shape[1] - 1))
    other = signed(model.near[unsigned(stop), unsigned(min(index, model.near.shape[1] - 1))])
    route = node_at(state, other)["route"]
    if route < 0:
        return -1
    return (
        other
        if route == node_at(state, stop)["route"]
        else signed(node_at(state, other)["previous"])
    )


@helper
def _tail_load(state: Routes, node: int) -> float:
    end, load = route_at(state, node_at(state, node)["route"])["first"] + 1, 0.0
    while node != end:
        node = signed(node_at(state, node)["next"])
        load += node_at(state, node)["load"]
    return load


@helper
def _refill(model: Model, state: Routes, vehicle: int, stops: Array, step: int) -> None:
    for stop in stops[::step]:
        tie = node_at(state, stop)["tie"]
        append(model, state, signed(stop), vehicle if tie == ANY_VEHICLE else signed(tie))


@helper
def exchange(model: Model, state: Routes, first: int, second: int) -> bool:
    """Reverse the stretch between two nodes of one route, or swap the tails of two routes."""
    a, b = signed(node_at(state, first)["route"]), signed(node_at(state, second)["route"])
    pending, everything = state.lists[PENDING], len(state.nodes)
    if a == b:
        node, end = first, route_at(state, a)["first"] + 1
        while node != second and node != end:
            node = signed(node_at(state, node)["next"])
        first, second = (first, second) if node == second else (second, first)
        take_out(model, state, first, everything)
        middle = 1
        while pending[middle] != second:
            middle += 1
        _refill(model, state, a, pending[1 : middle + 1], signed(-1))
    else:
        gain = _tail_load(state, second) - _tail_load(state, first)
        if gain > route_at(state, a)["room"] + SLACK or -gain > route_at(state, b)["room"] + SLACK:
            return False
        take_out(model, state, first, everything)
        middle = count_of(state, PENDING)
        take_out(model, state, second, everything)
        _refill(model, state, b, pending[1 : middle + 1], signed(1))
    _refill(model, state, a, pending[middle + 1 : pending[0] + 1], signed(1))
    pending[0] = 0
    update_changed_routes(model, state)
    return True


@helper
def change_vehicle(model: Model, state: Routes, stop: int) -> None:
    """Swap a stop's route with that of another sort of vehicle. Any excess load is pending."""
    a = signed(node_at(state, stop)["route"])
    b = item_of(state, OPEN_ROUTES, below(state.stream, count_of(state, OPEN_ROUTES)))
    if route_at(state, a)["group"] == route_at(state, b)["group"]:
        return
    pending, middle = state.lists[PENDING], signed(route_at(state, a)["size"])
    for vehicle in (a, b):
        take_out(model, state, signed(route_at(state, vehicle)["first"]), len(state.nodes))
    _refill(model, state, b, pending[1 : middle + 1], signed(1))
    _refill(model, state, a, pending[middle + 1 : pending[0] + 1], signed(1))
    pending[0] = 0
    for vehicle in (a, b):
        route, at_start = route_at(state, vehicle), below(state.stream, 2)
        while route["room"] < -SLACK and route["size"]:
            last = node_at(state, route["first"] + 1)["previous"]
            after = route["first"] if at_start else node_at(state, last)["previous"]
            take_out(model, state, signed(after), signed(1))
    update_changed_routes(model, state)
