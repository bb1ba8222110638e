"""Explains how an evolution strategy or differential evolution made one child."""

from typing import NamedTuple

import numpy as np

from tsp_core.engine.birth import NEW, PLAIN, A, B, Stage, numbers_strip
from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.problem import FunctionProblem


def _value(problem: FunctionProblem, scores: Array) -> str:
    return f"{problem.sign * scores[VALUE] + 0.0:.6g}" + " (infeasible)" * bool(scores[VIOLATION])


class StrategyTrace(NamedTuple):
    """Each array but the last has a row for each child."""

    a: Array
    b: Array
    recombined: Array
    inherited_steps: Array
    steps: Array
    points: Array
    scores: Array
    survivors: Array  # their rows, best first

    def story(self, problem: FunctionProblem, number: int) -> list[Stage]:
        """Those that survive are numbered first."""
        children = np.argsort(~np.isin(np.arange(len(self.a)), self.survivors), kind="stable")
        child = children[number % len(children)]
        a, b, recombined, inherited, steps, point, scores = (own[child] for own in self[:-1])
        origins = np.select([recombined == a, recombined == b], [A, B], NEW)
        place = np.flatnonzero(self.survivors == child)
        fate = (
            f"It lives on, in place {place[0] + 1} of" if len(place) else "It is not among the best"
        )
        return [
            Stage(
                "Recombination",
                "Parents are drawn at random, good or bad, and their variables are combined.",
                strips=[
                    numbers_strip("Parent A", a, A),
                    numbers_strip("Parent B", b, B),
                    numbers_strip("Recombined", recombined, origins),
                ],
                meanings={NEW: "their average"},
            ),
            Stage(
                "Step sizes",
                "The child inherits the mean of its parents' step sizes, and mutates them first.",
                strips=[
                    numbers_strip("Inherited", inherited * problem.spans, PLAIN),
                    numbers_strip("× a random factor", steps / inherited, PLAIN),
                    numbers_strip("= its own", steps * problem.spans, NEW),
                ],
                meanings={NEW: "the result"},
            ),
            Stage(
                "Mutation",
                "Each variable moves by a normal draw times its step size, kept within its bounds."
                f" The child's value is {_value(problem, scores)}. {fate} {len(self.survivors)}.",
                strips=[
                    numbers_strip("Recombined", recombined, PLAIN),
                    numbers_strip("+ its move", point - recombined, PLAIN),
                    numbers_strip("= child", point, NEW),
                ],
                meanings={NEW: "the result"},
            ),
        ]


class TrialVectors(NamedTuple):
    """Holds the trial of each member in differential evolution, and what it was made from."""

    weights: Array
    bases: Array
    added: Array
    subtracted: Array
    mutants: Array
    is_changed: Array
    points: Array


class DifferenceTrace(NamedTuple):
    is_towards_best: bool
    members: Array
    member_scores: Array
    trials: TrialVectors
    trial_scores: Array
    is_replaced: Array

    def story(self, problem: FunctionProblem, number: int) -> list[Stage]:
        """Trials that replace their members are numbered first."""
        row = np.argsort(~self.is_replaced, kind="stable")[number % len(self.members)]
        (weight,), base, added, subtracted, mutant, is_changed, trial = (
            own[row] for own in self.trials
        )
        member, origins = self.members[row], np.where(is_changed, B, A)
        start = (
            "The base is the member, moved by F of the way to one of the best."
            if self.is_towards_best
            else "The base is a random member."
        )
        is_adjusted = not np.allclose(mutant, base + weight * (added - subtracted), 1e-12, 0)
        values = (_value(problem, own[row]) for own in (self.trial_scores, self.member_scores))
        fate = "takes its place" if self.is_replaced[row] else "is dropped"
        meanings = {A: "from the member", B: "from the mutant"}
        return [
            Stage(
                "Mutation",
                f"{start} Add F = {weight:.4g} times the difference of two members, P and Q."
                + " The sum is then kept within the bounds and steps." * is_adjusted,
                strips=[
                    numbers_strip("Base", base, PLAIN),
                    numbers_strip("P", added, PLAIN),
                    numbers_strip("Q", subtracted, PLAIN),
                    numbers_strip("Mutant = base + F × (P − Q)", mutant, B),
                ],
                meanings={B: "the mutant"},
            ),
            Stage(
                "Crossover",
                "The trial takes some variables from the mutant, and always at least one.",
                strips=[
                    numbers_strip("Member", member, A),
                    numbers_strip("Mutant", mutant, B),
                    numbers_strip("Trial", trial, origins),
                ],
                meanings=meanings,
            ),
            Stage(
                "Selection",
                "The trial's value is {} and the member's {}, so the trial {}.".format(
                    *values, fate
                ),
                strips=[numbers_strip("Member", member, A), numbers_strip("Trial", trial, origins)],
                meanings=meanings,
            ),
        ]
