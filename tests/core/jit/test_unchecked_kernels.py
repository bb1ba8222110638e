"""Kernels check no index. These runs do: as plain Python, and compiled with bounds checking."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

PROGRAM = """
import json, sys
import numpy as np
import tsp_core
from tsp_core.engine.registry import find_kind
from tsp_core.kinds.tour.algorithms.bound.ascent import lower_bounds

np.seterr(all="ignore")
rng, found = np.random.default_rng(1), {}
points, matrix = rng.integers(0, 99, (15, 2)), rng.integers(1, 99, (14, 14))
usual = {"generations": 3, "seed": 1, "threads": 1}
FEW = {"population": 8, "tries": 2, "kicks": 20}

def small(kind, name):
    specs = tsp_core.engine.registry.find_algorithm(kind, name).settings_type.specs()
    return {key: value for key, value in FEW.items() if key in specs}

for name in find_kind("route").algorithms:
    for label, source, more in (
        ("points", points, {}),
        ("path", points, {"start": 1, "end": 2, "locked": [(3, 4)]}),
        ("matrix", matrix, {}),
    ):
        if name != "auto" or label == "points":
            settings = small("route", name)
            tour = tsp_core.solve(source, algorithm=name, settings=settings, **more, **usual)
            found[f"{name} {label}"] = tour.length
for name in ("ga", "de", "es", "ep"):
    bounds, settings = [(-2, 2), (0, 5, 1)], small("function", name)
    best = tsp_core.minimize("x^2 + sin(y)", bounds, algorithm=name, settings=settings, **usual)
    found["function " + name] = best.value
found["front"] = len(tsp_core.minimize(["x^2", "(x-1)^2"], [(-2, 2)], **usual).x)
x = np.arange(1.0, 9)
tsp_core.fit(x, x * x + x, algorithm="gp", settings={"population": 12}, **usual)
print(json.dumps(found))
"""


def results(**variables):
    command, environment = [sys.executable, "-c", PROGRAM], os.environ | variables
    return json.loads(subprocess.check_output(command, env=environment, cwd=ROOT))


@pytest.mark.timeout(400)
@pytest.mark.parametrize("switch", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
def test_no_index_is_out_of_bounds_and_the_results_are_the_same(switch):
    assert results(**{switch: "1"}) == pytest.approx(results())
