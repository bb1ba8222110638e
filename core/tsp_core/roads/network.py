"""Turns a street map into the graph that one traveller is routed on.

An *edge* is a stretch of street between two junctions, and an *arc* is an edge in one direction.
Turns have costs and may be forbidden, so a search goes from arc to arc rather than from junction to
junction (Caldwell, 1961). Its *states* are the arcs, followed by the copies of arcs that
`restrictions` adds. Costs are whole numbers: hundredths of a second, and centimetres.
"""

from dataclasses import dataclass

import numpy as np

from tsp_core.jit.decorators import Array, kernel
from tsp_core.roads.areas import metres_between, offsets
from tsp_core.roads.opl import starts_of, tags_of
from tsp_core.roads.profiles import (
    CLOSED,
    LOCAL,
    PROFILES,
    Passage,
    barrier_access,
    passage,
    waiting_seconds,
)
from tsp_core.roads.restrictions import forbidden_paths, without_paths
from tsp_core.roads.search import FIRST_TURN, LENGTH, NEXT, TIME, WEIGHT
from tsp_core.roads.street_map import StreetMap

# Entering a street for local traffic counts as an hour or 36 km, so it is never a short cut.
_LOCAL_WEIGHT = 360_000
_CENTIMETRES_PER_WEIGHT = 10
_MOST_COST = 10**8  # of an arc, so that sums stay within 32 bits
_SMALL_COMPONENT = 1000


@dataclass(frozen=True, eq=False)
class Network:
    states: Array  # FIRST_TURN, WEIGHT, TIME and LENGTH of each, and a last row that ends the turns
    turns: Array  # NEXT, WEIGHT and TIME of each
    arc: Array  # of each state
    is_connected: Array  # whether a state can be reached and left
    edge: Array  # of each arc
    is_backward: Array
    tail: Array  # the junctions of each arc, in rising order
    head: Array
    entries: Array  # the first and the last point of each edge, as indices into the map's points
    edge_arcs: Array  # its forward and its backward arc, or -1
    can_stop: Array  # on each edge


def build_network(street_map: StreetMap, travel: str, minimize: str) -> Network:
    profile, points, nodes = PROFILES[travel], street_map.points, street_map.nodes
    by_tags = [passage(tags_of(text), travel) for text in street_map.tag_sets]
    ways = Passage(
        *np.array(by_tags, float).reshape(-1, len(Passage._fields))[street_map.tag_set].T
    )
    speeds = np.column_stack([ways.forward_kmh, ways.backward_kmh])
    obstacle_tags = list(map(tags_of, street_map.obstacle_tags))
    rights = np.array([barrier_access(tags, travel) for tags in obstacle_tags], int)
    delays = np.array([waiting_seconds(tags, travel) for tags in obstacle_tags], float)
    way, entries = _edges(street_map, speeds.max(axis=1) > 0, street_map.obstacles[rights > 0])

    # Junctions are numbered along a space-filling curve, which keeps a search in the CPU's cache.
    ids, seen_at, junction = np.unique(
        nodes[entries.ravel()], return_index=True, return_inverse=True
    )
    order = np.argsort(_morton(points[entries.ravel()[seen_at]]), kind="stable")
    ids, ends = ids[order], np.argsort(order).astype(np.int32)[junction].reshape(-1, 2)
    order = np.argsort(ends[:, 0], kind="stable")
    way, entries, ends = way[order], entries[order], ends[order]

    along = np.append(0.0, np.cumsum(metres_between(points[:-1], points[1:])))
    metres = along[entries[:, 1]] - along[entries[:, 0]]
    delay = np.zeros(len(nodes))
    for seconds in np.unique(delays[delays > 0]):
        delay[np.isin(nodes, street_map.obstacles[delays == seconds])] = seconds
    passed = np.cumsum(delay) - delay / 2  # a light at a junction is shared by two edges
    waits = passed[entries[:, 1]] - passed[entries[:, 0]]
    way_metres = along[street_map.starts[1:] - 1] - along[street_map.starts[:-1]]
    timed = np.flatnonzero(np.asarray(ways.seconds) * way_metres)
    speeds[timed] = (speeds[timed] > 0) * (3.6 * way_metres[timed] / np.take(ways.seconds, timed))[
        :, None
    ]

    arcs = np.flatnonzero((speeds > 0)[way].ravel())
    arcs = arcs[np.argsort(ends.ravel()[arcs], kind="stable")].astype(np.int32)
    edge, tail, head = arcs >> 1, ends.ravel()[arcs], ends.ravel()[arcs ^ 1]
    edge_arcs = np.full(ends.shape, -1, np.int32)
    edge_arcs.ravel()[arcs] = np.arange(len(arcs))
    states = np.zeros((len(arcs) + 1, 4), np.int32)
    seconds = metres[edge] * 3.6 / speeds[way[edge], arcs & 1] + waits[edge]
    states[:-1, TIME] = np.rint(100 * seconds).clip(0, _MOST_COST)
    states[:-1, LENGTH] = np.rint(100 * metres[edge]).clip(0, _MOST_COST)
    by_time = minimize == "time"
    states[:, WEIGHT] = states[:, TIME] if by_time else states[:, LENGTH] // _CENTIMETRES_PER_WEIGHT

    bearings = _bearings(points, along, entries)
    junction_rights = np.zeros(len(ids), np.int8)
    for right in (LOCAL, CLOSED):
        junction_rights[np.isin(ids, street_map.obstacles[rights == right])] = right
    first_arc = starts_of(np.bincount(tail, minlength=len(ids)))
    turns = np.empty((np.diff(first_arc)[head].sum(), 3), np.int32)
    _list_turns(
        (arcs, head, np.take(ways.is_local, way[edge]) > 0, bearings.ravel()),
        (first_arc, np.bincount(ends.ravel(), minlength=len(ids)), junction_rights),
        (100.0 * profile.turn_seconds, 100.0 * profile.u_turn_seconds, by_time),
        states,
        turns,
    )
    paths = forbidden_paths(street_map, travel, street_map.ids[way[edge]], edge, ids, tail, head)
    states, turns, arc = without_paths(states, turns[: states[-1, FIRST_TURN]], paths)
    can_stop = np.take(ways.can_stop, way) > 0
    connected = _connected(states, turns)
    return Network(
        states, turns, arc, connected, edge, arcs & 1 > 0, tail, head, entries, edge_arcs, can_stop
    )


