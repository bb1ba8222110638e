"""Defines the result of planning a fleet."""

import math
from dataclasses import dataclass, field
from typing import Any

from tsp_core.engine.snapshot import Snapshot
from tsp_core.errors import InputError
from tsp_core.kinds.fleet.problem import TOTAL, FleetProblem
from tsp_core.kinds.fleet.rounds import Round, Unserved, rounds_of, unserved_in
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.result import Travelled
from tsp_core.kinds.tour.trip import Trip


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan(Travelled):
    """A plan has a route for each vehicle that is used, and the stops that are left."""

    routes: list[list[int]]  # indices in the input, without the depots
    vehicles: list[int]  # the number of each route's vehicle, from 1
    unserved: list[Unserved]  # each has an `index`, a `name` and a `reason`
    cost: float  # with any fixed costs and costs per kilometre
    rounds: list[Round] = field(repr=False)

    @staticmethod
    def of(snapshot: Snapshot[FleetProblem], reading: Reading | None = None) -> "Plan":
        assert snapshot.best is not None
        problem, plan = snapshot.problem, snapshot.best.candidate
        rounds, on_streets = rounds_of(problem, plan), problem.places.roads is not None
        return Plan(
            snapshot=snapshot,
            sources=reading.sources if reading else (),
            read=reading.sentence if reading else "",
            notes=list(reading.notes) if reading else [],
            length=math.fsum(each.trip.length for each in rounds),
            minutes=math.fsum(each.trip.totals["min"] for each in rounds) if on_streets else None,
            routes=[problem.places.rows[each.stops].tolist() for each in rounds],
            vehicles=[each.vehicle + 1 for each in rounds],
            unserved=unserved_in(problem, plan),
            cost=float(snapshot.best.scores[TOTAL]),
            rounds=rounds,
        )

    @property
    def problem(self) -> FleetProblem:
        return self.snapshot.problem

    @property
    def arrivals(self) -> list[list[float]]:
        """Return when service starts at each stop of each route, in minutes after midnight."""
        return [each.starts[1 : len(each.stops) + 1].tolist() for each in self.rounds]

    @property
    def trips(self) -> list[Trip]:
        if not self.rounds:
            raise InputError("No stop can be served, so there is no route to export.")
        return [each.trip for each in self.rounds]

    @property
    def left_out(self) -> list[Any]:
        return self.unserved

    @property
    def totals(self) -> dict[str, float]:
        unit = next(iter(self.problem.places.measures(self.problem.customers[:0])))
        return {unit: self.length} | ({} if self.minutes is None else {"min": self.minutes})

    def as_dict(self) -> dict[str, Any]:
        places, routes = self.problem.places, []
        names = places.listed.names
        for own, rows, times in zip(self.rounds, self.routes, self.arrivals, strict=True):
            stops = [
                {"index": row, "name": names[row] or None, "arrival": time, "wait": wait}
                for row, time, wait in zip(rows, times, own.waits[1:].tolist(), strict=False)
            ]
            route = {"vehicle": own.vehicle + 1, "name": own.name, "length": own.trip.length}
            route |= {"load": own.load, "departure": float(own.starts[0]), "finish": own.finish}
            route |= {"minutes": own.trip.totals["min"]} if places.roads else {}
            routes.append(route | {"stops": stops})
        return {
            "read": self.read,
            "kind": places.geometry,
            "length": self.length,
            "unit": next(iter(self.totals)) or None,
            **({} if self.minutes is None else {"minutes": self.minutes}),
            "cost": self.cost,
            "optimal": False,
            **super().as_dict(),
            "notes": self.notes,
            "routes": routes,
            "unserved": [each._asdict() for each in self.unserved],
        }
