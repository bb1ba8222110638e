"""The engine of TSP Studio: evolutionary search for routes, functions and formulas."""

import pkgutil
from typing import TYPE_CHECKING, Any

from tsp_core.errors import AmbiguousError, InputError, NoRouteError

if TYPE_CHECKING:
    from tsp_core.experiments.comparison import Comparison
    from tsp_core.experiments.executors import open_executor
    from tsp_core.kinds.comparing import compare, save_comparison
    from tsp_core.kinds.fleet.result import Plan
    from tsp_core.kinds.function.api import Optimum, ParetoFront, minimize
    from tsp_core.kinds.function.command import Command
    from tsp_core.kinds.function.parameters import Bits, Choice, Integer, Permutation, Real
    from tsp_core.kinds.regression.api import Fit, fit
    from tsp_core.kinds.solving import solve
    from tsp_core.kinds.tour.api import find_addresses
    from tsp_core.kinds.tour.result import Tour
    from tsp_core.kinds.tour.stippling import stipple

__version__ = "0.1.0"
__all__ = [
    "AmbiguousError",
    "Bits",
    "Choice",
    "Command",
    "Comparison",
    "Fit",
    "InputError",
    "Integer",
    "NoRouteError",
    "Optimum",
    "ParetoFront",
    "Permutation",
    "Plan",
    "Real",
    "Tour",
    "compare",
    "find_addresses",
    "fit",
    "minimize",
    "open_executor",
    "save_comparison",
    "solve",
    "stipple",
]

# Names are loaded on first use, so that importing one part does not pay for all the others.
_HOMES = {"Tour": "tour.result", "Plan": "fleet.result"}
_HOMES |= {"solve": "solving", "find_addresses": "tour.api", "stipple": "tour.stippling"}
_HOMES |= dict.fromkeys(["Fit", "fit"], "regression.api")
_HOMES |= dict.fromkeys(["Comparison", "compare", "open_executor", "save_comparison"], "comparing")
_HOMES |= dict.fromkeys(["Optimum", "ParetoFront", "minimize"], "function.api")
_HOMES |= dict.fromkeys(["Bits", "Choice", "Integer", "Permutation", "Real"], "function.parameters")
_HOMES |= {"Command": "function.command"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = pkgutil.resolve_name(f"{__name__}.kinds.{_HOMES[name]}:{name}")
    return globals()[name]
