"""Generates synthetic sets of cities."""

import math

import numpy as np

from tsp_core.jit.decorators import Array

SIDE = 1000.0


def random_cities(count: int, rng: np.random.Generator) -> Array:
    return rng.random((count, 2)) * SIDE


def clustered_cities(count: int, rng: np.random.Generator) -> Array:
    clusters = max(2, round(math.sqrt(count) / 2), count // 100)
    centres = random_cities(clusters, rng)
    radius = SIDE / (8 * math.sqrt(clusters))
    return centres[rng.integers(clusters, size=count)] + rng.normal(0, radius, (count, 2))


def circle_cities(count: int, rng: np.random.Generator) -> Array:
    angles = rng.permutation(count) * (2 * math.pi / count)
    return SIDE / 2 * (1 + np.column_stack([np.cos(angles), np.sin(angles)]))


def grid_cities(count: int, rng: np.random.Generator) -> Array:
    width = math.ceil(math.sqrt(count))
    rows, columns = np.divmod(rng.permutation(count), width)
    return np.column_stack([columns, rows]) * float(max(1, SIDE // width))


GENERATORS = {
    "Random": random_cities,
    "Clusters": clustered_cities,
    "Circle": circle_cities,
    "Grid": grid_cities,
}
