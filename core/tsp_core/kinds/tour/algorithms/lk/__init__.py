"""Lin and Kernighan's local search (1973), chained by kicks (Martin, Otto and Felten, 1991)."""
