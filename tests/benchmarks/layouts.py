"""Generates the kinds of city layout that are hard for us, with whole coordinates."""

import numpy as np


def uniform(size, rng):
    return rng.random((size, 2)) * 20_000


def country(size, rng):
    """Towns thin out with the distance from some centres, and follow some roads between them."""
    centres = uniform(max(4, size // 60), rng)
    own, other = centres[rng.integers(len(centres), size=(2, size))]
    along = rng.random((size, 1)) * (rng.random((size, 1)) < 0.3)
    spread = rng.lognormal(6.8, 0.7, (size, 1)) * np.where(along, 0.15, 1)
    return (own + along * (other - own) + rng.normal(0, spread, (size, 2))) / 4


def clusters(size, rng):
    """Tight clusters of very different sizes lie within larger groups, with long gaps between."""
    groups = uniform(5, rng)
    centres = groups[rng.integers(5, size=size // 25)] + rng.normal(0, 1300, (size // 25, 2))
    odds = rng.pareto(1.3, len(centres)) + 0.2
    own = rng.choice(len(centres), size, p=odds / odds.sum())
    radii = 12 * np.sqrt(np.bincount(own)[own, np.newaxis])
    return (centres[own] + rng.normal(0, radii, (size, 2))) / 2


def chip(size, rng):
    """Pins stand in rows and columns of a small grid, so that rounded legs are often equal."""
    side, pins = int(4.6 * size**0.5), {}
    while len(pins) < size:
        corner, count = rng.integers(side, size=2), rng.choice([1, 1, 1, 2, 3, 4, 6, 8, 12, 16])
        step = rng.choice([1, 2, 2, 3]) * np.roll([0, 1], rng.random() < 0.25)
        for twin in range(rng.choice([1, 1, 2])):
            row = corner + twin * rng.choice([1, 3]) * step[::-1] + np.outer(range(count), step)
            pins |= dict.fromkeys(map(tuple, row))
    return np.array(list(pins)[:size])


def grid(size, rng):
    """A third of the points are missing, as on a circuit board."""
    width = int(np.ceil((1.5 * size) ** 0.5))
    return np.column_stack(np.divmod(rng.permutation(width**2)[:size], width)) * 100


def layout(name):
    """Make the points for a name such as chip-700-1, whose last number is the seed."""
    kind, size, seed = name.split("-")
    return (
        globals()[kind](int(size), np.random.default_rng([int(size), int(seed)]))
        .round()
        .astype(float)
    )
