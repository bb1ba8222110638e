"""Defines the types of parameters, and converts between their values and the search's points."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsp_core.engine.formulas.postfix import constant_value
from tsp_core.engine.variables import MAX_VARIABLES, Variable
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array

_GROUP = re.compile(r"(permutation|perm|bits)\s*[(:]\s*(\d{1,9})\s*\)?", re.IGNORECASE)


class Parameter:
    def variables(self, name: str) -> list[Variable]:
        raise NotImplementedError


@dataclass(frozen=True)
class Real(Parameter):
    """A real number. With `log`, each power of ten gets the same attention."""

    low: float
    high: float
    log: bool = False
    step: float | None = None

    def variables(self, name: str) -> list[Variable]:
        return [Variable(name, self.low, self.high, self.step, bool(self.log))]


@dataclass(frozen=True)
class Integer(Parameter):
    """A whole number from `low` to `high`, both included."""

    low: int
    high: int
    log: bool = False

    def variables(self, name: str) -> list[Variable]:
        variable = Variable(name, self.low, self.high, 1, bool(self.log))
        if variable.low % 1 or variable.high % 1:
            raise InputError(f"The bounds of {name} must be whole numbers.")
        return [variable]


@dataclass(frozen=True, init=False)
class Choice(Parameter):
    """One of some values, which have no order. They are given one by one, or as a list."""

    values: tuple[Any, ...]

    def __init__(self, *values: Any) -> None:
        is_list = len(values) == 1 and isinstance(values[0], list | tuple | range)
        object.__setattr__(self, "values", tuple(values[0] if is_list else values))

    def variables(self, name: str) -> list[Variable]:
        if not 0 < len(set(map(str, self.values))) == len(self.values) <= MAX_VARIABLES:
            raise InputError(
                f"{name} needs 1 to {MAX_VARIABLES:,} different values to choose from."
            )
        return [Variable(name, 0, len(self.values) - 1, 1, choices=self.values)]


@dataclass(frozen=True)
class Bits(Parameter):
    """An array of `size` zeros and ones."""

    size: int

    def variables(self, name: str) -> list[Variable]:
        return [Variable(own, 0, 1, 1, group=name) for own in _members(name, self.size)]


@dataclass(frozen=True)
class Permutation(Parameter):
    """An array of the numbers from 0 to `size` - 1, in any order."""

    size: int

    def variables(self, name: str) -> list[Variable]:
        names = _members(name, self.size)
        return [Variable(own, 0, self.size - 1, group=name, is_key=True) for own in names]


def _members(name: str, size: Any) -> list[str]:
    if not isinstance(size, int | np.integer) or not 1 <= size <= MAX_VARIABLES:
        raise InputError(f"The size of {name} must be 1 to {MAX_VARIABLES:,}, not {size}.")
    return [f"{name}{index + 1}" for index in range(size)]


def parse_parameter(text: str) -> Parameter:
    """Read "-5:5", "1:8:1", "1e-6:1:log", "relu,tanh", "permutation(8)", "bits(20)" or "210"."""
    if group := _GROUP.fullmatch(text := text.strip()):
        return (Bits if group[1].lower() == "bits" else Permutation)(int(group[2]))
    if "," in re.sub(r"\(.*\)", "", text) and ":" not in text:
        items = [each.strip() for each in text.split(",") if each.strip()]
        return Choice(items if _are_versions(items) else list(map(_word_or_number, items)))
    parts = [each.strip() for each in text.split(":")]
    is_log = len(parts) > 2 and parts[-1].lower() == "log"
    parts = ["1" if each.lower() == "int" else each for each in parts[: len(parts) - is_log]]
    if len(parts) > 3:
        raise InputError(f"{quoted(text)} is not LOW:HIGH, with perhaps a step or log after it.")
    low, high, step = [*map(constant_value, parts * 2 if len(parts) == 1 else parts), None][:3]
    return Real(low, high, is_log, step)  # type: ignore[arg-type]


def _are_versions(items: list[str]) -> bool:
    """Tell whether the items, like 3.9 and 3.10, are in order as versions but not as numbers."""
    if not all(re.fullmatch(r"\d{1,9}\.(?:0|[1-9]\d{0,8})", each) for each in items):
        return False
    pairs = list(itertools.pairwise(tuple(map(int, each.split("."))) for each in items))
    is_rising = all(float(a) < float(b) for a, b in itertools.pairwise(items))
    has_zero = any(re.search(r"\.\d+0$", each) for each in items)
    return has_zero and not is_rising and all(a < b for a, b in pairs)


def _word_or_number(text: str) -> Any:
    if re.fullmatch(r"[-+]?(?:0|[1-9]\d{0,17})", text):
        return int(text)
    is_real = re.fullmatch(r"[-+]?(?:\d*\.\d+(?:e[-+]?\d\d?)?|\d+e[-+]?\d\d?)", text, re.IGNORECASE)
    return float(text) if is_real else {"True": True, "False": False}.get(text, text)


def grouped(variables: Sequence[Variable]) -> dict[str, list[Variable]]:
    """Return each parameter's variables. A permutation or a string of bits has several."""
    return {
        name: list(own) for name, own in itertools.groupby(variables, lambda v: v.group or v.name)
    }


