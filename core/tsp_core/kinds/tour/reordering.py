"""Changes a route as a dispatcher would, without a search."""

from dataclasses import replace

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem

MOST_TO_FIT_IN = 5000
_PASSES = 3


def directed_as(problem: TourProblem, route: Array) -> TourProblem:
    """Return the problem so that it gives this route in this direction, where either would do."""
    if np.array_equal(problem.route_of(problem.tour_of(route)), route):
        return problem
    flipped = replace(problem.constraints, is_reversed=not problem.constraints.is_reversed)
    return replace(problem, constraints=flipped)


def reversed_route(problem: TourProblem, route: Array) -> tuple[TourProblem, Array]:
    """A loop keeps its start, and a path swaps its ends."""
    own = problem.constraints
    if not own.closed:
        problem = replace(problem, constraints=replace(own, start=own.end, end=own.start))
    route = np.roll(route[::-1], int(own.closed))
    return directed_as(problem, route), route


def free_positions(problem: TourProblem) -> range:
    """Return the positions in a route that are not those of its fixed ends."""
    own = problem.constraints
    return range(own.closed or own.start is not None, len(problem) - (own.end is not None))


def moved_in_route(problem: TourProblem, route: Array, old: int, new: int) -> Array:
    """Take the stop at one position to another, or as near to it as the fixed ends allow."""
    free = free_positions(problem)
    if old not in free:
        raise InputError(f"{problem.label(route[old])} is an end of the route, and stays there.")
    return np.insert(np.delete(route, old), np.clip(new, free[0], free[-1]), route[old])


def unchanged_part(problem: TourProblem, before: TourProblem, route: Array) -> Array:
    """Return the stops of an earlier route that are still there and have not moved."""
    now = problem.stops.indices_of(before.stops)[route]
    route, now = route[now >= 0], now[now >= 0]
    return now[(problem.stops.points[now] == before.stops.points[route]).all(axis=1)]


def matching_part(problem: TourProblem, earlier: TourProblem, route: Array) -> Array:
    """Do the same for a route from another file, whose stops are known by name and place."""
    stops: dict[tuple[object, ...], list[int]] = {}
    for stop, key in reversed(list(enumerate(_keys(problem)))):
        stops.setdefault(key, []).append(stop)
    keys = _keys(earlier)
    return np.array([stops[keys[old]].pop() for old in route if stops.get(keys[old])], int)


def _keys(problem: TourProblem) -> list[tuple[object, ...]]:
    points = problem.stops.points.round(6).tolist()
    return [(name, *point) for name, point in zip(problem.stops.names, points, strict=True)]


def fitted_in(problem: TourProblem, kept: Array) -> Array:
    """Complete a route. Its stops keep their order, and each other goes where it adds least."""
    own, new = problem.constraints, np.setdiff1d(np.arange(len(problem)), kept)
    if len(new) > MOST_TO_FIT_IN:
        raise InputError(
            f"{len(new):,} stops are new; at most {MOST_TO_FIT_IN:,} can be fitted in."
        )
    first = (own.start or 0) if own.closed else own.start
    ends = [[] if stop is None else [stop] for stop in (first, own.end)]
    if own.closed and first in kept:
        kept = np.roll(kept, -int(np.argmax(kept == first)))
    elif own.closed:  # the start is placed like any other stop
        ends[0] = []
    fixed = [*ends[0], *ends[1]]
    route = np.concatenate([ends[0], kept[~np.isin(kept, fixed)], ends[1]]).astype(int)
    new = new[~np.isin(new, fixed)]
    for stop in np.tile(new, _PASSES if 1 < len(new) < 500 else 1).tolist():
        route = route[route != stop]
        route = np.insert(route, _cheapest_position(problem, route, stop), stop)
    return np.roll(route, -int(np.argmax(route == first))) if own.closed else route


def _cheapest_position(problem: TourProblem, route: Array, stop: int) -> int:
    own = problem.constraints
    if len(route) == 0:
        return 0
    here = np.full(len(route), stop)
    arriving, leaving = _leg_costs(problem, route, here), _leg_costs(problem, here, route)
    added = arriving + np.roll(leaving, -1) - _leg_costs(problem, route, np.roll(route, -1))
    if own.closed:
        return int(added.argmin()) + 1
    added[-1] = arriving[-1] if own.end is None else np.inf
    return int(np.append(leaving[0] if own.start is None else np.inf, added).argmin())


def _leg_costs(problem: TourProblem, origins: Array, ends: Array) -> Array:
    """Return the costs of legs, in which any constraint outweighs any length."""
    costs, own = problem.distances(origins, ends), problem.constraints
    huge = 1e6 * (1 + np.abs(costs).max(initial=0, where=np.isfinite(costs)))
    costs = np.where(np.isinf(costs), huge, costs)
    for legs, surcharge in ((own.forbidden, huge), (own.locked, -huge)):
        for a, b in legs:
            is_backwards = (origins == b) & (ends == a) & (not problem.directed)
            costs[(origins == a) & (ends == b) | is_backwards] += surcharge
    return costs
