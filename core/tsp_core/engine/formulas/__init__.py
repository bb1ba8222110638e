"""Parses formulas into trees, turns them into postfix code and evaluates them at many points."""
