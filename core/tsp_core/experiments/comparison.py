"""Collects the results of an experiment and their statistics."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tsp_core.experiments import statistics
from tsp_core.experiments.execution import Experiment
from tsp_core.experiments.plan import Plan, Trial
from tsp_core.jit.decorators import Array


@dataclass(frozen=True, repr=False)
class Comparison:
    """Holds the runs of an experiment, with their summaries, significance tests and verdict."""

    plan: Plan
    seed: int
    seconds: float
    runs: list[Trial]
    summary: list[statistics.Summary]
    differences: list[statistics.Difference]
    verdict: str
    effort: str
    bands: dict[str, Array]
    sources: tuple[Path, ...] = ()  # the input files, which a report never replaces

    @staticmethod
    def of(experiment: Experiment) -> "Comparison":
        plan, trials = experiment.plan, experiment.trials
        return Comparison.of_trials(plan, experiment.seed, experiment.seconds, trials)

    @staticmethod
    def of_trials(plan: Plan, seed: int, seconds: float, trials: list[Trial]) -> "Comparison":
        groups = statistics.grouped(plan, trials)
        summary = [statistics.summarise(plan, label, own) for label, own in groups.items()]
        order, differences = statistics.differences(plan, groups)
        verdict = statistics.verdict(plan, trials, order, differences)
        return Comparison(
            plan,
            seed,
            seconds,
            trials,
            summary,
            differences,
            verdict,
            *statistics.bands(plan, groups),
        )

    def __repr__(self) -> str:
        return f"Comparison({len(self.runs)} runs: {self.verdict})"

    @property
    def best_run(self) -> Trial | None:
        """Return the run with the best value, or None if no run found a feasible result."""
        feasible = [trial for trial in self.runs if trial.value is not None]
        return min(
            feasible, key=lambda trial: self.plan.problem.sign * (trial.value or 0), default=None
        )

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        return {
            "seed": self.seed,
            "generations": sum(trial.generations for trial in self.runs),
            "seconds": self.seconds,
            "stopped": "finished" if len(self.runs) == self.plan.size else "interrupted",
            "verdict": self.verdict,
            "summary": list(map(asdict, self.summary)),
            "differences": list(map(asdict, self.differences)),
            "runs": [{k: v for k, v in vars(trial).items() if k != "curve"} for trial in self.runs],
        }
