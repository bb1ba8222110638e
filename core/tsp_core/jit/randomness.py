"""Generates random numbers in compiled code with SplitMix64 (Steele, Lea and Flood, 2014).

A stream is a uint64 array whose first word is the state. numpy's Generator costs microseconds to
pass into a kernel; this costs nothing, and a parallel task gets its own stream from one seed word.
"""

import numpy as np

from tsp_core.jit.decorators import Array, helper, inline, signed

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIXER = np.uint64(0x94D049BB133111EB)


def new_stream(seed: int = 0) -> Array:
    # The padding keeps the streams of two threads off the same cache line.
    return np.full(16, seed, np.uint64)


def seeds(rng: np.random.Generator, count: int) -> Array:
    """Return one seed per task, so that a result does not depend on which thread ran the task."""
    return rng.bit_generator.random_raw(count)


@inline
def random_word(stream: Array) -> np.uint64:
    word = stream[0] + _STEP
    stream[0] = word
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MIXER
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MIXER
    return word ^ (word >> np.uint64(31))


@inline
def below(stream: Array, limit: int) -> int:
    """Return a random whole number from 0 to `limit` - 1, for limits under 2³¹."""
    return (signed(random_word(stream) >> np.uint64(32)) * limit) >> 32


@inline
def uniform(stream: Array) -> float:
    """Return a random number in [0, 1)."""
    return float(signed(random_word(stream) >> np.uint64(11))) * 2.0**-53


@inline
def two_below(stream: Array, limit: int) -> tuple[int, int]:
    """Return two different random whole numbers below `limit`, the smaller first."""
    first = below(stream, limit)
    second = below(stream, limit - 1)
    return (first, second + 1) if second >= first else (second, first)


@helper
def shuffle(stream: Array, items: Array) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(stream, last + 1)
        items[last], items[other] = items[other], items[last]
