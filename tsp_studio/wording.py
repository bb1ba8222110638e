"""Numbers and counts as the window and the command line write them."""

import math


def amount(value: float, unit: str = "", digits: int = 7) -> str:
    """Whole numbers in full, others to `digits` significant digits."""
    if not math.isfinite(value):
        return "undefined"
    whole = abs(value) < 1e15 and (float(value).is_integer() or abs(value) >= 10 ** (digits - 1))
    return f"{value + 0.0:,.{'0f' if whole else f'{digits}g'}} {unit}".strip()


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def saving_phrase(saving: float | None) -> str:
    if saving is None:
        return ""
    if abs(saving) < 5e-4:
        return "as long as the listed order"
    return f"{abs(saving):.1%} {'shorter' if saving > 0 else 'longer'} than the listed order"


def one_line(text: str) -> str:
    """A user's text without the control characters that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
