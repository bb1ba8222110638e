"""Writes numbers and counts for the window and the command line."""

import math

from tsp_core.errors import counted as counted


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


def saving_phrase(saving: float | None) -> str:
    if saving is None:
        return ""
    if abs(saving) < 5e-4:
        return "as long as the listed order"
    return f"{abs(saving):.1%} {'shorter' if saving > 0 else 'longer'} than the listed order"


def one_line(text: str) -> str:
    """Remove from a user's text the control characters that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def errors_phrase(rmse: float, held_out: float | None) -> str:
    tested = "" if held_out is None else f", {amount(held_out, digits=4)} on the held-out ones"
    return f"RMSE {amount(rmse, digits=4)} on all rows{tested}"


def bound_phrase(length: float, bound: float | None, is_optimal: bool) -> str:
    if is_optimal:
        return "optimal: no shorter route exists"
    if bound is None or bound <= 0:
        return ""
    gap = 100 * (length / bound - 1)
    decimals = 0 if gap >= 10 else 1 if gap >= 0.3 else 2
    rounded_up = math.ceil(gap * 10**decimals) / 10**decimals
    return f"at most {rounded_up:,.{decimals}f}% longer than the shortest possible"


def progress_phrase(done: int, total: int, seconds_left: float | None) -> str:
    if seconds_left is None or done == total:
        return f"{done:,} of {total:,} runs"
    left = f"{seconds_left:.0f} s" if seconds_left < 120 else f"{seconds_left / 60:,.0f} min"
    return f"{done:,} of {total:,} runs · about {left} left"


def file_name(text: str) -> str:
    """Keep only as much of a user's text as any file system takes in a name."""
    return "".join(letter for letter in text if letter.isalnum() or letter in " -_")[:50]
