"""Provides the multistart descent and the coordinate search that `auto` mixes with evolution."""

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION, best_row
from tsp_core.engine.variables import HIGH, LAST_STEP, LOW, STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext
from tsp_core.kinds.function.algorithms.gradients import descend, polish
from tsp_core.operators.selection import feasibility_keys

_GRID = 48
_ZOOMS = 3


def descend_from_sample(context: FunctionContext, count: int) -> tuple[Array, Array]:
    """Descend from the best of some random points. Return the points and their scores."""
    problem, rng, record = context.problem, context.rng, context.best
    points = problem.random_points(count, rng)
    if record is not None and problem.is_coarse.any() and rng.random() < 0.7:
        # Move a few discrete variables by one step, and let the descent adjust the others.
        hops = rng.integers(-1, 2, len(problem.spans)) * (
            rng.random(len(problem.spans)) < 3 / problem.is_coarse.sum()
        )
        points = problem.snapped(record.candidate + hops * problem.is_coarse * problem.box[STEP])
    scores = context.score(points)
    row, size = best_row(scores)[0], points.shape[1]
    iterations = 40 + 4 * size if context.problem.constraints else 15 + 2 * size
    points[row], scores[row] = descend(
        context, points[row], scores[row], iterations, precision=1e-7
    )
    if context.best is not record:  # only a new best point is worth polishing
        points[row], scores[row] = polish(context, points[row], scores[row])
    return points, scores


def is_separable(context: FunctionContext) -> bool:
    """Return whether the objective looks like a sum of terms with one variable each."""
    problem, rng = context.problem, context.rng
    for _ in range(3):
        a, b = problem.random_points(2, rng)
        half = rng.permutation(len(a)) % 2 == 0
        values = context.score(np.array([a, b, np.where(half, a, b), np.where(half, b, a)]))[
            :, VALUE
        ]
        if (
            not np.isfinite(values).all()
            or abs(values @ [1, 1, -1, -1]) > 1e-9 * np.abs(values).max()
        ):
            return False
    return True


def sweep_variable(context: FunctionContext, variable: int) -> tuple[Array, Array]:
    """Scan one variable's range through the best point, refining the grid near its minima."""
    assert context.best is not None
    problem, centre = context.problem, context.best.candidate
    low, high = problem.box[LOW, variable], problem.box[HIGH, variable]

    def tried(values: Array) -> tuple[Array, Array]:
        points = np.tile(centre, (len(values), 1))
        points[:, variable] = values
        points = problem.snapped(points)
        points = points[np.unique(points[:, variable], return_index=True)[1]]
        return points, context.score(points)

    if problem.box[STEP, variable] and problem.box[LAST_STEP, variable] < 2 * _GRID:
        return tried(np.linspace(low, high, int(problem.box[LAST_STEP, variable]) + 1))
    gap = (high - low) / _GRID
    points, scores = tried(low + gap * (np.arange(-1, _GRID + 1) + context.rng.random()))
    for zoom in range(_ZOOMS + 3):
        order = points[:, variable].argsort()
        keys = np.concatenate([[np.inf], feasibility_keys(scores)[order], [np.inf]])
        valleys = np.flatnonzero((keys[1:-1] <= keys[:-2]) & (keys[1:-1] <= keys[2:]))
        deepest = order[valleys[keys[valleys + 1].argsort()[: max(1, 2 * (_ZOOMS - zoom) - 1)]]]
        gap /= 3
        more = tried(
            (points[deepest, variable, np.newaxis] + gap * np.array([-2, -1, 1, 2])).ravel()
        )
        points, scores = np.vstack([points, more[0]]), np.vstack([scores, more[1]])
    return points, scores


def is_gain(before: Array, after: Array, precision: float) -> bool:
    """Return whether the scores `after` beat those `before` by more than a negligible amount."""
    if before[VIOLATION] != after[VIOLATION]:
        return bool(after[VIOLATION] < before[VIOLATION] * (1 - 1e-3))
    return bool(after[VALUE] + precision * abs(after[VALUE]) + 1e-20 < before[VALUE])
