"""Reads and writes files away from the window's thread."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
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


class BackgroundTasks(QObject):
    """Does jobs one after another, and reports back on the window's thread."""

    changed = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "tsp-tasks")
        self.pending: list[Task] = []
        self._is_closed = False
        self._ended.connect(self.report, Qt.ConnectionType.QueuedConnection)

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
        if (task := self.shown) and task.cancelled:
            task.cancelled.set()
            self.abandon(task)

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
