"""Runs several configurations many times, and compares them statistically."""
