"""Carries routes over to an edited set of stops."""

from collections.abc import Iterable, Iterator

import numpy as np

from tsp_core.jit.decorators import Array


def carry_over(routes: Iterable[Array], space: Array) -> Iterator[Array]:
    """Drop the stops marked -1, and put each missing stop beside its nearest remaining one."""
    missing: Array | None = None
    for route in routes:
        route = route[route >= 0]
        if len(route) == 0:
            yield np.arange(len(space))
            continue
        if missing is None:  # every route holds the same stops
            missing = np.setdiff1d(np.arange(len(space)), route, assume_unique=True)
            anchors = route[_nearest(space[route], space[missing])]
        position = np.empty(len(space), np.int64)
        position[route] = np.arange(len(route))
        at = position[anchors]
        before, after = (
            _gaps(space, missing, side) - _gaps(space, anchors, side)
            for side in (route[at - 1], route[(at + 1) % len(route)])
        )
        yield np.insert(route, at + (after < before), missing)


def _gaps(space: Array, first: Array, second: Array) -> Array:
    return np.linalg.norm(space[first] - space[second], axis=1)


def _nearest(points: Array, queries: Array) -> Array:
    if len(queries) <= 16:  # a click or a drag: quicker than building a tree
        return np.array([((points - query) ** 2).sum(axis=1).argmin() for query in queries], int)
    from scipy.spatial import KDTree

    return KDTree(points).query(queries)[1]
