"""Ruins a plan by removing strings of stops, and recreates it by cheapest insertion.

This is slack induction by string removals (Christiaens and Vanden Berghe, 2020).
"""

from typing import Any

import numpy as np

from tsp_core.jit.decorators import inline, signed, unsigned
from tsp_core.jit.randomness import below, uniform
from tsp_core.kinds.fleet.model import ANY_VEHICLE, SLACK, Model, leg_cost, leg_time
from tsp_core.kinds.fleet.routes import (
    CHANGED_ROUTES,
    OPEN_ROUTES,
    PENDING,
    Routes,
    count_of,
    is_on_time,
    item_of,
    node_at,
    remove,
    route_at,
    update_times,
)

COST_SHARE = 0.2  # of the work in all routes, beside the longest route when that is minimised


@inline
def remove_strings(
    model: Model, state: Routes, seed: int, removed: float, longest: float, gap: float
) -> None:
    """Remove about `removed` stops, as one string from each of the routes nearest to a stop."""
    stream = state.stream
    strings = int(1.0 + uniform(stream) * max(4.0 * removed / (1.0 + longest) - 1.0, 1.0))
    for index in range(model.near.shape[1]):
        stop = signed(model.near[unsigned(seed), unsigned(index)])
        vehicle = node_at(state, stop)["route"]
        if vehicle < 0 or route_at(state, vehicle)["is_changed"]:
            continue
        route = route_at(state, vehicle)
        size, start = signed(route["size"]), signed(route["first"])
        length, kept = int(1.0 + uniform(stream) * min(size, longest)), 0
        if 1 < length < size and below(stream, 2):  # a split string keeps its middle
            kept = min(size - length, 1 + int(-gap * np.log(1.0 - uniform(stream))))
        # The string covers the stop, and is shifted where it would pass an end of the route.
        first = last = stop
        span = 1
        for _ in range(below(stream, length + kept)):
            if node_at(state, last)["next"] == start + 1:
                break
            last, span = signed(node_at(state, last)["next"]), span + 1
        while span < length + kept:
            if node_at(state, first)["previous"] != start:
                first = signed(node_at(state, first)["previous"])
            else:
                last = signed(node_at(state, last)["next"])
            span += 1
        before, after = node_at(state, first)["previous"], node_at(state, last)["next"]
        kept_from = 1 + below(stream, length - 1) if kept else length
        for position in range(span):
            following = signed(node_at(state, first)["next"])
            if not kept_from <= position < kept_from + kept:
                remove(model, state, first)
            first = following
        update_times(model, state, before, after)
        strings -= 1
        if strings == 0:
            break


@inline
def sort_pending(model: Model, state: Routes) -> None:
    """Choose an order of insertion: at random, or by load, distance from the depot or hours."""
    pending, keys = state.lists[PENDING], state.keys
    way = below(state.stream, 15 if model.is_timed else 11)
    for index in range(count_of(state, PENDING)):
        stop = pending[unsigned(index + 1)]
        node = node_at(state, stop)
        if way < 4 or (way < 8 and node["load"] == 0):
            key = uniform(state.stream)
        elif way < 11:
            key = -node["load"] if way < 8 else -node["reach"] if way < 10 else node["reach"]
        else:
            key = node["closes"] - node["opens"] * (way < 13) if way < 14 else -node["opens"]
        at = index
        while at > 0 and keys[unsigned(at - 1)] > key:
            keys[unsigned(at)], pending[unsigned(at + 1)] = (
                keys[unsigned(at - 1)],
                pending[unsigned(at)],
            )
            at -= 1
        keys[unsigned(at)], pending[unsigned(at + 1)] = key, stop


@inline
def _note_spot(state: Routes, count: int, route: Any, load: float, after: int, legs: int) -> int:
    state.spots[unsigned(count), 0], state.spots[unsigned(count), 1] = after, legs
    return count + signed(route["room"] >= load - SLACK)


