"""Holds the classic exercises of a course: the knapsack, the queens and the flow shop."""
