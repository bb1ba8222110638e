"""Keeps an exception in any Qt callback from costing the window or the work.

PySide hands an exception in a slot to `sys.excepthook`. One that leaves an overridden method, such
as `paintEvent`, can crash it, so every such method of ours is wrapped here.
"""

import enum
import functools
import inspect
import sys
import traceback
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from tsp_core.errors import InputError


class Guard(QObject):
    """While it is installed, each uncaught exception becomes a message."""

    caught = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._previous, sys.excepthook = sys.excepthook, self._catch

    def _catch(self, kind: type[BaseException], error: BaseException, trace: Any) -> None:
        self._previous(kind, error, trace)  # prints it, for someone who wants to report it
        self.caught.emit(message_for(error))

    def remove(self) -> None:
        if sys.excepthook == self._catch:
            sys.excepthook = self._previous


def message_for(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    return f"Something went wrong inside TSP Studio ({type(error).__name__}: {error})."


def guard_overrides() -> None:
    """Wrap the methods with which the classes loaded so far override those of Qt."""
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("tsp_studio.")]
    for own in {each for module in modules for each in vars(module).values() if _is_ours(each)}:
        bases = [each for each in own.__mro__ if each.__module__.startswith("PySide6")]
        for name, method in list(vars(own).items()) if bases else ():
            is_bare = inspect.isfunction(method) and not hasattr(method, "__wrapped__")
            if is_bare and name[0] != "_" and any(hasattr(base, name) for base in bases):
                setattr(own, name, _guarded(method))


def _is_ours(value: object) -> bool:
    return isinstance(value, type) and value.__module__.startswith("tsp_studio.")


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    result = method.__annotations__.get("return")

    @functools.wraps(method)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            traceback.clear_frames(error.__traceback__)  # which ends any QPainter in them
        if result is Any or not isinstance(result, type):
            return None
        return result(0) if issubclass(result, enum.Enum) else result()

    return guarded
