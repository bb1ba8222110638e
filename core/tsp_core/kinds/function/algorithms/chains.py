"""Anneals several points side by side. `auto` uses this for permutations, bits and choices."""

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext, FunctionSearch, SearchSettings
from tsp_core.kinds.function.algorithms.neighbours import neighbours

_CHAINS, _MOVES = 12, 8
_HOT, _COLD = 0.3, 0.01  # times a typical worsening


class Chains(FunctionSearch[SearchSettings]):
    """Each cycle cools from the best point so far, and is half as long again as the last."""

    def begin(
        self, context: FunctionContext, settings: SearchSettings, starts: Array | None
    ) -> None:
        assert context.best is not None
        self.points = np.tile(context.best.candidate, (_CHAINS, 1))
        self.scores = np.tile(context.best.scores, (_CHAINS, 1))
        self._length = int(1.5 * getattr(self, "_length", 2 + len(context.problem.variables) / 2))
        self._done, self._worsening = 0, getattr(self, "_worsening", 0.0)

    def evolve(self, context: FunctionContext, settings: SearchSettings) -> None:
        problem, rng = context.problem, context.rng
        heat = _HOT * (_COLD / _HOT) ** (self._done / self._length)
        for _ in range(_MOVES):
            sizes = 10 ** rng.uniform(-3, -0.5, (_CHAINS, 1))
            trials = neighbours(problem, self.points, sizes, 1.5 / self.points.shape[1], rng)
            scores = context.score(trials)
            is_level = (scores[:, VIOLATION] == self.scores[:, VIOLATION]) & np.isfinite(
                scores[:, VALUE]
            )
            rises = np.zeros(_CHAINS)
            rises[is_level] = scores[is_level, VALUE] - self.scores[is_level, VALUE]
            if (rises > 0).any():
                self._worsening += (rises[rises > 0].mean() - self._worsening) * (
                    0.05 if self._worsening else 1
                )
            is_taken = is_level & (rises <= heat * self._worsening * rng.exponential(size=_CHAINS))
            is_taken |= scores[:, VIOLATION] < self.scores[:, VIOLATION]
            self.points[is_taken], self.scores[is_taken] = trials[is_taken], scores[is_taken]
        # The worst chain goes on from the best, which puts the effort where it pays.
        order = np.lexsort(self.scores[:, :2].T)
        self.place(order[-1], self.points[order[0]], self.scores[order[0]])
        self._done += 1

    def has_converged(self, stagnation: int) -> bool:
        return self._done >= self._length

    def patience(self, variables: int) -> int:
        return 10**9