@inline
def _list_spots(model: Model, state: Routes, stop: int, nearest: int) -> int:
    """List whole routes with room for a stop, or else the legs beside its `nearest` stops."""
    node, count = node_at(state, stop), 0
    load = node["load"]
    if node["tie"] != ANY_VEHICLE:
        route = route_at(state, node["tie"])
        return _note_spot(state, count, route, load, route["first"], route["size"] + 1)
    for index in range(count_of(state, OPEN_ROUTES)):
        route = route_at(state, item_of(state, OPEN_ROUTES, index))
        if nearest and route["size"]:  # the empty ones come first
            break
        count = _note_spot(state, count, route, load, route["first"], route["size"] + 1)
    if nearest:
        for index in range(1, min(nearest + 1, model.near.shape[1])):
            other = node_at(state, model.near[unsigned(stop), unsigned(index)])
            if other["route"] >= 0:
                route = route_at(state, other["route"])
                count = _note_spot(state, count, route, load, other["previous"], signed(2))
        for index in range(count_of(state, CHANGED_ROUTES)):
            route = route_at(state, item_of(state, CHANGED_ROUTES, index))
            last = node_at(state, route["first"] + 1)["previous"]
            count = _note_spot(state, count, route, load, route["first"], signed(1))
            count = _note_spot(state, count, route, load, last, signed(1))
    return count


@inline
def _added_work(
    model: Model, node: Any, before: Any, after: Any, costs: tuple[float, float]
) -> float:
    there = leg_time(model, before["place"], node["place"], costs[0])
    onward = leg_time(model, node["place"], after["place"], costs[1])
    start = max(before["ready"] + there, node["opens"])
    if model.is_timed and (
        start > node["closes"] + SLACK or start + node["service"] + onward > after["latest"] + SLACK
    ):
        return np.inf
    direct = leg_time(model, before["place"], after["place"], before["leg"])
    return there + node["service"] + onward - direct


@inline
def cheapest_place(
    model: Model, state: Routes, stop: int, price: float, longest: float, blink: float, nearest: int
) -> tuple[int, float]:
    """Find the node after which a stop adds least, if that is less than `price`, or else -1.

    A share `blink` of the places is overlooked, so that ties and near ties are broken at random.
    """
    node, best = node_at(state, stop), -1
    place, closes = signed(node["place"]), node["closes"] + SLACK
    for spot in range(_list_spots(model, state, stop, nearest)):
        index = signed(state.spots[unsigned(spot), 0])
        before = node_at(state, index)
        route = route_at(state, before["route"])
        opening = 0.0 if route["size"] else route["fixed_cost"] + route["rate"] * route["length"]
        most = np.inf if model.balance else (price - opening) / route["rate"]
        there = (
            leg_cost(model, before["place"], place)
            if model.is_directed
            else leg_cost(model, place, before["place"])
        )
        for _ in range(state.spots[unsigned(spot), 1]):
            if before["ready"] > closes:
                break
            following = signed(before["next"])
            after = node_at(state, following)
            onward = leg_cost(model, place, after["place"])
            extra = there + onward - before["leg"]
            if extra < most:
                own, work = opening + route["rate"] * extra, 0.0
                if model.is_timed or model.balance:
                    work = _added_work(model, node, before, after, (there, onward))
                if model.balance:
                    own = COST_SHARE * (work + (0.0 if route["size"] else route["work"]))
                    own += model.balance * max(0.0, route["work"] + work - longest)
                if (
                    own < price
                    and route["work"] + work < min(route["max_duration"] + SLACK, 1e300)
                    and there + onward < model.no_leg / 2
                    and uniform(state.stream) >= blink
                    and (
                        route["max_duration"] == np.inf
                        or is_on_time(model, state.nodes, route, stop, index)
                    )
                ):
                    best, price, most = index, own, most if model.balance else extra
            there = leg_cost(model, after["place"], place) if model.is_directed else onward
            index, before = following, after
    return best, price
