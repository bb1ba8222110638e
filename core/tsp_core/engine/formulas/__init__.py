"""Formulas: parsed into trees, written out in postfix, and evaluated for many points at once."""
