"""Offers scikit-opt's genetic algorithms. To use them, import `tsp_core.sko` instead of `sko`."""

from tsp_core.sko import GA, base, demo_func, operators, tool_kit, tools

__all__ = ["GA", "base", "demo_func", "operators", "tool_kit", "tools"]
