"""Writes numbers, lengths and times for people to read."""

import math
from collections.abc import Mapping


def amount(value: float, unit: str = "", digits: int = 7) -> str:
    """Write whole numbers in full, and others to `digits` significant digits."""
    if not math.isfinite(value):
        return "undefined"
    whole = abs(value) < 1e15 and (float(value).is_integer() or abs(value) >= 10 ** (digits - 1))
    return f"{value + 0.0:,.{'0f' if whole else f'{digits}g'}} {unit}".strip()


def distance(value: float, unit: str, decimals: int = 2, digits: int = 6) -> str:
    """Write a length. Kilometres and miles get few `decimals`, unless the way is very short."""
    if unit in ("km", "mi") and math.isfinite(value):
        value = round(value, decimals if abs(value) >= 1 else 3)
    return amount(value, unit, digits)


def duration(minutes: float) -> str:
    """Write a time such as "40 s", "12.5 min" or "2 h 05 min"."""
    if not math.isfinite(minutes):
        return "undefined"
    if minutes < 0.99:
        return f"{minutes * 60:.0f} s"
    hours, rest = divmod(round(minutes), 60)
    return f"{hours:,} h {rest:02} min" if hours else f"{round(minutes, 1):g} min"


def measures_phrase(amounts: Mapping[str, float], decimals: int = 1) -> str:
    """Write amounts by unit, as in "77.7 km · 1 h 59 min"."""
    return " · ".join(
        duration(value) if unit == "min" else distance(value, unit, decimals, 8)
        for unit, value in amounts.items()
    )
