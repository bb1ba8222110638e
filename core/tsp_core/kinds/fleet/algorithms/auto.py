"""Implements the fastest search for a fleet.

It anneals a few plans for long, and then breeds from them by route exchange, with a short annealing
of each child. The effort decides how many plans there are. If it suffices for one alone, that is
annealed in parts side by side.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array, search_clock
from tsp_core.kinds.fleet.algorithms.crossover import exchange_routes
from tsp_core.kinds.fleet.algorithms.memetic import PlanSearch
from tsp_core.kinds.fleet.algorithms.population import Population
from tsp_core.kinds.fleet.algorithms.schedules import usual_schedule
from tsp_core.kinds.fleet.birth import route_exchange
from tsp_core.kinds.fleet.local_search.improving import improved, run_all, tasks_for
from tsp_core.kinds.fleet.model import UNSERVED, vehicles_of
from tsp_core.kinds.fleet.problem import FleetProblem

_MOST_MEMBERS = 24
_MOST_STOPS_TO_BREED = 600  # beyond this, one long annealing is better for a long time
_FOUNDER_MOVES, _CHILD_MOVES = 700, 50  # for each stop
_FOUNDER_SHARE = 0.3  # of the effort
_CHILD_HOT, _COLD = 0.2, 0.012  # in typical legs
_STOPS_PER_PART = 200
_MOVES_PER_SLICE = 25_000
_SPEED_UP = 1.02  # later moves are a little quicker than the first, which more often succeed


@dataclass(frozen=True)
class FleetAutoSettings(Settings):
    effort: int | None = setting(
        None,
        "Effort",
        "The moves for each stop that the search is planned for. Left empty, it suits the time"
        " limit, or else the size of the problem.",
        type=int,
        valid=(1, 10**9),
        when_empty="automatic",
        primary=True,
    )


@dataclass
class Annealing:
    """This is one plan on its way from hot to cold, over several generations."""

    plan: Array
    best: Array
    hot: float
    slices: int
    moves: int  # in each slice
    ancestors: tuple[Array, ...] = ()  # its parents and its first plan, if it is a child
    done: int = 0
    scores: Array | None = None  # of its best


class FleetAuto(PlanSearch[FleetAutoSettings]):
    label = "Automatic"
    summary = "Annealed string removal and route exchange, in proportions that suit the problem."
    settings_type = FleetAutoSettings

    def start(
        self, context: Context[FleetProblem], settings: FleetAutoSettings, starts: Array | None
    ) -> None:
        problem = context.problem
        self._size, self.members = max(len(problem.wanted), 1), Population(len(problem))
        far_first = problem.wanted[
            np.argsort(-problem.model.nodes["reach"][problem.wanted], kind="stable")
        ]
        plan = improved(
            problem.model,
            far_first,
            np.full(len(problem), UNSERVED) if starts is None else starts[0],
        )
        context.score(plan[np.newaxis])
        self._schedule, self._most = usual_schedule(problem, plan), 2
        routes = len(np.unique(vehicles_of(plan)))
        self._parts = 1
        while (
            not problem.model.balance
            and self._parts * 6 <= routes
            and (self._parts == 1 or self._size / self._parts > _STOPS_PER_PART)
        ):
            self._parts *= 2
        self._effort = int(np.clip(min(3e6 / self._size, 500 * self._size), 2000, 30_000))
        self._spent = self._founders = self._restarts = 0
        self._hot = 2.5 if problem.model.is_timed or self._schedule.vehicle_changes else 1.0
        # A short first annealing gives a fair plan soon, and shows how fast this machine is.
        self._first_moves = min(30 * self._size + 100_000, 40 * self._size**2, 400_000)
        began = search_clock()
        self._batch = [self._annealing(plan, self._hot / 2, self._first_moves, self._parts)]
        while self._batch:
            self._advance(context)
        self._schedule = usual_schedule(problem, self.members.plans[0])
        self._first_seconds = search_clock() - began

    def settings_for(self, seconds: float | None, settings: FleetAutoSettings) -> dict[str, Any]:
        if settings.effort is not None or seconds is None:
            return {}
        moves = _SPEED_UP * seconds * self._first_moves / max(self._first_seconds, 1e-6)
        self._effort = int(np.clip(moves / self._size, 1, 10**9))
        return {"effort": self._effort}

    def _annealing(
        self, plan: Array, hot: float, moves: float, parts: int, *parents: Array
    ) -> Annealing:
        slices = max(1 if parts == 1 else 4, round(moves / (_MOVES_PER_SLICE * min(parts, 4))))
        return Annealing(plan, plan, hot, slices, int(moves / slices) + parts, (*parents, plan))

    def _members_wanted(self) -> int:
        founders = _FOUNDER_SHARE * self._effort / _FOUNDER_MOVES
        if founders < 6 * max(1.0, self._size / _MOST_STOPS_TO_BREED) ** 4 and self._size > 100:
            return 1 if self._parts > 1 else 2
        return int(np.clip(founders // 2 * 2, 2, _MOST_MEMBERS))

    def _next_batch(self, context: Context[FleetProblem]) -> list[Annealing]:
        size, rng, wanted = self._size, context.rng, self._members_wanted()
        self._most, best = max(wanted, 2), self.members.plans[self.members.ranking()[0]]
        if self._founders < wanted:
            count = min(wanted, 2)
            moves = (_FOUNDER_SHARE if wanted > 2 else 1.0) * self._effort * size / wanted
            self._founders += count
            return [
                self._annealing(best, self._hot, moves, self._parts // count or 1)
                for _ in range(count)
            ]
        if wanted == 1:  # the planned effort is spent, but the run goes on
            return [self._annealing(best, 3 * _COLD, self._effort * size / 10, self._parts)]
        batch = []
        for _ in range(2):
            a, b = self.members.parents(rng)
            child = exchange_routes(context.problem.model, a, b, 0.35, rng)
            batch.append(self._annealing(child, _CHILD_HOT, _CHILD_MOVES * min(size, 500), 1, a, b))
        return batch

    def restart(self, context: Context[FleetProblem], settings: FleetAutoSettings) -> None:
        """Go on breeding for as long again, and after that begin afresh from the best plan."""
        self._spent, self._restarts = 0, self._restarts + 1
        if self._restarts % 2 == 0:
            self.members, self._founders = self.members.best_alone(), 0

    def step(self, context: Context[FleetProblem], settings: FleetAutoSettings) -> None:
        self._effort = settings.effort or self._effort
        self._batch = self._batch or self._next_batch(context)
        self._advance(context)

    def _advance(self, context: Context[FleetProblem]) -> None:
        """Take each annealing of the batch one slice further."""
        problem, usual, groups = context.problem, self._schedule, []
        for each in self._batch:
            hot, cold = (
                float(usual.hot * each.hot * (_COLD / each.hot) ** (done / each.slices))
                for done in (each.done, each.done + 1)
            )
            schedule = usual._replace(moves=each.moves, hot=hot, cold=cold)
            parts = 1 if each.ancestors[1:] else self._parts // len(self._batch) or 1
            groups.append(
                tasks_for(problem.model, problem.wanted, each.plan, schedule, parts, context.rng)
            )
        run_all(problem.model, [task for own in groups for task in own], context.pool)
        bests = np.array([own[0].best for own in groups])
        scores = problem.score(bests)
        for each, own, plan, row in zip(self._batch, groups, bests, scores, strict=True):
            each.plan, each.done, self._spent = own[0].last, each.done + 1, self._spent + each.moves
            if each.scores is None or problem.is_better(plan, row, each.best, each.scores):
                each.best, each.scores = plan, row
            if each.done == each.slices:
                self.members.add(each.best, each.scores, self._most)
            if each.ancestors[1:] and context.trace is not None:
                context.trace.append(
                    functools.partial(route_exchange, (*each.ancestors, each.best))
                )
        self._batch = [each for each in self._batch if each.done < each.slices]
        context.score(bests)

    def has_converged(self, stagnation: int) -> bool:
        return not self._batch and self._spent >= self._effort * self._size + self._first_moves
