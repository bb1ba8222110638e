"""Repairs constraint violations and polishes points, using finite-difference gradients."""

import contextlib
import warnings
from typing import Any

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.problem import VALUE, VIOLATION, best_row
from tsp_core.engine.variables import HIGH, LOW, STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.problem import FunctionProblem

_MOST_DENSE_VARIABLES = 300
_WIDE_TOLERANCE = 1e-6
_WIDE_BOUNDS = 1e4  # times a variable's size; in such a range, a unit interval has too few digits
_MOST_ZOOMS = 100


class _Undefined(Exception):
    pass


class _Settled(Exception):
    """Ends scipy's search. Before version 1.17, its SLSQP lets a StopIteration escape."""


class Probe:
    """Evaluates the function near a point, with each free variable scaled to [0, 1].

    Variables that are fixed or have only a few steps keep their values.
    """

    def __init__(
        self, context: Context[FunctionProblem], point: Array, scores: Array, zooms: bool = False
    ) -> None:
        """Start at `point`. With `zooms`, narrow very wide bounds to a window around it."""
        self._context, self._base = context, point
        box, spans = context.problem.box, context.problem.spans
        self._free = np.flatnonzero((spans > 0) & ~context.problem.is_coarse)
        self._low, self._high, self._spans = (
            box[LOW, self._free],
            box[HIGH, self._free],
            spans[self._free],
        )
        if zooms:
            centre, reach = point[self._free], _reach(context.problem, point)[self._free]
            self._low = np.maximum(self._low, centre - reach)
            self._high = np.minimum(self._high, centre + reach)
            self._spans = self._high - self._low
        self._steps = box[STEP, self._free]
        self.half_steps = self._steps / self._spans / 2
        self.is_central = False
        self.best = point, scores
        self._rows = {self.origin.tobytes(): scores}
        self._slopes: tuple[bytes, Array] = b"", np.empty(0)

    @property
    def origin(self) -> Array:
        """Return the best point so far, in the scaled coordinates."""
        return (self.best[0][self._free] - self._low) / self._spans

    def _points(self, values: Array) -> Array:
        points = np.tile(self._base, (len(values), 1))
        points[:, self._free] = values
        return self._context.problem.snapped(points)

    def _score(self, points: Array) -> Array:
        scores = self._context.score(points)
        row, violation, value, _ = best_row(scores)
        if (violation, value) < (self.best[1][VIOLATION], self.best[1][VALUE]):
            self.best = points[row], scores[row]
        return scores

    def scores(self, unit: Array) -> Array:
        key = unit.tobytes()
        if key not in self._rows:
            if not np.isfinite(unit).all():
                raise _Undefined
            self._rows = {
                key: self._score(self._points((self._low + unit * self._spans)[np.newaxis]))[0]
            }
        return self._rows[key]

    def slopes(self, unit: Array) -> Array:
        """Return the Jacobian at `unit`, with one row for each column of the scores."""
        if self._slopes[0] != unit.tobytes():
            self._slopes = unit.tobytes(), self._differences(unit)
        return self._slopes[1]

    def _differences(self, unit: Array) -> Array:
        here = self._points((self._low + unit * self._spans)[np.newaxis])[0, self._free]
        size = np.maximum(np.abs(here), np.minimum(self._spans * 0.05, 1.0))
        size = np.maximum((2e-9 if self.is_central else 1.5e-8) * size, self._steps)
        size = np.where((here + size > self._high) & (not self.is_central), -size, size)
        ahead = self._points(here + np.diag(size))
        if self.is_central:
            behind = self._points(here - np.diag(size))
            after, before = np.split(self._score(np.vstack([ahead, behind])), 2)
            here = behind[:, self._free].diagonal()
        else:
            before, after = self.scores(unit), self._score(ahead)
        with np.errstate(all="ignore"):
            slopes = (after - before).T * (self._spans / (ahead[:, self._free].diagonal() - here))
        return np.ascontiguousarray(np.nan_to_num(slopes, posinf=0, neginf=0))


def _reach(problem: FunctionProblem, point: Array) -> Array:
    """Return how far a zoomed search looks along each variable; infinite in ordinary bounds."""
    sizes = np.abs(point) + 1
    return np.where((problem.spans > _WIDE_BOUNDS * sizes) & ~problem.is_coarse, 30 * sizes, np.inf)


def repair(context: Context[FunctionProblem], point: Array, scores: Array) -> tuple[Array, Array]:
    """Take Newton steps towards meeting the constraints. Return the best point and its scores."""
    probe = Probe(context, point, scores)
    if 0 < scores[VIOLATION] < np.inf and 0 < len(probe.origin) <= _MOST_DENSE_VARIABLES:
        with contextlib.suppress(_Undefined):
            _restore(context.problem, probe, probe.origin)
    return probe.best


def _restore(problem: FunctionProblem, probe: Probe, unit: Array) -> None:
    equalities, held = problem.equalities, problem.equalities.copy()
    reach = problem.slack * 0.99 * _has_wide_tolerance(problem)
    for attempt in range(8):
        scores = probe.scores(unit)
        if not 0 < scores[VIOLATION] < np.inf:
            return
        if attempt % 3 == 0:  # in between, the old slopes serve
            slopes = problem.constraints_in(probe.slopes(unit).T).T
        values = problem.constraints_in(scores) - problem.slack.clip(max=0)
        held |= values > 0
        margin = np.abs(slopes) @ np.maximum(probe.half_steps, 1e-16 * 10**attempt)  # just inside
        excess = np.where(
            equalities, values - values.clip(-reach, reach), np.maximum(values + margin, 0)
        )
        # The rows are normalised, or a huge constraint would hide a tiny one.
        sizes = np.abs(slopes[held]).max(axis=1, initial=1e-300)
        rows, wanted = (
            slopes[held] / sizes[:, np.newaxis],
            (-excess[held] / sizes.clip(1e-100)).clip(-1e100, 1e100),
        )
        move = np.linalg.lstsq(rows, wanted)[0]
        blocked = ((unit <= 0) & (move < 0)) | ((unit >= 1) & (move > 0))
        if blocked.any():
            move = np.linalg.lstsq(rows * ~blocked, wanted)[0]
        unit = (unit + move).clip(0, 1)


