"""Writes a comparison as tables, as CSV, or as one self-contained HTML file."""

from collections.abc import Callable, Iterable, Sequence
from html import escape

import numpy as np

from tsp_core.experiments.comparison import Comparison
from tsp_core.experiments.plan import Plan
from tsp_core.experiments.statistics import Summary, heat_map
from tsp_core.jit.decorators import Array
from tsp_core.tables.writing import csv_text

_COLORS = ("#0072b2", "#d98f00", "#00875f", "#b85c8f", "#c44e00", "#59636e")
_RUN_FIELDS = (
    "label",
    "algorithm",
    "seed",
    "value",
    "seconds",
    "evaluations",
    "generations",
    "reached_target",
    "error",
)
_STYLE = (
    "body{font:15px sans-serif;max-width:56em;margin:2em auto;color:#1c2128}"
    "svg{font-size:12px;stroke-width:2}"
    "table{border-collapse:collapse}td,th{padding:.25em .8em;text-align:right;"
    "border-bottom:1px solid #d0d6de}td:first-child,th:first-child{text-align:left}"
)


def _number(value: float | None, style: str = ",.7g") -> str:
    return "–" if value is None or value != value else format(value, style)


def summary_table(comparison: Comparison) -> list[list[str]]:
    """Return a row of headings, followed by one row for each configuration."""
    columns: dict[str, Callable[[Summary], str]] = {
        "Configuration": lambda each: each.label,
        "Runs": lambda each: str(each.runs),
        "Failed": lambda each: str(each.failed),
        "Best": lambda each: _number(each.best),
        "Median": lambda each: _number(each.median),
        "Worst": lambda each: _number(each.worst),
        "Mean": lambda each: _number(each.mean),
        "Deviation": lambda each: _number(each.deviation, ",.4g"),
    }
    if comparison.plan.limits.target is not None:
        columns["Success"] = lambda each: _number(each.success_rate, ".0%")
        columns[f"{comparison.effort.title()} to target"] = lambda each: _number(
            each.effort_to_target
        )
        columns["Seconds to target"] = lambda each: _number(each.seconds_to_target, ".3g")
    rows = ([cell(each) for cell in columns.values()] for each in comparison.summary)
    return [list(columns), *rows]


def runs_csv(comparison: Comparison) -> str:
    return csv_text(
        _RUN_FIELDS, ([getattr(trial, name) for name in _RUN_FIELDS] for trial in comparison.runs)
    )


def _table(rows: Iterable[Sequence[str]]) -> str:
    head, *body = ([escape(cell) for cell in row] for row in rows)
    lines = ["<th>" + "<th>".join(head), *("<td>" + "<td>".join(row) for row in body)]
    return "<table><tr>" + "<tr>".join(lines) + "</table>"


def _scaled(values: Array, everything: Array, begin: float, end: float) -> Array:
    low, high = np.nanmin(everything), np.nanmax(everything)
    return begin + (end - begin) * (
        (values - low) / (high - low) if high > low else values * 0 + 0.5
    )


def _text(x: float, y: float, text: str, anchor: str = "start", color: str = "#59636e") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{color}">{escape(text)}</text>'


def _curves(comparison: Comparison) -> str:
    bands = {label: rows[np.isfinite(rows).all(axis=1)] for label, rows in comparison.bands.items()}
    known = np.vstack([np.empty((0, 4)), *bands.values()])
    if len(known) == 0:
        return ""
    efforts, values, parts = np.append(known[:, 0], 0), known[:, 1:], []
    for index, (label, rows) in enumerate(bands.items()):
        color, x = _COLORS[index % len(_COLORS)], _scaled(rows[:, 0], efforts, 90, 790)
        lower, median, upper = (
            [f"{a:.1f},{b:.1f}" for a, b in zip(x, _scaled(y, values, 290, 10), strict=True)]
            for y in rows[:, 1:].T
        )
        parts += [
            f'<polygon points="{" ".join(lower + upper[::-1])}" fill="{color}" opacity=".18"/>',
            f'<polyline points="{" ".join(median)}" fill="none" stroke="{color}"/>',
            _text(785, 20 + 15 * index, label, "end", color) * (index < 15),
        ]
    for share in np.linspace(0, 1, 5):
        parts.append(
            _text(
                82, 294 - 280 * share, _number(values.min() + share * np.ptp(values), ",.6g"), "end"
            )
        )
        parts.append(_text(90 + 700 * share, 310, _number(share * efforts.max(), ",.4g"), "end"))
    parts.append(_text(440, 326, comparison.effort, "middle"))
    return f'<svg viewBox="0 0 800 330">{"".join(parts)}</svg>'


