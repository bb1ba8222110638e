"""Runs a search on any kind of problem. Nothing here names a kind."""