def polish(context: Context[FunctionProblem], point: Array, scores: Array) -> tuple[Array, Array]:
    """Descend as far as rounding allows, first with forward differences and then central ones."""
    point, scores = descend(context, point, scores, 60 + 12 * len(point), precision=1e-12)
    point, scores = descend(context, point, scores, 30 + 6 * len(point), is_central=True)
    # Within very wide bounds, each descent gains only a limited number of digits.
    for _ in range(_MOST_ZOOMS):
        if np.isinf(_reach(context.problem, point)).all():
            break
        before = scores
        point, scores = descend(context, point, scores, 60 + 12 * len(point), True, zooms=True)
        if scores[VIOLATION] >= before[VIOLATION] and scores[VALUE] >= before[VALUE] - 1e-9 * abs(
            before[VALUE]
        ):
            break
    return point, scores


def _has_wide_tolerance(problem: FunctionProblem) -> bool:
    return (problem.equality_tolerance or 0) > _WIDE_TOLERANCE


def descend(
    context: Context[FunctionProblem],
    point: Array,
    scores: Array,
    iterations: int,
    is_central: bool = False,
    precision: float = 1e-15,
    zooms: bool = False,
) -> tuple[Array, Array]:
    """Run SLSQP, or L-BFGS-B for very many variables. Return the best point and its scores."""
    problem, probe = context.problem, Probe(context, point, scores, zooms)
    probe.is_central, unit = is_central, probe.origin
    is_dense = len(unit) <= _MOST_DENSE_VARIABLES
    if len(unit) == 0 or not np.isfinite(scores).all() or (problem.constraints and not is_dense):
        return probe.best
    with contextlib.suppress(_Undefined):
        end = _minimize(problem, probe, is_dense, min(iterations, 1000), precision)
        if problem.constraints:
            _restore(problem, probe, end.clip(0, 1))
    return probe.best


def _minimize(
    problem: FunctionProblem, probe: Probe, is_dense: bool, iterations: int, precision: float
) -> Array:
    from scipy.optimize import minimize

    unit = probe.origin
    # Each output is scaled by its steepness, so that the first step stays in this basin.
    steepness = np.linalg.norm(probe.slopes(unit), axis=1)
    scales = 1 / np.where(steepness > 1e-300, steepness, 1.0)
    scale = scales[VALUE] * (1.0 if problem.constraints else 0.05)
    ceiling = probe.best[1][VALUE] * scale + 1e3  # stands in where the function is undefined
    watch = _Watch(probe, precision)
    with warnings.catch_warnings(), contextlib.suppress(_Settled):
        warnings.filterwarnings("ignore", module="scipy")
        return minimize(
            lambda u: value * scale if np.isfinite(value := probe.scores(u)[VALUE]) else ceiling,
            unit,
            jac=lambda u: probe.slopes(u)[VALUE] * scale,
            method="SLSQP" if is_dense else "L-BFGS-B",
            bounds=[(0, 1)] * len(unit),
            constraints=_conditions(problem, probe, scales),
            callback=watch,
            options={"maxiter": iterations, "ftol": 1e-14 if problem.constraints else 1e-30}
            | ({} if is_dense else {"gtol": 0}),
        ).x
    return watch.unit


class _Watch:
    """Stops scipy when its steps have stopped changing anything."""

    def __init__(self, probe: Probe, precision: float) -> None:
        self._probe, self._precision = probe, precision
        self._last, self._first, self._idle = probe.best[1][:2], probe.best[1][VALUE], 0

    def __call__(self, unit: Array) -> None:
        self.unit, now = unit.copy(), self._probe.scores(unit)[:2]
        if not np.isfinite(now).all():
            raise _Settled
        least = self._precision * (
            abs(now[VALUE]) if self._precision < 1e-12 else abs(self._first - now[VALUE])
        )
        is_idle = (
            abs(now[VALUE] - self._last[VALUE]) <= least
            and now[VIOLATION] >= 0.9 * self._last[VIOLATION]
        )
        self._last, self._idle = now, self._idle + 1 if is_idle else 0
        if self._idle >= 3:
            raise _Settled


def _conditions(problem: FunctionProblem, probe: Probe, scales: Array) -> list[dict[str, Any]]:
    """Return the constraints in SLSQP's form.

    An equality with a wide tolerance becomes two inequalities, so that all of it can be used.
    """
    columns = problem.constraints_in(np.arange(len(scales)))
    equal, unequal = columns[problem.equalities], columns[~problem.equalities]
    groups = [("ineq", unequal, -1.0, problem.slack[~problem.equalities]), ("eq", equal, 1.0, 0.0)]
    if _has_wide_tolerance(problem):
        margins = 0.9999 * problem.slack[problem.equalities]
        groups[1:] = [("ineq", equal, sign, margins) for sign in (1, -1)]

    def condition(kind: str, chosen: Array, sign: float, margin: Any) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda u: np.nan_to_num(
                (sign * probe.scores(u)[chosen] + margin) * scales[chosen], nan=-1e3
            ),
            "jac": lambda u: sign * probe.slopes(u)[chosen] * scales[chosen, np.newaxis],
        }

    return [condition(*group) for group in groups if len(group[1])]
