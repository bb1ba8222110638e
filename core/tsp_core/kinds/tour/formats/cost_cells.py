"""Parses the cells of a table of costs, including the ways to write that there is no leg."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from tsp_core.errors import AmbiguousError
from tsp_core.jit.decorators import Array
from tsp_core.tables.numbers import NO_LEG, Notation, Place, is_measure, is_number, parse_measures

_BLANKS = ("", "-", "--", "—", "–")


def is_cost(cell: str) -> bool:
    return cell.lower() in NO_LEG or is_number(cell) or is_measure(cell)


def is_zero(cell: str) -> bool:
    return is_cost(cell) and "0" in cell and not re.search("[1-9]", cell)


def parse_costs(cells: Sequence[str], place: Place, notation: Notation) -> tuple[Array, str]:
    """Return the costs and their unit. Blank cells are NaN, and a word for no leg is infinite."""
    gaps = [index for index, cell in enumerate(cells) if not cell[-1:].isdigit()]
    gaps = [index for index in gaps if cells[index].lower() in NO_LEG]
    filled = list(cells)
    for index in gaps:
        filled[index] = "0"
    costs, unit = parse_measures(filled, place, notation)
    costs[gaps] = [np.nan if cells[index] in _BLANKS else np.inf for index in gaps]
    return costs, unit


def mirror_triangle(matrix: Array) -> bool:
    """Fill a triangle of only blanks or zeros from the opposite one. Tell whether that happened."""
    upper = np.triu(np.ones(matrix.shape, bool), 1)
    for half in (upper, upper.T):
        if not np.nan_to_num(matrix[half]).any() and np.nan_to_num(matrix.T[half]).any():
            matrix[half] = matrix.T[half]
            return True
    return False


def close_missing_legs(
    matrix: Array, no_leg: float | str | None, label: Callable[[int], str]
) -> list[str]:
    """Make each cost that stands for "no road" infinite. Return notes on what was assumed."""
    np.fill_diagonal(matrix, np.inf)
    notes = []
    if no_leg is None:
        negatives = np.unique(matrix[matrix < 0])
        if len(negatives) == 1 and re.fullmatch(r"-(1|99+)", f"{negatives[0]:.15g}"):
            no_leg = float(negatives[0])
            notes.append(f"A cost of {no_leg:g} was read as no road.")
    if isinstance(no_leg, float):
        matrix[matrix == no_leg] = np.inf
    np.fill_diagonal(matrix, 0.0)
    matrix[np.isnan(matrix)] = np.inf
    if no_leg is None or notes:
        _check_zeros(matrix, label)
    return notes


def _check_zeros(matrix: Array, label: Callable[[int], str]) -> None:
    """Ask the user about a cost of 0 that may mean "no road".

    A zero is accepted between two stops at one place, which are equally far from all others.
    """
    zeros = matrix == 0
    np.fill_diagonal(zeros, False)
    origins = np.flatnonzero(zeros.any(axis=1))
    real = matrix[np.isfinite(matrix) & (matrix != 0)] if len(origins) else np.empty(0)
    if len(real) == 0:
        return
    rounding = 0.1 * np.median(np.abs(real[:: 1 + len(real) // 100_000]))
    for a in origins.tolist():
        for b in np.flatnonzero(zeros[a])[:3].tolist():
            pairs = np.array([np.append(matrix[each], matrix[:, each]) for each in (a, b)])
            if np.ptp(pairs[:, np.isfinite(pairs).all(axis=0)], axis=0).max() > rounding:
                raise AmbiguousError(
                    f"The leg from {label(a)} to {label(b)} costs 0, but the two are not at one"
                    f" place. Does 0 mean no road? It stands {zeros.sum():,} times.",
                    "Say so with --no-leg 0, or keep such legs as free with --no-leg none.",
                    {"0 means no road": {"no_leg": 0}, "Such legs are free": {"no_leg": "none"}},
                )
