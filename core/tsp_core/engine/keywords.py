"""Raises a clear error for a keyword that a public function does not take."""

import difflib
import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from typing import ParamSpec, TypeVar

from tsp_core.errors import InputError, quoted

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class KeywordError(InputError, TypeError):
    """Reports an unknown keyword. It is also a TypeError, like Python's own error for this."""


def check_keywords(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {quoted(near[0])}?" if near else f"It takes {', '.join(known)}."
            raise KeywordError(f"{owner} has no keyword {quoted(name)}. {hint}")


def checks_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    known = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        check_keywords(function.__name__, keywords, known)
        return function(*arguments, **keywords)

    return checked
