"""Searches, one module or subpackage each. `registry` lists them."""
