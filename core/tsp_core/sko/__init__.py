"""scikit-opt's genetic algorithms over our operators: change `sko` to `tsp_core.sko` in imports."""

from tsp_core.sko import GA, base, demo_func, operators, tool_kit, tools

__all__ = ["GA", "base", "demo_func", "operators", "tool_kit", "tools"]
