"""Holds the panels that any kind of problem can use."""
