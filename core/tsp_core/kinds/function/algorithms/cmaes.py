"""Runs CMA-ES from `cma`, restarted with a growing population (Auger and Hansen, 2005)."""

import functools
import importlib
import math
import sys
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.algorithm import check_population
from tsp_core.engine.settings import setting
from tsp_core.engine.variables import LOW, STEP
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext, FunctionSearch, SearchSettings
from tsp_core.kinds.function.algorithms.strategies import step_size_setting

_MOST_CORRELATED = 100
_MOST_MEMBERS = 2000


@functools.cache
def load_cma() -> Any:
    """Import the library without plotting and scipy.stats, which it can do without.

    We use neither, and they would double the time that a small `optimize` takes.
    """
    unused = [name for name in ("scipy.stats", "matplotlib") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    try:
        with warnings.catch_warnings(action="ignore"):
            return importlib.import_module("cma")
    finally:
        for name in unused:
            del sys.modules[name]


@dataclass(frozen=True)
class CmaSettings(SearchSettings):
    population: int | None = setting(
        None,
        "Population",
        "Of the first attempt; each restart doubles it. More sees through local traps.",
        type=int,
        valid=(4, 100_000),
        when_empty="automatic",
        live=False,
        primary=True,
    )
    step_size: float = step_size_setting(0.2)
    restarts: int = setting(
        4,
        "Restarts",
        "New attempts before the search counts as converged. More finds better basins.",
        valid=(0, 1000),
        slider=(0, 10),
        primary=True,
    )


class _Normals:
    """Draws normal numbers from the run's generator, in the form that `cma` asks for."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def __call__(self, *shape: int) -> Array:
        return self._rng.standard_normal(shape)


class CmaEs(FunctionSearch[CmaSettings]):
    label = "CMA-ES"
    summary = "Learns the shape of the valley that it is in. Strong on smooth, narrow problems."
    settings_type = CmaSettings
    resolution = 0.0

    _attempts = 0

    def begin(self, context: FunctionContext, settings: CmaSettings, starts: Array | None) -> None:
        problem = context.problem
        if starts is not None:
            context.score(starts)
        # The library cannot work in one dimension; a spare one does no harm.
        size = max(2, len(problem.variables))
        mean = context.rng.uniform(0.1, 0.9, size)
        if starts is not None:
            mean[: starts.shape[1]] = (starts[0] - problem.box[LOW]) / np.maximum(
                problem.spans, 1e-300
            )
        members = settings.population or 4 + int(3 * math.log(size))
        members = max(members, min(members << min(self._attempts, 12), _MOST_MEMBERS))
        check_population(members, size)
        options = {
            "popsize": members,
            "randn": _Normals(context.rng),
            "seed": np.nan,
            "verbose": -9,
        }
        options |= {
            "CMA_diagonal": size > _MOST_CORRELATED,
            "signals_filename": "",
            "CMA_mirrors": 0,
            "maxstd": 0.6,
        }
        self._strategy = load_cma().CMAEvolutionStrategy(mean, settings.step_size, options)
        self._lows: list[float] = []
        self.evolve(context, settings)

    def evolve(self, context: FunctionContext, settings: CmaSettings) -> None:
        problem, strategy = context.problem, self._strategy
        samples = strategy.ask()
        units = _folded(np.array(samples)[:, : len(problem.variables)])
        low, step = problem.box[LOW], problem.box[STEP]
        points = problem.snapped(low - step / 2 + units * (problem.spans + step))
        self.scores, self.points = context.score(points), points
        keys = self.keys(self.scores, settings)
        ranks = keys.argsort(kind="stable").argsort().astype(float).tolist()
        try:
            with warnings.catch_warnings(action="ignore"):
                strategy.tell(samples, ranks)
        except RuntimeError:  # rounding has made a variance negative, so this attempt is spent
            self.give_up()
            return
        self._lows.append(float(keys.min()))
        if self._is_spent(keys):
            self.give_up()

    def _is_spent(self, keys: Array) -> bool:
        recent = self._lows[-self.patience(self.points.shape[1]) // 8 :]
        is_level = len(self._lows) > len(recent) and max(*recent, float(np.median(keys))) - min(
            recent
        ) <= 1e-13 * abs(min(recent))
        spreads = self._strategy.stds
        return is_level or not 1e-14 < spreads.max() < 1e3 or self._strategy.condition_number > 1e15

    def patience(self, variables: int) -> int:
        return 100 + 300 * variables // len(self.points)

    def step(self, context: FunctionContext, settings: CmaSettings) -> None:
        if self._is_finished:
            self._attempts += 1
            self.start(context, settings, None)
        else:
            super().step(context, settings)
        self._restarts_left = settings.restarts - self._attempts

    def has_converged(self, stagnation: int) -> bool:
        return self._is_finished and self._restarts_left <= 0

    def restart(self, context: FunctionContext, settings: CmaSettings) -> None:
        """Do nothing, because the next step restarts by itself."""


def _folded(values: Array, margin: float = 0.05) -> Array:
    """Reflect values into [0, 1], rounding the corners so that an optimum on a bound is smooth."""
    period = 1 + 2 * margin
    inside = period - np.abs((values + margin) % (2 * period) - period)  # from the lower corner
    near, far = inside**2 / (4 * margin), 1 - (period - inside) ** 2 / (4 * margin)
    return np.where(inside < 2 * margin, near, np.where(inside > 1, far, inside - margin))
