"""Keeps the stops that are skipped for today, so that they can come back."""

from dataclasses import dataclass

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.stops import Stops


@dataclass(frozen=True, eq=False)
class Skipped:
    stops: Stops
    mask: Array  # which rows of the whole list they have
    matrix: Array | None  # the given costs of the whole list

    def merged(self, visited: Stops) -> Stops:
        """Return the whole list, given the stops that are not skipped."""
        rows = np.concatenate([np.flatnonzero(~self.mask), np.flatnonzero(self.mask)])
        return visited.plus(self.stops).only(np.argsort(rows))

    def after_edit(self, listed: Stops, visited: Stops) -> tuple[Stops, Array]:
        """Return the whole list and its mask, once the visited stops have been edited."""
        both = visited.plus(self.stops)
        rows = listed.indices_of(both)
        order = np.argsort(np.where(rows < 0, len(listed), rows), kind="stable")
        return both.only(order), order >= len(visited)
