"""How much the members of a population still differ."""

from typing import Any

import numpy as np

from tsp_core.compiled import Array
from tsp_core.problems.function import FunctionProblem
from tsp_core.run import Snapshot

_MOST_EDGES = 150_000
_COLLAPSED = 0.04
_EARLY_GENERATIONS = 60


def edge_keys(tours: Array, size: int | None = None) -> Array:
    """One number for each edge, whichever way it is travelled."""
    following = np.roll(tours, 1, axis=-1).astype(np.int64)
    return np.minimum(tours, following) * (size or tours.shape[-1]) + np.maximum(tours, following)


def edges_of(keys: Array, size: int) -> Array:
    return np.column_stack(np.divmod(keys, size))


def edge_shares(tours: Array) -> tuple[Array, Array]:
    """Each edge in use, and the share of the members that use it."""
    sample = tours[: max(2, _MOST_EDGES // tours.shape[1])]
    keys, counts = np.unique(edge_keys(sample), return_counts=True)
    return edges_of(keys, tours.shape[1]), counts / len(sample)


def diversity(run: Snapshot[Any]) -> float:
    """0 when all members are the same, and about 1 when they are random."""
    members, problem = run.population, run.problem
    if members is None or len(members) < 2:
        return np.nan
    if problem.kind == "route":  # the share of edges in which two members differ
        return max(0.0, 1 - float((edge_shares(members)[1] ** 2).sum()) / members.shape[1])
    if isinstance(problem, FunctionProblem):
        spreads = members.std(axis=0) / np.maximum(problem.spans, 1e-300)
        return min(1.0, float(spreads.mean()) * 12**0.5)
    return (len({member.tobytes() for member in members}) - 1) / (len(members) - 1)


def has_collapsed_early(run: Snapshot[Any], variety: float) -> bool:
    """Edge assembly and the real-valued methods are meant to close in; a plain GA is not."""
    early = _EARLY_GENERATIONS if run.problem.kind == "route" else _EARLY_GENERATIONS // 6
    return run.algorithm == "ga" and variety < _COLLAPSED and run.generation <= early
