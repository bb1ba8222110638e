"""Searches for short tours, and bounds their length from below."""
