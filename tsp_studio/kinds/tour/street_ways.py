"""Finds the ways along the streets for a route on display, a few in each frame."""

import time

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from tsp_core.jit.decorators import Array
from tsp_core.roads.costs import RoadCosts
from tsp_core.roads.streets import legs_between

_SECONDS_PER_FRAME = 0.02
_GAP = np.full((1, 2), np.nan)


class StreetWays(QObject):
    more_wanted = Signal()  # when time ran out before every way was found

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, singleShot=True, interval=15)
        self._timer.timeout.connect(self.more_wanted)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive()

    def lines(self, roads: RoadCosts, itineraries: list[Array]) -> tuple[list[Array], Array]:
        """Return the known way of each itinerary of listed stops, and the other legs as lines."""
        streets, deadline = roads.streets, time.perf_counter() + _SECONDS_PER_FRAME
        legs = [legs_between(roads.points[visits]) for visits in itineraries]
        every = [leg for own in legs for leg in own]
        if streets.router is not None and not streets.router.is_busy:
            for _ in streets.find_lines(every, streets.router):
                if time.perf_counter() > deadline:
                    break
        known = streets.lines
        unknown = np.array([(*leg, np.nan, np.nan) for leg in every if leg not in known])
        if len(unknown) and streets.router is not None:
            self._timer.start()
        ways = [np.concatenate([_GAP, *(known.get(leg, _GAP) for leg in own)]) for own in legs]
        return ways, unknown.reshape(-1, 2)
