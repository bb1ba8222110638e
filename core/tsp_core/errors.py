"""Errors whose message is written for the user and is shown without a traceback."""

from collections.abc import Iterable, Mapping
from typing import Any


class InputError(ValueError):
    """A file, value or setting cannot be used. The message names the place and the cause."""


class NoRouteError(InputError):
    """No route meets the locked and forbidden legs."""


class AmbiguousError(InputError):
    """An input can be read in several ways, which give different problems.

    The window shows `question`, and a button for each of the `answers`, which map a caption to
    the reading options that it stands for. The message adds `remedy`, which names those options.
    """

    def __init__(
        self,
        question: str,
        remedy: str = "",
        answers: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        super().__init__(f"{question} {remedy}".strip())
        self.question, self.answers = question, answers or {}


def quoted(text: str, longest: int = 40) -> str:
    """Make a user's value safe and short enough to stand in a one-line message."""
    shown = "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:longest])
    return f'"{shown}…"' if len(text) > longest else f'"{shown}"'


def listed(items: Iterable[str], most: int = 8, joint: str = "and") -> str:
    """Join items as in "a, b and c". Those beyond the first `most` are only counted."""
    shown = list(items)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if shown[1:] else "".join(shown)


def counted(count: int, one: str, several: str | None = None) -> str:
    """Write a count with its noun, as in "1 stop" and "1,200 stops"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"
