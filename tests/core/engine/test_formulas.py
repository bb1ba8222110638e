import math
import random

import numpy as np
import pytest

from tests.core.kinds.tour.formats.test_hostile_input import ROUNDS, damaged
from tsp_core import InputError
from tsp_core.engine.formulas.operations import OPERATIONS, ROUNDED_DIFFERENCE
from tsp_core.engine.formulas.syntax import FormulaError
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.function.problem import OUTPUTS


def values_of(formula, points):
    points = np.array(points, float, ndmin=2)
    return load_function(formula, [(-1, 1)] * points.shape[1]).score(points)[:, OUTPUTS]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("x^2 + y**2", 13),
        ("-x^2 + y", -1),
        ("x^y^2", 512),
        ("x^-1 - y - 1", -3.5),
        ("x^2y + e^(-2x) + e^-2*x", 12 + math.exp(-4) + 2 * math.exp(-2)),
        ("e^-x sin(y)", math.exp(-2) * math.sin(3)),
        ("2x + 3 x y + 2(x)(y)", 34),
        ("x(y + 1)/2", 4),
        ("f(x, y) = x² − y³ ÷ 9 × π", 4 - 3 * math.pi),
        ("np.sin(pi/x) + ln(e) + Sqrt(y*3)", 5),
        ("|x - y| + 2|x| + √(y + 1)", 7),
        ("max(x, y, 1e1) + min(x, y) + 7 % y", 13),
        ("x2 - x1", 1),
        ("x[0]*10 + x[1]", 23),
        ("sum(x[i]^2)/n", 6.5),
        ("sum(i*x[i], i=1..n) + prod(x[k], k, 1, 2)", 14),
        ("sum(x[i] for i in range(1, 3))", 5),
        ("sum(x[i+1] - x[i])", 1),
        ("sum(sum(x[j], j=1..i)^2, i=1..n)", 29),
    ],
)
def test_formulas_mean_what_people_mean(formula, value):
    assert values_of(formula, [2, 3])[0] == pytest.approx(value)


@pytest.mark.parametrize(
    "name", [name for name in OPERATIONS if name not in ("neg", ROUNDED_DIFFERENCE)]
)
def test_each_operation_agrees_with_numpy(name):
    rng, operation = np.random.default_rng(0), OPERATIONS[name]
    odd = [0, 1, -1, 3, 0.5, 1e-310, 709.7, 710, -745, 1e22, np.inf, -np.inf, np.nan, math.pi]
    numbers = np.append(odd, rng.standard_normal(3000) * 10.0 ** rng.integers(-8, 9, 3000))
    points = np.column_stack([numbers, rng.permutation(numbers)])[:, : operation.arity]
    formula = (
        f"x {name} y" if not name[0].isalpha() else f"{name}({', '.join('xy'[: operation.arity])})"
    )
    with np.errstate(all="ignore"):
        expected = operation.function(*points.T)
    formula = {"<": "(x < y)", "=": "(x = y)", "only if": "if(x, y, 0)"}.get(name, formula)
    np.testing.assert_allclose(values_of(formula, points), expected, rtol=2e-15, atol=1e-320)


@pytest.mark.parametrize(
    ("formula", "position", "cause"),
    [
        ("x + * 2", 4, "number or a variable"),
        ("(x + 1", 6, '")" is missing'),
        ("1 + sine(x)", 4, 'no function "sine"'),
        ("sin x", 0, "needs brackets"),
        ("1/2x", 3, "above or below"),
        ("e^-2x", 4, "may or may not belong to the power"),
        ("e^2x", 3, "may or may not belong to the power"),
        ("10^-3 x", 6, "may or may not belong to the power"),
        ("√2x", 2, "may or may not belong to the power or root"),
        ("x + 1,5", 5, "decimals with a point"),
        ("x[1.5]", 2, "whole number"),
        ("__import__('os')", 0, "no function"),
        ("x.real", 1, "makes no sense"),
        ("(" * 500 + "x", 100, "levels of nesting"),
        ("x" + "+1" * 20_000, 20_000, "characters"),
        ("sum(x, i=1..10^8)", 0, "steps"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_have_a_position(formula, position, cause):
    with pytest.raises(FormulaError) as caught:
        values_of(formula, [1])
    assert caught.value.position == position and cause in caught.value.cause


def test_a_long_flat_formula_is_fine():
    assert values_of("x" + "+x" * 5000, [2])[0] == 10_002


def test_random_damage_gives_a_value_or_a_clear_error():
    rng, refused = random.Random(0), 0
    splinters = [*"()[],.^*|-=<²√ xyin0", "sum(", "..", "1e999", "for", "max(", "x[i]"]
    for _ in range(5 * ROUNDS):
        try:
            values_of(
                damaged("sum(x[i]^2 - cos(2 pi x[i+1]), i=1..n-1) + |x1|/3", rng, splinters), [1, 2]
            )
        except InputError:
            refused += 1
    assert 0 < refused < 5 * ROUNDS
