"""Searches for the best point of a function."""
