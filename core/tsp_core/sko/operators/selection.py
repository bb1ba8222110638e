"""Fills the population with parents chosen by FitV."""

from typing import Any

import numpy as np

from tsp_core.operators.selection import SELECTIONS


def _select(ga: Any, method: str, tournament_size: int = 0) -> None:
    keys = -np.ravel(ga.FitV).astype(float)
    keys[np.isnan(keys)] = np.inf
    ga.keep_members(SELECTIONS[method].apply(keys, ga.size_pop, tournament_size, ga.stream))


def selection_tournament(self: Any, tourn_size: int = 3) -> Any:
    _select(self, "tournament", tourn_size)
    return self.Chrom


def selection_tournament_faster(self: Any, tourn_size: int = 3) -> None:
    """Select by tournament, and return nothing so that the bits can stay packed."""
    _select(self, "tournament", tourn_size)


def selection_roulette_1(self: Any) -> Any:
    _select(self, "roulette")
    return self.Chrom


selection_roulette_2 = selection_roulette_1  # scaling the fitness does not change the wheel
