"""Improves some routes of a plan by simulated annealing, with string removal and local search."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, kernel, signed
from tsp_core.jit.randomness import below, uniform
from tsp_core.kinds.fleet.local_search.exchanges import (
    change_vehicle,
    exchange,
    is_promising,
    partner_of,
)
from tsp_core.kinds.fleet.local_search.strings import (
    COST_SHARE,
    cheapest_place,
    remove_strings,
    sort_pending,
)
from tsp_core.kinds.fleet.model import UNSERVED, Model
from tsp_core.kinds.fleet.routes import (
    CHANGED_ROUTES,
    OPEN_ROUTES,
    PENDING,
    WAITING,
    Routes,
    add_to,
    cost_of,
    count_of,
    insert,
    is_feasible,
    item_of,
    node_at,
    route_at,
    settle,
    update_times,
    write_plan,
)

_MOST_RETRIED = 3  # unserved stops in one move


class Schedule(NamedTuple):
    moves: int
    hot: float  # the temperatures at the first and at the last move
    cold: float
    removed: float = 10.0  # stops in a move, on average
    longest_string: float = 10.0
    gap: float = 4.0  # the mean number of stops that a split string keeps
    blink: float = 0.01
    first_blink: float = 0.0  # for the stops that the plan lacks at first
    nearest: int = 0  # how many neighbours' legs to try; 0 tries whole routes
    exchanges: float = 0.5  # the share of moves that are 2-opt or 2-opt*
    vehicle_changes: float = 0.0
    pressure: float = 0.02  # what each absence adds to a stop's penalty, in temperatures


@helper
def _list_open_routes(state: Routes, vehicles: Array) -> None:
    """List two empty routes of each sort, and then those in use. Vehicles come sort by sort."""
    state.lists[OPEN_ROUTES, 0], group, spare = 0, -1, 0
    for vehicle in vehicles:
        route = route_at(state, vehicle)
        if route["size"] == 0:
            spare = spare + 1 if route["group"] == group else 1
            group = signed(route["group"])
            if spare <= 2:
                add_to(state, OPEN_ROUTES, vehicle)
    for vehicle in vehicles:
        if route_at(state, vehicle)["size"]:
            add_to(state, OPEN_ROUTES, vehicle)


@helper
def _list_waiting(state: Routes, stops: Array) -> None:
    state.lists[WAITING, 0] = 0
    for stop in stops:
        if node_at(state, stop)["route"] == UNSERVED:
            add_to(state, WAITING, stop)


@inline
def _longest_work(model: Model, state: Routes) -> float:
    longest = 0.0
    for index in range(count_of(state, OPEN_ROUTES) if model.balance else 0):
        route = route_at(state, item_of(state, OPEN_ROUTES, index))
        longest = max(longest, route["work"] if route["size"] else 0.0)
    return longest


@inline
def _rise(model: Model, state: Routes) -> float:
    """Return by how much the changes have raised the cost, or with a balance the work."""
    rise = 0.0
    for index in range(count_of(state, CHANGED_ROUTES)):
        vehicle = item_of(state, CHANGED_ROUTES, index)
        new, old = route_at(state, vehicle), state.kept_routes[vehicle]
        if model.balance:
            rise += COST_SHARE * (new["work"] * (new["size"] > 0) - old["work"] * (old["size"] > 0))
        else:
            rise += cost_of(new) - cost_of(old)
    return rise


@inline
def _recreate(
    model: Model,
    state: Routes,
    allowed: float,
    retried: int,
    pressure: float,
    blink: float,
    nearest: int,
) -> int:
    """Insert the pending stops. Return how many are left, or -1 once the cost is beyond hope."""
    left = 0
    for index in range(count_of(state, PENDING)):
        stop, longest = item_of(state, PENDING, index), _longest_work(model, state)
        most, after, price = allowed + (retried - left) * model.penalty, -1, 0.0
        for attempt in range(2):  # whole routes are tried before a stop is left unserved
            after, price = cheapest_place(
                model, state, stop, most, longest, blink, nearest * (1 - attempt)
            )
            if after >= 0 or nearest == 0 or left == retried:
                break
        if after >= 0:
            following = node_at(state, after)["next"]
            insert(model, state, stop, after)
            update_times(model, state, after, following)
            allowed -= price
        elif left == retried:
            return -1
        else:
            left += 1
            allowed -= pressure * state.absences[stop]
    return left if allowed + (retried - left) * model.penalty > 0 else -1


@inline
def _retry_waiting(state: Routes) -> float:
    """Make a few unserved stops pending, and return the sum of their absences."""
    waiting, absences = count_of(state, WAITING), 0.0
    first = below(state.stream, waiting)
    for index in range(min(waiting, _MOST_RETRIED)):
        stop = item_of(state, WAITING, (first + index) % waiting)
        add_to(state, PENDING, stop)
        state.absences[stop] += 1
        absences += state.absences[stop]
    return absences


@kernel
def anneal(
    model: Model,
    state: Routes,
    stops: Array,
    vehicles: Array,
    schedule: Schedule,
    last: Array,
    best: Array,
) -> None:
    """Insert the stops that are unserved, and anneal. Write the last plan and the best one."""
    stream, temperature = state.stream, schedule.hot
    cooling = (schedule.cold / schedule.hot) ** (1.0 / max(schedule.moves, 1))
    _list_open_routes(state, vehicles)
    _list_waiting(state, stops)
    cost = least = 0.0
    longest = least_longest = _longest_work(model, state)
    fewest, is_best_unsaved = count_of(state, WAITING), True
    # The first moves, which count from below zero, each insert one of the unserved stops.
    for move in range(-len(stops) * (count_of(state, WAITING) > 0), schedule.moves):
        retried, pressure, blink = 0, schedule.pressure * temperature, schedule.blink
        if move < 0:
            seed, allowed, retried, blink = stops[move + len(stops)], 0.0, 1, schedule.first_blink
            if node_at(state, seed)["route"] == UNSERVED:
                add_to(state, PENDING, seed)
        else:
            temperature *= cooling
            seed, sort = stops[below(stream, len(stops))], uniform(stream)
            allowed = -temperature * np.log(1.0 - uniform(stream))
            is_served = node_at(state, seed)["route"] != UNSERVED
            if is_served and sort < schedule.exchanges:
                other = partner_of(model, state, seed)
                if other < 0 or not is_promising(model, state, seed, other, allowed):
                    continue
                if not exchange(model, state, seed, other):
                    continue
            else:
                if is_served and sort > 1.0 - schedule.vehicle_changes:
                    change_vehicle(model, state, seed)
                if count_of(state, WAITING) and below(stream, 3):
                    retried = min(count_of(state, WAITING), _MOST_RETRIED)
                    allowed += pressure * _retry_waiting(state)
                    seed = (
                        item_of(state, PENDING, count_of(state, PENDING) - 1)
                        if below(stream, 2)
                        else seed
                    )
                remove_strings(
                    model, state, seed, schedule.removed, schedule.longest_string, schedule.gap
                )
                sort_pending(model, state)
        allowed -= _rise(model, state) + model.balance * (_longest_work(model, state) - longest)
        left = _recreate(model, state, allowed, retried, pressure, blink, schedule.nearest)
        is_kept, has_other_routes = left >= 0, False
        for index in range(count_of(state, CHANGED_ROUTES) if is_kept else 0):
            vehicle = item_of(state, CHANGED_ROUTES, index)
            route = route_at(state, vehicle)
            # Where a detour is quicker than the direct leg, even a removal can break a limit.
            is_kept = is_kept and is_feasible(model, state, route)
            has_other_routes |= (route["size"] == 0) != (state.kept_routes[vehicle]["size"] == 0)
        if is_kept:
            rise, longest = _rise(model, state), _longest_work(model, state)
            cost += rise
            waiting = count_of(state, WAITING) + left - retried
            if move < 0 or (waiting, longest, cost) < (fewest, least_longest, least):
                fewest, least_longest, least, is_best_unsaved = waiting, longest, cost, True
            elif is_best_unsaved and (rise > 1e-9 or model.balance):
                write_plan(state.kept_nodes, state.kept_routes, stops, best)
                is_best_unsaved = False
        settle(state, is_kept)
        if is_kept and has_other_routes:
            _list_open_routes(state, vehicles)
        if move == -1 or (is_kept and retried and move >= 0):
            _list_waiting(state, stops)
        if move == -1:
            fewest = count_of(state, WAITING)
    write_plan(state.nodes, state.routes, stops, last)
    if is_best_unsaved:
        write_plan(state.nodes, state.routes, stops, best)
