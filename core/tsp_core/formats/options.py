"""What a user can say about how to read a file, and what a reader gives back."""

from dataclasses import dataclass, field

from tsp_core.errors import InputError, quoted
from tsp_core.problems.tour import TourProblem

COORDINATES = ("xy", "latlon", "lonlat")
KINDS = ("stops", "matrix", "legs")
Column = str | int  # a heading, or a number from 1


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is worked out from the file."""

    kind: str | None = None
    coordinates: str | None = None  # what the two coordinate columns hold, in their order
    columns: tuple[Column, ...] | None = None  # the coordinates; or from and to, for legs
    name_column: Column | None = None
    cost_column: Column | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    skip_empty: bool = False  # leave out stops that lack a coordinate

    def __post_init__(self) -> None:
        for name, allowed in (("kind", KINDS), ("coordinates", COORDINATES), ("decimal", ".,")):
            value = getattr(self, name)
            if value is not None and value not in tuple(allowed):
                choices = " or ".join(map(quoted, allowed))
                raise InputError(f"{name} must be {choices}, not {quoted(str(value))}.")


@dataclass(frozen=True)
class Reading:
    problem: TourProblem
    notes: list[str] = field(default_factory=list)  # what was left out or assumed
