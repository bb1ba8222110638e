"""Converts starting points into chromosomes."""

from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.sko.bounds import gray_coding, variables_of


def x2gray(x: Any, n_dim: int, lb: Any, ub: Any, precision: Any) -> Array:
    """Return the chromosomes of the points `x`, for a GA with the same arguments."""
    coding = gray_coding(variables_of(n_dim, lb, ub, precision))
    return coding.unpack(coding.encode(np.array(x, float).reshape(-1, n_dim)))
