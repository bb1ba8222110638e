"""Where runs happen: in local processes, or on a Dask cluster if the user names its scheduler."""

import contextlib
import signal
from collections.abc import Iterator
from concurrent.futures import Executor

from tsp_core.errors import InputError, quoted
from tsp_core.threads import MAX_THREADS, available_cores

_CONNECT_SECONDS = 4


@contextlib.contextmanager
def open_executor(scheduler: str | None = None, workers: int | None = None) -> Iterator[Executor]:
    """Spawned local processes, or a Dask scheduler's workers. Leaving it ends unfinished work."""
    if scheduler:
        with _cluster(scheduler) as executor:
            yield executor
        return
    import loky

    if workers is not None and not 1 <= workers <= MAX_THREADS:
        raise InputError(f"There can be 1 to {MAX_THREADS} workers, not {workers}.")
    pool = loky.ProcessPoolExecutor(
        workers or available_cores(),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is the parent's business
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quoted(address, 80)}.") from error
    try:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {quoted(address, 80)} has no workers.") from error
        yield client.get_executor(pure=False)
    finally:
        client.close()
