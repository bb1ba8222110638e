"""Crosses and mutates real genes (Deb and Agrawal, 1995).

The caller must then `snap` the children to their bounds and steps.
"""

import numpy as np

from tsp_core.engine.formulas.elementary import exponentials, logarithms
from tsp_core.engine.variables import HIGH, LOW, STEP
from tsp_core.jit.decorators import Array, kernel
from tsp_core.jit.randomness import below, uniform
from tsp_core.operators.bits import gap_to_next


def simulated_binary(genes: Array, rate: float, closeness: float, stream: Array) -> None:
    """Apply SBX: in half of the variables, a pair's values move apart or together and may swap."""
    _simulated_binary(
        genes, rate, closeness, stream, np.empty((2, len(genes) // 2 * genes.shape[1]))
    )


@kernel
def _simulated_binary(
    genes: Array, rate: float, closeness: float, stream: Array, scratch: Array
) -> None:
    spreads, size = scratch[0], genes.shape[1]
    for i in range(len(spreads)):
        spreads[i] = 1.0 - uniform(stream)
    logarithms(spreads, scratch[1])
    for i in range(len(spreads)):
        scratch[1, i] *= (2 * below(stream, 2) - 1) / (closeness + 1.0)
    exponentials(scratch[1], spreads)
    for pair in range(len(genes) // 2):
        if uniform(stream) >= rate:
            continue
        first, second = genes[2 * pair], genes[2 * pair + 1]
        for variable in range(size):
            coins = below(stream, 4)
            spread = spreads[pair * size + variable] * ((coins & 2) - 1)
            is_crossed = (coins & 1) | (size == 1)
            shift = is_crossed * (spread - 1.0) * (first[variable] - second[variable]) / 2
            first[variable] += shift
            second[variable] -= shift


@kernel
def polynomial_mutation(
    genes: Array, box: Array, chance: float, closeness: float, stream: Array
) -> None:
    """Nudge each gene with the given chance: usually a little, but always by at least one step."""
    log_of_failure = np.log1p(-chance)
    variable = gap_to_next(stream, log_of_failure) if chance > 0 else genes.size
    for row in genes:
        while variable < len(row):
            share = 1.0 - uniform(stream) ** (1.0 / (closeness + 1.0))
            jump = max(share * (box[HIGH, variable] - box[LOW, variable]), box[STEP, variable])
            row[variable] += jump if below(stream, 2) else -jump
            variable += 1 + gap_to_next(stream, log_of_failure)
        variable -= len(row)
