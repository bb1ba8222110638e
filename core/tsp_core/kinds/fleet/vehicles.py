"""Describes the vehicles of a fleet, and what their plan is to minimise."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tsp_core.errors import InputError, listed, quoted

MAX_VEHICLES = 10_000
NO_RETURN = -1  # the end of a vehicle that stays at its last stop
GOALS = ("cost", "longest")
_AMOUNTS = ("capacity", "max_duration", "fixed_cost", "cost_per_km")


def checked_count(count: object) -> int:
    if isinstance(count, bool) or not hasattr(count, "__index__") or not 1 <= count <= MAX_VEHICLES:  # type: ignore[operator]
        raise InputError(f"The number of vehicles must be 1 to {MAX_VEHICLES:,}, not {count}.")
    return count.__index__()


def _check_amount(name: str, value: object, may_be_zero: bool = True) -> None:
    is_valid = isinstance(value, int | float) and 0 <= value <= 1e15 and (value or may_be_zero)
    if value is not None and not is_valid:
        least = "0 or more" if may_be_zero else "above 0"
        raise InputError(f"The {name.replace('_', ' ')} must be a number {least}, not {value}.")


@dataclass(frozen=True)
class Vehicle:
    """A field that is None sets no limit, or takes what the list of stops says."""

    name: str = ""
    capacity: float | None = None
    start: int | None = None  # the identity of a stop; by default the depot
    end: int | None = None  # the same, or NO_RETURN; by default the start
    leaves_from: float | None = None  # the two ends of its shift
    back_by: float | None = None
    max_duration: float | None = None  # from leaving to finishing, with any waiting
    fixed_cost: float | None = None  # if it is used
    cost_per_km: float | None = None  # off the globe, per unit of length

    def __post_init__(self) -> None:
        for name in (*_AMOUNTS, "leaves_from", "back_by"):
            _check_amount(name, getattr(self, name))

    def with_shift(self, shift: tuple[float, float]) -> "Vehicle":
        opens, closes = (each if math.isfinite(each) else None for each in shift)
        return replace(self, leaves_from=opens, back_by=closes)


@dataclass(frozen=True)
class Fleet:
    vehicles: tuple[Vehicle, ...]
    roles: Mapping[str, str] = field(default_factory=dict)  # the title of the column for each
    goal: str = "cost"
    speed: float | None = None  # in kilometres an hour, where there are no streets
    has_clock: bool = True  # or else times are in a benchmark file's own unit
    listed_cost_factor: float = 1.0  # from our cost to that in a benchmark's solution file

    def __post_init__(self) -> None:
        checked_count(len(self.vehicles))
        _check_amount("speed", self.speed, may_be_zero=False)
        if self.goal not in GOALS:
            raise InputError(f"The goal must be {listed(map(quoted, GOALS), joint='or')}.")

    @property
    def is_priced(self) -> bool:
        return any(each.fixed_cost or each.cost_per_km is not None for each in self.vehicles)

    def resized(self, count: int) -> "Fleet":
        """Drop the last vehicles, or add more like the last."""
        more = [replace(self.vehicles[-1], name="")] * (checked_count(count) - len(self.vehicles))
        return replace(self, vehicles=(*self.vehicles[:count], *more))
