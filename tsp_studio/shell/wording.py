"""Writes numbers and counts for the window and the command line."""

import math
from collections.abc import Mapping

from tsp_core.errors import counted as counted
from tsp_core.tables.amounts import amount, measures_phrase


def saving_phrase(saving: float | None, is_timed: bool = False) -> str:
    if saving is None:
        return ""
    if abs(saving) < 5e-4:
        return "as long as the listed order"
    better = "less time" if is_timed else "shorter"
    worse = "more time" if is_timed else "longer"
    return f"{abs(saving):.1%} {better if saving > 0 else worse} than the listed order"


def one_line(text: str) -> str:
    """Remove from a user's text the control characters that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def errors_phrase(rmse: float, held_out: float | None, relative: float | None) -> str:
    tested = "" if held_out is None else f", {amount(held_out, digits=4)} on the held-out ones"
    share = "" if relative is None else f"Relative error {100 * relative:.3g}% · "
    return f"{share}RMSE {amount(rmse, digits=4)} on all rows{tested}"


def constant_lines(constants: Mapping[str, float], errors: Mapping[str, float]) -> list[str]:
    return [
        f"{name} = {value:.6g}"
        + (
            f" ± {errors[name]:.2g}"
            if errors[name] < math.inf
            else ", which the data do not settle"
        )
        for name, value in constants.items()
    ]


def bound_phrase(
    length: float, bound: float | None, is_optimal: bool, is_timed: bool = False
) -> str:
    if is_optimal:
        return f"optimal: no {'quicker' if is_timed else 'shorter'} route exists"
    if bound is None or bound <= 0:
        return ""
    gap = 100 * (length / bound - 1)
    decimals = 0 if gap >= 10 else 1 if gap >= 0.3 else 2
    rounded_up = math.ceil(gap * 10**decimals) / 10**decimals
    best = "quickest" if is_timed else "shortest"
    return f"at most {rounded_up:,.{decimals}f}% longer than the {best} possible"


def progress_phrase(done: int, total: int, seconds_left: float | None, noun: str = "runs") -> str:
    if seconds_left is None or done == total:
        return f"{done:,} of {total:,} {noun}"
    left = f"{seconds_left:.0f} s" if seconds_left < 120 else f"{seconds_left / 60:,.0f} min"
    return f"{done:,} of {total:,} {noun} · about {left} left"


def file_name(text: str) -> str:
    """Keep only as much of a user's text as any file system takes in a name."""
    return "".join(letter for letter in text if letter.isalnum() or letter in " -_")[:50]


def change_phrase(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    """Describe a change of totals by unit, as in "adds 1.2 km and saves 40 s"."""
    parts = []
    for unit, total in after.items():
        change = total - before.get(unit, total)
        if not math.isfinite(change):
            return "makes a difference that cannot be measured, as a leg is missing"
        if abs(change) > 1e-9 * abs(total):
            size = measures_phrase({unit: float(f"{abs(change):.6g}")}, 2)
            parts.append(f"{'adds' if change > 0 else 'saves'} {size}")
    return " and ".join(parts) or "costs the same"
