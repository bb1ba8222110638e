"""Shifts and scales the outputs of formulas so that their relative errors are least."""

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.jit.decorators import Array

# These are further columns of the scores, in which VALUE is the training error. With relative
# errors, a tree may give the logarithm of the prediction, and IS_LOGARITHM is then 1.
SIZE, SHIFT, SCALE, IS_LOGARITHM = 2, 3, 4, 5


def _line(outputs: Array, target: Array, weights: Array) -> tuple[Array, Array]:
    """Return the shifts and scales of least weighted squares."""
    weights = weights / weights.sum()
    means, target_mean = outputs @ weights, target @ weights
    offsets = outputs - means[:, np.newaxis]
    variances = offsets**2 @ weights
    scales = np.where(
        variances > 1e-16 * means**2 + 1e-200,
        offsets @ (weights * (target - target_mean)) / variances,
        0.0,
    )
    return target_mean - scales * means, scales


def rescaled_for_relative_error(
    scores: Array, outputs: Array, target: Array, may_use_logarithms: bool
) -> tuple[Array, Array]:
    """Return new scores, and the relative errors on each row.

    Each formula is tried scaled, scaled and shifted, and as a logarithm. A shift has to lower the
    error by more than chance would.
    """
    sizes, weights = np.abs(target), (np.abs(target).min() / target) ** 2
    best, misses = np.column_stack([scores, np.zeros(len(scores))]), np.full(outputs.shape, np.inf)
    best[:, VALUE] = np.inf
    with np.errstate(all="ignore"):
        plain = np.zeros(len(outputs)), outputs @ (weights * target) / (outputs**2 @ weights)
        lines = [
            (*plain, False, 1.0),
            (*_line(outputs, target, weights), False, len(target) ** (1 / len(target))),
        ]
        if may_use_logarithms and (target > 0).all():
            lines.append((*_line(outputs, np.log(target), np.ones(len(target))), True, 1.001))
        for shifts, scales, is_logarithm, price in lines:
            values = outputs * scales[:, np.newaxis] + shifts[:, np.newaxis]
            own = ((np.exp(values) if is_logarithm else values) - target) / sizes
            errors = np.sqrt(np.einsum("ij,ij->i", own, own) / len(target))
            wins = (errors * price < best[:, VALUE]) & (scores[:, VIOLATION] == 0)
            best[wins, VALUE], best[wins, SHIFT], best[wins, SCALE] = (
                errors[wins],
                shifts[wins],
                scales[wins],
            )
            best[wins, IS_LOGARITHM], misses[wins] = is_logarithm, own[wins]
    best[np.isinf(best[:, VALUE]), VIOLATION] = np.inf
    return best, misses


RELATIVE_REASON = "Errors are taken as relative, because the values span several magnitudes."


def spans_magnitudes(target: Array) -> bool:
    """Tell whether absolute errors would leave most rows without any weight."""
    if len(target) < 5 or not (target > 0).all():
        return False
    low, high = np.quantile(np.log10(target), [0.1, 0.9])
    return bool(high - low > 2.5)
