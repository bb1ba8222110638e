"""Holds the searches for a fleet's plan."""
