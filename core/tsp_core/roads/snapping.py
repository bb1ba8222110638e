"""Joins stops to the nearest point of a street that can be reached and left."""

from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array, helper, kernel
from tsp_core.roads.areas import METRES_PER_DEGREE
from tsp_core.roads.network import Network
from tsp_core.roads.opl import starts_of
from tsp_core.roads.search import LENGTH, Ports
from tsp_core.roads.street_map import StreetMap

_BLOCK = 32  # edges that share a bounding box
_AT_JUNCTION_CENTIMETRES = 50


class Snaps(NamedTuple):
    edges: Array  # -1 if the map has no street for this traveller
    shares: Array  # how much of the edge lies before the point
    gaps: Array  # in metres
    points: Array

    def spots(self) -> Array:
        """Return a number for each stop, which is equal for stops that join a street together."""
        return np.where(self.edges >= 0, self.points.round(6).view(complex)[:, 0], np.nan)

    def only(self, stops: Array) -> "Snaps":
        return Snaps(*(column[stops] for column in self))


class Snapper:
    def __init__(self, street_map: StreetMap, network: Network) -> None:
        self._network, self._points = network, street_map.points
        has_arc = np.zeros(len(network.entries), bool)
        has_arc[network.edge[network.arc[network.is_connected]]] = True
        self._edges = np.flatnonzero(has_arc & network.can_stop)
        self._entries = network.entries[self._edges]
        self._boxes = np.empty((-(-len(self._edges) // _BLOCK), 4))
        _measure_blocks(self._points, self._entries, self._boxes)
        self._by_head: Array | None = None

    def snap(self, stops: Array) -> Snaps:
        found, figures = np.zeros(len(stops), np.int64), np.full((len(stops), 4), np.inf)
        if not len(self._edges):
            return Snaps(found - 1, figures[:, 0], figures[:, 1], figures[:, 2:])
        _snap(self._points, self._entries, self._boxes, np.array(stops), found, figures)
        return Snaps(self._edges[found], figures[:, 0], figures[:, 1], figures[:, 2:])

    def ports(self, snaps: Snaps) -> tuple[Ports, Ports]:
        """Return where the stops are left, and where they are reached."""
        network, arcs = self._network, len(self._network.edge)
        copies: dict[int, list[int]] = {}
        for state, arc in enumerate(network.arc[arcs:].tolist(), arcs):
            copies.setdefault(arc, []).append(state)
        leaving, reaching = list[list[tuple[int, float]]](), list[list[tuple[int, float]]]()
        for edge, share in zip(snaps.edges.tolist(), snaps.shares.tolist(), strict=True):
            out, back = self._places(edge, share) if edge >= 0 else ([], [])
            leaving.append(out)
            reaching.append(
                [(state, at) for arc, at in back for state in (arc, *copies.get(arc, ()))]
            )
        return _ports(leaving), _ports(reaching)

    def _places(self, edge: int, share: float) -> tuple[list[tuple[int, float]], ...]:
        """Return the arcs that lead away from a point of an edge, and those that lead to it."""
        network = self._network
        both = zip(network.edge_arcs[edge].tolist(), (share, 1 - share), strict=True)
        own = [(arc, at) for arc, at in both if arc >= 0]
        arc, at = own[0]
        if min(at, 1 - at) * network.states[arc, LENGTH] > _AT_JUNCTION_CENTIMETRES:
            return own, own
        # A stop at a junction belongs to every street that meets there.
        if self._by_head is None:
            self._by_head = np.argsort(network.head)
        junction = (network.tail if at < 0.5 else network.head)[arc]
        span = np.array([junction, junction + 1], np.int32)
        first, end = np.searchsorted(network.head, span, sorter=self._by_head)
        return (
            [(each, 0.0) for each in range(*np.searchsorted(network.tail, span))],
            [(each, 1.0) for each in self._by_head[first:end].tolist()],
        )


def _ports(by_stop: list[list[tuple[int, float]]]) -> Ports:
    return Ports(
        starts_of(np.array(list(map(len, by_stop)), int)),
        np.array([state for own in by_stop for state, _ in own], np.int32),
        np.array([share for own in by_stop for _, share in own], float),
    )


@kernel
def _measure_blocks(points: Array, entries: Array, boxes: Array) -> None:
    for edge in range(len(entries)):
        box = boxes[edge // _BLOCK]
        if edge % _BLOCK == 0:
            box[0], box[1], box[2], box[3] = np.inf, np.inf, -np.inf, -np.inf
        for at in range(entries[edge, 0], entries[edge, 1] + 1):
            for axis in range(2):
                box[axis] = min(box[axis], points[at, axis])
                box[axis + 2] = max(box[axis + 2], points[at, axis])


@helper
def _nearest_on(
    points: Array, first: int, last: int, x: float, y: float, squeeze: float
) -> tuple[float, int, float]:
    """Return the squared gap to a line, and the segment and the share of it where it is least."""
    least, segment, share = np.inf, first, 0.0
    for at in range(first, last):
        ax, ay = (points[at, 0] - x) * squeeze, points[at, 1] - y
        dx, dy = (points[at + 1, 0] - x) * squeeze - ax, points[at + 1, 1] - y - ay
        part = min(max(-(ax * dx + ay * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
        gap = (ax + part * dx) * (ax + part * dx) + (ay + part * dy) * (ay + part * dy)
        if gap < least:
            least, segment, share = gap, at, part
    return least, segment, share


@kernel
def _snap(
    points: Array, entries: Array, boxes: Array, stops: Array, found: Array, figures: Array
) -> None:
    """Find each stop's edge, and write its share, gap, longitude and latitude into `figures`."""
    for stop in range(len(stops)):
        x, y = stops[stop, 0], stops[stop, 1]
        squeeze, least, segment, share = np.cos(np.radians(y)), np.inf, 0, 0.0
        bound = np.inf  # no box is nearer than this at its farthest corner
        for box in boxes:
            across, up = max(x - box[0], box[2] - x) * squeeze, max(y - box[1], box[3] - y)
            bound = min(bound, across * across + up * up)
        for block in range(len(boxes)):
            box = boxes[block]
            across, up = (
                max(box[0] - x, x - box[2], 0.0) * squeeze,
                max(box[1] - y, y - box[3], 0.0),
            )
            if across * across + up * up <= min(least, bound):
                for edge in range(block * _BLOCK, min((block + 1) * _BLOCK, len(entries))):
                    gap, at, part = _nearest_on(
                        points, entries[edge, 0], entries[edge, 1], x, y, squeeze
                    )
                    if gap < least:
                        least, segment, share, found[stop] = gap, at, part, edge
        before = total = 0.0
        for at in range(entries[found[stop], 0], entries[found[stop], 1]):
            across = (points[at + 1, 0] - points[at, 0]) * squeeze
            step = np.hypot(across, points[at + 1, 1] - points[at, 1])
            before += step if at < segment else share * step if at == segment else 0.0
            total += step
        figures[stop, 0] = min(before / total, 1.0) if total else 0.0
        figures[stop, 1] = np.sqrt(least) * METRES_PER_DEGREE
        for axis in range(2):
            start = points[segment, axis]
            figures[stop, 2 + axis] = start + share * (points[segment + 1, axis] - start)
