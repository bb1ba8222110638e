import re

import numpy as np
import pytest

import tsp_core

RNG = np.random.default_rng(0)
INPUTS = RNG.uniform(0.5, 3, (60, 2))
NUMPY = {name: getattr(np, name) for name in ("sin", "cos", "exp", "log", "sqrt", "abs", "tanh")}


def test_exact_laws_are_recovered_and_simplified():
    x = np.linspace(-1, 1, 20)
    assert tsp_core.fit(x, x**3 + x**2 + x, seed=1).formula == "x**3 + x**2 + x"
    found = tsp_core.fit(INPUTS, 2.5 * np.sin(1.7 * INPUTS[:, 0]) + 4, inputs=["t", "u"], seed=1)
    assert (found.formula, found.stopped) == ("2.5*sin(1.7*t) + 4", "optimal")


@pytest.mark.parametrize("seed", range(4))
def test_every_printed_formula_gives_its_reported_error(seed, tmp_path):
    values = np.sqrt(INPUTS[:, 0]) / INPUTS[:, 1] * 10.0 ** (6 * seed - 9) * RNG.normal(1, 0.2, 60)
    found = tsp_core.fit(INPUTS, values, seed=seed, generations=40, settings={"parsimony": 0})
    for formula in found.front:
        errors = eval(formula.text, NUMPY | {"x1": INPUTS[:, 0], "x2": INPUTS[:, 1]}) - values
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(formula.rmse, rel=1e-6)
        assert formula.size <= 30 and formula.held_out_rmse != formula.rmse
    found.save(tmp_path / "law.py")
    exec((tmp_path / "law.py").read_text(), module := {})
    assert module["predict"](*INPUTS.T) == pytest.approx(found.predict(INPUTS))


def test_only_allowed_functions_appear():
    found = tsp_core.fit(INPUTS, np.sin(INPUTS[:, 0]), functions=["+", "*"], seed=1, generations=20)
    assert set(found.formula) <= set("x12+-*.e 0123456789()")


def test_a_messy_table_gives_a_defined_result(write):
    rows = "".join(f"item {n},7,{n - 3},{(n - 3) ** 2}\n" for n in range(12))
    found = tsp_core.fit(
        write(f"label,batch,e,area\n{rows}late,7,,5\nlater,7,2,n/a\n"), "area", seed=1
    )
    assert found.formula == "e_**2" and found.rmse < 1e-9
    for part in ('text: "label"', 'only: "batch"', "2, the first at line 14", 'e_ is "e"'):
        assert part in " ".join(found.notes)
    assert tsp_core.fit([1, 2, 3], [5, 5, 5]).formula == "5"


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("a,b\n1,2\n2,3\n3,x\n4,4", "b", 'Line 4, column "b": "x"'),
        ("a,b,c\n1,2,u\n2,3,v", "c", "does not hold numbers"),
        ("a,b\n1,2\n1,3", "b", "no varying column"),
        ("a,b\n1,2\n2,3", "z", 'no column "z"'),
        ("a,b\n1,2\n2,1e300", "b", "within"),
    ],
)
def test_unusable_tables_are_explained(write, text, column, message):
    with pytest.raises(tsp_core.InputError, match=message):
        tsp_core.fit(write(text), column)


@pytest.mark.parametrize("seed", range(6))
def test_constants_of_an_exponential_law_are_rounded(seed):
    x = np.linspace(280, 330, 25) if seed % 2 else np.linspace(0, 5, 25)
    noise = np.random.default_rng(seed).normal(1, 0.01 * (seed > 3), 25)
    found = tsp_core.fit(x, 2.5e-13 * np.exp(0.1 * x) * noise, seed=seed, generations=60)
    digits = [each.replace(".", "").strip("0") for each in re.findall(r"\d+\.\d+", found.formula)]
    assert max(map(len, digits), default=0) <= 8, found.formula


def test_latex_keeps_names_apart():
    product = INPUTS[:, 0] * INPUTS[:, 1]
    long = tsp_core.fit(INPUTS, product, inputs=["mass", "speed"], seed=1).chosen.latex
    assert long == r"\mathrm{mass} \cdot \mathrm{speed}"
    alike = tsp_core.fit(INPUTS, product, inputs=["x1", "x_1"], seed=1).chosen.latex
    assert set(alike.split(r" \cdot ")) == {"x_{1}", r"\mathrm{x\_1}"}
