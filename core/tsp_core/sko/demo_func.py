"""Provides textbook test functions, under the names that scikit-opt's examples import."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tsp_core.jit.decorators import Array


def function_for_TSP(
    num_points: int, seed: int | None = None
) -> tuple[int, Array, Array, Callable[[Array], float]]:
    """Return the count, points and distances of random cities, and a tour length function."""
    if seed is not None:
        np.random.seed(seed)
    points = np.random.rand(num_points, 2)
    distances = np.linalg.norm(points[:, np.newaxis] - points, axis=-1)
    return num_points, points, distances, lambda tour: distances[tour, np.roll(tour, -1)].sum()


def sphere(p: Any) -> float:
    """Return the sum of squares. Its minimum is 0, at the origin."""
    return np.square(p).sum()


def schaffer(p: Any) -> float:
    """Return Schaffer's second function of two variables. Its minimum is 0, at the origin."""
    x, y = p
    return 0.5 + (np.sin(x * x - y * y) ** 2 - 0.5) / (1 + 0.001 * (x * x + y * y)) ** 2


def shubert(p: Any) -> float:
    """Return Shubert's function. In two variables within ±10, it has 18 minima of -186.7309."""
    k = np.arange(1, 6)
    return (np.cos(np.outer(p, k + 1) + k) @ k).prod()


def griewank(p: Any) -> float:
    """Return Griewank's function. Its minimum is 0, at the origin."""
    return 1 + sphere(p) / 4000 - np.cos(p / np.sqrt(np.arange(1, len(p) + 1))).prod()


def rastrigrin(p: Any) -> float:
    """Return Rastrigin's function (in scikit-opt's spelling). Its minimum is 0, at the origin."""
    return sphere(p) + 10 * (1 - np.cos(2 * np.pi * np.asarray(p))).sum()


def rosenbrock(p: Any) -> float:
    """Return Rosenbrock's function. Its minimum is 0, where every variable is 1."""
    x = np.asarray(p)
    return 100 * sphere(x[1:] - x[:-1] ** 2) + sphere(1 - x[:-1])


def sixhumpcamel(p: Any) -> float:
    """Return the six-hump camel function. Its minimum is -1.0316, at ±(0.0898, -0.7126)."""
    x, y = p
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + 4 * (y**2 - 1) * y**2


def zakharov(p: Any) -> float:
    """Return Zakharov's function. Its minimum is 0, at the origin."""
    weighted = np.arange(1, len(p) + 1) @ np.asarray(p) / 2
    return sphere(p) + weighted**2 + weighted**4


def ackley(p: Any) -> float:
    """Return Ackley's second function. Its minimum is -200, at the origin."""
    return -200 * np.exp(-0.02 * np.sqrt(sphere(p)))


def cigar(p: Any) -> float:
    """Return the bent cigar function. Its minimum is 0, at the origin."""
    return p[0] ** 2 + 1e6 * sphere(p[1:])
