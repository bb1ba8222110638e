"""Holds the plots that any kind of problem can use."""
