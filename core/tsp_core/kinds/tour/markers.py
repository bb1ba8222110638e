"""Places the arrows and the visit numbers of a drawn route. All lengths are in pixels."""

import numpy as np

from tsp_core.jit.decorators import Array

_ARROW_GAP = 70
_MOST_ARROWS = 20_000


def arrows_along(line: Array, size: Array) -> Array:
    """Return the corners of the arrowheads that lie on a line within a picture."""
    steps = np.nan_to_num(np.diff(line, axis=0))
    along = np.append(0.0, np.cumsum(np.hypot(*steps.T)))
    at = np.arange(_ARROW_GAP / 2, along[-1], max(_ARROW_GAP, along[-1] / _MOST_ARROWS))
    step = np.searchsorted(along, at) - 1
    ahead = steps[step] / np.diff(along)[step, np.newaxis]
    middle = line[step] + ahead * (at - along[step])[:, np.newaxis]
    aside = ahead[:, ::-1] * [-4.5, 4.5]
    corners = np.stack(
        [middle + 6 * ahead, middle - 4 * ahead + aside, middle - 4 * ahead - aside], axis=1
    )
    return corners[((middle > 0) & (middle < size)).all(axis=1)]


def spread_out(points: Array, gap: float, size: Array, rings: int = 12) -> Array:
    """Return a place at or near each point, so that no two are closer than `gap`.

    A point gets NaN if there is no room within `rings` gaps of it.
    """
    turns = [np.arange(6 * ring) / (6 * ring) + 0.11 for ring in range(1, 2 * rings + 1)]
    around = [gap * (1 + ring / 2) * np.exp(2j * np.pi * own) for ring, own in enumerate(turns)]
    shifts, spots = np.concatenate([[0], *around]), points @ [1, 1j]
    placed = np.full(len(points), np.nan, complex)
    for index, spot in enumerate(spots):
        for options in (spot + shifts[:19], spot + shifts[19:]):
            is_free = ~(np.abs(options[:, np.newaxis] - placed[:index]) < gap).any(axis=1)
            is_free &= (
                (np.minimum(options.real, options.imag) > gap / 2)
                & (options.real < size[0] - gap / 2)
                & (options.imag < size[1] - gap / 2)
            )
            if is_free.any():
                placed[index] = options[is_free.argmax()]
                break
    return np.column_stack([placed.real, np.where(np.isnan(placed), np.nan, placed.imag)])


def thinned(line: Array, step: float) -> Array:
    """Keep only the first of consecutive points in one square of a grid, and the line's end."""
    squares = np.floor(line / step)
    is_new = (squares[1:, 0] != squares[:-1, 0]) | (squares[1:, 1] != squares[:-1, 1])
    is_kept = np.ones(len(line), bool)
    is_kept[1:-1] = is_new[:-1] | np.isnan(line[2:, 0])
    return line.compress(is_kept, 0)
