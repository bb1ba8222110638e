"""Adds vehicles to the Route workspace."""
