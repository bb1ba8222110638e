"""Controls how an objective is called for a population."""

from collections.abc import Callable
from typing import Any

from tsp_core.kinds.function.callables import BatchFunction, set_run_mode

__all__ = ["func_transformer", "set_run_mode"]


def func_transformer(func: Callable[..., Any]) -> BatchFunction:
    """Return a function of a whole population, which calls `func` according to its run mode."""
    return func if isinstance(func, BatchFunction) else BatchFunction(func, caches_tuples=True)
