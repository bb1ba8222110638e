"""Computes approximate positions for drawing stops of which only the costs are known."""

import numpy as np

from tsp_core.jit.decorators import Array

_LANDMARKS = 300


def layout_from_costs(matrix: Array) -> Array:
    """Place the stops by landmark multidimensional scaling (de Silva and Tenenbaum, 2004).

    Up to `_LANDMARKS` stops, every stop is a landmark and this is the classical method itself.
    """
    size = len(matrix)
    if size < 3:
        return np.column_stack([np.arange(size, dtype=float), np.zeros(size)])
    landmarks = np.linspace(0, size - 1, min(size, _LANDMARKS)).astype(int)
    gaps = np.abs(np.minimum(matrix[landmarks], matrix[:, landmarks].T))
    known = gaps[np.isfinite(gaps)]
    # Forbidden legs, and the huge costs that stand for them, would flatten the whole picture.
    squared = np.minimum(gaps, min(known.max(), 10 * np.median(known)) or known.max()) ** 2
    among = squared[:, landmarks]
    means = among.mean(axis=1, keepdims=True)
    strengths, directions = np.linalg.eigh((means + means.T - among - among.mean()) / 2)
    strongest = max(strengths[-1], 1e-300)
    axes = directions[:, :-3:-1] / np.sqrt(np.maximum(strengths[:-3:-1], strongest * 1e-9))
    return (means - squared).T @ axes / 2
