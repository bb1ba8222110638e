"""Runs a portfolio of searches that share the budget.

The search that last improved the best point gets twice its usual share.
"""

from typing import Any

import numpy as np

from tsp_core.engine.algorithm import Algorithm
from tsp_core.engine.problem import best_row
from tsp_core.engine.settings import Settings
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms import local
from tsp_core.kinds.function.algorithms.base import (
    FunctionContext,
    FunctionSearch,
    SearchSettings,
    first_points,
)
from tsp_core.kinds.function.algorithms.chains import Chains
from tsp_core.kinds.function.algorithms.cmaes import CmaEs, CmaSettings
from tsp_core.kinds.function.algorithms.differential import DeSettings, DifferentialEvolution
from tsp_core.kinds.function.algorithms.gradients import descend, polish
from tsp_core.kinds.function.algorithms.noise import (
    NoisySearch,
    differ_by_noise,
    may_be_noisy,
    replicates,
)
from tsp_core.kinds.function.problem import FunctionProblem

_SLOW_POLISH = 40  # evaluations, for each variable squared


class Portfolio(Algorithm[FunctionProblem, Settings]):
    def start(self, context: FunctionContext, settings: Settings, starts: Array | None) -> None:
        problem = context.problem
        self._size = size = len(problem.variables)
        self._points = first_points(
            context, max(min(5 * size + 5, 100), 0 if starts is None else len(starts)), starts
        )
        self.scores = context.score(self._points)
        self._shares = _shares(problem)
        self._spent = dict.fromkeys(self._shares, 0.0)
        self._searches: dict[str, tuple[FunctionSearch[Any], Any]] = {}
        self._opening = ["polish", "test"]
        self._sweeps: list[int] = []
        self._next_polish = self._gained_at = context.evaluations
        self._idle = 0
        self._leader = ""
        self._noisy: NoisySearch | None = None
        row = best_row(self.scores)[0]
        if may_be_noisy(problem) and not problem.equalities.any():
            twin = context.score(replicates(problem, self._points[row], 1))[0]
            if differ_by_noise(problem, self.scores[row], twin, self.scores):
                self._noisy = NoisySearch(context)

    def step(self, context: FunctionContext, settings: Settings) -> None:
        if self._noisy is not None:
            self._noisy.step(context)
            self._points = getattr(self._noisy.search, "points", self._points)
            self.scores = getattr(self._noisy.search, "scores", self.scores)
            return
        before, record = context.evaluations, context.best
        assert record is not None
        member = min(self._spent, key=self._spent.__getitem__)
        if self._sweeps:
            member = "sweeps"
            while self._sweeps and context.evaluations < before + 100:
                self._points, self.scores = local.sweep_variable(context, self._sweeps.pop())
        elif self._opening[:1] == ["nearby"]:
            member = "nearby"
            self._evolve(context, member)
            if self._searches[member][0].has_converged(0):
                self._opening.pop(0)
        elif self._opening:
            member = "opening"
            self._open(context, self._opening.pop(0))
        elif member == "descents":
            count = 1 + int(context.rng.integers(2 * min(self._size, 50)))
            self._points, self.scores = local.descend_from_sample(context, count)
        elif member == "sweeps":
            self._sweep_all(context)
        else:
            self._evolve(context, member)
        assert context.best is not None
        if local.is_gain(record.scores, context.best.scores, 1e-9):
            self._gained_at = context.evaluations
        if local.is_gain(record.scores, context.best.scores, 1e-6):
            self._leader = member
        if member in self._spent:
            share = self._shares[member] * (2 if member == self._leader else 1)
            self._spent[member] += max(1, context.evaluations - before) / share
        self._idle = context.evaluations - self._gained_at + context.repeats

    def _open(self, context: FunctionContext, move: str) -> None:
        assert context.best is not None
        if move == "polish":
            before = context.evaluations
            polish(context, context.best.candidate, context.best.scores)
            is_slow = context.evaluations - before > _SLOW_POLISH * self._size**2
            if is_slow and self._shares.get("cmaes", 0) > 0.5:
                # The function has kinks. Gradients mislead there, so CMA-ES takes over nearby.
                self._shares["descents"] /= 10
                self._opening.append("nearby")
        elif (
            "sweeps" in self._shares
            and not context.problem.constraints
            and (self._size == 1 or local.is_separable(context))
        ):
            self._sweep_all(context)
            self._shares["sweeps"] *= 30

    def _sweep_all(self, context: FunctionContext) -> None:
        self._sweeps = context.rng.permutation(self._size).tolist()
        self._opening.append("polish")

    def _evolve(self, context: FunctionContext, member: str) -> None:
        if member not in self._searches:
            search, settings = _member(member, self._size)
            assert context.best is not None
            search.start(
                context, settings, context.best.candidate[None] if member == "nearby" else None
            )
            self._searches[member] = search, settings
        search, settings = self._searches[member]
        if search.has_converged(0) or (
            member == "de" and self._is_in_a_spent_basin(context, search)
        ):
            search.restart(context, settings)
        search.step(context, settings)
        self._points, self.scores = search.population(), search.scores
        if member == "de" and context.evaluations >= self._next_polish:
            # Evolution often finds the right basin long before it reaches the local optimum.
            before, row = context.evaluations, best_row(self.scores)[0]
            descend(
                context, self._points[row], self.scores[row], 40 + 4 * self._size, precision=1e-10
            )
            self._next_polish = context.evaluations + max(5 * (context.evaluations - before), 300)

    def _is_in_a_spent_basin(self, context: FunctionContext, search: FunctionSearch[Any]) -> bool:
        """Return whether the population has narrowed to a basin that gives no more gains.

        Local descents have already found its optimum, so a restart is worth more than converging
        further.
        """
        points = search.population()
        is_narrow = (np.ptp(points, axis=0) <= 0.01 * context.problem.spans).all()
        return bool(is_narrow) and self._idle > 50 * len(points)

    def population(self) -> Array:
        return self._points

    def has_converged(self, stagnation: int) -> bool:
        if self._noisy is not None:
            return self._noisy.attempts >= 2
        patience = min(2500 * (self._size + 4), 150_000)
        return self._idle >= patience and not self._sweeps

    def restart(self, context: FunctionContext, settings: Settings) -> None:
        self._gained_at = context.evaluations


