"""Finds the shortest route through a set of stops."""
