"""Finds the best point of a function, or the Pareto front of several."""
