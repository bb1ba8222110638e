"""Searches with few calls, by evolving points on a model of the trials so far.

Steps on a model of all trials take turns with steps on one of those near the best, which sees
finer detail, as a trust region does (Eriksson and others, 2019).
"""

from collections.abc import Callable

import numpy as np

from tsp_core.engine.algorithm import Best, Front
from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.engine.variables import LOW, STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms import noise
from tsp_core.kinds.function.algorithms.base import FunctionContext
from tsp_core.kinds.function.algorithms.forecast import (
    Features,
    Forecast,
    is_nondominated,
    known_constraints,
)
from tsp_core.kinds.function.algorithms.gaussian_process import Shape
from tsp_core.kinds.function.algorithms.neighbours import neighbours
from tsp_core.kinds.function.grading import OUTPUTS
from tsp_core.kinds.function.problem import FunctionProblem

_MOST_MODELLED = 160
_GENERATIONS, _CHILDREN, _PARENTS = 5, 120, 10


def _spread_out(problem: FunctionProblem, count: int, rng: np.random.Generator) -> Array:
    """Draw a Latin hypercube, and replace the points that break a formula's constraint."""
    units = (
        rng.random((count, len(problem.spans))).argsort(axis=0)
        + rng.random((count, len(problem.spans)))
    ) / count
    step = problem.box[STEP]
    points = problem.snapped(problem.box[LOW] - step / 2 + units * (problem.spans + step))
    points = (
        np.vstack([points, problem.random_points(2000 * bool(problem.constraints), rng)])
        if problem.constraints
        else points
    )
    misses = np.nan_to_num(known_constraints(problem, points)).clip(0).sum(axis=1)
    return points[np.argsort(misses, kind="stable")[:count]]


