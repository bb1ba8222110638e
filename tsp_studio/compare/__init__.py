"""Races algorithms, and compares them over many seeds."""
