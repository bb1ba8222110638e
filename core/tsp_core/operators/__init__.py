"""Provides the operators that algorithms share, each compiled to work on a whole population."""
