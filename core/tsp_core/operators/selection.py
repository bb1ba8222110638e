"""Chooses parents and survivors by their keys. A key is one number, and lower is better."""

import functools

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.jit.decorators import Array, kernel
from tsp_core.jit.randomness import below, uniform
from tsp_core.operators.operator import NO_REPORT, Operator, Operators, Report

_LEAST_FITNESS = 0.001


def feasibility_keys(scores: Array, tolerance: float = 0.0) -> Array:
    """Return keys that rank feasible rows by value, then the others by violation (Deb, 2000)."""
    keys = np.empty(len(scores))
    _feasibility_keys(scores, tolerance, keys)
    return keys


@kernel
def _feasibility_keys(scores: Array, tolerance: float, keys: Array) -> None:
    best, worst, least_violation = np.inf, -np.inf, np.inf
    for row in range(len(scores)):
        value, violation = scores[row, VALUE], scores[row, VIOLATION]
        keys[row] = value
        if violation > tolerance:
            least_violation = min(least_violation, violation)
        elif np.isfinite(value):
            best, worst = min(best, value), max(worst, value)
    if best > worst:
        best = worst = 0.0
    span = max(worst - best, abs(worst) * 1e-3) or 1.0
    for row in range(len(scores)):
        violation = scores[row, VIOLATION]
        if np.isinf(violation):
            keys[row] = np.inf
        elif violation > tolerance:
            # Violations span many magnitudes; their logarithms stay distinct beside `worst`.
            keys[row] = worst + span * (1.0 + np.log(violation) - np.log(least_violation)) / 4


def _by_wheel(
    method: str, keys: Array, count: int, size: int, stream: Array, report: Report = NO_REPORT
) -> Array:
    chosen = np.empty(count, np.int64)
    report["shares"] = shares = wheel_shares(method, keys)
    _spin(np.cumsum(shares), stream, chosen)
    return chosen


def _by_tournament(
    keys: Array, count: int, size: int, stream: Array, report: Report = NO_REPORT
) -> Array:
    chosen = np.empty(count, np.int64)
    _tournaments(keys, size, stream, chosen, report.table("rivals", count, size))
    return chosen


def wheel_shares(method: str, keys: Array) -> Array:
    """Return each candidate's slice of the wheel, by the name of the selection."""
    if method == "proportional":
        return _proportional_fitness(keys)
    shares = np.empty(len(keys))
    if method == "rank":
        shares[np.argsort(keys, kind="stable")] = np.arange(len(keys), 0, -1)
    else:
        _roulette_fitness(keys, shares)
    return shares


def _proportional_fitness(keys: Array) -> Array:
    """Take a value that is maximised as it is, and the reciprocal of one that is minimised.

    Maximised values are negative keys. Beside any of those, a key above 0 gets no slice.
    """
    least = keys.min()
    if least < 0:
        return (-keys).clip(0, 1e300)
    return 1 / np.maximum(keys, 1e-300) if 0 < least < np.inf else (keys == least).astype(float)


@kernel
def _roulette_fitness(keys: Array, fitness: Array) -> None:
    """Set each fitness to the worst key minus the member's key, plus 0.001.

    If the keys span less than 1, the constant shrinks in proportion.
    """
    best, worst = np.inf, -np.inf
    for key in keys:
        if np.isfinite(key):
            best, worst = min(best, key), max(worst, key)
    floor = _LEAST_FITNESS * (min(1.0, worst - best) if worst > best else 1.0)
    for row in range(len(keys)):
        if np.isfinite(keys[row]):
            fitness[row] = worst - keys[row] + floor
        else:
            fitness[row] = 1.0 if best > worst else 0.0


@kernel
def _spin(cumulative: Array, stream: Array, chosen: Array) -> None:
    for draw in range(len(chosen)):
        pointer = uniform(stream) * cumulative[len(cumulative) - 1]
        first, remaining = 0, len(cumulative)
        while remaining > 1:
            half = remaining >> 1
            first += half * (cumulative[first + half - 1] <= pointer)
            remaining -= half
        chosen[draw] = first


@kernel
def _tournaments(keys: Array, size: int, stream: Array, chosen: Array, rivals: Array) -> None:
    for draw in range(len(chosen)):
        winner = 0
        for seat in range(size):
            rival = below(stream, len(keys))
            winner = rival if seat == 0 or keys[rival] < keys[winner] else winner
            if len(rivals):
                rivals[draw, seat] = rival
        chosen[draw] = winner


def fittest(keys: Array, count: int) -> Array:
    """Return the rows of the `count` lowest keys, best first."""
    if count == 1:
        return keys.argmin(0, keepdims=True)
    return keys.argsort(kind="stable")[:count]


# Each takes keys, a count, a tournament's size, a stream and a report. It returns the rows of
# `count` parents, drawn with replacement.
SELECTIONS = Operators(
    Operator(
        "roulette",
        "Shifted roulette",
        "A member's fitness is how much better it is than the worst, plus a trifle.",
        functools.partial(_by_wheel, "roulette"),
    ),
    Operator(
        "proportional",
        "Plain roulette",
        "A member's fitness is its value or, when minimising positive values, 1 ÷ its value.",
        functools.partial(_by_wheel, "proportional"),
    ),
    Operator(
        "tournament",
        "Tournament",
        "Each parent is the best of some members drawn at random.",
        _by_tournament,
    ),
    Operator(
        "rank",
        "Rank",
        "The worst member has the fitness 1, the next 2, and so on.",
        functools.partial(_by_wheel, "rank"),
    ),
)
