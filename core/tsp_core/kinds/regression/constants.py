"""Finds the constants of a typed model, wherever they lie, and their standard errors.

Constants in which the model is linear are solved for. The others are drawn over many magnitudes,
or mutated from the best so far, and the most promising descend by least squares.
"""

from dataclasses import dataclass

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context
from tsp_core.engine.problem import VALUE
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.problem import FitProblem

_MEMBERS, _DESCENTS, _MOST_ROWS = 10, 3, 300


@dataclass(frozen=True)
class ConstantsSettings(Settings):
    population: int = setting(
        400,
        "Guesses",
        "More finds a narrow optimum sooner, such as the frequency of a wave.",
        valid=(10, 5000),
        slider=(10, 5000),
        logarithmic=True,
        primary=True,
    )
    patience: int = setting(
        20,
        "Patience",
        "The search ends after this many generations without a better fit.",
        valid=(1, 100_000),
        slider=(1, 200),
        primary=True,
    )


def _with_linear_solved(problem: FitProblem, guesses: Array, rows: Array) -> tuple[Array, Array]:
    """Solve for the linear constants of each guess. Return the guesses and their errors by row."""
    law, inputs, target = problem.law, problem.inputs[rows].T, problem.target[rows]
    sizes, linear, guesses = (
        np.abs(target) if problem.is_relative else 1.0,
        law.linear,
        guesses.copy(),
    )

    def predicted(constants: Array) -> Array:
        return law.predict(constants.T[:, :, np.newaxis], inputs) / sizes

    with np.errstate(all="ignore"):
        if linear:
            guesses[:, linear] = 0
            base, units = predicted(guesses), np.eye(guesses.shape[1])[linear]
            slopes = np.stack([predicted(guesses + unit) - base for unit in units], axis=2)
            is_usable = (np.abs(slopes) < 1e150).all(axis=(1, 2)) & (np.abs(base) < 1e150).all(
                axis=1
            )
            slopes[~is_usable], base[~is_usable] = 0, 0
            norms = np.abs(slopes).max(axis=1) + 1e-150
            inverse = np.linalg.pinv(slopes / norms[:, np.newaxis], 1e-12)
            guesses[:, linear] = np.einsum("gcr,gr->gc", inverse, target / sizes - base) / norms
        return guesses, np.nan_to_num(predicted(guesses) - target / sizes, nan=1e100).clip(
            -1e100, 1e100
        )


def _descended(context: Context[FitProblem], guess: Array, rows: Array) -> Array:
    from scipy.optimize import least_squares

    problem = context.problem
    free = np.setdiff1d(np.arange(len(guess)), problem.law.linear)
    scales = np.abs(guess[free]) + 1e-12

    def solved(values: Array) -> tuple[Array, Array]:
        context.evaluations += 1
        own = guess.copy()
        own[free] = values * scales
        found, misses = _with_linear_solved(problem, own[np.newaxis], rows)
        return found[0], misses[0]

    values = guess[free] / scales
    if len(free) and context.evaluations_left > 60 * (len(free) + 1):
        with np.errstate(all="ignore"):
            values = least_squares(
                lambda own: solved(own)[1], values, max_nfev=30, ftol=1e-12, xtol=1e-12, gtol=None
            ).x
    return solved(values)[0]


