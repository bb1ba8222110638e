"""Opens executors: local processes, or a Dask cluster if the user names its scheduler."""

import contextlib
import signal
from collections.abc import Iterator
from concurrent.futures import Executor

from tsp_core.errors import InputError
from tsp_core.experiments.cluster import open_cluster
from tsp_core.jit.threads import MAX_THREADS, available_cores


@contextlib.contextmanager
def open_executor(scheduler: str | None = None, workers: int | None = None) -> Iterator[Executor]:
    """Open an executor on spawned local processes, or on a Dask scheduler's workers.

    Leaving the `with` block ends any unfinished work.
    """
    if scheduler:
        with open_cluster(scheduler) as executor:
            yield executor
        return
    import loky

    if workers is not None and not 1 <= workers <= MAX_THREADS:
        raise InputError(f"There can be 1 to {MAX_THREADS} workers, not {workers}.")
    pool = loky.ProcessPoolExecutor(
        workers or available_cores(),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # the parent process handles Ctrl-C
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
