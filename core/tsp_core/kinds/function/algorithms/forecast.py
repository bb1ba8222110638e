"""Fits models to the trials so far, and says how much a new trial promises."""

from collections.abc import Callable

import numpy as np
from scipy.special import erfcx, log_ndtr

from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.engine.variables import LOW
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.gaussian_process import (
    GaussianProcess,
    Shape,
    fitted,
    usual_shape,
)
from tsp_core.kinds.function.grading import OUTPUTS, grade
from tsp_core.kinds.function.problem import FunctionProblem

_MOST_MODELLED = 8  # with more constraints, only the worst of them is modelled


class Features:
    """Turns points into rows in a unit box, with a column for each value of a choice."""

    def __init__(self, problem: FunctionProblem) -> None:
        self._problem, columns, owners = problem, list[int](), list[int]()
        wanted = list[float]()
        for owner, own in enumerate(problem.space.columns.values()):
            for column in range(own.start, own.stop):
                options = len(problem.variables[column].choices)
                values = list(range(options)) if options > 2 else [np.nan]
                columns, wanted, owners = (
                    columns + [column] * len(values),
                    wanted + values,
                    owners + [owner] * len(values),
                )
        self.columns, self._wanted, self.owners = (
            np.array(columns),
            np.array(wanted),
            np.array(owners),
        )
        sizes = np.bincount(self.owners)[self.owners]
        self._weights = np.where(np.isnan(self._wanted), sizes**-0.25, 0.5**0.5)

    def of(self, points: Array) -> Array:
        problem, points = self._problem, points.copy()
        for columns in problem.space.orders:
            points[:, columns] = points[:, columns].argsort(kind="stable").argsort()
        units = ((points - problem.box[LOW]) / np.where(problem.spans, problem.spans, 1))[
            :, self.columns
        ]
        return (
            np.where(np.isnan(self._wanted), units, points[:, self.columns] == self._wanted)
            * self._weights
        )


def known_constraints(problem: FunctionProblem, points: Array) -> Array:
    """Return the constraints that are formulas of the variables alone, and NaN for the others."""
    if problem.is_typed:
        return np.full((len(points), len(problem.slack)), np.nan)  # they would be free evaluations
    return problem.constraints_in(problem.scores_of(problem.space.values(points))) - problem.slack


def log_expected_improvement(best: float, means: Array, spreads: Array) -> Array:
    """This form does not underflow far from the best (Ament and others, 2023)."""
    z = ((best - means) / spreads).clip(-1e4, 1e9)
    low, high = np.minimum(z, 0), np.maximum(z, 0)
    below = -(low**2) / 2 + np.log(
        np.maximum(0.3989422804014327 + low * erfcx(-low / 2**0.5) / 2, 1e-300)
    )
    above = np.log(np.exp(-(high**2) / 2) * 0.3989422804014327 + high * np.exp(log_ndtr(high)))
    return np.log(spreads) + np.where(z < 0, below, above)


def is_nondominated(values: Array) -> Array:
    is_no_worse = (values[:, np.newaxis] <= values).all(axis=2)
    return (is_no_worse & ~is_no_worse.T).sum(axis=0) == 0


def front_gain(front: Array, values: Array) -> Array:
    """Rate points against a front: by the area that they add, or else by their margin."""
    low, span = (
        front.min(axis=0),
        np.maximum(np.ptp(front, axis=0), 1e-9 * np.abs(front).max(axis=0) + 1e-300),
    )
    if len(front) < 3:
        span = np.maximum(span, values.std(axis=0))
    front, values = (front - low) / span, ((values - low) / span).clip(-2, 1e6)
    margins = (front - values[:, np.newaxis]).max(axis=2).min(axis=1)
    if front.shape[1] > 2:
        return margins
    front, edge = front[np.argsort(front[:, 0])], 1.3
    lefts, rights = np.append(-np.inf, front[:, 0]), np.append(front[:, 0], edge)
    widths = (rights - np.maximum(lefts, values[:, :1])).clip(0)
    areas = (widths * (np.append(edge, front[:, 1]) - values[:, 1:]).clip(0)).sum(axis=1)
    return np.where(margins > 0, areas, margins)


