"""Optima that geometry or the literature gives, on inputs that need no data files."""

import math

import numpy as np
import pytest

import tsp_core

RNG = np.random.default_rng(7)


def test_points_on_a_circle_are_visited_around_it():
    angles = RNG.permutation(300) * 2 * np.pi / 300
    tour = tsp_core.solve(np.column_stack([np.cos(angles), np.sin(angles)]), seed=1)
    assert tour.length == pytest.approx(600 * math.sin(math.pi / 300))


@pytest.mark.parametrize(("side", "optimum"), [(12, 144), (11, 120 + math.sqrt(2))])
def test_a_grid_takes_a_diagonal_only_if_its_size_is_odd(side, optimum):
    points = RNG.permutation(np.argwhere(np.ones((side, side))))
    assert tsp_core.solve(points, seed=1).length == pytest.approx(optimum)


def test_a_cheap_one_way_loop_is_found_among_dear_legs():
    costs, loop = RNG.integers(2, 50, (80, 80)), RNG.permutation(80)
    costs[loop, np.roll(loop, 1)] = 1
    assert tsp_core.solve(costs, seed=1).length == 80


# These are g06, g08, g11 and g24 of CEC 2006 (Liang and others), with their published optima.
@pytest.mark.parametrize(
    ("objective", "bounds", "constraints", "optimum"),
    [
        (
            "(x-10)^3 + (y-20)^3",
            [(13, 100), (0, 100)],
            ["(x-5)^2 + (y-5)^2 >= 100", "(x-6)^2 + (y-5)^2 <= 82.81"],
            -6961.81387558,
        ),
        (
            "-sin(2*pi*x)^3 * sin(2*pi*y) / (x^3 * (x+y))",
            [(0, 10), (0, 10)],
            ["x^2 - y + 1 <= 0", "1 - x + (y-4)^2 <= 0"],
            -0.09582504,
        ),
        ("x^2 + (y-1)^2", [(-1, 1), (-1, 1)], ["y = x^2"], 0.75),
        (
            "-x - y",
            [(0, 3), (0, 4)],
            ["y <= 2*x^4 - 8*x^3 + 8*x^2 + 2", "y <= 4*x^4 - 32*x^3 + 88*x^2 - 96*x + 36"],
            -5.50801327,
        ),
    ],
)
def test_cases_of_cec_2006(objective, bounds, constraints, optimum):
    best = tsp_core.minimize(objective, bounds, inequalities=constraints, seed=1)
    assert best.feasible and best.value == pytest.approx(optimum, rel=1e-6)


# These are the cores of bbob's f3, f8, f10 and f12 (Hansen and others, 2009), whose least is 0.
@pytest.mark.parametrize(
    ("function", "is_rotated"),
    [
        (lambda z: np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z)), False),
        (lambda z: np.sum(100 * ((z[:-1] + 1) ** 2 - z[1:] - 1) ** 2 + z[:-1] ** 2), False),
        (lambda z: np.logspace(0, 6, len(z)) @ z**2, True),
        (lambda z: z[0] ** 2 + 1e6 * np.sum(z[1:] ** 2), True),
    ],
)
def test_shifted_and_rotated_cases_of_bbob(function, is_rotated):
    rng = np.random.default_rng(3)
    shift, rotation = rng.uniform(-4, 4, 5), np.linalg.qr(rng.normal(size=(5, 5)))[0]
    turn = rotation if is_rotated else np.eye(5)
    limits = {"evaluations": 50_000, "target": 1e-8, "seed": 1}
    best = tsp_core.minimize(lambda x: function(turn @ (x - shift)), [(-5, 5)] * 5, **limits)
    assert best.value <= 1e-8
