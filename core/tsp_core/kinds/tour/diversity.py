"""Measures how much the tours of a population differ from each other."""

from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array

_MOST_EDGES = 150_000


def edge_keys(tours: Array, size: int | None = None) -> Array:
    """Return a number for each edge that identifies it, whichever way it is travelled."""
    following = np.roll(tours, 1, axis=-1).astype(np.int64)
    return np.minimum(tours, following) * (size or tours.shape[-1]) + np.maximum(tours, following)


def edges_of(keys: Array, size: int) -> Array:
    return np.column_stack(np.divmod(keys, size))


def edge_shares(tours: Array) -> tuple[Array, Array]:
    """Return each edge in use, and the share of members that use it, judging by a sample."""
    sample = tours[: max(2, _MOST_EDGES // tours.shape[1])]
    keys, counts = np.unique(edge_keys(sample), return_counts=True)
    return edges_of(keys, tours.shape[1]), counts / len(sample)


def edge_diversity(problem: Any, tours: Array) -> float:
    """Return the share of edges in which two members differ, on average."""
    return max(0.0, 1 - float((edge_shares(tours)[1] ** 2).sum()) / tours.shape[1])
