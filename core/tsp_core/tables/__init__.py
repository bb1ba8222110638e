"""Turns bytes into cells, and cells into columns of numbers, for every kind of problem."""
