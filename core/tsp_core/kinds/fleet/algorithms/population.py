"""Keeps the plans that are good or unlike the others, as in hybrid genetic search (Vidal, 2022)."""

import numpy as np

from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.legs import adjacent_stops, broken_pairs

_ELITES = 4
_CLOSEST = 3


class Population:
    def __init__(self, stops: int) -> None:
        self.plans, self.scores = np.empty((0, stops), np.int64), np.empty((0, 3))
        self._adjacent, self._gaps = np.empty((0, 2, stops), np.int32), np.empty((0, 0))

    def __len__(self) -> int:
        return len(self.plans)

    def add(self, plan: Array, scores: Array, most: int) -> None:
        """Add a plan, and drop copies and then the least fit until there are at most `most`."""
        own, gaps = adjacent_stops(plan), np.full((len(self) + 1, len(self) + 1), np.inf)
        gaps[:-1, :-1] = self._gaps
        gaps[-1, :-1] = gaps[:-1, -1] = broken_pairs(own, self._adjacent)
        self.plans, self.scores = np.vstack([self.plans, plan]), np.vstack([self.scores, scores])
        self._adjacent, self._gaps = np.concatenate([self._adjacent, [own]]), gaps
        while len(self) > most:
            keys = self.fitness() + 10 * (self._gaps.min(axis=1) == 0)
            keys[self.ranking()[0]] = -1
            kept = np.delete(np.arange(len(self)), keys.argmax())
            self.plans, self.scores = self.plans[kept], self.scores[kept]
            self._adjacent, self._gaps = self._adjacent[kept], self._gaps[np.ix_(kept, kept)]

    def best_alone(self) -> "Population":
        alone, best = Population(self.plans.shape[1]), self.ranking()[0]
        alone.add(self.plans[best], self.scores[best], 1)
        return alone

    def ranking(self) -> Array:
        return np.lexsort((self.scores[:, -1], self.scores[:, VALUE], self.scores[:, VIOLATION]))

    def fitness(self) -> Array:
        """Return the rank by cost plus the weighted rank by distance from the closest others."""
        closest = np.sort(self._gaps, axis=1)[:, : min(_CLOSEST, len(self) - 1)].sum(axis=1)
        by_distance = np.argsort(np.argsort(-closest, kind="stable"))
        weight = max(0.0, 1 - _ELITES / len(self))
        return (np.argsort(self.ranking()) + weight * by_distance) / len(self)

    def parents(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Choose two different members, each by a tournament of two."""
        fitness, rows = self.fitness(), np.arange(len(self))
        first = min(rng.choice(rows, 2), key=fitness.__getitem__)
        others = np.delete(rows, first) if len(rows) > 1 else rows
        second = min(rng.choice(others, 2), key=fitness.__getitem__)
        return self.plans[first], self.plans[second]