class ConstantsSearch(Algorithm[FitProblem, ConstantsSettings]):
    label = "Automatic"
    summary = "Guesses over many magnitudes are bred, and refined by least squares."
    settings_type = ConstantsSettings

    def start(
        self, context: Context[FitProblem], settings: ConstantsSettings, starts: Array | None
    ) -> None:
        problem = context.problem
        self._members = np.ones((1, len(problem.law.constants))) if starts is None else starts
        self.scores, self._idle = context.score(self._members), 0
        self._rows = context.rng.permutation(len(problem.target))[:_MOST_ROWS]
        self.step(context, settings)

    def _guesses(self, context: Context[FitProblem], count: int) -> Array:
        """A constant is usually of the size of 1, of a column or of a column's reciprocal."""
        problem, rng, shape = context.problem, context.rng, (count, self._members.shape[1])
        columns = np.column_stack([problem.inputs, problem.target])[self._rows]
        sizes = np.concatenate([np.median(np.abs(columns), axis=0), np.ptp(columns, axis=0)]).clip(
            1e-30
        )
        sizes = rng.choice(np.concatenate([np.ones(len(sizes)), sizes, 1 / sizes]), shape)
        guesses = (
            sizes
            * 10 ** (rng.normal(0.2, 1, shape) * rng.choice([0.7, 2], (count, 1)))
            * rng.choice([1, 1, -1], shape)
        )
        places = rng.choice(problem.inputs[self._rows].ravel(), shape)  # as for the place of a peak
        guesses = np.where(rng.random(shape) < 0.15, places, guesses)
        parents = self._members[rng.integers(len(self._members), size=count)]
        parents = parents * np.exp(rng.normal(0, 0.1, shape))
        is_inherited = (rng.random(shape) < 0.7) & (np.arange(count) % 2 == 0)[:, np.newaxis]
        return np.where(is_inherited, parents, guesses)

    def step(self, context: Context[FitProblem], settings: ConstantsSettings) -> None:
        problem, before, self._patience = context.problem, self.scores[0, VALUE], settings.patience
        count = max(1, int(min(settings.population, context.evaluations_left / 2)))
        guesses, misses = _with_linear_solved(problem, self._guesses(context, count), self._rows)
        context.evaluations += count - 1
        order = np.argsort((misses**2).sum(axis=1), kind="stable")
        # One that descends has inherited nothing, or all would end in the same valley.
        chosen = [*order[: _DESCENTS - 1], *order[order % 2 == 1][:1]]
        found = [_descended(context, guesses[row], self._rows) for row in chosen]
        if len(problem.target) > _MOST_ROWS and self._idle < 3:
            found += [_descended(context, self._members[0], np.arange(len(problem.target)))]
        members = np.vstack([self._members, *found])
        scores = np.vstack([self.scores, context.score(np.array(found))])
        kept = np.unique(scores[:, VALUE].astype(np.float32), return_index=True)[1][:_MEMBERS]
        self._members, self.scores = members[kept], scores[kept]
        has_gained = self.scores[0, VALUE] < 0.9999 * before and before > problem.exact_error
        self._idle = 0 if has_gained else self._idle + 1

    def population(self) -> Array:
        return self._members

    def has_converged(self, stagnation: int) -> bool:
        return self._idle >= self._patience


def standard_errors(problem: FitProblem, constants: Array) -> Array:
    """Estimate them from the slopes at the optimum. One that the data cannot settle is infinite."""

    def misses(values: Array) -> Array:
        return problem.misses(problem.law.predict(values, problem.inputs.T))

    steps, spare = (
        1e-6 * np.where(constants, np.abs(constants), 1.0),
        len(problem.target) - len(constants),
    )
    steps[problem.law.linear] = np.maximum(
        steps[problem.law.linear], 1e-6 * np.abs(problem.target).min()
    )
    with np.errstate(all="ignore"):
        slopes = np.column_stack(
            [misses(constants + own) - misses(constants - own) for own in np.diag(steps)]
        ) / (2 * steps)
        if spare < 1 or not np.isfinite(slopes).all():
            return np.full(len(constants), np.inf)
        norms = np.linalg.norm(slopes, axis=0) + 1e-300
        _, strengths, directions = np.linalg.svd(slopes / norms, full_matrices=False)
        is_settled = strengths > 1e-8
        errors = np.linalg.norm(directions[is_settled].T / strengths[is_settled], axis=1) / norms
        errors *= np.sqrt((misses(constants) ** 2).sum() / spare)
    return np.where((np.abs(directions[~is_settled]) > 1e-4).any(axis=0), np.inf, errors)
