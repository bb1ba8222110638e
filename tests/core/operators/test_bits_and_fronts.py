import itertools

import numpy as np
import pytest

from tsp_core.engine.variables import Variable, box_of
from tsp_core.jit.randomness import new_stream
from tsp_core.operators import bits
from tsp_core.operators import survival as pareto

BOX = box_of(
    [Variable("a", 0, 8, 1), Variable("b", 3, 3), Variable("c", -1, 1), Variable("d", 0, 1, 0.1)]
)


def coding(is_gray=True):
    return bits.BitCoding(BOX, bits.bit_widths(BOX, 6), is_gray)


@pytest.mark.parametrize("is_gray", [True, False])
def test_every_value_has_a_code_and_every_code_a_value(is_gray):
    own = coding(is_gray)
    points = own.decode(own.pack(np.random.default_rng(0).integers(2, size=(3000, own.length))))
    assert set(points[:, 0]) == set(range(9)) and set(points[:, 1]) == {3}
    assert set(points[:, 3]) == {k / 10 for k in range(11)}
    assert (points[:, 2].min(), points[:, 2].max()) == (-1, 1)
    assert np.array_equal(own.decode(own.encode(points)), points)


def test_neighbours_differ_in_one_bit_of_gray_code():
    points = np.column_stack([np.zeros(64), np.full(64, 3), np.linspace(-1, 1, 64), np.zeros(64)])
    assert set(np.abs(np.diff(coding().unpack(coding().encode(points)), axis=0)).sum(axis=1)) == {1}


@pytest.mark.parametrize(("method", "most_cuts"), [(bits.ONE_POINT, 1), (bits.TWO_POINT, 2)])
def test_crossover_exchanges_one_stretch(method, most_cuts):
    own = coding()
    genes = own.pack(np.tile([[0], [1]], (200, own.length)))
    own.cross(genes, 1.0, new_stream(1), method=method)
    children = own.unpack(genes)
    assert (children[::2] + children[1::2] == 1).all()
    assert np.abs(np.diff(children, axis=1)).sum(axis=1).max() == most_cuts


def test_each_bit_flips_at_the_given_rate():
    genes = np.zeros((20_000, 4), np.int64)
    coding().flip(genes, 0.1, new_stream(2))
    assert coding().unpack(genes).mean(axis=0) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_fronts_equal_those_of_naive_peeling(objectives):
    values = (
        np.random.default_rng(objectives).permutation(
            np.unique(np.random.default_rng(1).integers(9, size=(150, objectives)), axis=0)
        )
        * 1.0
    )
    left, expected = set(range(len(values))), np.empty(len(values), int)
    for rank in range(60):
        front = [a for a in left if not any((values[b] <= values[a]).all() for b in left - {a})]
        expected[front] = rank
        left -= set(front)
    assert np.array_equal(pareto.front_ranks(values, np.zeros(len(values))), expected)


@pytest.mark.parametrize("objectives", [2, 3, 4])
def test_hypervolume_equals_a_count_of_cells(objectives):
    values = np.random.default_rng(0).integers(6, size=(12, objectives)) * 1.0
    cells = np.array(list(itertools.product(range(6), repeat=objectives)))
    covered = (values[:, None] <= cells).all(axis=2).any(axis=0).sum()
    assert pareto.hypervolume(values, np.full(objectives, 6.0)) == pytest.approx(
        covered, rel=0.05 * (objectives > 3)
    )
