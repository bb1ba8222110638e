"""Defines the options with which a user says how to read a file."""

import math
from dataclasses import dataclass

from tsp_core.errors import InputError, listed, quoted

Column = str | int  # a heading, or a number from 1
_CHOICES = {
    "kind": ("stops", "matrix", "legs"),
    "coordinates": ("xy", "latlon", "lonlat"),
    "labels": ("none", "top", "side", "both"),
    "decimal": (".", ","),
    "dates": ("dmy", "mdy"),
}


@dataclass(frozen=True)
class ReadOptions:
    """Says how to read a file. An option that is None is worked out from the file."""

    kind: str | None = None
    coordinates: str | None = None  # what the two coordinate columns hold, in their order
    columns: tuple[Column, ...] | None = None  # the coordinates; or from and to, for legs
    name_column: Column | None = None
    cost_column: Column | None = None
    labels: str | None = None  # where a matrix has the names of its stops
    no_leg: float | str | None = None  # the cost that means no road, or "none"
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None  # of a workbook; or the key of a list in JSON
    skip_empty: bool = False  # leave out stops that lack a coordinate

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in allowed:
                choices = listed(map(quoted, allowed), joint="or")
                raise InputError(f"{name} must be {choices}, not {quoted(str(value))}.")
        if self.no_leg not in (None, "none"):
            try:
                number = float(self.no_leg)
            except (TypeError, ValueError):
                number = math.nan
            if math.isnan(number):
                raise InputError(
                    f'no_leg must be a number or "none", not {quoted(str(self.no_leg))}.'
                )
            object.__setattr__(self, "no_leg", number)
