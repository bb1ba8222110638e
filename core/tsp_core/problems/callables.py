"""Users' Python functions, made to score a whole population."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

import numpy as np

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.threads import available_cores

RUN_MODES = ("common", "others", "vectorization", "cached", "multithreading", "multiprocessing")
_CACHED_POINTS = 200_000


def set_run_mode(function: Callable[..., Any], mode: str) -> None:
    """Mark how a function is to be called for a population."""
    getattr(function, "__func__", function).mode = checked_mode(mode)  # type: ignore[union-attr]


def checked_mode(mode: str) -> str:
    mode = "multithreading" if mode == "parallel" else mode
    if mode not in RUN_MODES:
        raise InputError(f"The run mode must be one of {', '.join(RUN_MODES)}, not {quoted(mode)}.")
    return mode


def required_arguments(function: Callable[..., Any]) -> list[str]:
    """With several, a function takes one for each variable; otherwise it takes an array."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]


def _call_spread(function: Callable[..., Any], point: Array) -> Any:
    return function(*point)


def process_pool(workers: int | None = None) -> Executor:
    """Spawned processes that take lambdas too, and need no `if __name__` guard in a script."""
    import loky

    return loky.get_reusable_executor(workers or available_cores())


class BatchFunction:
    def __init__(
        self,
        function: Callable[..., Any],
        mode: str | None = None,
        executor: Executor | None = None,
    ) -> None:
        if not callable(function):
            raise InputError(f"{quoted(repr(function))} is neither a function nor a formula.")
        marked = getattr(function, "mode", None)
        self.mode = checked_mode(mode or (marked if marked in RUN_MODES else "common"))
        self.name = getattr(function, "__name__", "function")
        self.arguments = required_arguments(function)
        self._is_spread = len(self.arguments) > 1
        self._executor = executor
        self._call = functools.partial(_call_spread, function) if self._is_spread else function
        self._cache: dict[bytes, Any] = {}

    @property
    def is_parallel(self) -> bool:
        return self._executor is not None or self.mode in ("multithreading", "multiprocessing")

    def __call__(self, points: Array) -> Array:
        """One value per point, or one row per point if the function returns several."""
        values = self.rows(points)
        return values[:, 0] if values.shape[1] == 1 else values

    def rows(self, points: Array) -> Array:
        points = np.array(points, order="C")  # a copy, since some functions change their argument
        if self.mode == "vectorization":
            return self._as_rows(self._call(points.T if self._is_spread else points), len(points))
        results: list[Any] = []
        try:
            results.extend(self._each(points))
        except Exception as error:
            if results:
                with contextlib.suppress(InputError):
                    error.finished_rows = self._as_rows(results, len(results))  # type: ignore[attr-defined]
            raise
        return self._as_rows(results, len(points))

    def _each(self, points: Array) -> Iterator[Any]:
        if self._executor is not None:
            yield from self._executor.map(self._call, points)
        elif self.mode == "multiprocessing":
            chunk = max(1, len(points) // (4 * available_cores()))
            yield from process_pool().map(self._call, points, chunksize=chunk)
        elif self.mode == "multithreading":
            with ThreadPoolExecutor() as threads:
                yield from threads.map(self._call, points)
        else:
            yield from map(self._cached if self.mode == "cached" else self._call, points)

    def _cached(self, point: Array) -> Any:
        key = point.tobytes()
        if key not in self._cache:
            if len(self._cache) >= _CACHED_POINTS:
                self._cache.clear()
            self._cache[key] = self._call(point)
        return self._cache[key]

    def _as_rows(self, results: Sequence[Any], count: int) -> Array:
        try:
            values = np.asarray(results)
            if values.dtype.kind == "c":  # such as a root of a negative number
                values = np.where(values.imag == 0, values.real, np.nan)
            if values.dtype.kind in "OUS" and not all(hasattr(v, "__float__") for v in values.flat):
                raise TypeError
            if len(values) != count:
                raise ValueError
            return values.astype(float, copy=False).reshape(count, -1)
        except (TypeError, ValueError) as error:
            found = results if self.mode == "vectorization" else results[0]
            raise InputError(
                f"{self.name} must give a number for each point, not {quoted(repr(found))}."
            ) from error
