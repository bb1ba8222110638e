"""Genetic programming beside Operon, and the Nguyen problems. Parts: speed, nguyen."""

import functools

import numpy as np

import tsp_core
from tests.benchmarks.common import geometric_mean, header, row, timed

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


LAWS = {
    "sin(x²)·y + log(x + y)": lambda x, y: np.sin(x**2) * y + np.log(x + y),
    "1/(1 + x⁻⁴) + 1/(1 + y⁻⁴)": lambda x, y: 1 / (1 + x**-4) + 1 / (1 + y**-4),
    "exp(−x)·cos(2y)": lambda x, y: np.exp(-x) * np.cos(2 * y),
    "x·y/(0.5 + x + 2y²)": lambda x, y: x * y / (0.5 + x + 2 * y**2),
    "√(x² + y²)·log(1 + x)": lambda x, y: np.hypot(x, y) * np.log1p(x),
}
CAP = 5  # seconds; a solver that misses is credited with no more than that


def our_model(inputs, values, generations, seed):
    return tsp_core.fit(inputs, values, generations=generations, seed=seed, threads=1)


def operon_model(inputs, values, generations, seed, tuning=0):
    from pyoperon.sklearn import SymbolicRegressor

    return SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,cos,exp,log,sqrt,constant,variable",
        population_size=1000,
        generations=generations,
        max_length=30,
        max_evaluations=10**9,
        optimizer_iterations=tuning,
        n_threads=1,
        random_state=seed,
    ).fit(inputs, values)


def seconds_to_error(solver, law, seed):
    """Generations double until the error on new points is under 5% of the values' deviation."""
    rng = np.random.default_rng(seed)
    inputs, unseen = rng.uniform(0.1, 3, (2, 200, 2))
    values, truth = law(*inputs.T), law(*unseen.T)
    values = values + rng.normal(0, 0.01 * values.std(), 200)
    generations, seconds = 1, 0
    while seconds < CAP / 2:
        seconds, model = timed(solver, inputs, values, generations, seed)
        if np.sqrt(np.mean((model.predict(unseen) - truth) ** 2)) < 0.05 * truth.std():
            return min(seconds, CAP)
        generations *= 2
    return CAP


def speed(seeds=3):
    """Trees differ in size between the two, so they race to the same error, on one thread each."""
    solvers = our_model, operon_model, functools.partial(operon_model, tuning=3)
    header("Seconds to the same error", "auto", "Operon", "Operon, tuning constants", "Speed-up")
    our_model(*np.random.default_rng(0).random((2, 50)), 5, 0)  # loads the kernels
    ratios = []
    for name, law in LAWS.items():
        own, *theirs = (
            float(np.median([seconds_to_error(solver, law, seed) for seed in range(seeds)]))
            for solver in solvers
        )
        ratios.append(min(theirs) / own)
        row(name, own, *theirs, ratios[-1])
    row("Geometric mean", "", "", "", geometric_mean(ratios))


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
