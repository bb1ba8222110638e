"""Summarises and tests the runs of an experiment, and words the verdict."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsp_core.engine.history import EVALUATIONS, SECONDS
from tsp_core.errors import counted
from tsp_core.experiments.plan import EFFORTS, Plan, Trial, effort_column
from tsp_core.jit.decorators import Array
from tsp_core.tables.amounts import amount

SIGNIFICANCE = 0.05
_BAND_POINTS = 120


@dataclass(frozen=True)
class Summary:
    """Summarises the runs of one configuration. The quantiles are None if none was feasible."""

    label: str
    runs: int
    failed: int  # with an error, or with nothing feasible
    best: float | None
    lower_quartile: float | None
    median: float | None
    upper_quartile: float | None
    worst: float | None
    success_rate: float | None
    seconds_to_target: float | None  # the median of the runs that got there
    effort_to_target: float | None  # the same, in the unit of the budget
    mean: float | None
    deviation: float | None  # the sample's standard deviation

    @property
    def box(self) -> list[float | None]:
        return [self.best, self.lower_quartile, self.median, self.upper_quartile, self.worst]


@dataclass(frozen=True)
class Difference:
    better: str
    worse: str
    p_value: float  # Mann-Whitney, after Holm's correction
    superiority: float  # the chance that a run of `better` beats one of `worse`


def grouped(plan: Plan, trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    groups: dict[str, list[Trial]] = {each.label: [] for each in plan.configurations}
    for trial in trials:
        groups[trial.label].append(trial)
    return groups


def summarise(plan: Plan, label: str, trials: Sequence[Trial]) -> Summary:
    values = [trial.value for trial in trials if trial.value is not None]
    box: list[float | None] = [None] * 5
    if values:
        low, first, median, third, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
        box = (
            [low, first, median, third, high]
            if plan.problem.sign > 0
            else [high, first, median, third, low]
        )
    times = [trial.seconds for trial in trials if trial.reached_target]
    efforts = [_effort(plan, trial) for trial in trials if trial.reached_target]
    rate = len(times) / len(trials) if trials and plan.limits.target is not None else None
    best, lower, median_value, upper, worst = box
    to_target = float(np.median(times)) if times else None
    return Summary(
        label,
        len(trials),
        len(trials) - len(values),
        best,
        lower,
        median_value,
        upper,
        worst,
        rate,
        to_target,
        float(np.median(efforts)) if efforts else None,
        float(np.mean(values)) if values else None,
        float(np.std(values, ddof=1)) if values[1:] else None,
    )


def _effort(plan: Plan, trial: Trial) -> float:
    efforts = {SECONDS: trial.seconds, EVALUATIONS: trial.evaluations}
    return efforts.get(effort_column(plan.limits), trial.generations)


def comparable(value: float) -> float:
    """Round a value to nine digits, so that rounding errors do not count as differences."""
    return float(f"{value:.9g}")


def _rank_key(plan: Plan, trial: Trial) -> tuple[int, float]:
    """Return a sort key: runs that reached the target by their effort, then others by result."""
    if trial.reached_target:
        return 0, _effort(plan, trial)
    if trial.value is None:
        return 2, 0.0
    return 1, plan.problem.sign * comparable(trial.value)


def differences(plan: Plan, groups: dict[str, list[Trial]]) -> tuple[list[str], list[Difference]]:
    """Return the configurations, best first, and a test of the best against each other one."""
    from scipy.stats import mannwhitneyu, rankdata

    keys = {
        label: [_rank_key(plan, each) for each in trials]
        for label, trials in groups.items()
        if trials
    }
    place = {key: rank for rank, key in enumerate(sorted({*itertools.chain(*keys.values())}))}
    ranks = rankdata([place[key] for own in keys.values() for key in own])
    samples = dict(
        zip(keys, np.split(ranks, np.cumsum([len(own) for own in keys.values()])), strict=False)
    )
    order, tests = sorted(samples, key=lambda label: samples[label].mean()), []
    for other in order[1:]:
        first, second = samples[order[0]], samples[other]
        is_tied = np.ptp(np.append(first, second)) == 0
        wins, p_value = (
            (len(first) * len(second) / 2, 1.0) if is_tied else mannwhitneyu(second, first)
        )
        tests.append((float(p_value), other, float(wins) / (len(first) * len(second))))
    # The winner was picked after the fact, so every pair counts as having been tested.
    pairs, highest, found = len(order) * (len(order) - 1) // 2, 0.0, []
    for step, (p_value, other, superiority) in enumerate(sorted(tests)):
        highest = max(highest, min(1.0, p_value * (pairs - step)))
        found.append(Difference(order[0], other, highest, superiority))
    return order, found


def verdict(
    plan: Plan, trials: Sequence[Trial], order: Sequence[str], found: Sequence[Difference]
) -> str:
    if trials and all(trial.value is None for trial in trials):
        cause = next((trial.error for trial in trials if trial.error), None)
        return f"Every run failed. {cause}" if cause else "No run found a feasible result."
    if not found:
        return _spread(plan, trials) if order else ""
    if len({_rank_key(plan, trial) for trial in trials}) == 1:
        return "No clear difference: every run did equally well. A smaller budget may show one."
    beaten = [each for each in found if each.p_value < SIGNIFICANCE]
    if not beaten:
        least = min(each.p_value for each in found)
        return f"No clear difference (lowest p: {least:.2g}). More runs may show one."
    weakest = min(each.superiority for each in beaten)
    size = "large" if weakest >= 0.71 else "medium" if weakest >= 0.64 else "small"
    share = "at least " * (len(beaten) > 1 and weakest < 1) + f"{weakest:.0%}"
    text = (
        f"{order[0]} is better than {_listed([each.worse for each in beaten])}: its run wins"
        f" {share} of the time, a {size} effect"
        f" (p ≤ {max(each.p_value for each in beaten):.2g})."
    )
    if any(trial.reached_target for trial in trials):
        effort = EFFORTS[effort_column(plan.limits)]
        text += f" A run wins by reaching the target in fewer {effort}."
    level = [each.worse for each in found if each not in beaten]
    return text + (f" No clear difference from {_listed(level)}." if level else "")


def _spread(plan: Plan, trials: Sequence[Trial]) -> str:
    """Describe the runs of a single configuration."""
    own = summarise(plan, "", trials)
    assert own.best is not None and own.worst is not None and own.mean is not None
    seed = next(trial.seed for trial in trials if trial.value == own.best)
    text = f"The best of {counted(own.runs, 'run')} reached {amount(own.best)}, with seed {seed}."
    if comparable(own.best) != comparable(own.worst):
        spread = f"{amount(own.mean, digits=5)} ± {amount(own.deviation or 0, digits=3)}"
        text += f" The mean is {spread}, and the worst {amount(own.worst)}."
    elif own.deviation is not None:
        text += (
            " So did every other that has a result." if own.failed else " So did all the others."
        )
    return text + f" {own.failed:,} found no result." * bool(own.failed)


def _listed(labels: Sequence[str]) -> str:
    return " and ".join(labels) if len(labels) <= 3 else f"{len(labels)} others"


def bands(plan: Plan, groups: dict[str, list[Trial]]) -> tuple[str, dict[str, Array]]:
    """Return the unit of effort, and the convergence band of each configuration.

    A band has rows of effort, lower quartile, median and upper quartile.
    """
    column, limits = effort_column(plan.limits), plan.limits
    curves = {
        label: [np.array(each.curve) for each in trials if each.curve]
        for label, trials in groups.items()
    }
    budget = {SECONDS: limits.time, EVALUATIONS: limits.evaluations}.get(column, limits.generations)
    last_gain = max((curve[-1, 0] for own in curves.values() for curve in own), default=1.0)
    efforts = np.linspace(0, min(budget or np.inf, 1.2 * last_gain) or 1.0, _BAND_POINTS)
    found = {}
    for label, own in curves.items():
        if own:
            values = [
                np.append(np.nan, curve[:, 1])[np.searchsorted(curve[:, 0], efforts, "right")]
                for curve in own
            ]
            found[label] = np.column_stack(
                [efforts, np.quantile(values, [0.25, 0.5, 0.75], axis=0).T]
            )
    return EFFORTS[column], found


def heat_map(
    plan: Plan, summaries: Sequence[Summary]
) -> tuple[list[str], list[list[str]], Array] | None:
    """Return the varied settings, their values and the medians of the largest sweep.

    The result is None unless that sweep varies one or two settings.
    """
    sweeps = defaultdict(list)
    for each, summary in zip(plan.configurations, summaries, strict=True):
        sweeps[each.algorithm, *each.settings].append((each, summary))
    configurations, summaries = zip(*max(sweeps.values(), key=len), strict=True)
    axes = {
        name: list(dict.fromkeys(str(each.settings[name]) for each in configurations))
        for name in configurations[0].settings
    }
    axes = {name: values for name, values in axes.items() if len(values) > 1}
    if len(axes) not in (1, 2):
        return None
    medians = np.full([len(values) for values in axes.values()], np.nan)
    for each, summary in zip(configurations, summaries, strict=True):
        cell = tuple(values.index(str(each.settings[name])) for name, values in axes.items())
        medians[cell] = np.nan if summary.median is None else summary.median
    return [*axes, ""][:2], [*axes.values(), [""]][:2], medians.reshape(len(medians), -1)
