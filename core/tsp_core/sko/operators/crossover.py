"""Recombines the members in pairs."""

from typing import Any

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.operators import bits, permutations


def _exchange(ga: Any, first: Array, second: Array, cuts: int, rate: float = 1.0) -> Array:
    """Swap genes between the rows `first` and `second`, after one cut or between two."""
    genes = np.array(ga.Chrom)
    slots = np.arange(genes.shape[1])
    after_cuts = slots >= ga.rng.integers(max(len(slots), 1), size=(cuts, len(first), 1))
    mask = np.logical_xor.reduce(after_cuts) & (ga.rng.random((len(first), 1)) < rate)
    genes[first], genes[second] = (
        np.where(mask, genes[second], genes[first]),
        np.where(mask, genes[first], genes[second]),
    )
    ga.Chrom = genes
    return genes


def _neighbours(ga: Any) -> tuple[Array, Array]:
    first = np.arange(0, len(ga.Chrom) - 1, 2)
    return first, first + 1


def crossover_1point(self: Any) -> Array:
    return _exchange(self, *_neighbours(self), cuts=1)


def crossover_2point(self: Any) -> Array:
    return _exchange(self, *_neighbours(self), cuts=2)


def crossover_2point_prob(self: Any, crossover_prob: float) -> Array:
    return _exchange(self, *_neighbours(self), cuts=2, rate=crossover_prob)


def crossover_2point_bit(self: Any) -> None:
    """Apply two-point crossover, pairing the first half of the population with the second."""
    genes = self.packed() if hasattr(self, "packed") else None
    pairs = np.arange(len(self.Chrom if genes is None else genes) // 2 * 2).reshape(2, -1)
    if genes is None:
        _exchange(self, pairs[0], pairs[1], cuts=2)
        return
    rows = pairs.T.ravel()
    couples = genes.take(rows, 0)
    self.coding.cross(couples, 1.0, self.stream, method=bits.TWO_POINT)
    genes[rows] = couples


def crossover_pmx(self: Any) -> Array:
    """Apply PMX to the ranks of the genes, so that their values may repeat or begin at 1."""
    genes = np.asarray(self.Chrom)
    order = genes.argsort(axis=1, kind="stable")
    values = np.take_along_axis(genes, order, axis=1)
    if (values != values[0]).any():
        raise InputError("For PMX, each row of Chrom must hold the same genes, in any order.")
    ranks = np.ascontiguousarray(order.argsort(axis=1), np.int32)
    self.Chrom = values[0][permutations.CROSSOVERS["pmx"].apply(ranks, 1.0, self.stream)]
    return self.Chrom
