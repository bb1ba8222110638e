"""Changes points a little, each variable in the way that suits its type."""

import numpy as np

from tsp_core.engine.variables import STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import bounced
from tsp_core.kinds.function.problem import FunctionProblem


def reordered(keys: Array, rng: np.random.Generator) -> Array:
    """Swap two items of each row, reverse a stretch, or move one item."""
    (count, size), slots = keys.shape, np.arange(keys.shape[1])
    first = rng.integers(size, size=(count, 1))
    second = (first + 1 + rng.integers(max(size - 1, 1), size=(count, 1))) % size
    move, low, high = (
        rng.integers(3, size=(count, 1)),
        np.minimum(first, second),
        np.maximum(first, second),
    )
    is_inside, is_end = (low <= slots) & (slots <= high), (slots == low) | (slots == high)
    shifted = np.where(slots == second, first, slots + np.sign(second - first))
    sources = np.where(move == 2, shifted, low + high - slots)
    return np.take_along_axis(
        keys, np.where(np.where(move == 0, is_end, is_inside), sources, slots), 1
    )


def neighbours(
    problem: FunctionProblem,
    points: Array,
    sizes: Array | float,
    share: float,
    rng: np.random.Generator,
) -> Array:
    """Change about a `share` of the variables of each point, and at least one.

    Numbers move by about `sizes`, as shares of their ranges.
    """
    space, spans, steps = problem.space, problem.spans, problem.box[STEP]
    is_changed = rng.random(points.shape) < share * np.where(
        space.is_nominal, min(1, 1.5 / max(1, share * space.is_nominal.sum())) / 2, 1
    )
    is_changed[np.arange(len(points)), rng.integers(points.shape[1], size=len(points))] = True
    jumps = sizes * spans * rng.standard_normal(points.shape)
    jumps += steps * np.sign(jumps) * (rng.random(points.shape) < 0.3)  # or rounding would undo it
    others = (points + 1 + np.floor(rng.random(points.shape) * spans)) % (spans + 1)
    changed = np.where(is_changed, np.where(space.is_nominal, others, points + jumps), points)
    for columns in space.orders:
        is_moved = is_changed[:, columns].any(axis=1, keepdims=True)
        changed[:, columns] = np.where(
            is_moved, reordered(points[:, columns], rng), points[:, columns]
        )
    return bounced(problem, changed)
