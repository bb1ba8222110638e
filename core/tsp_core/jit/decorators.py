"""Provides decorators for compiled code, and a clock of the time that compiling takes.

Compiled code never allocates: Python hands it every array. That lets us switch off numba's
reference counting, which otherwise costs two atomic operations per array in every inner call.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import numpy.typing as npt
from numba.core import config, event

from tsp_core.jit.compiling import Kernel, register_helper

Array = npt.NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# These are casts for compiled code. A variable that holds nodes from int32 arrays is widened, so
# that it has one type. An unsigned index needs no check for wrapping around.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uintp)

_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    return function if config.DISABLE_JIT else cast(Function, Kernel(function, _OPTIONS))  # type: ignore[attr-defined]


def _helper_with(**options: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        register_helper(function, _OPTIONS | {"forceinline": False, "fastmath": False} | options)
        return function

    return register


def helper(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    return _helper_with()(function)


def inline(function: Function) -> Function:
    """Declare a helper that is always inlined, because it is tiny or called very often."""
    return _helper_with(forceinline=True)(function)


def vectorised(inline: bool = False, reorders_sums: bool = False) -> Callable[[Function], Function]:
    """Declare a helper in which a multiplication and an addition may be fused.

    It must not raise a variable to a power. numba compiles `**` once, with the liberties of its
    first caller, so the rounding would depend on the order in which kernels were compiled.
    """
    liberties = {"contract", "reassoc"} if reorders_sums else {"contract"}
    return _helper_with(forceinline=inline, fastmath=liberties)


class _CompilerClock(event.Listener):
    """Adds up the time spent compiling or loading kernels, which time limits do not count."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._depth = 0
        self._since = 0.0
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._depth > 0

    def elapsed(self) -> float:
        """Return the seconds so far, including a compilation that is under way on any thread."""
        if not self._depth:  # a search asks in every generation, and then needs no lock
            return self._seconds
        with self._lock:
            return self._seconds + (time.perf_counter() - self._since if self.busy else 0.0)

    def on_start(self, event: event.Event) -> None:
        with self._lock:
            if self._depth == 0:
                self._since = time.perf_counter()
            self._depth += 1

    def on_end(self, event: event.Event) -> None:
        with self._lock:
            if self._depth == 1:
                self._seconds += time.perf_counter() - self._since
            self._depth -= 1


compiler_clock = _CompilerClock()
event.register("numba:compiler_lock", compiler_clock)


def search_clock() -> float:
    """Return seconds on a clock that stands still while code is compiled or loaded."""
    return time.perf_counter() - compiler_clock.elapsed()
