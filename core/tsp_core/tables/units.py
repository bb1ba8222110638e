"""Lists the units that may stand beside a number in a cell, and converts between them."""

import re

_METRES = {"μm": 1e-6, "um": 1e-6, "mil": 2.54e-5, "mm": 1e-3, "cm": 0.01, "in": 0.0254}
_METRES |= {"ft": 0.3048, "yd": 0.9144, "m": 1.0, "km": 1000.0, "nmi": 1852.0}
_METRES |= dict.fromkeys(["mi", "mile", "miles"], 1609.344)
_MINUTES = {"ms": 1 / 60_000} | dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1 / 60)
_MINUTES |= dict.fromkeys(["min", "mins", "minute", "minutes"], 1.0)
_MINUTES |= dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 60.0)
_MINUTES |= dict.fromkeys(["day", "days"], 1440.0)
_GRAMS = {"mg": 1e-3, "g": 1.0, "kg": 1000.0, "lb": 453.59237, "lbs": 453.59237}
_GRAMS |= dict.fromkeys(["t", "tonne", "tonnes"], 1e6)
# Single capitals such as A, N and W are left out, because "12A" and "4W" are usually names.
_OTHERS = "% px $ € £ ¥ EUR USD GBP CHF °C °F V mV mA kW kWh Hz kHz Pa kPa MPa bar kN ml m/s km/h"

LENGTHS = frozenset([*_METRES, "px"])
UNIT = "|".join(map(re.escape, [*_METRES, *_MINUTES, *_GRAMS, *_OTHERS.split()]))
_CLOCK = re.compile(r"(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_DURATION_PART = re.compile(rf"(\d+) ?({'|'.join(sorted(_MINUTES, key=len, reverse=True))}|m) ?")


def conversion(unit: str, wanted: str) -> float | None:
    """Return the factor from one unit to another, or None if they measure different things."""
    for sizes in (_METRES, _MINUTES, _GRAMS):
        if unit in sizes and wanted in sizes:
            return sizes[unit] / sizes[wanted]
    return None


def spelt_out_minutes(text: str) -> float | None:
    """Read a duration such as "1:30", "1:30:15" or "1 h 30 min" as minutes."""
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) * 60 + int(clock[2]) + float(clock[3] or 0) / 60
    parts = _DURATION_PART.findall(text)
    if not parts or _DURATION_PART.sub("", text):
        return None
    return sum(int(number) * _MINUTES.get(unit, 1.0) for number, unit in parts)
