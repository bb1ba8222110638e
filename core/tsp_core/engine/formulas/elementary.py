"""Computes sine, cosine, exponential and logarithm in a form that the compiler vectorises.

The C library's versions work on one number at a time and are ten times slower. These reduce the
argument as Cody and Waite do, and then sum a power series to within a few units in the last place.
"""

import math
from fractions import Fraction

import numpy as np

from tsp_core.jit.decorators import Array, signed, vectorised

_HALF_PI = Fraction("1.57079632679489661923132169163975144209858469968755")
_LN_2 = Fraction("0.69314718055994530941723212145817656807550013436026")
_LARGEST_REDUCED = 1e6


def _pieces(value: Fraction) -> tuple[float, float, float]:
    """Split `value` into three floats that add up to it.

    The first two have few enough bits to be multiplied without rounding.
    """
    first = Fraction(int(value * 2**32), 2**32)
    second = Fraction(int((value - first) * 2**64), 2**64)
    return float(first), float(second), float(value - first - second)


_QUARTER_TURN, _DOUBLING = _pieces(_HALF_PI), _pieces(_LN_2)
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))
_EXPONENTIAL = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_AREA_TANGENT = tuple(2 / (2 * k + 1) for k in range(10, -1, -1))
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@vectorised(inline=True)
def _series(x: float, coefficients: tuple[float, ...]) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@vectorised(inline=True)
def _less(x: float, count: float, pieces: tuple[float, float, float]) -> float:
    return ((x - count * pieces[0]) - count * pieces[1]) - count * pieces[2]


@vectorised(inline=True)
def _from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@vectorised()
def sines(values: Array, quarter_turns: int, results: Array) -> None:
    """Write the sines of `values` to `results`, or the cosines if `quarter_turns` is 1."""
    huge = 0
    for i in range(len(values)):
        is_small = abs(values[i]) < _LARGEST_REDUCED
        huge += abs(values[i]) >= _LARGEST_REDUCED
        turns = np.rint(values[i] * (2 / math.pi)) if is_small else 0.0
        rest, quadrant = _less(values[i], turns, _QUARTER_TURN), np.int32(turns) + quarter_turns
        sine, cosine = rest * _series(rest * rest, _SINE), _series(rest * rest, _COSINE)
        value = cosine if quadrant & 1 else sine
        results[i] = -value if quadrant & 2 else value
    for i in range(len(values) if huge else 0):
        if abs(values[i]) >= _LARGEST_REDUCED:
            results[i] = np.cos(values[i]) if quarter_turns else np.sin(values[i])


@vectorised()
def exponentials(values: Array, results: Array) -> None:
    for i in range(len(values)):
        x = values[i] if values[i] > -750.0 else -750.0
        x = x if x < 710.0 else 710.0
        doublings = np.rint(x * (1 / math.log(2)))
        value = _series(_less(x, doublings, _DOUBLING), _EXPONENTIAL)
        whole = signed(np.int32(doublings))
        half = whole >> 1  # in two factors, so that overflow and underflow come out right
        value = value * _from_bits((half + 1023) << 52) * _from_bits((whole - half + 1023) << 52)
        results[i] = value if values[i] == values[i] else np.nan


@vectorised()
def logarithms(values: Array, results: Array) -> None:
    for i in range(len(values)):
        x, is_tiny = values[i], values[i] < 1e-300
        bits = np.float64(x * 2.0**200 if is_tiny else x).view(np.int64)
        exponent = (bits - _SQRT_HALF_BITS) >> 52
        mantissa = _from_bits(bits - (exponent << 52))  # type: ignore[arg-type]
        ratio = (mantissa - 1.0) / (mantissa + 1.0)
        doublings = float(np.int32(exponent)) - (200.0 if is_tiny else 0.0)
        value = doublings * math.log(2) + ratio * _series(ratio * ratio, _AREA_TANGENT)
        value = value if x < np.inf else x
        results[i] = value if x > 0.0 else (-np.inf if x == 0.0 else np.nan)