class Forecast:
    """Holds a model of each objective and each constraint, and of where calls fail."""

    def __init__(
        self,
        problem: FunctionProblem,
        points: Array,
        scores: Array,
        shapes: dict[object, Shape],
        refits: bool,
        is_noisy: bool,
        zooms: bool = False,
    ) -> None:
        """`shapes` keeps the models' hyperparameters from one forecast to the next."""
        self._problem, self._features = problem, Features(problem)
        self._shapes, self._refits, self._is_noisy = shapes, refits, is_noisy
        rows = self._features.of(points)
        # Around the best point, the trials fill a small box, which is scaled to the usual size.
        spreads = np.where(problem.is_coarse[self._features.columns], 1.0, 3.5 * rows.std(axis=0))
        self._centre, self._scale = rows.mean(axis=0), np.maximum(spreads, 1e-9) if zooms else 1.0
        rows, is_defined = self._rows(points), np.isfinite(scores[:, VIOLATION])
        self._failures = None
        if not is_defined.all():
            self._failures = self._model(
                "failures", rows, np.where(is_defined, 0.0, 1.0), False, True
            )
        points, rows, scores = points[is_defined], rows[is_defined], scores[is_defined]
        values = problem.values_in(scores) * problem.signs
        is_single = len(problem.objectives) == 1
        self.objectives = [
            self._model(i, rows, own, True, is_noisy) for i, own in enumerate(values.T)
        ]
        self._is_unknown = np.isnan(known_constraints(problem, points)).any(axis=0)
        misses = (problem.constraints_in(scores) - problem.slack)[:, self._is_unknown].clip(
            -1e100, 1e100
        )
        misses = misses.max(axis=1, keepdims=True) if misses.shape[1] > _MOST_MODELLED else misses
        self._sizes = np.median(np.abs(misses), axis=0) + 1e-300
        self._constraints = [
            self._model(("constraint", i), rows, own, False, False)
            for i, own in enumerate(np.arcsinh(misses / self._sizes).T)
        ]
        is_feasible = scores[:, VIOLATION] == 0
        self.feasible, self.front = points[is_feasible], values[is_feasible]
        self.expected = self.objectives[0].warped[is_feasible]
        if is_noisy and is_single:
            self.expected = self.objectives[0].predict(rows[is_feasible])[0]
        if not is_single:
            self.front = self.front[is_nondominated(self.front)]

    def _rows(self, points: Array) -> Array:
        return (self._features.of(points) - self._centre) / self._scale

    def _model(
        self, key: object, rows: Array, values: Array, warps: bool, is_noisy: bool
    ) -> GaussianProcess:
        owners, values = self._features.owners, values.clip(-1e100, 1e100)
        if self._refits or key not in self._shapes:
            usual = usual_shape(owners[-1] + 1, is_noisy)
            model = fitted(rows, values, owners, self._shapes.get(key, usual), usual, warps)
            self._shapes[key] = model.shape
            return model
        return GaussianProcess(rows, values, owners, self._shapes[key])

    def _log_chance(self, points: Array, rows: Array) -> Array:
        """Return the logarithm of the chance that a call works and meets every constraint."""
        known = (
            known_constraints(self._problem, points)[:, ~self._is_unknown]
            if self._problem.constraints
            else rows[:, :0]
        )
        chance = -1e6 * np.log1p(np.nan_to_num(known, nan=1e9).clip(0, 1e100)).sum(axis=1) - 1e6 * (
            known > 0
        ).any(axis=1)
        for model in self._constraints:
            means, spreads = model.predict(rows)
            chance += log_ndtr((model.warp(np.zeros(1)) - means) / spreads)
        if self._failures is not None:
            means, spreads = self._failures.predict(rows)
            # A failure teaches nothing about the objective, so its odds weigh heavily.
            chance += 4 * log_ndtr((self._failures.warp(np.full(1, 0.4)) - means) / spreads)
        return chance

    def promise(self, points: Array) -> Array:
        rows = self._rows(points)
        chance = self._log_chance(points, rows)
        if not len(self.feasible):
            return chance
        predictions = [model.predict(rows) for model in self.objectives]
        if len(predictions) == 1:
            return chance + log_expected_improvement(self.expected.min(), *predictions[0])
        hopes = [
            model.unwarp(mean - 0.5 * spread)
            for model, (mean, spread) in zip(self.objectives, predictions, strict=True)
        ]
        gains = front_gain(self.front, np.column_stack(hopes))
        return chance + np.where(gains > 0, np.log(np.maximum(gains, 1e-12)), -30 + 100 * gains)

    def safe_merit(self, points: Array) -> Array:
        """Rate points by what can be counted on, for the one to recommend."""
        rows = self._rows(points)
        means, spreads = self.objectives[0].predict(rows)
        return -means - 0.5 * spreads - 1e6 * (self._log_chance(points, rows) < np.log(0.9))

    def scores(self, points: Array) -> Array:
        """Predict whole rows of scores."""
        problem, rows = self._problem, self._rows(points)
        scores = np.empty((len(points), problem.score_columns))
        values = [model.unwarp(model.predict(rows)[0]) for model in self.objectives]
        problem.values_in(scores)[:] = np.column_stack(values) * problem.signs
        misses = known_constraints(problem, points)
        if self._constraints:
            warped = np.column_stack(
                [model.unwarp(model.predict(rows)[0]) for model in self._constraints]
            )
            misses[:, self._is_unknown] = np.sinh(warped.clip(-200, 200)) * self._sizes
        problem.constraints_in(scores)[:] = misses + problem.slack
        if self._failures is not None:
            scores[self._failures.unwarp(self._failures.predict(rows)[0]) > 0.5, OUTPUTS] = np.nan
        grade(scores, problem.signs, problem.equalities, problem.slack)
        return scores


def predictor(problem: FunctionProblem) -> Callable[[Array], Array] | None:
    """Return a model of the trials so far, for a map, or None while they are too few."""
    points, scores = problem.scored_trials(5000)
    kept = np.union1d(
        np.argsort(scores[:, VALUE])[:60], np.arange(0, len(points), 1 + len(points) // 100)
    )
    if np.isfinite(scores[kept, VIOLATION]).sum() < 4 or len(problem.variables) > 100:
        return None
    forecast = Forecast(problem, points[kept], scores[kept], {}, True, True)
    return lambda grid: np.vstack(
        [forecast.scores(each) for each in np.array_split(grid, 1 + len(grid) // 2000)]
    )
