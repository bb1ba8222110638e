"""Wraps a user's Python function so that it scores a whole population."""

import contextlib
import functools
import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.jit.threads import available_cores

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
    """Return the names of a function's required positional arguments.

    A function with several takes one for each variable. Any other takes the point as an array.
    """
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]


class Arguments(NamedTuple):
    """Holds one point in the forms that a function may want it in."""

    values: Array
    is_whole: Array
    params: dict[str, Any]  # empty for a function that needs only the values
    by_name: bool = False


def plain_answer(answer: Any, name: str) -> float | list[float] | dict[str, float]:
    """Turn what a function has returned into a number, a list of numbers, or numbers by name."""
    if type(answer) is float:
        return answer
    if isinstance(answer, Mapping):  # other things, such as a file's name, may stand beside them
        named = {
            str(k): v
            for k, v in answer.items()
            if v is None or (hasattr(v, "__float__") and not np.ndim(v))
        }
        return {key: math.nan if own is None else float(own) for key, own in named.items()}
    numbers = _as_rows([answer], 1, name, answer)[0].tolist()
    return numbers[0] if len(numbers) == 1 else numbers


class _PointCall:
    """Hands a point to a function in the form that it takes. Whole numbers arrive as `int`."""

    def __init__(self, function: Callable[..., Any], is_spread: bool, is_whole: Array) -> None:
        self._function, self.is_whole = function, is_whole.tolist()
        self._is_spread = is_spread
        # A function of one argument cannot say whether it wants a number or an array, so the
        # forms are tried in turn until one has worked.
        self._forms = [self._as_given]
        if is_whole.any():
            self._forms = [self._as_given, self._with_ints]
            self._forms[:0] = [self._as_number] * (len(is_whole) == 1)

    def __call__(self, point: Any) -> Any:
        if not self._is_spread and len(self._forms) == 1:
            return self._function(self._forms[0](point))
        if self._is_spread:
            return self._function(*(self._typed(point) if any(self.is_whole) else point))
        for form in self._forms[:-1]:
            with contextlib.suppress(TypeError, IndexError, AttributeError):
                result, self._forms = self._function(form(point)), [form]
                return result
        last = self._forms[-1]
        result, self._forms = self._function(last(point)), [last]
        return result

    def _typed(self, point: Any) -> list[Any]:
        return [int(x) if is_whole else x for x, is_whole in zip(point, self.is_whole, strict=True)]

    def _as_given(self, point: Any) -> Any:
        return point

    def _as_number(self, point: Any) -> Any:
        return int(point[0])

    def _with_ints(self, point: Any) -> Any:
        return np.array(self._typed(point), int if all(self.is_whole) else object)


