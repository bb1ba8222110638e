"""Notices noise in an objective, and measures a point honestly in spite of it."""

import numpy as np

from tsp_core.engine.algorithm import Best
from tsp_core.engine.problem import VALUE
from tsp_core.engine.variables import LOW, STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext, FunctionSearch
from tsp_core.kinds.function.algorithms.cmaes import CmaEs, CmaSettings
from tsp_core.kinds.function.grading import OUTPUTS, grade
from tsp_core.kinds.function.problem import FunctionProblem

_NUDGE = 1e-10  # of a variable's range


def _sliding(problem: FunctionProblem) -> Array:
    return (problem.box[STEP] == 0) & ~problem.is_coarse & (problem.spans > 0)


def may_be_noisy(problem: FunctionProblem) -> bool:
    """Tell whether noise is possible, and can be seen without paying for one point twice."""
    return not problem.is_typed and bool(_sliding(problem).any())


def replicates(problem: FunctionProblem, point: Array, count: int) -> Array:
    """Return different points that are too near a point for anything but noise to differ."""
    inwards = np.where(point - problem.box[LOW] < problem.spans / 2, 1, -1)
    return point + np.outer(
        np.arange(count) + 1, _NUDGE * problem.spans * inwards * _sliding(problem)
    )


def differ_by_noise(
    problem: FunctionProblem, first: Array, second: Array, all_scores: Array
) -> bool:
    values = problem.values_in(all_scores[np.isfinite(all_scores[:, VALUE])])
    a, b = problem.values_in(first), problem.values_in(second)
    if not np.isfinite(a + b).all():
        return False
    spread = np.median(np.abs(values - a), axis=0)
    return bool((np.abs(a - b) > 1e-7 * spread + 1e-9 * np.abs(a)).any() and len(values) > 2)


def confirmation_size(budget: float) -> int:
    return int(np.clip(budget // 20, 3, 30))


def estimate(problem: FunctionProblem, point: Array, outputs: Array) -> Best:
    scores = np.append(np.zeros(OUTPUTS), outputs)[np.newaxis]
    grade(scores, problem.signs, problem.equalities, problem.slack)
    return Best.of(point, scores[0])


def confirmed(context: FunctionContext, point: Array, count: int) -> Best:
    """Score a point afresh. Unlike the draws that led to its choice, these are not lucky ones."""
    scores = context.score(replicates(context.problem, point, count))
    defined = scores[np.isfinite(scores[:, VALUE])]
    return estimate(
        context.problem, point, (defined if len(defined) else scores[:1])[:, OUTPUTS:].mean(axis=0)
    )


class NoisySearch:
    """Runs CMA-ES with growing populations, and takes the mean of its last generations."""

    def __init__(self, context: FunctionContext) -> None:
        size = len(context.problem.variables)
        self.search: FunctionSearch[CmaSettings] = CmaEs()
        self._settings = CmaSettings(population=8 + 2 * size, polish=False)
        self._recent: list[tuple[Array, Array]] = []
        self._confirmed: Best | None = None
        self.attempts = 0
        context.is_best_estimated = True

    def step(self, context: FunctionContext) -> None:
        assert context.best is not None
        count = confirmation_size(context.limits.evaluations or 900)
        members = len(self.search.points) if self._recent else self._settings.population or 0
        if context.evaluations_left < count + members:
            self._confirm(context, int(context.evaluations_left))
            return
        if not self._recent:
            self.search.start(context, self._settings, context.best.candidate[np.newaxis])
        else:
            self.search.evolve(context, self._settings)
        is_usable = self.search.scores[:, 1] == self.search.scores[:, 1].min()
        self._recent.append((self.search.points[is_usable], self.search.scores[is_usable]))
        if self._confirmed is None:
            context.best = self._centre(context.problem)
        if (
            self._is_level(len(context.problem.variables))
            and context.evaluations_left > 20 * members
        ):
            self._confirm(context, count)
            self._settings = self._settings.changed(
                {"population": min(4 * members, 2000), "step_size": 0.1}
            )
            self._recent, self.attempts = [], self.attempts + 1

    def _is_level(self, size: int) -> bool:
        span = 10 + 2 * size
        means = [np.median(scores[:, VALUE]) for _, scores in self._recent[-2 * span :]]
        return len(means) == 2 * span and bool(np.median(means[span:]) >= np.median(means[:span]))

    def _centre(self, problem: FunctionProblem) -> Best:
        last = self._recent[-max(1, min(len(self._recent) // 5, 12)) :]
        points, scores = (np.vstack(each) for each in zip(*last, strict=True))
        order = np.lexsort(scores[:, :2].T)
        # A discrete variable has no mean, so it is taken from the best point.
        point = np.where(
            problem.is_coarse, points[order[0]], points[order[: len(order) // 2 + 1]].mean(axis=0)
        )
        return estimate(problem, problem.snapped(point)[0], np.median(scores[:, OUTPUTS:], axis=0))

    def _confirm(self, context: FunctionContext, count: int) -> None:
        assert context.best is not None
        point = self._centre(context.problem).candidate if self._recent else context.best.candidate
        new, old = confirmed(context, point, max(count, 1)), self._confirmed
        is_better = old is None or (new.violation, new.value) < (old.violation, old.value)
        context.best = self._confirmed = new if is_better else old
