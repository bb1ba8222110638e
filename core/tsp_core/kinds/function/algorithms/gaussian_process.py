"""Predicts an output, with its uncertainty, by a Gaussian process (Rasmussen and Williams, 2006).

The kernel is Matérn's 5/2, with one length for each parameter. Values are first warped, because an
objective often spans many magnitudes and only its lowest values matter.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.optimize import minimize

from tsp_core.jit.decorators import Array

_LEAST_NUGGET = 1e-9
_WARP_OFFSETS = (np.inf, 1.0, 0.1, 0.01)  # times the gap between the least value and the median


class Shape(NamedTuple):
    """Holds what fitting finds, which serves again when there are a few more points."""

    logs: Array  # of each parameter's length, and then of the noise's share of the variance
    offset: float = np.inf  # of the logarithm that warps the values; infinite for no warping


def _matern(a: Array, b: Array) -> tuple[Array, Array]:
    """Return the correlations, and their slopes by minus half the squared distance."""
    gaps = a @ (-10.0 * b.T)
    gaps += 5.0 * (a * a).sum(axis=1)[:, np.newaxis]
    gaps += 5.0 * (b * b).sum(axis=1)
    np.sqrt(np.maximum(gaps, 0.0, out=gaps), out=gaps)
    decay = np.exp(-gaps)
    slopes = (1.0 + gaps) * decay
    return slopes + gaps * gaps * decay / 3.0, slopes


class GaussianProcess:
    def __init__(self, features: Array, values: Array, owners: Array, shape: Shape) -> None:
        """`owners` has the parameter that each column of the features belongs to."""
        self.features, self.values, self._owners, self.shape = features, values, owners, shape
        self._least = values.min()
        self._gap = float(np.median(values) - self._least) or float(np.ptp(values)) or 1.0
        self.warped = self.warp(values)
        self._scaled = features / self.lengths
        correlations, self._slopes = _matern(self._scaled, self._scaled)
        self._nugget, info = np.exp(shape.logs[-1]), 1
        while info:  # rounding can make the matrix indefinite where points nearly coincide
            self._factor, info = lapack.dpotrf(
                correlations + self._nugget * np.eye(len(values)), lower=True
            )
            self._nugget *= 10 if info else 1
        both = lapack.dpotrs(
            self._factor, np.column_stack([self.warped, np.ones(len(values))]), lower=True
        )[0]
        self._mean = both[:, 0].sum() / both[:, 1].sum()
        self._weights = both[:, 0] - self._mean * both[:, 1]
        self._variance = max(float((self.warped - self._mean) @ self._weights) / len(values), 1e-12)

    @property
    def lengths(self) -> Array:
        return np.exp(self.shape.logs[self._owners])

    def warp(self, values: Array) -> Array:
        rise, offset = (values - self._least) / self._gap, self.shape.offset
        return rise if offset == np.inf else np.log1p(np.maximum(rise / offset, -0.99))

    def unwarp(self, warped: Array) -> Array:
        offset = self.shape.offset
        rise = warped if offset == np.inf else offset * np.expm1(np.minimum(warped, 300))
        return self._least + self._gap * rise

    def predict(self, features: Array) -> tuple[Array, Array]:
        """Return the mean and the standard deviation of the warped value, without the noise."""
        correlations = _matern(features / self.lengths, self._scaled)[0]
        explained = solve_triangular(self._factor, correlations.T, lower=True, check_finite=False)
        spare = np.maximum(1.0 - np.einsum("ij,ij->j", explained, explained), 1e-14)
        return self._mean + correlations @ self._weights, np.sqrt(self._variance * spare)

    def _misfit(self) -> float:
        """Return the negative log likelihood of the values as they were before warping."""
        offset = self.shape.offset
        stretch = 0.0 if offset == np.inf else (self.warped + np.log(offset)).sum()
        return (
            len(self.values) / 2 * np.log(self._variance)
            + np.log(np.diag(self._factor)).sum()
            + stretch
        )

    def _gradient(self) -> Array:
        inverse = lapack.dpotri(self._factor, lower=True)[0]
        inverse = inverse + inverse.T - np.diag(np.diag(inverse))
        pull = inverse - np.outer(self._weights, self._weights) / self._variance
        by_noise, scaled = np.trace(pull) * self._nugget / 2, self._scaled
        pull *= self._slopes
        by_column = (
            5 / 3 * (pull.sum(axis=1) @ scaled**2 - np.einsum("ij,ij->j", scaled, pull @ scaled))
        )
        return np.append(np.bincount(self._owners, by_column, len(self.shape.logs) - 1), by_noise)


def usual_shape(parameters: int, is_noisy: bool) -> Shape:
    """Lengths grow with the root of the dimensions (Hvarfner and others, 2024)."""
    length = np.log(0.4 * np.sqrt(parameters))
    return Shape(np.append(np.full(parameters, length), -5.0 if is_noisy else -14.0))


def fitted(
    features: Array, values: Array, owners: Array, start: Shape, usual: Shape, warps: bool
) -> GaussianProcess:
    """Choose the likeliest warping, and then the likeliest lengths and noise."""
    shapes = (start._replace(offset=offset) for offset in _WARP_OFFSETS[: None if warps else 1])
    best = min(
        (GaussianProcess(features, values, owners, each) for each in shapes),
        key=GaussianProcess._misfit,
    )
    spreads = np.append(np.full(len(usual.logs) - 1, 1.2), 3.0)

    def misfit(logs: Array) -> tuple[float, Array]:
        model = GaussianProcess(features, values, owners, best.shape._replace(logs=logs))
        surprise = (logs - usual.logs) / spreads
        return model._misfit() + surprise @ surprise / 2, model._gradient() + surprise / spreads

    bounds = [(-4.5, 5.0)] * (len(usual.logs) - 1) + [(np.log(_LEAST_NUGGET), 1.0)]
    options = {"maxfun": 8, "maxiter": 8, "maxls": 5, "ftol": 1e-4}
    found = minimize(
        misfit, start.logs, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return GaussianProcess(features, values, owners, best.shape._replace(logs=found.x))
