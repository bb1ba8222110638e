"""Evolves a population of plans by route exchange, with string removal as the mutation."""

import functools
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, check_population
from tsp_core.engine.problem import mean_and_spread
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.algorithms.crossover import exchange_routes
from tsp_core.kinds.fleet.algorithms.population import Population
from tsp_core.kinds.fleet.algorithms.schedules import usual_schedule
from tsp_core.kinds.fleet.birth import route_exchange
from tsp_core.kinds.fleet.local_search.improving import INSERTION_ONLY, improved, run_all, tasks_for
from tsp_core.kinds.fleet.model import UNSERVED
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.operators.genetic import rate_setting

S = TypeVar("S", bound=Settings)
_MOVES_PER_SLICE = 60_000


def curve_point(context: Context[FleetProblem], scores: Array) -> tuple[float, float, float]:
    """A plan that leaves stops unserved has a cost too, and may be the best there is."""
    assert context.best is not None
    return context.best.value, *mean_and_spread(scores)


class PlanSearch(Algorithm[FleetProblem, S]):
    members: Population

    @property
    def scores(self) -> Array:  # type: ignore[override]
        return self.members.scores

    def population(self) -> Array:
        return self.members.plans

    def curve_point(self, context: Context[FleetProblem]) -> tuple[float, float, float]:
        return curve_point(context, self.scores)

    def admit(self, context: Context[FleetProblem], plan: Array, most: int) -> None:
        self.members.add(plan, context.score(plan[np.newaxis])[0], most)


@dataclass(frozen=True)
class MemeticSettings(Settings):
    population: int = setting(
        25,
        "Population",
        "More members explore more widely, but take longer to agree.",
        valid=(2, 1000),
        slider=(2, 200),
        logarithmic=True,
        primary=True,
    )
    moves: int = setting(
        8,
        "Moves per child",
        "How often strings of stops are removed from a child and put back. More moves make better"
        " children, and slower generations.",
        valid=(0, 100_000),
        slider=(1, 5000),
        logarithmic=True,
        primary=True,
    )
    crossover_rate: float = rate_setting(
        0.9, "Crossover rate", "The share of children that get routes from a second parent."
    )
    removed: int = setting(
        10,
        "Stops removed",
        "How many stops a move takes out, on average. More gets out of deeper ruts, but slowly.",
        valid=(1, 100),
        slider=(1, 30),
    )
    temperature: float = setting(
        0.1,
        "Temperature",
        "How much worse a move may make a child at first, as a share of a typical leg.",
        valid=(0, 100),
        slider=(0, 2),
    )


class Memetic(PlanSearch[MemeticSettings]):
    label = "Route exchange"
    summary = "Random plans swap whole routes, and improve by removing and reinserting stops."
    settings_type = MemeticSettings

    def start(
        self, context: Context[FleetProblem], settings: MemeticSettings, starts: Array | None
    ) -> None:
        problem, self.members = context.problem, Population(len(context.problem))
        check_population(settings.population, len(problem))
        for plan in () if starts is None else starts[: settings.population]:
            self.admit(context, plan, settings.population)
        self._add_random_plans(context, settings.population - len(self.members), settings)
        self._schedule = usual_schedule(problem, self.members.plans[0])

    def _add_random_plans(
        self, context: Context[FleetProblem], count: int, settings: MemeticSettings
    ) -> None:
        """Insertion that overlooks most places gives tangled plans that still keep every limit."""
        model, stops = context.problem.model, context.problem.wanted
        blank, careless = (
            np.full(len(context.problem), UNSERVED),
            INSERTION_ONLY._replace(first_blink=0.9, nearest=0),
        )
        for _ in range(count):
            (task,) = tasks_for(model, stops, blank, careless, 1, context.rng)
            task.run(model)
            self.admit(context, improved(model, stops, task.best), settings.population)

    def step(self, context: Context[FleetProblem], settings: MemeticSettings) -> None:
        model, rng, stops = context.problem.model, context.rng, context.problem.wanted
        hot = self._schedule.hot * max(settings.temperature, 1e-9)
        schedule = self._schedule._replace(
            moves=settings.moves, hot=hot, cold=hot / 10, removed=float(settings.removed)
        )
        matings = [self.members.parents(rng) for _ in range(settings.population)]
        at_once = max(2, _MOVES_PER_SLICE // (settings.moves + len(stops)))
        for first in range(0, len(matings), at_once):
            batch, tasks = matings[first : first + at_once], []
            for a, b in batch:
                is_crossed = rng.random() < settings.crossover_rate
                child = exchange_routes(model, a, b, 0.5, rng) if is_crossed else a
                tasks += tasks_for(model, stops, child, schedule, 1, rng)
            run_all(model, tasks, context.pool)
            for parents, task in zip(batch, tasks, strict=True):
                if context.trace is not None and task.plan is not parents[0]:
                    context.trace.append(
                        functools.partial(route_exchange, (*parents, task.plan, task.best))
                    )
                self.admit(context, task.best, settings.population)

    def has_converged(self, stagnation: int) -> bool:
        return stagnation >= 40

    def restart(self, context: Context[FleetProblem], settings: MemeticSettings) -> None:
        self.members = self.members.best_alone()
        self._add_random_plans(context, settings.population - 1, settings)
