"""Reads and writes the files that are particular to fleets."""
