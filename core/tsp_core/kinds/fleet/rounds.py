"""Works out each vehicle's timetable from a plan, and why the other stops are not served."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tsp_core.errors import quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.model import ANY_VEHICLE, SLACK, routes_of
from tsp_core.kinds.fleet.problem import NO_SUCH_VEHICLE, FleetProblem
from tsp_core.kinds.tour.trip import Trip
from tsp_core.tables.amounts import amount, duration
from tsp_core.tables.clock import clock_text


class Unserved(NamedTuple):
    index: int  # type: ignore[assignment]  # in the input
    name: str
    reason: str


def time_text(problem: FleetProblem, time: float) -> str:
    return clock_text(time) if problem.fleet.has_clock else amount(round(time, 3))


@dataclass(frozen=True, eq=False)
class Round:
    """A round is one vehicle's day."""

    problem: FleetProblem
    vehicle: int  # from 0
    stops: Array  # without its depots

    @property
    def name(self) -> str:
        return self.problem.vehicle_name(self.vehicle)

    @cached_property
    def visits(self) -> Array:
        own = self.problem.vehicles[self.vehicle]
        end = [own["end"]] * bool(own["end"] < len(self.problem))
        return np.array([own["start"], *self.stops, *end])

    @property
    def load(self) -> float:
        return round(float(self.problem.orders.loads[self.stops].sum()), 9)

    @cached_property
    def drives(self) -> Array:
        """Return the minutes of the leg to each visit."""
        return np.append(0.0, self.problem.minutes(self.visits[:-1], self.visits[1:]))

    @cached_property
    def services(self) -> Array:
        depots = 1, len(self.visits) - len(self.stops) - 1
        return np.pad(self.problem.orders.services[self.stops], depots)

    def _starts(self, departure: float) -> Array:
        opens = np.full(len(self.visits), departure)
        opens[1 : len(self.stops) + 1] = self.problem.orders.hours[self.stops, 0]
        busy = np.cumsum(self.drives + np.append(0.0, self.services[:-1]))
        return busy + np.maximum.accumulate(opens - busy)

    @cached_property
    def starts(self) -> Array:
        """Return when it leaves, when each service starts, and when it is back.

        It leaves as early as it can without waiting at its first stop, which keeps the most time in
        hand. It leaves later only to keep within its longest duration.
        """
        own = self.problem.vehicles[self.vehicle]
        early = self._starts(own["opens"])
        latest = early[-1] + self.services[-1] - own["max_duration"]
        return self._starts(max(own["opens"], early[1] - self.drives[1], latest))

    @property
    def waits(self) -> Array:
        before = self.starts[:-1] + self.services[:-1] + self.drives[1:]
        return np.append(0.0, self.starts[1:] - before).clip(0).round(9)

    @property
    def finish(self) -> float:
        return float(self.starts[-1] + self.services[-1])

    @cached_property
    def trip(self) -> Trip:
        problem, columns, facts = self.problem, dict[str, list[str]](), list[str]()
        if "load" in problem.fleet.roles:
            capacity = problem.vehicles[self.vehicle]["capacity"]
            facts.append(
                f"load {amount(self.load)}" + f" of {amount(capacity)}" * bool(capacity < np.inf)
            )
        if problem.has_times:
            columns["arrival"] = [time_text(problem, each) for each in self.starts.tolist()]
            facts.append(f"{columns['arrival'][0]} to {time_text(problem, self.finish)}")
        return Trip(
            problem.places, self.visits, self.name, columns, facts, 0, self.vehicle, len(self.stops)
        )


def rounds_of(problem: FleetProblem, plan: Array) -> list[Round]:
    return [Round(problem, vehicle, stops) for vehicle, stops in routes_of(plan).items()]


def unserved_in(problem: FleetProblem, plan: Array) -> list[Unserved]:
    served, places = plan >= 0, problem.places
    loads = np.bincount(
        plan[served] // len(plan), problem.orders.loads[served], len(problem.vehicles)
    )
    return [
        Unserved(int(places.rows[stop]), places.stops.label(stop), _reason(problem, stop, loads))
        for stop in problem.customers[~served[problem.customers]].tolist()
    ]


def _reason(problem: FleetProblem, stop: int, loads: Array) -> str:
    """Name the first limit that rules out every vehicle, even with this stop alone."""
    orders, tie = problem.orders, int(problem.ties[stop])
    if stop in problem.unusable:
        return f"it is {problem.unusable[stop]}"
    if tie == NO_SUCH_VEHICLE:
        return f"it is tied to {quoted(orders.vehicles[stop])}, and the fleet has no such vehicle"
    allowed = slice(None) if tie == ANY_VEHICLE else slice(tie, tie + 1)
    own, load, (opens, closes) = problem.vehicles[allowed], orders.loads[stop], orders.hours[stop]
    here, returns = np.full(len(own), stop), own["end"] < len(problem)
    there = problem.minutes(own["start"], here)
    back = np.where(returns, problem.minutes(here, own["end"] % len(problem)), 0.0)
    start, work = np.maximum(own["opens"] + there, opens), there + orders.services[stop] + back
    who = (
        "no vehicle" if tie == ANY_VEHICLE else f"{problem.vehicle_name(tie)}, which it is tied to,"
    )
    can = f"{who} can" if tie == ANY_VEHICLE else f"{who} cannot"
    closing = time_text(problem, closes) if closes < np.inf else ""
    needed = duration(work.min()) if problem.fleet.has_clock else amount(work.min())
    is_left = np.ones(len(own), bool)
    for fits, reason in (
        (own["capacity"] + SLACK >= load, f"{can} carry its load of {amount(load)}"),
        (np.isfinite(work), f"{can} get there and back on the legs that exist"),
        (start <= closes + SLACK, f"{can} arrive before it closes at {closing}"),
        (
            start + orders.services[stop] + back <= own["closes"] + SLACK,
            f"{can} serve it and finish within its shift",
        ),
        (
            work <= own["max_duration"] + SLACK,
            f"{can} serve it within the longest duration, as it takes {needed}",
        ),
        (
            own["capacity"] - loads[allowed] + SLACK >= load,
            f"{can} take its load of {amount(load)} beside the others",
        ),
    ):
        if not (is_left := is_left & fits).any():
            return reason
    return f"{can} fit it in among the other stops" + " in time" * problem.model.is_timed
