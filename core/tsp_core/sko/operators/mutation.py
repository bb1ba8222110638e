"""Mutates the members, making each random change with probability `prob_mut`."""

from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import new_stream
from tsp_core.operators import permutations


def mutation(self: Any) -> None:
    """Flip each bit with probability `prob_mut`."""
    genes = self.packed() if hasattr(self, "packed") else None
    if genes is None:
        self.Chrom = self.Chrom ^ (self.rng.random(self.Chrom.shape) < self.prob_mut)
    else:
        self.coding.flip(genes, float(self.prob_mut), self.stream)


def _moved(rows: Array, move: str, rate: float, stream: Array) -> Array:
    slots = np.tile(np.arange(rows.shape[1], dtype=np.int32), (len(rows), 1))
    if rows.shape[1] > 1:
        permutations.MUTATIONS[move].apply(slots, float(rate), stream)
    return np.take_along_axis(rows, slots, axis=1)


def mutation_reverse(self: Any) -> Array:
    self.Chrom = _moved(self.Chrom, "inversion", self.prob_mut, self.stream)
    return self.Chrom


def mutation_swap(self: Any) -> Array:
    self.Chrom = _moved(self.Chrom, "swap", self.prob_mut, self.stream)
    return self.Chrom


def mutation_TSP_1(self: Any) -> Array:
    """Try one random swap for every gene, each with probability `prob_mut`."""
    for _ in range(self.Chrom.shape[1]):
        mutation_swap(self)
    return self.Chrom


def _move_one(individual: Array, move: str) -> Array:
    individual[:] = _moved(np.array([individual]), move, 1.0, new_stream(np.random.randint(2**31)))[
        0
    ]
    return individual


def swap(individual: Array) -> Array:
    return _move_one(individual, "swap")


def reverse(individual: Array) -> Array:
    return _move_one(individual, "inversion")


def transpose(individual: Array) -> Array:
    """Exchange two adjacent segments."""
    low, middle, high = np.sort(np.random.randint(len(individual) + 1, size=3))
    individual[low:high] = np.roll(individual[low:high], high - middle)
    return individual
