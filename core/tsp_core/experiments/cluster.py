"""Wraps a Dask cluster in an executor that checks its workers and fails when they are gone."""

import contextlib
import functools
import logging
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from typing import Any

from tsp_core.errors import InputError, quoted
from tsp_core.jit.version import source_version

_CONNECT_SECONDS = 4
_PATIENCE = 10  # seconds without workers or without an answer; a worker restarts sooner
_RESUME = "Start again to resume."
_OTHER_CODE = "A worker has another version of TSP Studio, or none. Install this one on it."


@contextlib.contextmanager
def open_cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install distributed") from error
    # Dask logs a traceback for each lost connection. We report the loss in one line instead.
    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {quoted(address, 80)}.") from error
        stack.callback(_close, client)
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {quoted(address, 80)} has no workers.") from error
        cluster = _Cluster(client, address)
        stack.callback(cluster.shutdown)
        yield cluster


def _close(client: Any) -> None:
    with contextlib.suppress(OSError):
        client.close(timeout=_CONNECT_SECONDS)


class ClusterError(InputError):
    """Reports that the cluster cannot go on, which does not count as a failure of a run."""


def _on_same_code(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call `function` if this worker has the same source version.

    Each task checks for itself, because workers may join at any time.
    """
    if source_version() != version:
        raise ClusterError(_OTHER_CODE)
    return function(*arguments)


class _Cluster(Executor):
    """Fails when the workers or the scheduler are gone, where Dask's executor waits for ever."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, quoted(address, 80)
        self._pending: set[Future[Any]] = set()
        self._failure: ClusterError | None = None
        self._lock, self._is_closed = threading.Lock(), threading.Event()
        self._check_code()
        self._executor = client.get_executor(pure=False)
        threading.Thread(target=self._watch, name="cluster-watch", daemon=True).start()

    def _check_code(self) -> None:
        """Raise ClusterError unless every worker has the same source version.

        A lambda is pickled by value, so even a worker without this package can run the check.
        """
        versions = self._client.run(
            lambda: pkgutil.resolve_name("tsp_core.jit.version:source_version")(), on_error="return"
        )
        for worker, version in versions.items():
            if version != source_version():
                raise ClusterError(f"{_OTHER_CODE} It is at {worker}.")

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        if self._failure is not None:
            raise self._failure
        own: Future[Any] = Future()
        with self._lock:
            self._pending.add(own)
        try:
            remote = self._executor.submit(_on_same_code, source_version(), function, *arguments)
        except Exception as error:  # Dask has several errors for a closed connection
            if self._client.status == "running":
                raise
            raise self._lost() from error
        remote.add_done_callback(functools.partial(self._relay, own))
        return own

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"The connection to the scheduler at {self._address} was lost. {_RESUME}"
        )

    def _relay(self, own: Future[Any], remote: Future[Any]) -> None:
        error = self._lost() if remote.cancelled() else remote.exception()
        if error is not None and self._client.status != "running":
            error = self._lost()
        self._settle(own, error, None if error else remote.result())

    def _settle(self, own: Future[Any], error: BaseException | None, result: Any = None) -> None:
        with self._lock, contextlib.suppress(KeyError, InvalidStateError):
            self._pending.remove(own)
            own.set_result(result) if error is None else own.set_exception(error)

    def _watch(self) -> None:
        last_seen = time.monotonic()
        while self._failure is None and not self._is_closed.wait(0.5):
            try:
                has_workers = self._client.sync(
                    self._client.scheduler.ncores, callback_timeout=_PATIENCE
                )
            except Exception:  # whatever Dask raises, the scheduler has not answered
                self._failure = self._lost()
                break
            last_seen = time.monotonic() if has_workers else last_seen
            if time.monotonic() - last_seen > _PATIENCE:
                self._failure = ClusterError(
                    f"The scheduler at {self._address} has lost all its workers. {_RESUME}"
                )
        for own in list(self._pending) if self._failure else ():
            self._settle(own, self._failure)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_closed.set()
