"""Proves a tour optimal, or finds a shorter one, by branch and cut (Padberg and Rinaldi, 1991)."""
