"""Genetic programming beside Operon, and the Nguyen problems. Parts: speed, nguyen."""

import numpy as np

import tsp_core
from tests.benchmarks.common import header, row, timed

NGUYEN = [
    (lambda x: x**3 + x**2 + x, -1, 1),
    (lambda x: x**4 + x**3 + x**2 + x, -1, 1),
    (lambda x: x**5 + x**4 + x**3 + x**2 + x, -1, 1),
    (lambda x: x**6 + x**5 + x**4 + x**3 + x**2 + x, -1, 1),
    (lambda x: np.sin(x**2) * np.cos(x) - 1, -1, 1),
    (lambda x: np.sin(x) + np.sin(x + x**2), -1, 1),
    (lambda x: np.log(x + 1) + np.log(x**2 + 1), 0, 2),
    (lambda x: np.sqrt(x), 0, 4),
    (lambda x, y: np.sin(x) + np.sin(y**2), 0, 1),
    (lambda x, y: 2 * np.sin(x) * np.cos(y), 0, 1),
]


def speed(generations=200):
    from pyoperon.sklearn import SymbolicRegressor

    rng = np.random.default_rng(0)
    inputs = rng.uniform(0.1, 3, (200, 2))
    values = (
        np.sin(inputs[:, 0] ** 2) * inputs[:, 1]
        + np.log(inputs.sum(axis=1))
        + rng.normal(0, 0.1, 200)
    )
    operon = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,cos,exp,log,sqrt,constant,variable",
        population_size=1000,
        generations=generations,
        max_length=30,
        max_evaluations=10**9,
        optimizer_iterations=0,
        n_threads=1,
    )
    theirs = generations / min(timed(operon.fit, inputs, values)[0] for _ in range(2))
    header("Population 1000, 200 rows, size 30, one thread", "gp", "Operon", "Ratio")
    for tuning in (False, True):
        options = {"algorithm": "gp", "generations": generations, "settings": {"tuning": tuning}}
        ours = generations / np.median(
            [timed(tsp_core.fit, inputs, values, seed=s, **options)[0] for s in range(5)]
        )
        row(
            f"Generations per second, {'with' if tuning else 'without'} tuning",
            ours,
            theirs,
            ours / theirs,
        )


def nguyen(seeds=5):
    """Recovered means equal to the law, to 1e-6, on new points in a wider range."""
    header("Nguyen, 20 rows (100 for two inputs)", "Recovered within 10 s", "Median seconds")
    for number, (law, low, high) in enumerate(NGUYEN, 1):
        size, times = law.__code__.co_argcount, []
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            inputs, unseen = (
                rng.uniform(low, high, (20 if size == 1 else 100, size)),
                rng.uniform(low, 1.5 * high, (200, size)),
            )
            seconds, found = timed(tsp_core.fit, inputs, law(*inputs.T), seed=seed, time=10)
            times.append(
                seconds if np.abs(found.predict(unseen) - law(*unseen.T)).max() < 1e-6 else np.inf
            )
        row(number, f"{np.isfinite(times).sum()} of {seeds}", np.median(times))


def main(*parts):
    for part in (speed, nguyen):
        if not parts or part.__name__ in parts:
            part()
