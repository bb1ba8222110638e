"""Spreads numbered tasks over threads that run kernels without the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from tsp_core.jit.decorators import Array

MAX_THREADS = 256


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def next_task(counter: Array) -> int:
    """Claim a task number. In compiled code this is atomic, so threads share out the work."""
    counter[0] += 1
    return int(counter[0] - 1)


@intrinsic
def _fetch_and_add_one(_typing_context: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cells = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", cells, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), generate


@overload(next_task, jit_options={"_nrt": False}, strict=False)  # type: ignore[typeddict-unknown-key]
def _compiled_next_task(counter: Any) -> Any:
    return lambda counter: _fetch_and_add_one(counter)  # type: ignore[call-arg]


class ThreadPool:
    """A thread pool shares work between the calling thread and `size` - 1 helper threads."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: ThreadPoolExecutor | None = None

    def share(self, job: Callable[[int, Array], object], tasks: int) -> None:
        """Call `job(worker, counter)` on each thread; the job claims tasks with `next_task`."""
        counter = np.zeros(1, np.int64)
        workers = min(self.size, tasks)
        if workers <= 1:
            job(0, counter)
            return
        if self._helpers is None:
            self._helpers = ThreadPoolExecutor(self.size - 1, "tsp-search")
        others = [self._helpers.submit(job, worker, counter) for worker in range(1, workers)]
        try:
            job(0, counter)
        finally:
            wait(others)
        for other in others:
            other.result()

    def shut_down(self) -> None:
        """End the helper threads. They are started again if more work arrives."""
        if self._helpers is not None:
            self._helpers.shutdown()
            self._helpers = None
