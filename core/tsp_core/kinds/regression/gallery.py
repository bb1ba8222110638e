"""Makes the example data sets for fitting."""

import numpy as np

from tsp_core.kinds.regression.problem import FitProblem


def _noisy_wave() -> FitProblem:
    x = np.linspace(0, 10, 60)
    y = x / 2 + 2 * np.sin(x) + np.random.default_rng(1).normal(0, 0.15, len(x))
    return FitProblem(x[:, np.newaxis], y, title="Noisy wave")


def _planets() -> FitProblem:
    """Return Kepler's third law as data: Mercury to Neptune, in astronomical units and years."""
    distances = [[0.387], [0.723], [1.0], [1.524], [5.203], [9.537], [19.19], [30.07]]
    years = [0.241, 0.615, 1.0, 1.881, 11.86, 29.46, 84.01, 164.8]
    return FitProblem(np.array(distances), np.array(years), ("distance",), "years", title="Planets")


def _pendulum() -> FitProblem:
    inputs = np.random.default_rng(2).uniform([0.1, 1.6], [3, 25], (80, 2))
    periods = 2 * np.pi * np.sqrt(inputs[:, 0] / inputs[:, 1])
    return FitProblem(inputs, periods, ("length", "gravity"), "period", title="Pendulum")


def _reaction_rates() -> FitProblem:
    """Return made-up rates that follow Arrhenius' law over four decades, with 2% of noise."""
    kelvin = np.linspace(280, 480, 41)
    rates = 3e7 * np.exp(-6200 / kelvin) * np.random.default_rng(3).normal(1, 0.02, len(kelvin))
    return FitProblem(
        kelvin[:, np.newaxis], rates, ("T",), "rate", title="Reaction rates", error="relative"
    )


FIT_EXAMPLES = {"Noisy wave": _noisy_wave, "Planets": _planets, "Pendulum": _pendulum}
FIT_EXAMPLES |= {"Reaction rates": _reaction_rates}
