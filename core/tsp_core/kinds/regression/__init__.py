"""Finds a formula that fits a table of measurements."""
