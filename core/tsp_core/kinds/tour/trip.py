"""A trip is what one driver does. Every export writes a list of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import great_circles
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.address_columns import addresses_of

LeftOut = tuple[int, str, str]  # the index and the name of a stop that is not served, and why


@dataclass(frozen=True, eq=False)
class Trip:
    problem: TourProblem
    visits: Array  # the stops as they are travelled, so that a loop ends with its first
    vehicle: str = ""  # its name, if there is a fleet
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # more on each visit
    facts: Sequence[str] = ()  # more on the whole trip
    first_number: int = 1  # of the visits; a depot has 0
    color: int = 0  # an index, so that a vehicle has the same one in every picture
    served: int | None = None  # the number of its stops, if some visits are to depots

    @staticmethod
    def of(problem: TourProblem, route: Array) -> "Trip":
        return Trip(problem, problem.itinerary(route))

    @property
    def name(self) -> str:
        return self.vehicle or "Route"

    @property
    def is_loop(self) -> bool:
        return len(self.visits) > 1 and bool(self.visits[0] == self.visits[-1])

    @property
    def stops(self) -> Array:
        return self.visits[:-1] if self.is_loop else self.visits

    @cached_property
    def legs(self) -> dict[str, Array]:
        return self.problem.measures(self.visits)

    @cached_property
    def totals(self) -> dict[str, float]:
        """Return the sums of the legs by unit: the length first, and on streets the minutes."""
        return {unit: math.fsum(legs.tolist()) for unit, legs in self.legs.items()}

    @property
    def length(self) -> float:
        return next(iter(self.totals.values()))

    def places(self, with_return: bool = False) -> Iterator[tuple[str, str, float, float]]:
        """Yield the name, address, longitude and latitude of each stop."""
        own, stops = self.problem.stops, self.visits if with_return else self.stops
        addresses, _ = addresses_of(own.columns, len(own))
        for stop, (lon, lat) in zip(stops.tolist(), own.points[stops].tolist(), strict=True):
            yield own.label(stop), addresses[stop], lon, lat

    def line(self, step: float = 1.0) -> Array:
        """Return the way on the globe, along the streets or else in steps of some degrees."""
        problem = self.problem
        if problem.roads is None or len(self.visits) < 2:
            return great_circles(problem.positions[self.visits], step)
        line = np.concatenate(problem.roads.lines(problem.rows[self.visits]))
        return line[np.append(True, (line[1:] != line[:-1]).any(axis=1))].round(7)
