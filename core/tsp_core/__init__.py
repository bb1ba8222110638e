"""The engine of TSP Studio: evolutionary search for routes, functions and formulas."""

import pkgutil
from typing import TYPE_CHECKING, Any

from tsp_core.errors import AmbiguousError, InputError, NoRouteError

if TYPE_CHECKING:
    from tsp_core.api.comparing import Comparison, compare, open_executor, save_comparison
    from tsp_core.api.fitting import Fit, fit
    from tsp_core.api.functions import Optimum, ParetoFront, minimize
    from tsp_core.api.routes import Tour, solve

__version__ = "0.1.0"
__all__ = [
    "AmbiguousError",
    "Comparison",
    "Fit",
    "InputError",
    "NoRouteError",
    "Optimum",
    "ParetoFront",
    "Tour",
    "compare",
    "fit",
    "minimize",
    "open_executor",
    "save_comparison",
    "solve",
]

# Loaded on first use, so that importing one part does not pay for all the others.
_HOMES = {"Tour": "routes", "solve": "routes"}
_HOMES |= dict.fromkeys(["Comparison", "compare", "open_executor", "save_comparison"], "comparing")
_HOMES |= dict.fromkeys(["Fit", "fit"], "fitting")
_HOMES |= dict.fromkeys(["Optimum", "ParetoFront", "minimize"], "functions")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.api.{_HOMES[name]}:{name}")
