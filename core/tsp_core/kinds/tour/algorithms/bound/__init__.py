"""The Held-Karp lower bound, and the α-nearness that comes with it."""
