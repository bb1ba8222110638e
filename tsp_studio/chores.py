"""Reading and writing files away from the window's thread."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from tsp_core.errors import InputError


def describe_failure(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    traceback.print_exception(error)  # a fault of ours, which someone may want to report
    return f"Something went wrong inside TSP Studio ({type(error).__name__}: {error})."


@dataclass(eq=False)
class Chore:
    label: str
    on_done: Callable[[Any], object]
    on_error: Callable[[BaseException], object]
    future: Future[Any]
    cancelled: threading.Event | None = None  # only if the user may cancel it


class Chores(QObject):
    """Does jobs one after another, and reports back on the window's thread."""

    changed = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "tsp-chores")
        self.pending: list[Chore] = []
        self._is_closed = False
        self._ended.connect(self.report, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        label: str,
        job: Callable[[], Any],
        on_done: Callable[[Any], object],
        on_error: Callable[[BaseException], object],
        cancelled: threading.Event | None = None,
    ) -> Chore:
        """A chore with a label shows in the status bar, with a button if it can be `cancelled`."""
        if self._is_closed:  # a timer may still fire after the window has closed
            return Chore(label, on_done, on_error, Future())
        chore = Chore(label, on_done, on_error, self._thread.submit(job), cancelled)
        self.pending.append(chore)
        chore.future.add_done_callback(lambda _: self._ended.emit(chore))
        self.changed.emit()
        return chore

    def abandon(self, chore: Chore | None) -> None:
        """Ignore a chore's result."""
        if chore in self.pending:
            self.pending.remove(chore)
            chore.future.cancel()
            self.changed.emit()

    @property
    def shown(self) -> Chore | None:
        return next((chore for chore in self.pending if chore.label), None)

    def cancel_shown(self) -> None:
        if (chore := self.shown) and chore.cancelled:
            chore.cancelled.set()
            self.abandon(chore)

    def shut_down(self) -> None:
        """Wait for what is being written."""
        self._is_closed = True
        self.pending.clear()
        self._thread.shutdown()

    def report(self, chore: Chore) -> None:
        if chore not in self.pending:
            return
        self.abandon(chore)
        if (error := chore.future.exception()) is not None:
            chore.on_error(error)
        else:
            chore.on_done(chore.future.result())
