"""Converts scikit-opt's bounds and precisions into variables and bit codings."""

from typing import Any

import numpy as np

from tsp_core.engine.variables import Variable, box_of
from tsp_core.errors import InputError
from tsp_core.operators.bits import MAX_BITS, BitCoding


def variables_of(n_dim: int, lb: Any, ub: Any, precision: Any = None) -> tuple[Variable, ...]:
    try:
        columns = [np.broadcast_to(given, n_dim).tolist() for given in (lb, ub, precision)]
    except ValueError as error:
        raise InputError(f"lb, ub and precision must be one number or {n_dim}.") from error
    return tuple(Variable(f"x[{i}]", *own) for i, own in enumerate(zip(*columns, strict=True)))


def gray_coding(variables: tuple[Variable, ...]) -> BitCoding:
    counts = [(each.high - each.low) / (each.step or 1) + 1 for each in variables]
    widths = np.ceil(np.log2(np.minimum(counts, 2.0**MAX_BITS) * (1 - 1e-15))).clip(0).astype(int)
    return BitCoding(box_of(variables), widths, is_gray=True)
