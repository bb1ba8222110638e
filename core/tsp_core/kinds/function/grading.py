"""Turns the outputs at a point into its value and its violation."""

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.jit.decorators import Array, kernel

OUTPUTS = 2  # the first column of scores that holds an output


@kernel
def grade(scores: Array, signs: Array, equalities: Array, slack: Array) -> None:
    """Fill in VALUE and VIOLATION. Whatever is undefined ranks below all else."""
    for row in scores:
        violation = 0.0
        for index in range(len(equalities)):
            value = row[OUTPUTS + len(signs) + index]
            miss = abs(value) if equalities[index] else value
            if not miss <= slack[index]:
                # A strict inequality is missed even at a distance of zero.
                violation += max(miss - min(slack[index], 0.0), 1e-300) if miss == miss else np.inf
        if 1e-30 < violation < 1e30:  # violations that differ only by rounding count as equal
            violation = np.float32(violation)  # type: ignore[assignment]
        row[VALUE], row[VIOLATION] = signs[0] * row[OUTPUTS], violation
        for index in range(len(signs)):
            if not np.isfinite(row[OUTPUTS + index]):
                row[VALUE] = row[VIOLATION] = np.inf
