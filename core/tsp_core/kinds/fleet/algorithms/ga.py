"""Implements the textbook GA for a fleet: a giant tour, cut optimally into routes (Prins, 2004)."""

from dataclasses import dataclass

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.birth import A, Stage
from tsp_core.errors import InputError, counted
from tsp_core.jit.decorators import Array, inline, kernel
from tsp_core.kinds.fleet.algorithms.memetic import curve_point
from tsp_core.kinds.fleet.legs import leg_keys
from tsp_core.kinds.fleet.model import (
    ANY_VEHICLE,
    SLACK,
    UNSERVED,
    Model,
    after_visit,
    least_duration,
    leg_cost,
    leg_time,
    routes_of,
)
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.tour.birth import layers_of
from tsp_core.operators import permutations
from tsp_core.operators.genetic import GeneticAlgorithm, selection_setting, with_default
from tsp_core.operators.orderings import OrderGenome, OrderSettings

_UNUSED, _SKIPPED = -1, -2
_FEW_VEHICLES = 3
_MOST_CELLS = 2_000_000


@inline
def _add_stretches(
    model: Model, tour: Array, vehicle: int, before: Array, after: Array, origins: Array
) -> None:
    """Lower `after[i]`, the least cost of the first i stops, by one more route after `before`."""
    nodes, route = model.nodes, model.routes[vehicle]
    start, end = nodes[route["first"]], nodes[route["first"] + 1]
    for first in range(len(tour)):
        place, room, length, work = start["place"], route["room"], 0.0, 0.0
        clock = (start["opens"], 0.0, start["closes"] - start["opens"])
        for last in range(first, len(tour)):
            node = nodes[tour[last]]
            leg = leg_cost(model, place, node["place"])
            travel = leg_time(model, place, node["place"], leg)
            clock, place = after_visit(clock, travel, node), node["place"]
            room, length, work = room - node["load"], length + leg, work + travel + node["service"]
            is_free = node["tie"] == ANY_VEHICLE or node["tie"] == vehicle
            if room < -SLACK or clock[0] == np.inf or leg >= model.no_leg or not is_free:
                break
            leg = leg_cost(model, place, end["place"])
            travel = leg_time(model, place, end["place"], leg)
            duration = least_duration(after_visit(clock, travel, end), start["opens"])
            cost = before[first] + route["fixed_cost"] + route["rate"] * (length + leg)
            if model.balance:
                skipped = np.floor(before[first] / model.penalty + 1e-9) * model.penalty
                cost = skipped + max(before[first] - skipped, work + travel)
            is_in_time = duration < min(route["max_duration"] + SLACK, 1e300)
            if is_in_time and leg < model.no_leg and cost < after[last + 1]:
                after[last + 1], origins[last + 1] = cost, first
        if after[first] + model.penalty < after[first + 1]:
            after[first + 1], origins[first + 1] = after[first] + model.penalty, _SKIPPED


@kernel
def _split(
    model: Model, tour: Array, is_unlimited: bool, costs: Array, origins: Array, plan: Array
) -> bool:
    """Give each vehicle in turn a stretch of the tour, at the least cost. Stops may be skipped.

    `costs[v, i]` is the least for the first i stops with the first v vehicles. With `is_unlimited`,
    one row serves for any number of equal vehicles. Return whether there were enough of them.
    """
    size, rows = len(tour), 1 if is_unlimited else len(model.routes)
    for count in range(size + 1):
        costs[0, count] = count * model.penalty
    for row in range(rows):
        for count in range(size + 1):
            costs[row + 1, count], origins[row, count] = costs[row, count], _UNUSED
        _add_stretches(model, tour, row, costs[row + is_unlimited], costs[row + 1], origins[row])
    vehicle, count = len(model.routes) - 1, size
    while vehicle >= 0:
        first = origins[min(vehicle, rows - 1), count]
        if first == _SKIPPED:
            count -= 1
            continue
        if first != _UNUSED:
            for index in range(first, count):
                plan[tour[index]] = vehicle * len(plan) + index - first
            count = first
        vehicle -= 1
    return count == 0


def split(model: Model, tours: Array) -> Array:
    """Cut each giant tour, which lists stops, into a plan."""
    shape = len(model.routes) + 1, tours.shape[1] + 1
    costs, origins = np.empty(shape), np.empty(shape, np.int32)
    plans = np.full((len(tours), len(model.near)), UNSERVED, np.int64)
    # Many equal vehicles are seldom all needed, and ignoring their number is far quicker.
    are_alike = len(model.routes) > _FEW_VEHICLES and not (
        model.balance or model.routes["group"].any()
    )
    for tour, plan in zip(tours, plans, strict=True):
        if not (are_alike and _split(model, tour, True, costs, origins, plan)):
            plan[:] = UNSERVED
            _split(model, tour, False, costs, origins, plan)
    return plans


@dataclass(frozen=True)
class FleetGaSettings(OrderSettings):
    selection: str = selection_setting("tournament")
    crossover: str = with_default(OrderSettings, "crossover", "order")
    mutation_rate: float = with_default(OrderSettings, "mutation_rate", 0.3)


class GiantTour(OrderGenome[FleetGaSettings]):
    item = "stop"

    def __init__(self, problem: FleetProblem) -> None:
        self._problem, self.length = problem, len(problem.wanted)
        if self.length < 2 or self.length * len(problem.vehicles) > _MOST_CELLS:
            raise InputError(
                f"A giant tour needs two stops to serve, and at most {_MOST_CELLS:,} stops times"
                " vehicles. Choose auto."
            )
        # Cutting is slow, so few children are made between two chances to pause.
        self.effort = self.length * len(problem.vehicles)

    def random(self, count: int, context: Context[FleetProblem]) -> Array:
        return permutations.random_permutations(count, self.length, context.stream)

    def encode(self, candidates: Array) -> Array:
        return np.argsort(candidates[:, self._problem.wanted], kind="stable").astype(np.int32)

    def decode(self, genes: Array) -> Array:
        return split(self._problem.model, self._problem.wanted[genes])

    def gene_names(self, problem: FleetProblem) -> list[str]:
        return [str(stop + 1) for stop in problem.places.rows[problem.wanted].tolist()]

    def more_stages(self, a: Array, b: Array, child: Array) -> list[Stage]:
        problem, plan = self._problem, self.decode(child[np.newaxis])[0]
        legs = layers_of(len(problem), A=set(leg_keys(problem.vehicles, plan).tolist()))
        routes = counted(len(routes_of(plan)), "route")
        text = f"The giant tour is cut where that costs least, into {routes}."
        return [Stage("Split", text, edges=legs, meanings={A: "the routes"})]


class FleetGa(GeneticAlgorithm[FleetProblem, FleetGaSettings]):
    summary = "One giant tour through all stops is evolved, and cut optimally into routes."
    settings_type = FleetGaSettings
    early_generations = 60

    def make_genome(self, problem: FleetProblem, settings: FleetGaSettings) -> GiantTour:
        return GiantTour(problem)

    def curve_point(self, context: Context[FleetProblem]) -> tuple[float, float, float]:
        return curve_point(context, self.scores)
