"""Runs Lin and Kernighan's search (1973), chained by kicks (Martin, Otto and Felten, 1991)."""