def _shares(problem: FunctionProblem) -> dict[str, float]:
    """Return the share of the evaluations that each search of the portfolio gets."""
    if problem.space.orders or problem.space.is_nominal.sum() > 3:
        return {"chains": 1.0} | ({} if problem.is_coarse.all() else {"descents": 0.2, "de": 0.3})
    if problem.is_coarse.all():
        return {"de": 0.7, "sweeps": 0.1, "cmaes": 0.2}
    if problem.constraints or problem.is_coarse.any():
        return {"descents": 0.25, "de": 0.65, "sweeps": 0.03, "cmaes": 0.07}
    if len(problem.variables) <= 4:
        return {"cmaes": 0.3, "descents": 0.25, "de": 0.4, "sweeps": 0.05}
    return {"cmaes": 0.85, "descents": 0.14, "de": 0.01, "sweeps": 0.005}


def _member(name: str, size: int) -> tuple[FunctionSearch[Any], Any]:
    if name == "chains":
        return Chains(), SearchSettings(polish=False)
    if name == "nearby":
        members = min(2 + 3 * size, 50)
        return CmaEs(), CmaSettings(population=members, polish=False, step_size=1e-4, restarts=0)
    if name == "de":
        return DifferentialEvolution(), DeSettings(population=min(20 + 6 * size, 200))
    return CmaEs(), CmaSettings(population=min(4 + 4 * size, 50), polish=False, step_size=0.13)
