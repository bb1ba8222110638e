"""Builds the arrays for compiled code from a fleet's stops, orders and vehicles."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.model import NODE, ROUTE, UNSERVED, Model
from tsp_core.kinds.tour.distances import distance
from tsp_core.kinds.tour.problem import TourProblem

MOST_TABULATED = 2500  # with more stops, looking a distance up is slower than working it out
_NEIGHBOURS = 100
_ROWS_AT_ONCE = 500
_NOTHING = np.empty((0, 0))
STOP = np.dtype([*((name, float) for name in ("opens", "closes", "service", "load")), ("tie", int)])
# A start and an end are indices of stops. The end of a route that does not return is their number.
VEHICLE = np.dtype(
    [
        *((name, float) for name in ("capacity", "opens", "closes", "max_duration")),
        *((name, float) for name in ("fixed_cost", "rate")),
        *((name, int) for name in ("start", "end")),
    ]
)


class Travel(NamedTuple):
    costs: Array | None  # None for the rule's distances
    times: Array | None  # None for the costs times `pace`
    pace: float


def _tabulated(places: TourProblem) -> Array:
    space = places.space
    if len(space) < 300:  # then importing scipy would take longer
        return distance(places.rule, ((space[:, np.newaxis] - space) ** 2).sum(axis=-1))
    from scipy.spatial.distance import cdist

    return distance(places.rule, cdist(space, space, "sqeuclidean"))


def _padded(matrix: Array | None, order: Array, no_leg: float) -> Array:
    if matrix is None:
        return _NOTHING
    table = np.zeros((len(order) + 1, len(order) + 1))
    for first in range(0, len(order), _ROWS_AT_ONCE):
        rows = matrix[order[first : first + _ROWS_AT_ONCE]]
        table[first : first + len(rows), :-1] = np.minimum(rows.take(order, 1), no_leg)
    return table


def _nearest(places: TourProblem, costs: Array | None) -> Array:
    count = min(_NEIGHBOURS, len(places))
    if costs is None:
        from scipy.spatial import KDTree

        near = KDTree(places.space).query(places.space, count)[1].astype(np.int32)
        is_own = near == np.arange(len(near))[:, np.newaxis]  # not first among equal points
        near[np.arange(len(near)), is_own.argmax(axis=1)] = near[:, 0]
        near[:, 0] = np.arange(len(near))
        return near
    near = np.empty((len(costs), count), np.int32)
    for first in range(0, len(costs), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        gaps = np.minimum(costs[rows], costs[:, rows].T)
        np.fill_diagonal(gaps[:, first:], -np.inf)
        some = np.argpartition(gaps, count - 1)[:, :count]
        ranks = np.argsort(np.take_along_axis(gaps, some, 1), kind="stable")
        near[rows] = np.take_along_axis(some, ranks, 1)
    return near


def _groups(vehicles: Array, ties: Array) -> Array:
    """Return the first vehicle that each could swap routes with at no cost."""
    first, tied = dict[object, int](), set(ties.tolist())
    keys = (index if index in tied else own for index, own in enumerate(vehicles.tolist()))
    return np.array([first.setdefault(key, index) for index, key in enumerate(keys)])


def build_model(
    places: TourProblem, travel: Travel, stops: Array, vehicles: Array, is_balanced: bool
) -> Model:
    size, costs, forbidden = len(places), travel.costs, places.constraints.forbidden
    if costs is None and (size <= MOST_TABULATED or forbidden):
        costs = _tabulated(places)
    if costs is not None and forbidden:
        costs, (origins, ends) = costs.copy(), np.array(forbidden).T
        costs[origins, ends] = np.inf
        if not places.directed:
            costs[ends, origins] = np.inf
    order = np.arange(size)
    if costs is not None and size > 300 and places.has_coordinates:
        from scipy.spatial import KDTree

        order = KDTree(places.space).indices  # so near places have their costs in near memory
    place = np.append(np.argsort(order), size)
    if costs is None:
        longest = float(distance(places.rule, (np.ptp(places.space, axis=0) ** 2).sum()))
    else:
        longest = float(np.abs(costs).max(initial=0.0, where=np.isfinite(costs)))
    no_leg = 4.0 * (size + 1) * (longest or 1.0)
    table = _padded(costs, order, no_leg)
    times = _padded(travel.times, order, 1e9)

    nodes, routes = np.zeros(size + 2 * len(vehicles), NODE), np.zeros(len(vehicles), ROUTE)
    own, starts, ends = nodes[:size], nodes[size::2], nodes[size + 1 :: 2]
    for name in STOP.names or ():
        own[name] = stops[name]
    own["route"], own["place"], own["reach"] = UNSERVED, place[:size], np.inf
    for depot in np.unique(vehicles["start"])[:50].tolist():
        away = places.distances(np.full(size, depot), np.arange(size))
        own["reach"] = np.minimum(own["reach"], np.minimum(away, no_leg))
    routes["first"] = firsts = size + 2 * np.arange(len(vehicles))
    starts["next"], ends["previous"] = firsts + 1, firsts
    starts["ready"], ends["latest"] = vehicles["opens"], vehicles["closes"]
    for terminals, name in ((starts, "start"), (ends, "end")):
        terminals["route"], terminals["place"] = np.arange(len(vehicles)), place[vehicles[name]]
        terminals["opens"], terminals["closes"] = vehicles["opens"], vehicles["closes"]
    if costs is None:
        direct = places.distances(vehicles["start"], vehicles["end"] % size) * places.km_per_unit
        starts["leg"] = direct * (vehicles["end"] < size)
    else:
        starts["leg"] = table[starts["place"], ends["place"]]
    routes["length"], routes["room"] = starts["leg"], vehicles["capacity"]
    routes["work"] = (
        times[starts["place"], ends["place"]] if len(times) else starts["leg"] * travel.pace
    )
    routes["rate"], routes["group"] = vehicles["rate"].clip(1e-12), _groups(vehicles, stops["tie"])
    for name in ("max_duration", "fixed_cost"):
        routes[name] = vehicles[name]

    balance = 3.0 * min(len(vehicles), size) * is_balanced
    dearest = no_leg * routes["rate"].max() + routes["fixed_cost"].sum()
    if is_balanced:
        slowest = times[times < 1e9].max() * 4 * size if len(times) else no_leg * travel.pace
        dearest = (balance + 1) * (slowest + stops["service"].sum())
    limits = stops["closes"], vehicles["closes"], vehicles["max_duration"]
    return Model(
        nodes=nodes,
        routes=routes,
        costs=table,
        times=times,
        points=np.vstack([places.space, np.zeros(3)]),
        near=_nearest(places, costs),
        rule=int(places.rule),
        pace=float(travel.pace),
        is_directed=places.directed,
        is_timed=any(np.isfinite(each).any() for each in limits),
        balance=balance,
        no_leg=no_leg,
        penalty=float(dearest + 1),
    )