def parameter_text(own: Sequence[Variable]) -> str:
    """Write a parameter as `parse_parameter` reads it."""
    first = own[0]
    if first.group:
        return f"{'permutation' if first.is_key else 'bits'}({len(own)})"
    if first.choices:
        return ",".join(map(str, first.choices)) + "," * (len(first.choices) == 1)
    numbers = [first.low, first.high] + [first.step] * (first.step is not None)
    return ":".join([*map(repr, numbers), *["log"] * first.log])


def is_amount(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and math.isfinite(value)


class Space:
    """A search's points hold logarithms, indices and keys. Their *values* hold the numbers that
    those stand for, except that a choice among words stays an index."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables, self.parameters = variables, grouped(variables)
        ends = np.cumsum([len(own) for own in self.parameters.values()]).tolist()
        self.columns = {
            name: slice(end - len(own), end)
            for (name, own), end in zip(self.parameters.items(), ends, strict=True)
        }
        self.logs = [index for index, each in enumerate(variables) if each.log]
        self.orders = [self.columns[name] for name, own in self.parameters.items() if own[0].is_key]
        self.numbers = {
            index: np.array(each.choices, float)
            for index, each in enumerate(variables)
            if each.choices and all(map(is_amount, each.choices))
        }
        self.is_whole = np.array(
            [(v.step or 0.5) % 1 == v.low % 1 == 0 or v.is_key for v in variables], bool
        )
        self.is_nominal = np.array([bool(each.choices or each.group) for each in variables], bool)
        self.is_plain = not (self.logs or self.is_nominal.any())

    def values(self, points: Array) -> Array:
        if self.is_plain:
            return points
        values = points.copy()
        for column in self.logs:
            own, powers = self.variables[column], 10.0 ** points[:, column]
            # Thirteen digits survive the way to a logarithm and back, so a trial is known again.
            rounded = powers.round() if own.step else [float(f"{each:.13g}") for each in powers]
            values[:, column] = np.clip(rounded, own.low, own.high)
        for columns in self.orders:
            values[:, columns] = points[:, columns].argsort(kind="stable").argsort()
        for column, numbers in self.numbers.items():
            values[:, column] = numbers[points[:, column].astype(int)]
        return values

    def points(self, values: Array) -> Array:
        """Undo `values`. What is not a value of its variable becomes NaN."""
        points = np.array(values, float)
        for column, own in enumerate(self.variables):
            given = points[:, column]
            if column in self.numbers:
                matches = given[:, np.newaxis] == self.numbers[column]
                given = np.where(matches.any(axis=1), matches.argmax(axis=1), np.nan)
            given = np.where((own.low <= given) & (given <= own.high), given, np.nan)
            points[:, column] = np.log10(given) if own.log else given
        return points

    def params(self, values: Array) -> dict[str, Any]:
        """Return one row of values by name, each in its own type."""
        params: dict[str, Any] = {}
        for name, columns in self.columns.items():
            own, value = self.variables[columns.start], values[columns.start]
            if own.group:
                params[name] = values[columns].astype(int)
            elif columns.start in self.numbers:
                params[name] = own.choices[int(np.argmax(self.numbers[columns.start] == value))]
            else:
                number = int(value) if self.is_whole[columns.start] else float(value)
                params[name] = own.choices[int(value)] if own.choices else number
        return params

    def values_of(self, params: dict[str, Any]) -> Array:
        """Undo `params`. They may be given as `value_text` writes them."""
        values = np.empty(len(self.variables))
        for name, columns in self.columns.items():
            own, given = self.variables[columns.start], params[name]
            if own.choices and columns.start not in self.numbers:
                words = list(map(str, own.choices))
                given = words.index(str(given)) if str(given) in words else np.nan
            elif isinstance(given, str):
                given = [{"True": 1, "False": 0}.get(word, word) for word in given.split()]
            values[columns] = np.array(given, float).reshape(columns.stop - columns.start)
        return values


def value_text(value: Any, digits: int | None = None) -> str:
    if isinstance(value, np.ndarray):
        return " ".join(map(str, value.tolist()))
    return f"{value + 0.0:.{digits}g}" if digits and isinstance(value, float) else str(value)
