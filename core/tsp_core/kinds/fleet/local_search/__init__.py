"""Improves one plan by string removal and exchanges, under an annealing schedule."""