class SurrogateSearch:
    def __init__(self, context: FunctionContext, budget: int, points: Array, scores: Array) -> None:
        problem, self.budget = context.problem, budget
        self.points, self.scores = points, scores
        size = len(problem.space.columns) + int(np.sqrt(problem.space.is_nominal.sum()))
        count = max(min(2 * size + 2, budget // 5), min(5, budget))
        self._design = _spread_out(problem, count, context.rng)[len(points) :]
        self._shapes: dict[bool, dict[object, Shape]] = {False: {}, True: {}}
        self._fitted_at = {False: 0, True: 0}
        self._is_noisy: bool | None = (
            None if noise.may_be_noisy(problem) and budget >= 15 else False
        )
        self._fruitless = 0  # steps near the best since the last that gained
        self._stagnant = 0  # the same, of all steps
        self._first = 0  # the row at which the present attempt began
        self._chosen: Array | None = None  # with noise, the point to recommend

    def step(self, context: FunctionContext) -> None:
        problem, budget = context.problem, context.limits.evaluations or self.budget
        left = budget - context.evaluations
        left = left if left > 0 else budget - context.evaluations % budget  # it has been restarted
        count, is_single = min(problem.calling.workers, left), len(problem.objectives) == 1
        if is_single and self._is_noisy is False:
            self._restart_if_stuck(context, left, budget)
        is_defined = np.isfinite(self.scores[self._first :, VIOLATION])
        if len(self._design) or is_defined.sum() < 3:
            points = np.vstack([self._design, problem.random_points(count, context.rng)])[:count]
            self._design = self._design[count:]
            self._add(points, context.score(points))
        elif self._is_noisy is None:
            self._test_for_noise(context)
        elif self._is_noisy and is_single and left <= noise.confirmation_size(budget):
            point = self._recommend(context)
            context.best = noise.confirmed(context, point, left)
            return
        else:
            self._try_new_points(
                context,
                min(
                    count,
                    left - noise.confirmation_size(budget) * bool(self._is_noisy and is_single),
                ),
            )
        if not is_single:
            self._report_front(context)

    def _restart_if_stuck(self, context: FunctionContext, left: int, budget: int) -> None:
        """Begin again with new points and no memory, which would lead back to the same basin.

        The last calls go to the best basin of all.
        """
        size = len(context.problem.space.columns)
        if self._first and left <= budget // 10:
            self._first = self._fruitless = 0
        elif self._stagnant >= 8 + 4 * size and left > budget // 10 + 6 * size + 10:
            self._first, self._stagnant, self._fruitless = len(self.points), 0, 0
            self._design = _spread_out(context.problem, 3 * size + 2, context.rng)
            self._shapes, self._fitted_at = {False: {}, True: {}}, {False: 0, True: 0}

    def _add(self, points: Array, scores: Array) -> None:
        self.points, self.scores = (
            np.vstack([self.points, points]),
            np.vstack([self.scores, scores]),
        )

    def _best_row(self) -> int:
        return self._first + int(np.lexsort(self.scores[self._first :, :OUTPUTS].T)[0])

    def _test_for_noise(self, context: FunctionContext) -> None:
        problem, row = context.problem, self._best_row()
        twin = noise.replicates(problem, self.points[row], 1)
        scores = context.score(twin)
        self._is_noisy = noise.differ_by_noise(problem, self.scores[row], scores[0], self.scores)
        context.is_best_estimated = self._is_noisy and len(problem.objectives) == 1
        if self._is_noisy:
            self._add(twin, scores)

    def _centre(self) -> Array:
        return self.points[self._best_row()] if self._chosen is None else self._chosen

    def _forecast(
        self, problem: FunctionProblem, points: Array, scores: Array, is_near: bool, centre: Array
    ) -> tuple[Forecast, Array]:
        """Return the models, and the points that they rest on."""
        features = Features(problem)
        whole = self._shapes[False].get(0)
        lengths = np.exp(whole.logs[features.owners]) if whole else 1.0
        gaps = (((features.of(points) - features.of(centre[np.newaxis])) / lengths) ** 2).sum(
            axis=1
        )
        nearest, size = np.argsort(gaps, kind="stable"), len(problem.space.columns)
        if is_near:
            count = max(8 + 5 * size, len(points) * 2 // 3 * bool(self._is_noisy))
            kept = nearest[: min(count, _MOST_MODELLED)]
        else:  # where the trials are crowded, the model of the whole needs only some of them
            crowded = max(0, 2 * (len(points) - _MOST_MODELLED))
            thinned = (
                np.linspace(0, len(points) - 1, _MOST_MODELLED)
                if crowded > len(points)
                else np.r_[0:crowded:2, crowded : len(points)]
            )
            kept = nearest[thinned.astype(int)]
        kept = np.union1d(kept, nearest[np.isfinite(scores[nearest, VIOLATION])][:3])
        refits = len(self.points) >= self._fitted_at[is_near] + 1 + len(kept) // (
            20 if is_near else 30
        )
        self._fitted_at[is_near] = len(self.points) if refits else self._fitted_at[is_near]
        shapes, is_noisy = self._shapes[is_near], bool(self._is_noisy)
        return Forecast(
            problem, points[kept], scores[kept], shapes, refits, is_noisy, is_near
        ), points[kept]

    def _try_new_points(self, context: FunctionContext, count: int) -> None:
        """Choose points one by one, each as if the earlier ones had turned out as predicted."""
        problem, rng, points, scores = context.problem, context.rng, self.points, self.scores
        size, is_single = len(problem.space.columns), len(problem.objectives) == 1
        share = 0.65 if self._fruitless < 6 + 2 * size else 0.15
        before, turns = self.scores[self._best_row()], []
        for _ in range(count):
            own = points[self._first :], scores[self._first :]
            is_near = is_single and len(own[0]) > 8 + 5 * size and rng.random() < share
            forecast, basis = self._forecast(problem, *own, is_near, self._centre())
            parents = (
                self._centre()[np.newaxis]
                if is_single or context.front is None
                else context.front.candidates
            )
            if not is_single and context.front is not None and len(forecast.feasible):
                forecast.front = (
                    problem.values_in(scores[self._front_rows(problem, scores)]) * problem.signs
                )
            point = self._evolve(
                context, forecast.promise, parents, basis if is_near else None, points
            )
            if point is None:
                break
            if (
                context.is_best_estimated
                and (is_near or len(points) <= 8 + 5 * size)
                and len(forecast.feasible)
            ):
                self._chosen = forecast.feasible[forecast.expected.argmin()]
                context.best = Best.of(self._chosen, forecast.scores(self._chosen[np.newaxis])[0])
            points, scores = (
                np.vstack([points, point]),
                np.vstack([scores, forecast.scores(point[np.newaxis])]),
            )
            turns.append(is_near)
        if not turns:
            raise Stop(Reason.CONVERGED)
        self._add(new := points[len(self.points) :], context.score(new))
        self._note_progress(before, turns)

    def _note_progress(self, before: Array, turns: list[bool]) -> None:
        """A gain is measured against the typical trial, and against the good ones for a restart."""
        after, values = self.scores[self._best_row()], self.scores[self._first :, VALUE]
        if after[VIOLATION] < before[VIOLATION] or self._is_noisy:
            self._fruitless = self._stagnant = 0
            return
        good, typical = np.quantile(np.abs(values[np.isfinite(values)] - after[VALUE]), [0.3, 0.5])
        gain = before[VALUE] - after[VALUE]
        self._fruitless = 0 if gain > 1e-4 * typical else self._fruitless + sum(turns)
        self._stagnant = (
            0 if gain > 0.003 * good or after[VIOLATION] else self._stagnant + len(turns)
        )

    def _evolve(
        self,
        context: FunctionContext,
        merit: Callable[[Array], Array],
        parents: Array,
        near: Array | None,
        tried: Array,
    ) -> Array | None:
        """Find a point of high merit that has not been tried, in the box of `near` or anywhere."""
        problem, rng = context.problem, context.rng
        reach, low, high = np.full(len(problem.spans), 0.3), -np.inf, np.inf
        if near is not None:
            widths = np.where(problem.is_coarse, problem.spans, np.ptp(near, axis=0))
            reach = widths / np.where(problem.spans, problem.spans, 1) / 2
            low, high = near.min(axis=0) - widths / 2, near.max(axis=0) + widths / 2
        pool, merits = parents[:0], np.empty(0)
        for generation in range(_GENERATIONS):
            sizes = reach * 10 ** rng.uniform(-2.5, 0 if generation < 3 else -0.7, (_CHILDREN, 1))
            mothers = parents[rng.integers(len(parents), size=_CHILDREN)]
            children = neighbours(
                problem, mothers, sizes, min(1.0, rng.choice([1.5, 6]) / len(reach)), rng
            )
            if generation == 0 and near is None:
                children = np.vstack([children, problem.random_points(2 * _CHILDREN, rng)])
            children = problem.snapped(children.clip(low, high))
            pool, merits = np.vstack([pool, children]), np.append(merits, merit(children))
            parents = pool[np.argsort(-merits, kind="stable")[:_PARENTS]]
        known = set(problem.keys(tried))
        for rows in np.array_split(np.argsort(-merits, kind="stable"), 20):
            for row, key in zip(rows, problem.keys(pool[rows]), strict=True):
                if key not in known:
                    return pool[row]
        spare = problem.random_points(5000, rng)
        return next(
            (
                each
                for each, key in zip(spare, problem.keys(spare), strict=True)
                if key not in known
            ),
            None,
        )

    def _recommend(self, context: FunctionContext) -> Array:
        problem, centre = context.problem, self._centre()
        self._fitted_at[True] = 0
        forecast, basis = self._forecast(problem, self.points, self.scores, True, centre)
        if not len(forecast.feasible):
            return centre
        tried = forecast.feasible[np.argsort(forecast.expected)[:3]]
        new = self._evolve(context, forecast.safe_merit, tried, basis, self.points)
        options = tried if new is None else np.vstack([tried, new])
        merits = forecast.safe_merit(options)
        return options[merits.argmax() if merits.max() > -1e5 else 0]

    @staticmethod
    def _front_rows(problem: FunctionProblem, scores: Array) -> Array:
        rows = np.flatnonzero(scores[:, VIOLATION] == scores[:, VIOLATION].min())
        return rows[is_nondominated(np.nan_to_num(problem.values_in(scores[rows]) * problem.signs))]

    def _report_front(self, context: FunctionContext) -> None:
        rows = self._front_rows(context.problem, self.scores)
        context.front = Front(self.points[rows], self.scores[rows])
