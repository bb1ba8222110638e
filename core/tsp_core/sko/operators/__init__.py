"""Provides the built-in operators. Each receives the GA and changes its attributes."""

from tsp_core.sko.operators import crossover, mutation, ranking, selection

__all__ = ["crossover", "mutation", "ranking", "selection"]
