"""Computes the Held-Karp lower bound, and the α-nearness of edges that follows from it."""
