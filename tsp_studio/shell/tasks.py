"""Reads and writes files away from the window's thread."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from tsp_core.errors import InputError
from tsp_studio.shell.guard import message_for


def describe_failure(error: BaseException) -> str:
    if not isinstance(error, InputError | MemoryError):
        traceback.print_exception(error)  # a fault of ours, which someone may want to report
    return message_for(error)


@dataclass(eq=False)
class Task:
    label: str
    on_done: Callable[[Any], object]
    on_error: Callable[[BaseException], object]
    future: Future[Any]
    cancelled: threading.Event | None = None  # only if the user may cancel it
    share: float | None = None  # how much is done, if the job says


class BackgroundTasks(QObject):
    """Does jobs one after another, and reports back on the window's thread."""

    changed = Signal()
    _ended = Signal(object)
    _advanced = Signal(object, str, float)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "tsp-tasks")
        self.pending: list[Task] = []
        self._is_closed = False
        self._ended.connect(self.report, Qt.ConnectionType.QueuedConnection)
        self._advanced.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        label: str,
        job: Callable[[], Any],
        on_done: Callable[[Any], object],
        on_error: Callable[[BaseException], object],
        cancelled: threading.Event | None = None,
    ) -> Task:
        """A task with a label shows in the status bar, with a button if it can be `cancelled`."""
        if self._is_closed:  # a timer may still fire after the window has closed
            return Task(label, on_done, on_error, Future())
        task = Task(label, on_done, on_error, self._thread.submit(job), cancelled)
        self.pending.append(task)
        task.future.add_done_callback(lambda _: self._ended.emit(task))
        self.changed.emit()
        return task

    def start_long(
        self,
        label: str,
        job: Callable[[Callable[[str, float], None]], Any],
        on_done: Callable[[Any], object],
        on_error: Callable[[BaseException], object],
    ) -> Task:
        """Start a job that gets a function for its progress, which raises once it is cancelled."""
        cancelled, shown = threading.Event(), ("", -1)

        def progress(what: str, share: float) -> None:
            nonlocal shown
            if cancelled.is_set() or self._is_closed:
                raise CancelledError
            if shown != (what, round(100 * share)):
                shown = what, round(100 * share)
                self._advanced.emit(cancelled, what, share)

        return self.start(label, lambda: job(progress), on_done, on_error, cancelled)

    def _show_progress(self, cancelled: threading.Event, what: str, share: float) -> None:
        for task in self.pending:
            if task.cancelled is cancelled:
                task.label, task.share = what, share
        self.changed.emit()

    def cancel(self, task: Task | None) -> None:
        if task is not None and task.cancelled:
            task.cancelled.set()
            self.abandon(task)

    def abandon(self, task: Task | None) -> None:
        """Ignore a background task's result."""
        if task in self.pending:
            self.pending.remove(task)
            task.future.cancel()
            self.changed.emit()

    @property
    def shown(self) -> Task | None:
        return next((task for task in self.pending if task.label), None)

    def cancel_shown(self) -> None:
        self.cancel(self.shown)

    def shut_down(self) -> None:
        """Wait for what is being written."""
        self._is_closed = True
        self.pending.clear()
        self._thread.shutdown()

    def report(self, task: Task) -> None:
        if task not in self.pending:
            return
        self.abandon(task)
        if (error := task.future.exception()) is not None:
            task.on_error(error)
        else:
            task.on_done(task.future.result())
