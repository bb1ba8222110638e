"""Makes compiling cheap, and lets several processes share it.

This uses parts of numba that are not public, which is why pyproject.toml pins its minor version.
"""

import contextlib
import copy
import functools
import gc
import inspect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer, infer_global, make_overload_template

from tsp_core.jit.cache import KernelCache

Signature = tuple[Any, ...]


class _LinkOnlyLibrary(JITCodeLibrary):
    """A helper is optimised as part of each kernel that calls it, so it needs no machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _HelperCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        codegen = copy.copy(self.state.targetctx.codegen())
        codegen.set_env = lambda *_: None  # there is no machine code to put it in
        self.state.library = _LinkOnlyLibrary(codegen, "helper")


def register_helper(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Let compiled code call a plain function, and compile that as seldom as possible.

    numba would compile it anew for each width of integer and for each caller's options.
    """
    own = {"pipeline_class": _HelperCompiler, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    usual: Any = make_overload_template(
        function, lambda *_: function, options | own, strict=False, inline="never"
    )

    class Template(usual):
        def _get_impl(self, arguments: Signature, keywords: Any) -> Any:
            widened = tuple(types.int64 if each == types.int32 else each for each in arguments)
            if widened not in self._impl_cache:
                self._build_impl(widened, widened, keywords)
            return self._impl_cache[widened]

    infer(Template)
    infer_global(function, types.Function(Template))


class Kernel(CPUDispatcher):
    """A compiled function. While one process compiles it, others wait and then load it."""

    # While this is a dict, kernels that are not stored yet are noted in it and run as Python.
    missing: ClassVar[dict[tuple["Kernel", Signature], None] | None] = None
    # This is called, and then forgotten, when a kernel has to be compiled.
    on_miss: ClassVar[Callable[[], object] | None] = None

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        own = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options | own)
        del self._cache  # most kernels are never called, so theirs is made on first use

    @functools.cached_property
    def _cache(self) -> KernelCache:
        return KernelCache(self.py_func)

    def is_stored(self, signature: Signature) -> bool:
        return signature in self.overloads or self._cache.holds(signature, self.targetctx)

    @functools.cached_property
    def lock(self) -> Any:
        import filelock

        return filelock.FileLock(Path(self._cache.cache_path) / f"{self.py_func.__qualname__}.lock")

    @functools.cached_property
    def weight(self) -> int:
        """Return the bytecode length, helpers included, which predicts the time to compile."""
        found = [self.py_func]
        for function in found:
            called = (function.__globals__.get(name) for name in function.__code__.co_names)
            found += [each for each in called if inspect.isfunction(each) and each not in found]
        return sum(len(function.__code__.co_code) for function in found)

    def compile(self, signature: Any) -> Any:
        if self.is_stored(tuple(signature)):
            return super().compile(signature)
        if (tell := Kernel.on_miss) is not None:
            Kernel.on_miss = None
            tell()
        with global_compiler_lock, contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):  # without a lock, two processes only repeat work
                stack.enter_context(self.lock.acquire(timeout=120))
            if gc.isenabled():  # the compiler makes millions of objects, and little garbage
                gc.disable()
                stack.callback(gc.enable)
            return super().compile(signature)

    def _compile_for_args(self, *arguments: Any) -> Any:
        if Kernel.missing is not None:
            signature = tuple(map(self.typeof_pyval, arguments))
            if not self.is_stored(signature):
                Kernel.missing[self, signature] = None
                return self.py_func
        return super()._compile_for_args(*arguments)  # type: ignore[misc]


@contextlib.contextmanager
def noting_missing_kernels() -> Iterator[dict[tuple[Kernel, Signature], None]]:
    """Find out which kernels some work needs, by doing it on a tiny input without compiling."""
    found: dict[tuple[Kernel, Signature], None] = {}
    Kernel.missing = found
    try:
        with np.errstate(all="ignore"):  # random streams wrap around by design
            yield found
    finally:
        Kernel.missing = None


def compile_share(needed: Iterable[tuple[Kernel, Signature]]) -> Iterator[float]:
    """Compile, largest first, what no other process is compiling, and yield the share done."""
    ordered = sorted(needed, key=lambda each: -each[0].weight)
    total = sum(kernel.weight for kernel, _ in ordered)
    for kernel, signature in ordered:
        with contextlib.suppress(OSError), kernel.lock.acquire(blocking=False):
            if not kernel.is_stored(signature):
                kernel.compile(signature)
        yield sum(each.weight for each, own in ordered if each.is_stored(own)) / total