class _TupleOfNumbers(tuple[Any, ...], np.lib.mixins.NDArrayOperatorsMixin):
    """Is hashable, like the tuple that scikit-opt passes, but does arithmetic as an array does."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        arrays = (np.array(each) if isinstance(each, tuple) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.array(self), name)

    __add__, __mul__, __rmul__ = (
        getattr(np.lib.mixins.NDArrayOperatorsMixin, name)
        for name in ("__add__", "__mul__", "__rmul__")
    )


def _as_misses(result: Any) -> Any:
    """Turn True, for a condition that is met, into 0, and False into 1."""
    if isinstance(result, list | tuple):
        return list(map(_as_misses, result))
    return 1.0 - result if np.asarray(result).dtype == bool else result


def process_pool(workers: int | None = None) -> Executor:
    """Return spawned processes that accept lambdas and need no `if __name__` guard in a script."""
    import loky

    return loky.get_reusable_executor(workers or available_cores())


class BatchFunction:
    def __init__(
        self,
        function: Callable[..., Any],
        mode: str | None = None,
        is_condition: bool = False,
        caches_tuples: bool = False,
    ) -> None:
        """Wrap `function`, which may return True for "met" if `is_condition` is set.

        With `caches_tuples`, the function receives a tuple in the "cached" mode.
        """
        if not callable(function):
            raise InputError(f"{quoted(repr(function))} is neither a function nor a formula.")
        marked = (
            "vectorization"
            if getattr(function, "is_vector", False) is True
            else getattr(function, "mode", None)
        )
        self.mode = checked_mode(mode or (marked if marked in RUN_MODES else "common"))
        self.name = getattr(function, "__name__", "function")
        self.arguments = required_arguments(function)
        self._function = function
        self._is_condition, self._caches_tuples = is_condition, caches_tuples
        self._call: _PointCall | None = None
        self._cache: dict[bytes, Any] = {}

    @property
    def is_parallel(self) -> bool:
        return self.mode in ("multithreading", "multiprocessing")

    def call(self, arguments: Arguments, *_: Any) -> Any:
        """Call the function for one point."""
        if self.mode == "vectorization":
            return self.rows(arguments.values[np.newaxis])[0]
        if arguments.by_name:
            answer = self._call_by_name(arguments.params)
        else:
            answer = self._point_call(arguments.is_whole)(arguments.values.copy())
        return _as_misses(answer) if self._is_condition else answer

    @functools.cached_property
    def _keywords(self) -> set[str] | None:
        """Return the names that the function takes, or None if it takes any."""
        try:
            own = inspect.signature(self._function).parameters.values()
        except (TypeError, ValueError):
            return set()
        takes_any = any(each.kind == each.VAR_KEYWORD for each in own)
        return (
            None if takes_any else {each.name for each in own if each.kind != each.POSITIONAL_ONLY}
        )

    def _call_by_name(self, params: dict[str, Any]) -> Any:
        known = params.keys() if self._keywords is None else self._keywords & params.keys()
        if known and set(self.arguments) <= set(known):
            return self._function(**{name: params[name] for name in known})
        if len(self.arguments) > 1 and len(self.arguments) != len(params):
            raise InputError(
                f"{self.name} takes {', '.join(self.arguments)}, but the variables are"
                f" {', '.join(params)}."
            )
        if len(self.arguments) > 1:
            return self._function(*params.values())
        alone = next(iter(params.values()))
        is_array = len(params) == 1 and isinstance(alone, np.ndarray)
        return self._function(alone if is_array and self.arguments != ["params"] else params)

    def _point_call(self, is_whole: Array) -> _PointCall:
        if self._call is None or self._call.is_whole != is_whole.tolist():
            self._call = _PointCall(self._function, len(self.arguments) > 1, is_whole)
        return self._call

    def __call__(self, points: Array) -> Array:
        """Return one value per point, or one row per point if the function returns several."""
        values = self.rows(points)
        return values[:, 0] if values.shape[1] == 1 else values

    def rows(self, points: Array, is_whole: Array | None = None) -> Array:
        """Return one row of results for each point. `is_whole` marks the whole-number variables."""
        points = np.array(points, order="C")  # a copy, since some functions change their argument
        is_spread = len(self.arguments) > 1
        if self.mode == "vectorization":
            answer = self._function(*points.T) if is_spread else self._function(points)
            return self._as_rows(answer, len(points))
        call = self._point_call(np.zeros(0, bool) if is_whole is None else is_whole)
        results: list[Any] = []
        try:
            results.extend(self._each(call, points))
        except Exception as error:
            if results:
                with contextlib.suppress(InputError):
                    error.finished_rows = self._as_rows(results, len(results))  # type: ignore[attr-defined]
            raise
        return self._as_rows(results, len(points))

    def _each(self, call: _PointCall, points: Array) -> Iterator[Any]:
        if self.mode == "multiprocessing":
            chunk = max(1, len(points) // (4 * available_cores()))
            yield from process_pool().map(call, points, chunksize=chunk)
        elif self.mode == "multithreading":
            with ThreadPoolExecutor() as threads:
                yield from threads.map(call, points)
        else:
            yield from map(
                functools.partial(self._cached, call) if self.mode == "cached" else call, points
            )

    def _cached(self, call: _PointCall, point: Array) -> Any:
        key = point.tobytes()
        if key not in self._cache:
            if len(self._cache) >= _CACHED_POINTS:
                self._cache.clear()
            self._cache[key] = call(_TupleOfNumbers(point) if self._caches_tuples else point)
        return self._cache[key]

    def _as_rows(self, results: Sequence[Any], count: int) -> Array:
        found = results if self.mode == "vectorization" else results[0]
        return _as_rows(
            _as_misses(results) if self._is_condition else results, count, self.name, found
        )


def _as_rows(results: Sequence[Any], count: int, name: str, example: Any) -> Array:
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
        raise InputError(
            f"{name} must give a number for each point, not {quoted(repr(example))}."
        ) from error
