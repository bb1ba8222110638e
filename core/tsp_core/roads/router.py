"""Answers questions about travel between points on one area of a street map."""

import threading
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.jit.threads import ThreadPool, available_cores
from tsp_core.roads.areas import Box, box_around, contains, metres_between
from tsp_core.roads.extract import Progress, no_progress
from tsp_core.roads.network import Network
from tsp_core.roads.opl import runs
from tsp_core.roads.scenery import Scenery
from tsp_core.roads.search import Graph, Ports, Scratch, fill_rows, find_way
from tsp_core.roads.snapping import Snapper, Snaps
from tsp_core.roads.street_map import StreetMap

NEAR_METRES = 200  # a stop that is farther from its street is pointed out
FARTHEST_METRES = 5000  # and one that is farther than this is refused
_STATES_PER_SLICE = 10_000_000
_MOST_THREADS = 8


class Router:
    def __init__(self, street_map: StreetMap, network: Network, area: Box) -> None:
        self.map, self.network, self.area = street_map, network, area
        self._graph, self._snapper = (
            Graph(network.states, network.turns),
            Snapper(street_map, network),
        )
        self._lock = threading.Lock()  # for the scratch buffers of single searches

    @property
    def is_busy(self) -> bool:
        return self._lock.locked()

    @cached_property
    def scenery(self) -> Scenery:
        return Scenery(self.map)

    @cached_property
    def _reversed(self) -> Graph:
        return self._graph.reversed()

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch.for_graph(self._graph)

    def snap(self, points: Array) -> Snaps:
        """Join points to streets. One outside the map gets an infinite gap, and no edge."""
        snaps = self._snapper.snap(points)
        is_outside = ~contains(box_around(self.map.coverage.reshape(2, 2), NEAR_METRES), points)
        gaps = np.where(is_outside, np.inf, np.minimum(snaps.gaps, 1e8))
        return snaps._replace(edges=np.where(gaps > FARTHEST_METRES, -1, snaps.edges), gaps=gaps)

    def costs(self, origins: Snaps, ends: Snaps, progress: Progress = no_progress) -> Array:
        """Return hundredths of a second and centimetres from each origin to each end, or NO_WAY.

        There is one search for each origin, or for each end if those are fewer.
        """
        leaving, reaching = self._snapper.ports(origins)[0], self._snapper.ports(ends)[1]
        if len(origins.edges) <= len(ends.edges):
            table = self._table(self._graph, leaving, reaching, progress)
        else:
            backwards = self._table(
                self._reversed, reaching.reversed(), leaving.reversed(), progress
            )
            table = backwards.transpose(1, 0, 2)
        table[origins.spots()[:, np.newaxis] == ends.spots()] = 0
        return table

    def _table(self, graph: Graph, leaving: Ports, reaching: Ports, progress: Progress) -> Array:
        rows = np.empty((len(leaving.starts) - 1, len(reaching.starts) - 1, 2), np.int32)
        pool = ThreadPool(min(available_cores(), _MOST_THREADS))
        step = pool.size * max(2, _STATES_PER_SLICE // len(graph.states))
        scratch = {0: self._scratch}

        def work(worker: int, _: Array) -> None:
            if worker not in scratch:
                scratch[worker] = Scratch.for_graph(graph)
            fill_rows(graph, scratch[worker], leaving, reaching, rows, counter)

        try:
            for first in range(0, len(rows), step):
                progress("Working out travel times", first / len(rows))
                counter = np.array([first, min(first + step, len(rows))])
                with self._lock:
                    pool.share(work, len(rows) - first)
        finally:
            pool.shut_down()
        return rows

    def lines(self, origins: Array, ends: Array) -> Iterator[Array]:
        """Yield the points of the way from each origin to its end. Without a way there are none."""
        starts, stops = self.snap(origins), self.snap(ends)
        leaving, reaching = self._snapper.ports(starts)[0], self._snapper.ports(stops)[1]
        way = np.empty(len(self._graph.states) + 1, np.int32)
        stays = starts.spots() == stops.spots()
        for leg, corners in enumerate(np.stack([starts.points, stops.points], axis=1)):
            if stays[leg]:
                yield corners
                continue
            with self._lock:
                count, first, last = find_way(
                    self._graph, self._scratch, leaving, leg, reaching, leg, way
                )
            if count == 0:
                yield np.empty((0, 2))
            else:
                shares = leaving.shares[first], reaching.shares[last]
                yield self._line(self.network.arc[way[:count][::-1]], *shares, corners)

    def _line(self, arcs: Array, first_share: float, last_share: float, corners: Array) -> Array:
        first, last = self.network.entries[self.network.edge[arcs]].T
        sizes, is_backward = last - first, self.network.is_backward[arcs]
        entries = runs(first, sizes)
        entries = np.where(
            np.repeat(is_backward, sizes), np.repeat(first + last, sizes) - entries, entries
        )
        points = self.map.points[np.append(entries, first[-1] if is_backward[-1] else last[-1])]
        along = np.append(0.0, np.cumsum(metres_between(points[:-1], points[1:])))
        begin = first_share * along[sizes[0]]
        end = along[-1] - (1 - last_share) * (along[-1] - along[-1 - sizes[-1]])
        return np.vstack(
            [corners[0], points[(along > begin + 0.01) & (along < end - 0.01)], corners[1]]
        )
