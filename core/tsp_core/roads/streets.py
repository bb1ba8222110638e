"""Ties an extract to a way of travelling, and reads as much of it as the stops need."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.errors import InputError, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.roads.areas import WORLD, Box, area_for, box_around, contains
from tsp_core.roads.cache import cached
from tsp_core.roads.extract import Extract, Progress, no_progress
from tsp_core.roads.network import Network, build_network
from tsp_core.roads.profiles import PROFILES
from tsp_core.roads.router import Router
from tsp_core.roads.street_map import read_map

WHOLE_BYTES = 20_000_000  # a smaller extract is read whole
GOALS = ("time", "distance")
Ends = tuple[float, float, float, float]  # the longitude and latitude of a leg's two stops
_MOST_LINES = 20_000
_EDGE_METRES = 5000


class MapGoneError(InputError):
    """The work needs a street map that is no longer where it was."""


@dataclass(eq=False)
class Streets:
    """All versions of a problem share this, so that an edit reads nothing again."""

    extract: Extract
    travel: str = "car"
    minimize: str = "time"
    lines: dict[Ends, Array] = field(default_factory=dict)  # the ways that are known
    router: Router | None = None  # None until the extract has been read
    folders: tuple[Path, ...] = ()  # where else the extract may be

    def __post_init__(self) -> None:
        for name, allowed in (("travel", PROFILES), ("minimize", GOALS)):
            if (value := getattr(self, name)) not in tuple(allowed):
                choices = listed(map(quoted, allowed), joint="or")
                raise InputError(f"{name} must be {choices}, not {quoted(str(value))}.")

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the costs, and needs no map."""
        return vars(self) | {"router": None, "lines": {}}

    @property
    def is_small(self) -> bool:
        return int(self.extract.stamp.partition("-")[0]) <= WHOLE_BYTES

    def covers(self, points: Array) -> bool:
        """Tell whether the streets around some points have been read."""
        if self.router is None or not len(points):
            return self.router is not None
        around = np.reshape(box_around(points, _EDGE_METRES), (2, 2))
        return bool(contains(self.router.area, around).all())

    def reaches(self, points: Array) -> bool:
        """Tell whether most points lie on this map. Before it has been read, they are taken to."""
        if self.router is None or not len(points):
            return True
        return bool(contains(self.router.map.coverage, points).mean() > 0.5)

    def router_for(self, points: Array, progress: Progress = no_progress) -> Router:
        if self.router is None or not self.covers(points):
            return self.read(WORLD if self.is_small else area_for(points), progress)
        return self.router

    def read(self, area: Box, progress: Progress) -> Router:
        if (extract := self.extract.found_in(*self.folders)) is None:
            raise MapGoneError(
                f"This needs the street map {self.extract.path.name}, which has been moved or"
                " changed. Open it again."
            )
        self.extract, street_map = extract, read_map(extract, area, progress)
        progress("Joining the streets", 1.0)
        key = area, self.travel, self.minimize
        network = cached(Network, extract, key, lambda: build_network(street_map, *key[1:]))
        self.router = Router(street_map, network, area)
        return self.router

    def find_lines(self, legs: list[Ends], router: Router) -> Iterator[None]:
        """Add the ways of some legs to `lines`, and yield after each to let a caller pause."""
        if len(self.lines) > _MOST_LINES + len(legs):
            self.lines = {leg: self.lines[leg] for leg in legs if leg in self.lines}
        missing = [leg for leg in dict.fromkeys(legs) if leg not in self.lines]
        if missing:
            ends = np.array(missing)
            for leg, line in zip(missing, router.lines(ends[:, :2], ends[:, 2:]), strict=True):
                self.lines[leg] = line
                yield


def legs_between(points: Array) -> list[Ends]:
    return list(map(tuple, np.hstack([points[:-1], points[1:]]).tolist()))
