import numpy as np
import pytest

from tsp_core.jit.randomness import new_stream
from tsp_core.operators.selection import SELECTIONS, feasibility_keys

KEYS = np.array([10.0, 40.0, 20.0, 30.0])


@pytest.mark.parametrize(
    ("method", "weights"),
    [
        ("roulette", [30.001, 0.001, 20.001, 10.001]),
        ("rank", [4, 1, 3, 2]),
        ("tournament", [4**3 - 3**3, 1, 3**3 - 2**3, 2**3 - 1]),
    ],
)
def test_parents_are_drawn_in_the_textbook_proportions(method, weights):
    counts = np.bincount(SELECTIONS[method].apply(KEYS, 100_000, 3, new_stream(1)), minlength=4)
    assert counts / 100_000 == pytest.approx(np.divide(weights, sum(weights)), abs=0.006)


def test_feasible_beats_infeasible_and_less_violation_beats_more():
    scores = np.array([[-9e9, 1e-9], [5, 0], [-1, 3], [2, 0], [0, np.inf]])
    assert list(np.argsort(feasibility_keys(scores))) == [3, 1, 0, 2, 4]
