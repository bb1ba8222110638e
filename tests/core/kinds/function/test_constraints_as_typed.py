"""A result that is called feasible meets the constraints as they were typed."""

import numpy as np
import pytest
import scipy.optimize

import tsp_core
from tsp_core import InputError, minimize

BEAM = [(0.001, 0.05)] * 2


def test_strict_inequalities_exclude_their_limit():
    assert minimize("x", [(0, 10, 1)], inequalities="x < 5", maximize=True).value == 4
    assert minimize("x", [(0, 10, 1)], inequalities="7 > x > 2").value == 3
    tenths = minimize(
        "x + y", [(0.1, 0.1, 0.1), (0, 1, 0.1)], inequalities="x + y < 0.8", maximize=True
    )
    assert tenths.x[1] == 0.6  # although 0.1 + 0.7 < 0.8 in floating point
    sliding = minimize("x", [(0, 10)], inequalities="x < 5", maximize=True, seed=1)
    assert sliding.feasible and 4.9999 < float(f"{sliding.value:.10g}") < 5
    assert not minimize("x", [(5, 10)], inequalities="x < 5", seed=1).feasible


@pytest.mark.parametrize(
    "equality", ["x*y^3/12 = 5e-9", "x*y^3/12 - 5e-9", lambda p: p[0] * p[1] ** 3 / 12 - 5e-9]
)
def test_a_tiny_equality_holds_to_its_own_scale(equality):
    best = minimize("x*y", BEAM, equalities=[equality], seed=1)
    assert best.feasible and best.x[0] * best.x[1] ** 3 / 12 == pytest.approx(5e-9, rel=1e-6, abs=0)
    assert best.x[0] == pytest.approx(0.001)


def test_a_given_tolerance_stays_absolute():
    best = minimize("x*y", BEAM, equalities="x*y^3/12 = 5e-9", equality_tolerance=1e-8, seed=1)
    assert best.feasible and best.x == pytest.approx([0.001, 0.001])


def test_huge_and_tiny_constraints_side_by_side():
    best = minimize(
        "x + y + z",
        [(1, 1e9), (1, 1e9), (0, 1e-6)],
        equalities=["x*y = 3e15", "z^2 = 1e-14"],
        seed=1,
    )
    x, y, z = best.x
    assert best.feasible and (x * y / 3e15, z / 1e-7) == pytest.approx((1, 1), rel=1e-6)
    assert x == pytest.approx(3e15**0.5, rel=1e-3)
    stepped = minimize("x", [(0, 20, 1)], inequalities="1e-15 x <= 5e-15", maximize=True)
    assert stepped.value == 5


def test_a_condition_that_answers_true_is_met():
    best = minimize("x + y", [(0, 2)] * 2, inequalities=[lambda x: x[0] + x[1] >= 1], seed=1)
    assert best.feasible and 1 <= best.value < 1.001


@pytest.mark.parametrize("reach", [1e9, 1e15, 1e30])
def test_very_wide_bounds(reach):
    assert minimize("(x-3)^2 + (y+2)^2", [(-reach, reach)] * 2, seed=1).value < 1e-12
    best = minimize("x^2 + y^2", [(-reach, reach)] * 2, inequalities="x + y >= 2", seed=1)
    assert best.feasible and best.value == pytest.approx(2)


def test_a_list_of_values_is_not_taken_for_bounds():
    with pytest.raises(InputError, match="step of batch, 128, exceeds its range"):
        minimize(lambda batch: batch, {"batch": [16, 64, 128]})


def test_whole_numbers_arrive_as_int():
    sizes, seen = [7, 3, 9, 5], set()
    assert minimize(lambda k: sizes[k], [(0, 3, 1)]).value == 3
    assert minimize(lambda k: sizes[k], {"k": (0, 3, 1)}).value == 3
    assert minimize(lambda x: sizes[x[0]] + x[1], [(0, 3, 1), (0, 1)], seed=1).value == 3
    assert minimize(lambda x: (x[0] - 2) ** 2, [(0, 3, 1)]).x == [2]
    minimize(
        lambda k, r: seen.add((type(k), isinstance(r, float))) or r,
        [(0, 3, 1), (0, 1)],
        evaluations=9,
    )
    assert seen == {(int, True)}


def test_what_people_pass_works_or_is_explained():
    best = minimize(lambda x: x @ x, scipy.optimize.Bounds([1, -2], [3, 2]), seed=1)
    assert best.x == pytest.approx([1, 0], abs=1e-6)
    with pytest.raises(InputError, match="given by name"):
        tsp_core.compare(np.eye(9, 2), ["eax", len])
    for call in (tsp_core.solve, tsp_core.fit, minimize, tsp_core.compare):
        with pytest.raises(InputError, match='no keyword "sead". Did you mean "seed"'):
            call(np.eye(9, 2), *[["eax"]] * (call is not tsp_core.solve), sead=1)
