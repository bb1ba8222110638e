"""Parses JSON with errors that name the line, and converts arrays to and from JSON values."""

import json
import re
from typing import Any

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array

MAX_NESTING = 100


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, object_hook=lambda each: each)  # the hook lets other threads run
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and (joined := re.sub(r"\}\s*\n(?=\{)", "},\n", text)) != text:
            return parse_json(f"[{joined}]")  # JSON Lines has one object on each line
        raise InputError(f"Line {error.lineno}: the JSON is damaged ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError("The JSON is nested too deeply, or holds an endless number.") from error


def check_nesting(document: Any) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for own in members for each in own if isinstance(each, dict | list)]
    if level:
        raise InputError(f"The JSON is nested more than {MAX_NESTING} levels deep.")


def numbers_or_null(array: Array) -> Any:
    """Return an array as nested lists, with None for NaN and infinity, which JSON lacks."""
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def floats_of(values: Any, missing: float = np.nan) -> Array:
    array = np.array(values, float)
    array[np.isnan(array)] = missing
    return array
