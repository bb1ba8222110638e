"""Variables, arguments and objectives meet by their names."""

import pytest

import tsp_core
from tsp_core.kinds.function.script import Script

QUICK = {"seed": 1, "evaluations": 2000}
MODEL = "def cost(w, h):\n    print(w)\n    return (w - 1)**2 + (h - 20)**2"


def cost(w, h):
    return (w - 1) ** 2 + (h - 20) ** 2


@pytest.mark.parametrize("in_a_file", [False, True])
def test_arguments_get_the_variables_of_their_names(write, in_a_file):
    function = Script(write(MODEL, "model.py"), "cost") if in_a_file else cost
    best = tsp_core.minimize(function, {"h": (0, 30), "w": (0, 30)}, **QUICK)
    assert best.as_dict()["x"] == pytest.approx({"w": 1, "h": 20}, abs=1e-4)


def test_listed_bounds_follow_the_arguments():
    best = tsp_core.minimize(cost, [(2, 3), (0, 30)], inequalities="w + h <= 12", **QUICK)
    assert best.names == ["w", "h"] and best.x == pytest.approx([2, 10], abs=1e-4)


def test_names_that_match_only_partly_and_out_of_place_are_refused():
    with pytest.raises(tsp_core.InputError, match="takes w, h, but the variables are h, width"):
        tsp_core.minimize(cost, {"h": (0, 30), "width": (0, 30)}, **QUICK)


def test_a_constraint_may_use_the_name_of_an_objective():
    best = tsp_core.minimize("mass = d^2", [(0, 9)], inequalities="mass >= 4", **QUICK)
    assert best.names == ["d"] and best.value == pytest.approx(4)
    named = tsp_core.minimize("y = x", {"x": (0, 9), "y": (0, 2)}, equalities="x + y = 5", **QUICK)
    assert named.value == pytest.approx(3), "with bounds of its own, y is a variable"


def test_a_python_file_can_be_compared(write):
    script = Script(write(MODEL, "model.py"), "cost")
    found = tsp_core.compare(script, ["de"], bounds=[(0, 30)] * 2, runs=2, evaluations=60)
    assert [run.error for run in found.runs] == [None, None]
