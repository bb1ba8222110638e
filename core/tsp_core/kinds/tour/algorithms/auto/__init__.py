"""Combines Lin-Kernighan with edge assembly crossover, region by region for huge problems."""
