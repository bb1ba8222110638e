"""Tells how a genetic algorithm made one child, from the reports of its operators."""

from typing import Any, NamedTuple

import numpy as np

from tsp_core.engine.birth import BOTH, NEW, PLAIN, A, B, Stage, Strip
from tsp_core.engine.problem import VALUE, Problem
from tsp_core.jit.decorators import Array
from tsp_core.operators.operator import NOT_CROSSED, Report
from tsp_core.operators.selection import SELECTIONS

_MOST_GENES = 64


class OffspringTrace(NamedTuple):
    """Records one batch of children after selection, crossover and mutation."""

    genome: Any
    settings: Any
    genes: Array  # of the population, like the scores
    scores: Array
    parents: Array
    crossed: Array
    mutated: Array
    report: Report

    def story(self, problem: Problem, number: int) -> list[Stage]:
        """Return the stages that made a child. Mere copies of a parent are numbered last."""
        children = np.arange(len(self.mutated))
        is_a, is_b = (
            (self.crossed == self.genes[self.parents[children ^ side]]).all(axis=1)
            for side in (0, 1)
        )
        child = int(np.argsort(is_a | is_b, kind="stable")[number % len(children)])
        rows = int(self.parents[child]), int(self.parents[child ^ 1])
        a, b, crossed, mutated = self.genome.cells(
            np.stack([*self.genes[list(rows)], self.crossed[child], self.mutated[child]])
        )
        names = self.genome.gene_names(problem)

        def strip(label: str, values: Array, origins: Any) -> Strip:
            cells = [names[value] if names else f"{value:.3g}" for value in values[:_MOST_GENES]]
            return Strip(label, cells, np.broadcast_to(origins, len(values))[:_MOST_GENES].tolist())

        from_a, from_b = crossed == a, crossed == b
        origins = np.select([from_a & from_b, from_a, from_b], [BOTH, A, B], NEW)
        strips = [strip("Parent A", a, A), strip("Parent B", b, B)]
        low, high = self.report["cuts"][child // 2].tolist() if "cuts" in self.report else (0, 0)
        cuts: tuple[int, ...] = (low, high) if low < high else ()
        text = self._crossover_text(a, b, low, high, names)
        if "masks" in self.report and low != NOT_CROSSED:
            mask = self.genome.cells(self.report["masks"][[child // 2]])[0]
            strips.append(strip("XOR mask", mask, np.where(mask, B, PLAIN)))
            origins, cuts = np.where(mask, B, A), tuple(cut for cut in cuts if 0 < cut < len(a))
        changed = mutated != crossed
        return [
            self._selection(child, rows, problem.sign),
            Stage("Crossover", text, strips=[*strips, strip("Child", crossed, origins)], cuts=cuts),
            Stage(
                "Mutation",
                f"Mutation changed {changed.sum()} of its genes."
                if changed.any()
                else "This child was not mutated.",
                strips=[
                    strip("Before", crossed, origins),
                    strip("After", mutated, np.where(changed, NEW, origins)),
                ],
            ),
            *self.genome.more_stages(a, b, mutated),
        ]

    def _crossover_text(self, a: Array, b: Array, low: int, high: int, names: list[str]) -> str:
        if low == NOT_CROSSED:
            return "The dice said no crossover for this pair, so the child is a copy of parent A."
        operator = self.genome.crossover(self.settings)
        if operator is None or not operator.help:
            return "Each gene has the colour of its parent. Orange genes are in neither."
        if operator.mapping is None:
            return operator.help
        names = names or list(map(str, range(len(a))))
        pairs = [f"{names[x]}→{names[y]}" for x, y in operator.mapping(a, b, low, high) if x != y]
        return (
            f"{operator.help} A city that would come twice follows the mapping"
            f" {', '.join(pairs[:12]) or '(none needed)'}."
        )

    def _selection(self, child: int, rows: tuple[int, int], sign: float) -> Stage:
        text, strips = SELECTIONS[self.settings.selection].help, []
        if "shares" in self.report:
            shares = self.report["shares"] / self.report["shares"].sum()
            text += (
                f" Two spins chose parent A ({shares[rows[0]]:.1%} of it)"
                f" and parent B ({shares[rows[1]]:.1%})."
            )
            return Stage("Selection", text, wheel=(shares, rows))
        for draw, row, role in zip((child, child ^ 1), rows, (A, B), strict=True):
            rivals = self.report["rivals"][draw, :_MOST_GENES] if "rivals" in self.report else [row]
            values = [f"{sign * self.scores[rival, VALUE]:.5g}" for rival in rivals]
            origins = [role if rival == row else PLAIN for rival in rivals]
            strips.append(Strip(f"For parent {role}", values, origins))
        return Stage("Selection", text, strips=strips)
