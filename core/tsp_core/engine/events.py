"""Lets a model tell its listeners about a change without knowing who they are."""

from collections.abc import Callable


class Event:
    """An event holds listeners, which `emit` calls in the order in which they were connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, listener: Callable[..., object]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: object) -> None:
        for listener in self._listeners:
            listener(*arguments)
