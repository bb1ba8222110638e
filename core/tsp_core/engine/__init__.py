"""Runs a search on any kind of problem, without depending on any particular kind."""
