"""Declares each setting once, for forms, `--set`, validation and the reference alike."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tsp_core.engine.scripts import FileFunction
from tsp_core.errors import InputError, quoted

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Spec:
    """A spec describes everything about one setting except its value."""

    label: str
    help: str
    type: type
    optional: bool = False
    valid: tuple[float, float] = (-math.inf, math.inf)
    slider: tuple[float, float] | None = None
    logarithmic: bool = False
    choices: Mapping[str, str] | None = None  # value → label
    live: bool = True  # may change in the middle of a run
    when_empty: str = "none"  # what an optional setting without a value means
    primary: bool = False  # shown without opening "More settings"
    only_if: tuple[str, tuple[Any, ...]] | None = None  # another setting, and its values
    takes_code: bool = False  # whether a user's function, or FILE.py:FUNCTION, may be the choice

    def convert(self, name: str, value: Any) -> Any:
        """Return the value in the setting's type, given either in that type or as text."""
        if self.optional and (value is None or value in ("", "none")):
            return None
        if self.takes_code and callable(value):
            return value
        if self.takes_code and (script := FileFunction.named_by(value)):
            return str(script)
        text = str(value).strip().lower()
        if self.choices is not None:
            if text not in self.choices:
                raise _refusal(name, value, self.allowed)
            return text
        if self.type is str:
            return str(value).strip()
        if self.type is bool:
            if text not in _TRUTHS:
                raise _refusal(name, value, self.allowed)
            return _TRUTHS[text]
        try:
            number = (
                int(text)
                if self.type is int and text.isdecimal() and len(text) < 30
                else float(text)
            )
        except ValueError:
            number = math.nan
        in_range = math.isfinite(number) and self.valid[0] <= number <= self.valid[1]
        if not in_range or (self.type is int and number % 1):
            raise _refusal(name, value, self.allowed)
        return self.type(number)

    def show(self, value: Any) -> str:
        if value is None or self.type is bool:
            return "on" if value else "off"
        if self.type is str:
            return (self.choices or {}).get(value) or short_text(value)
        return f"{value:.10g}"

    @property
    def allowed(self) -> str:
        """Return a description of the valid values, for use in messages."""
        if self.choices is not None:
            return "one of " + ", ".join([*self.choices, *["FILE.py:FUNCTION"] * self.takes_code])
        if self.type in (bool, str):
            return "true or false" if self.type is bool else "text"
        noun = "a whole number" if self.type is int else "a number"
        low, high = self.valid
        if math.isinf(low):
            return noun
        if math.isinf(high):
            return f"{noun} of at least {low:,.10g}"
        return f"{noun} from {low:,.10g} to {high:,.10g}"


def is_code(value: Any) -> bool:
    """Tell whether a setting's value is a user's function, or names one in a file."""
    return callable(value) or (isinstance(value, str) and ".py:" in value)


def short_text(value: Any) -> str:
    """Write a setting's value for a label, with a user's function by its name."""
    script = FileFunction.named_by(value)
    return script.name if script else getattr(value, "__name__", str(value))


def _refusal(name: str, value: Any, allowed: str) -> InputError:
    return InputError(f"{name} must be {allowed}, not {quoted(str(value))}.")


def setting(default: Any, label: str, help: str, **details: Any) -> Any:
    """Declare a field of a `Settings` class. `details` are the other fields of `Spec`."""
    details.setdefault("type", type(default))
    spec = Spec(label, help, optional=default is None, **details)
    return dataclasses.field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    """Every settings class derives from this one, which validates the values on creation."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.convert(name, getattr(self, name)))

    @classmethod
    @functools.cache
    def specs(cls) -> dict[str, Spec]:
        return {field.name: field.metadata["spec"] for field in dataclasses.fields(cls)}

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.specs()}

    @property
    def scripts(self) -> list[FileFunction]:
        """Return the functions in users' files that these settings run."""
        values = (getattr(self, name) for name, spec in self.specs().items() if spec.takes_code)
        return list(filter(None, map(FileFunction.named_by, values)))

    def unusual_values(self) -> dict[str, Any]:
        """Return the values that differ from their defaults."""
        usual = type(self)().values()
        return {name: value for name, value in self.values().items() if value != usual[name]}

    def changed(self, values: Mapping[str, Any]) -> Self:
        """Return a copy with some values replaced. They may be given as text."""
        values = {name.replace("-", "_"): value for name, value in values.items()}
        for name in values:
            if name not in self.specs():
                known = ", ".join(self.specs()) or "none"
                raise InputError(f"There is no setting {quoted(name)}. The settings: {known}.")
        return dataclasses.replace(self, **values)

    def applies(self, name: str) -> bool:
        """Return whether a setting has any effect, given the values of the others."""
        condition = self.specs()[name].only_if
        if condition is None or is_code(getattr(self, name)):
            return True
        other, values = condition
        return getattr(self, other) in values and self.applies(other)

    def describe_change(self, before: Self) -> str:
        """Describe the values that differ from `before`, as in "Population 80"."""
        return ", ".join(
            f"{spec.label} {spec.show(getattr(self, name))}"
            for name, spec in self.specs().items()
            if getattr(self, name) != getattr(before, name)
        )
