"""Declares how a project holds a fleet and its plan."""

from dataclasses import replace
from typing import Any, Self

import msgspec
import numpy as np

from tsp_core.engine.problem import VIOLATION
from tsp_core.engine.record import ProblemRecord
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.model import plan_of, routes_of
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.rounds import rounds_of
from tsp_core.kinds.fleet.vehicles import NO_RETURN, Fleet
from tsp_core.kinds.tour.record import TourRecord

_REMOVED = -2


def _renumbered(fleet: Fleet, numbers: dict[int, int]) -> Fleet:
    def new(old: int | None) -> int | None:
        return old if old in (None, NO_RETURN) else numbers.get(old, _REMOVED)

    vehicles = (replace(own, start=new(own.start), end=new(own.end)) for own in fleet.vehicles)
    return replace(fleet, vehicles=tuple(vehicles))


class FleetRecord(ProblemRecord):
    places: TourRecord
    fleet: Fleet  # with each start and end as a row of the whole list of stops

    @classmethod
    def of(cls, problem: FleetProblem) -> Self:
        rows = {own: row for row, own in enumerate(problem.places.listed.identities.tolist())}
        return cls(TourRecord.of(problem.places), _renumbered(problem.fleet, rows))

    def add_results(self, problem: FleetProblem, candidates: list[Array]) -> None:
        rounds = (each for plan in candidates for each in rounds_of(problem, plan))
        self.places.add_ways(problem.places, [each.visits for each in rounds])

    def problem(self) -> FleetProblem:
        places = self.places.problem()
        identities = dict(enumerate(places.listed.identities.tolist()))
        return FleetProblem(places, _renumbered(self.fleet, identities))

    @staticmethod
    def write_candidate(problem: FleetProblem, candidate: Array) -> list[Any]:
        """Write each vehicle that is used, from 0, with its stops."""
        return [[vehicle, stops.tolist()] for vehicle, stops in routes_of(candidate).items()]

    @staticmethod
    def read_candidate(problem: FleetProblem, items: list[Any]) -> Array:
        routes = dict(msgspec.convert(items, list[tuple[int, list[int]]]))
        stops = [stop for own in routes.values() for stop in own]
        is_valid = len(set(stops)) == len(stops) and np.isin(stops, problem.wanted).all()
        if not is_valid or not all(0 <= vehicle < len(problem.vehicles) for vehicle in routes):
            raise ValueError(
                "the plan has a stop twice, or a stop or a vehicle that does not exist"
            )
        plan = plan_of(
            {vehicle: np.array(own, int) for vehicle, own in routes.items()}, len(problem)
        )
        if problem.score(plan[np.newaxis])[0, VIOLATION] != len(problem.customers) - len(stops):
            raise ValueError("the plan breaks a limit")
        return plan

    @staticmethod
    def identities(problem: FleetProblem) -> Array:
        return problem.places.stops.identities

    @classmethod
    def set_identities(cls, problem: FleetProblem, identities: list[int]) -> None:
        own = problem.places.stops.identities
        numbers = dict(zip(own.tolist(), identities, strict=True))
        object.__setattr__(problem, "fleet", _renumbered(problem.fleet, numbers))
        own[:] = identities

    def essentials(self) -> dict[str, Any]:
        return self.fields() | {"places": self.places.essentials()}
