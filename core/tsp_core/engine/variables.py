"""Defines variables with their bounds and steps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array, inline, kernel

MAX_VARIABLES = 5_000
MAX_BOUND = 1e150
_MOST_STEPS = 2**52
# These are the rows of a `box`, an array with one column per variable. STEP is 0 for a continuous
# variable.
LOW, HIGH, STEP, LAST_STEP, ROUNDING = range(5)


@dataclass(frozen=True)
class Variable:
    """A variable is one column of the points that a search works on."""

    name: str
    low: float
    high: float
    step: float | None = None  # the values are low, low + step, …; 1 gives whole numbers
    log: bool = False  # whether the search works on its logarithm
    choices: tuple[Any, ...] = ()  # the values of a choice, of which the search holds the index
    group: str = ""  # the name of the permutation or the string of bits that it belongs to
    is_key: bool = False  # of a permutation, whose values are the ranks of its keys (Bean, 1994)

    def __post_init__(self) -> None:
        try:
            for field in ("low", "high", "step")[: 2 + (self.step is not None)]:
                object.__setattr__(self, field, float(getattr(self, field)))
        except (TypeError, ValueError) as error:
            raise InputError(f"The bounds and the step of {self.name} must be numbers.") from error
        if not (abs(self.low) <= MAX_BOUND and abs(self.high) <= MAX_BOUND):
            raise InputError(
                f"{self.name} needs finite bounds, not {self.low:g} and {self.high:g}."
            )
        if self.low > self.high:
            raise InputError(
                f"The lower bound of {self.name}, {self.low:.10g}, is above its upper bound,"
                f" {self.high:.10g}."
            )
        if self.step is not None and not 0 < self.step < math.inf:
            raise InputError(f"The step of {self.name} must be above 0, not {self.step:g}.")
        if self.log and (self.low <= 0 or self.step not in (None, 1)):
            raise InputError(
                f"On a log scale, {self.name} needs bounds above 0, and no step but 1."
            )
        if self.choices and (self.low, self.high, self.step) != (0, len(self.choices) - 1, 1):
            raise InputError(f"The bounds of {self.name} do not fit its choices.")


def box_of(variables: Sequence[Variable]) -> Array:
    columns = []
    for variable in variables:
        low, high, step = variable.low, variable.high, variable.step
        if variable.log:
            low, high, step = math.log10(low), math.log10(high), None
        if step is None or (high - low) / step > _MOST_STEPS:  # finer than a float can tell
            columns.append((low, high, 0.0, 0.0, 0.0))
            continue
        exact_low, exact_high, exact_step = (Decimal(repr(number)) for number in (low, high, step))
        steps = math.floor((exact_high - exact_low) / exact_step + Decimal("1e-9"))
        # Rounding to the decimals of the step turns 0.30000000000000004 into 0.3.
        decimals = max(0, *(-int(number.as_tuple().exponent) for number in (exact_low, exact_step)))
        is_roundable = decimals < 16 and max(abs(low), abs(high)) * 10.0**decimals < 1e15
        last = min(high, float(exact_low + steps * exact_step))
        columns.append((low, last, step, steps, 10.0**decimals * is_roundable))
    return np.ascontiguousarray(np.array(columns, float).reshape(-1, 5).T)


@inline
def value_at_step(box: Array, variable: int, index: float) -> float:
    value, rounding = box[LOW, variable] + index * box[STEP, variable], box[ROUNDING, variable]
    return np.rint(value * rounding) / rounding if rounding else min(value, box[HIGH, variable])


@kernel
def snap(box: Array, points: Array) -> None:
    """Move each point to the nearest one that the bounds and steps allow."""
    for point in points:
        for variable in range(len(point)):
            low, step = box[LOW, variable], box[STEP, variable]
            value = min(point[variable], box[HIGH, variable]) if point[variable] > low else low
            if step:
                value = value_at_step(box, variable, np.rint((value - low) / step))
            point[variable] = value