def _edges(street_map: StreetMap, is_usable: Array, barriers: Array) -> tuple[Array, Array]:
    """Cut the usable ways at junctions and barriers. Return each edge's way and its two ends."""
    starts, sizes = street_map.starts, np.diff(street_map.starts)
    used = np.flatnonzero(np.repeat(is_usable, sizes))
    nodes = street_map.nodes[used]
    _, inverse, counts = np.unique(nodes, return_inverse=True, return_counts=True)
    is_cut = np.zeros(len(street_map.nodes), bool)
    is_cut[used] = (counts[inverse] > 1) | np.isin(nodes, barriers)
    is_cut[starts[:-1][is_usable]] = is_cut[starts[1:][is_usable] - 1] = True
    cuts = np.flatnonzero(is_cut).astype(np.int32)
    way = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[cuts]
    is_edge = way[:-1] == way[1:]
    return way[:-1][is_edge], np.column_stack([cuts[:-1], cuts[1:]])[is_edge]


def _morton(points: Array) -> Array:
    low = points.min(axis=0, initial=360)
    cells = ((points - low) / max((points - low).max(initial=0), 1e-9) * 65535).astype(np.uint32)
    for shift, mask in ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
        cells = (cells | cells << shift) & mask
    return cells[:, 0] | cells[:, 1] << 1


def _bearings(points: Array, along: Array, entries: Array) -> Array:
    """Return the compass direction in which each edge leaves each of its two ends.

    It is taken some metres in, because the first points of a street often bend with the kerb.
    """
    bearings = np.empty(entries.shape, np.float32)
    first, last = entries.T
    inner = (
        np.minimum(np.searchsorted(along, along[first] + 5), last),
        np.maximum(np.searchsorted(along, along[last] - 5, "right") - 1, first),
    )
    for side in (0, 1):
        bearings[:, side] = np.arctan2(*offsets(points[entries[:, side]], points[inner[side]]).T)
    return np.degrees(bearings)


@kernel
def _list_turns(
    arcs: tuple[Array, Array, Array, Array],
    junctions: tuple[Array, Array, Array],
    costs: tuple[float, float, bool],
    states: Array,
    turns: Array,
) -> None:
    """List the turns out of each arc. Turning round is allowed only where there is no way on."""
    # An arc's code is twice its edge, plus one if it runs backwards.
    codes, heads, is_local, bearings = arcs
    first_arc, streets, rights = junctions
    sharpest, u_turn, by_time = costs
    count = 0
    for arc in range(len(codes)):
        states[arc, FIRST_TURN] = count
        junction, back = heads[arc], codes[arc] ^ 1
        first, end = first_arc[junction], first_arc[junction + 1]
        is_dead_end = rights[junction] == CLOSED or (end - first == 1 and codes[first] == back)
        for onward in range(first, end):
            if (codes[onward] == back) != is_dead_end:
                continue
            time = u_turn + sharpest if is_dead_end else 0.0
            if streets[junction] > 2 and not is_dead_end:
                angle = (bearings[codes[onward]] - bearings[back] + 720.0) % 360.0 - 180.0
                halfway = 104.0 if angle > 0 else 72.0  # a left turn waits for oncoming traffic
                time = (1.0 if angle > 0 else 1.25) * sharpest
                time /= 1.0 + np.exp((halfway - abs(angle)) / 14.0)
            is_entry = not is_local[arc] and (is_local[onward] or rights[junction] == LOCAL)
            turns[count, NEXT] = onward
            turns[count, TIME] = int(time)
            turns[count, WEIGHT] = int(time) * by_time + _LOCAL_WEIGHT * is_entry
            count += 1
    states[len(codes), FIRST_TURN] = count


def _connected(states: Array, turns: Array) -> Array:
    """Mark the states of the largest strongly connected part, and of any other large one."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    size = len(states) - 1
    if not len(turns):
        return np.zeros(size, bool)
    parts = np.broadcast_to(1.0, len(turns)), turns[:, NEXT].copy(), states[:, FIRST_TURN].copy()
    _, component = connected_components(csr_array(parts, (size, size)), connection="strong")
    sizes = np.bincount(component)
    if sizes.max() == 1:  # then only a ring road without junctions can be left and reached
        owner = np.repeat(np.arange(size), np.diff(states[:, FIRST_TURN]))
        return np.isin(np.arange(size), owner[owner == turns[:, NEXT]])
    return sizes[component] >= min(sizes.max(), _SMALL_COMPONENT)
