"""Errors whose message is written for the user and is shown without a traceback."""


class InputError(ValueError):
    """A file, value or setting cannot be used. The message names the place and the cause."""


class NoRouteError(InputError):
    """No route meets the locked and forbidden legs."""


class AmbiguousError(InputError):
    """A file can be read in several ways. `question` suits a window, `remedy` a command line."""

    def __init__(self, question: str, remedy: str = "") -> None:
        super().__init__(f"{question} {remedy}".strip())
        self.question = question


def quoted(text: str, longest: int = 40) -> str:
    """A user's value, made safe and short enough to stand in a one-line message."""
    shown = "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:longest])
    return f'"{shown}…"' if len(text) > longest else f'"{shown}"'
