"""Tracks the processes that run users' code, so that a time limit or the user can end them."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from tsp_core.errors import InputError


class ScriptError(InputError):
    """A user's file or program has ended the run."""


class CallFailed(Exception):
    """One call has crashed or taken too long. The search goes on."""


class Processes:
    """Holds the processes of one run, whichever of its threads has started them."""

    def __init__(self) -> None:
        self.idle: list[tuple[object, Any]] = []  # each with what it has loaded
        self._all: set[Any] = set()
        self.is_aborted = False

    def start(self, words: Sequence[str], **options: Any) -> Any:
        # In a session of its own, it does not get the terminal's Ctrl-C, and its children end too.
        self._all.add(process := subprocess.Popen(words, start_new_session=True, **options))
        return process

    @contextlib.contextmanager
    def watching(self, process: Any, seconds: float | None) -> Iterator[None]:
        """End a process that is not done in time, and raise the reason why it was ended."""
        is_late = threading.Event()

        def end_late() -> None:
            is_late.set()
            _kill(process)

        timer = threading.Timer(seconds, end_late) if seconds else None
        if timer is not None:
            timer.start()
        if self.is_aborted:
            _kill(process)
        try:
            yield
        finally:
            if timer is not None:
                timer.cancel()
            if self.is_aborted:
                raise ScriptError("The call was stopped.")
            if is_late.is_set():
                self.end(process)
                raise CallFailed(f"It took longer than {seconds:g} s.")

    def abort(self) -> None:
        self.is_aborted = True
        for process in list(self._all):
            _kill(process)

    def end(self, process: Any) -> None:
        self._all.discard(process)
        with contextlib.suppress(OSError), process:
            _kill(process)

    def close(self) -> None:
        self.idle = []
        for process in list(self._all):
            self.end(process)


def _kill(process: Any) -> None:
    if process.returncode is None:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


_by_thread: dict[int, Processes] = {}


def own_processes() -> Processes:
    return _by_thread.setdefault(threading.get_ident(), Processes())


def abort_processes(thread: int) -> None:
    """Make the pending calls of a thread's run fail. Any thread may do so."""
    if (processes := _by_thread.get(thread)) is not None:
        processes.abort()


def end_own_processes() -> None:
    if (processes := _by_thread.pop(threading.get_ident(), None)) is not None:
        processes.close()
