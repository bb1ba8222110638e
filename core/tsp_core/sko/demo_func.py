"""Textbook test functions, under the names that scikit-opt's examples import."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array


def function_for_TSP(
    num_points: int, seed: int | None = None
) -> tuple[int, Array, Array, Callable[[Array], float]]:
    """Make random cities. Returns their number, points and distances, and a tour's length."""
    if seed is not None:
        np.random.seed(seed)
    points = np.random.rand(num_points, 2)
    distances = np.linalg.norm(points[:, np.newaxis] - points, axis=-1)
    return num_points, points, distances, lambda tour: distances[tour, np.roll(tour, -1)].sum()


def sphere(p: Any) -> float:
    """The lowest value is 0, at the origin."""
    return np.square(p).sum()


def schaffer(p: Any) -> float:
    """Schaffer's second function of two variables. The lowest value is 0, at the origin."""
    x, y = p
    return 0.5 + (np.sin(x * x - y * y) ** 2 - 0.5) / (1 + 0.001 * (x * x + y * y)) ** 2


def shubert(p: Any) -> float:
    """In two variables within ±10, the lowest value is -186.7309, at 18 points."""
    k = np.arange(1, 6)
    return (np.cos(np.outer(p, k + 1) + k) @ k).prod()


def griewank(p: Any) -> float:
    """The lowest value is 0, at the origin."""
    return 1 + sphere(p) / 4000 - np.cos(p / np.sqrt(np.arange(1, len(p) + 1))).prod()


def rastrigrin(p: Any) -> float:
    """Rastrigin's function, in scikit-opt's spelling. The lowest value is 0, at the origin."""
    return sphere(p) + 10 * (1 - np.cos(2 * np.pi * np.asarray(p))).sum()


def rosenbrock(p: Any) -> float:
    """The lowest value is 0, where every variable is 1."""
    x = np.asarray(p)
    return 100 * sphere(x[1:] - x[:-1] ** 2) + sphere(1 - x[:-1])


def sixhumpcamel(p: Any) -> float:
    """The lowest value is -1.0316, at (0.0898, -0.7126) and at its opposite."""
    x, y = p
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + 4 * (y**2 - 1) * y**2


def zakharov(p: Any) -> float:
    """The lowest value is 0, at the origin."""
    weighted = np.arange(1, len(p) + 1) @ np.asarray(p) / 2
    return sphere(p) + weighted**2 + weighted**4


def ackley(p: Any) -> float:
    """Ackley's second function. The lowest value is -200, at the origin."""
    return -200 * np.exp(-0.02 * np.sqrt(sphere(p)))


def cigar(p: Any) -> float:
    """The lowest value is 0, at the origin."""
    return p[0] ** 2 + 1e6 * sphere(p[1:])
