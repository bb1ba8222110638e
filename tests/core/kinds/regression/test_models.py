import numpy as np
import pytest
from scipy.optimize import curve_fit

import tsp_core
from tsp_core.kinds.regression.gallery import FIT_EXAMPLES

RATES = FIT_EXAMPLES["Reaction rates"]()
X = np.linspace(0.5, 20, 80)


def test_constants_and_standard_errors_equal_scipys():
    found = tsp_core.fit(RATES.inputs, RATES.target, inputs=["T"], model="a*exp(-b/T)", seed=1)
    constants, covariance = curve_fit(
        lambda t, a, b: a * np.exp(-b / t),
        RATES.inputs[:, 0],
        RATES.target,
        (3e7, 6200),
        RATES.target,
    )
    assert list(found.constants.values()) == pytest.approx(constants, rel=1e-5)
    assert list(found.standard_errors.values()) == pytest.approx(
        np.diag(covariance) ** 0.5, rel=1e-3
    )
    assert "taken as relative" in found.read and found.relative_error == pytest.approx(
        0.02, rel=0.3
    )


@pytest.mark.parametrize("seed", range(3))
def test_an_arrhenius_law_evolves_without_an_offset(seed):
    found = tsp_core.fit(RATES.inputs, RATES.target, error="relative", algorithm="gp", seed=seed)
    beyond = np.array([150.0, 250, 600])
    assert found.predict(beyond) == pytest.approx(3e7 * np.exp(-6200 / beyond), rel=0.2)


@pytest.mark.parametrize(
    ("model", "values"),
    [
        ("a*sin(w*x + p) + c", 2 * np.sin(3.7 * X + 1) + 5),
        ("y = h*exp(-(x - m)^2/s^2) + c", 4e3 * np.exp(-((X - 13) ** 2) / 2) - 7),
        ("a*exp(-x/s) + b*exp(-x/t)", 5 * np.exp(-X / 0.8) + np.exp(-X / 9)),
        ("v*x^n/(k^n + x^n)", 3 * X**2.5 / (6**2.5 + X**2.5)),
        ("a + b*x + c*x^2 + d*x^3 + e*x^4", 1 - X + X**4 / 999),
        ("if(x < k, a, a - b*(x - k))", np.minimum(3, 3 - 2 * (X - 7.1))),
    ],
)
def test_a_model_is_fitted_globally_and_printed_truly(model, values):
    found, names = tsp_core.fit(X, values, model=model, seed=1), {}
    exec(found.chosen.python, names)
    assert found.rmse < 1e-6 * values.std() and found.chosen.latex
    assert [names["predict"](x) for x in X] == pytest.approx(values, abs=1e-5 * values.std())


def test_what_the_data_cannot_settle_is_said():
    found = tsp_core.fit(X, 6 * X + np.sin(X), model="a*b*x + c", seed=1)
    assert found.standard_errors["a"] == np.inf > found.standard_errors["c"]
    assert found.as_dict()["standard_errors"]["b"] is None
    for options, message in (
        ({"model": "a*t"}, "none of the inputs: x"),
        ({"error": "relative"}, "is 0"),
    ):
        with pytest.raises(tsp_core.InputError, match=message):
            tsp_core.fit(X, X - 0.5, **options)


def test_the_power_operator():
    found = tsp_core.fit(X, 2 * X**1.37, functions=["*", "^"], algorithm="gp", seed=1)
    assert found.formula == "2*x**1.37"


@pytest.mark.parametrize("model", ["log(y) = a + b/x", "SQRT (y) = a*x", "x = a + b*x"])
def test_a_left_side_that_is_not_the_prediction_is_refused(model):
    with pytest.raises(tsp_core.InputError, match="=|is an input"):
        tsp_core.fit(X, X**2, model=model)
    assert tsp_core.fit(X, 3 * X, model="f(x) = a*x").constants == pytest.approx({"a": 3})