def _boxes(comparison: Comparison) -> str:
    boxes = {
        each.label: np.array(each.box, float)
        for each in comparison.summary
        if each.median is not None
    }
    everything, parts = np.array(list(boxes.values())), []
    for index, (label, box) in enumerate(boxes.items()):
        best, lower, median, upper, worst = _scaled(box, everything, 260, 790)
        y, color = 15 + 26 * index, _COLORS[index % len(_COLORS)]
        parts += [
            _text(250, y + 4, label, "end"),
            f'<path d="M{best:.1f} {y}H{worst:.1f}M{median:.1f} {y - 9}v18" stroke="{color}"/>',
            f'<path d="M{lower:.1f} {y - 9}H{upper:.1f}v18H{lower:.1f}z"'
            f' fill="{color}" opacity=".3"/>',
        ]
    if boxes:
        y = 18 + 26 * len(boxes)
        parts += [
            _text(260, y, _number(everything.min())),
            _text(790, y, _number(everything.max()), "end"),
        ]
    return f'<svg viewBox="0 0 800 {26 * len(boxes) + 24}">{"".join(parts)}</svg>'


def _heat(comparison: Comparison) -> str:
    sweep = heat_map(comparison.plan, comparison.summary)
    if sweep is None or np.isnan(sweep[2]).all():
        return ""
    names, (downs, acrosses), medians = sweep
    signed = medians * comparison.plan.problem.sign
    rows = ["<th>" + "<th>".join(map(escape, [" / ".join(filter(None, names)), *acrosses]))]
    for down, values, strengths in zip(
        downs, medians, np.nan_to_num(_scaled(signed, signed, 0.6, 0)), strict=True
    ):
        cells = (
            f'<td style="background:rgba(0,114,178,{s:.2f})">{_number(v)}'
            for v, s in zip(values, strengths, strict=True)
        )
        rows.append(f"<td>{escape(down)}{''.join(cells)}")
    return f"<h2>Medians; stronger is better</h2><table><tr>{'<tr>'.join(rows)}</table>"


def limits_sentence(plan: Plan) -> str:
    limits = plan.limits.values().items()
    parts = [f"{name} {value:,.10g}" for name, value in limits if value is not None]
    return f"Limits: {', '.join(parts)}." if parts else "Each run goes on until it has converged."


def html_report(comparison: Comparison) -> str:
    plan = comparison.plan
    title = escape(f"Comparison on {plan.problem.title or 'an untitled problem'}")
    errors = [
        [trial.label, str(trial.seed), trial.error] for trial in comparison.runs if trial.error
    ]
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1><p><b>{escape(comparison.verdict)}</b></p>"
        f"<p>{len(comparison.runs):,} of {plan.size:,} runs, with seeds from {comparison.seed}."
        f" {limits_sentence(plan)} The test is Mann-Whitney's, with Holm's correction.</p>"
        f"{_table(summary_table(comparison))}<h2>Median and quartiles</h2>{_curves(comparison)}"
        f"<h2>Final values</h2>{_boxes(comparison)}{_heat(comparison)}"
        + (
            f"<h2>Failed runs</h2>{_table([['Configuration', 'Seed', 'Error'], *errors])}"
            if errors
            else ""
        )
        + "</html>\n"
    )


REPORTS = {".csv": runs_csv, ".html": html_report}
