"""Tells how a genetic algorithm made one child, from the reports of its operators."""

from typing import Any, NamedTuple

import numpy as np

from tsp_core.engine.birth import BOTH, MOST_CELLS, NEW, PLAIN, A, B, Stage, Strip, numbers_strip
from tsp_core.engine.problem import VALUE, Problem
from tsp_core.engine.settings import is_code
from tsp_core.errors import counted
from tsp_core.jit.decorators import Array
from tsp_core.operators.custom import help_of
from tsp_core.operators.genome import Genome
from tsp_core.operators.operator import NOT_CROSSED, Operator, Report
from tsp_core.operators.selection import SELECTIONS

_MOST_LISTED = 8
_BY_PLACE = {A: "as in A", B: "as in B", BOTH: "as in both", NEW: "as in neither at this place"}
_CHOSEN = {A: "parent A", B: "parent B", BOTH: "both parents", PLAIN: "not chosen"}
NOT_CROSSED_TEXT = "The dice said no crossover for this pair, so the child is a copy of parent A."


class OffspringTrace(NamedTuple):
    """Records one batch of children after selection, crossover, mutation and any refinement."""

    genome: Genome[Any]
    settings: Any
    genes: Array  # of the population, like the scores
    scores: Array
    parents: Array
    crossed: Array
    mutated: Array
    refined: Array
    report: Report

    def story(self, problem: Problem, number: int) -> list[Stage]:
        """Return the stages that made a child. Mere copies of a parent are numbered last."""
        children = np.arange(len(self.mutated))
        is_a, is_b = (
            (self.crossed == self.genes[self.parents[children ^ side]]).all(axis=1)
            for side in (0, 1)
        )
        child = int(np.argsort(is_a | is_b, kind="stable")[number % len(children)])
        own = self.genome.variation(self, child, problem)
        selection = self._selection(child, problem, shows_genes=not own)
        return [selection, *(own or self._variation(child, problem))]

    def rows_of(self, child: int) -> tuple[int, int]:
        return int(self.parents[child]), int(self.parents[child ^ 1])

    def _variation(self, child: int, problem: Problem) -> list[Stage]:
        later = [own[child] for own in (self.crossed, self.mutated, self.refined)]
        rows = np.stack([*self.genes[list(self.rows_of(child))], *later])
        a, b, crossed, mutated, refined = self.genome.cells(rows)
        names, code = self.genome.gene_names(problem), getattr(self.settings, "mutation", "")

        def change(title: str, text: str, before: Array, after: Array) -> Stage:
            origins = np.where(before != after, NEW, PLAIN)
            strips = [
                _strip("Before", before, origins, names),
                _strip("After", after, origins, names),
            ]
            return Stage(title, text, strips=strips, meanings={NEW: "changed", PLAIN: "kept"})

        stages = [self._crossover(child, a, b, crossed, names)]
        text = "Mutation left this child as it was."
        if changed := int((mutated != crossed).sum()):
            how = help_of(code) if is_code(code) else self.genome.mutation(self.settings)
            text = f"{how} That changed {counted(changed, 'place')}.".strip()
        stages.append(change("Mutation", text, crossed, mutated))
        if (refined != mutated).any():
            text = "Any locked legs are restored, and 2-opt shortens the tour if it is switched on."
            stages.append(change("Improvement", text, mutated, refined))
        return stages + self.genome.more_stages(a, b, refined)

    def _crossover(self, number: int, a: Array, b: Array, child: Array, names: list[str]) -> Stage:
        code, report = getattr(self.settings, "crossover", ""), self.report
        operator = help_of(code) if is_code(code) else self.genome.crossover(self.settings)
        text = operator if isinstance(operator, str) else operator.help
        low, high = report["cuts"][number // 2].tolist() if "cuts" in report else (0, 0)
        strips, meanings = [_strip("Parent A", a, A, names), _strip("Parent B", b, B, names)], {}
        if low == NOT_CROSSED:
            text, origins = NOT_CROSSED_TEXT, np.array(A)
        elif "masks" in report:
            mask = self.genome.cells(report["masks"][[number // 2]])[0]
            strips.append(_strip("Mask", mask, PLAIN, []))
            origins = np.where(mask, B, A)
        elif isinstance(operator, Operator) and operator.keeps_slice:
            is_mapped = (child != b) & (operator.mapping is not None)
            origins = np.where(is_mapped, NEW, B).astype(object)
            origins[low:high], meanings = A, {NEW: "mapped"}
            if operator.mapping is not None:
                mapping = dict(operator.mapping(a, b, low, high))
                text += _mapping_text(mapping, b[origins == NEW], names)
        else:
            cases = [(child == a) & (child == b), child == a, child == b]
            origins, meanings = np.select(cases, [BOTH, A, B], NEW), _BY_PLACE
        strips.append(_strip("Child", child, origins, names))
        cuts = tuple(
            cut for cut in (low, high) if low < high and (0 < cut < len(a) or "masks" not in report)
        )
        return Stage("Crossover", text, strips=strips, cuts=cuts, meanings=meanings)

    def _selection(self, child: int, problem: Problem, shows_genes: bool) -> Stage:
        code, rows = self.settings.selection, self.rows_of(child)
        text, strips = help_of(code) if is_code(code) else SELECTIONS[code].help, []
        values = problem.sign * self.scores[:, VALUE] + 0.0
        if "shares" in self.report:
            fitness = self.report["shares"]
            shares = fitness / fitness.sum()
            text += f" Two spins chose the members {rows[0] + 1} and {rows[1] + 1}."
            genes = self.genes if shows_genes else self.genes[:, :0]
            table = self._members(rows, genes, values, problem)
            return Stage("Selection", text, wheel=(shares, rows), table=table, meanings=_CHOSEN)
        for draw, row, role in zip((child, child ^ 1), rows, (A, B), strict=True):
            rivals = self.report["rivals"][draw, :MOST_CELLS] if "rivals" in self.report else [row]
            origins = [role if rival == row else PLAIN for rival in rivals]
            cells = [f"{values[rival]:.6g}" for rival in rivals]
            strips.append(Strip(f"Values for parent {role}", cells, origins))
        return Stage("Selection", text, strips=strips, meanings=_CHOSEN)

    def _members(
        self, rows: tuple[int, int], genes: Array, values: Array, problem: Problem
    ) -> list[Strip]:
        """List the members on a wheel or, if they are many, the chosen and the fittest ones."""
        fitness, names = self.report["shares"], self.genome.gene_names(problem)
        fittest = np.argsort(-fitness, kind="stable")[:_MOST_LISTED].tolist()
        listed = sorted([*dict.fromkeys([*rows, *fittest])][:_MOST_LISTED])
        cells = self.genome.cells(genes[listed]) if genes.size else genes[listed]
        written = [_strip("", own, PLAIN, names).cells for own in cells]
        texts = [("" if max(map(len, own), default=0) == 1 else " ").join(own) for own in written]
        has_genes = 0 < max(map(len, texts)) <= 12
        table = [Strip("", ["Genes"] * has_genes + ["Value", "Fitness", "Share"], [])]
        for row, text in zip(listed, texts, strict=True):
            numbers = [
                f"{values[row]:.6g}",
                f"{fitness[row]:.5g}",
                f"{fitness[row] / fitness.sum():.1%}",
            ]
            origin = (
                BOTH
                if rows == (row, row)
                else A
                if row == rows[0]
                else B
                if row == rows[1]
                else PLAIN
            )
            table.append(Strip(str(row + 1), [text] * has_genes + numbers, [origin]))
        return table


def _strip(label: str, values: Array, origins: Any, names: list[str]) -> Strip:
    strip = numbers_strip(label, values, origins)
    cells = [names[value] for value in values[:MOST_CELLS]] if names else strip.cells
    return Strip(label, cells, strip.origins)


def _mapping_text(mapping: dict[int, int], repeated: Array, names: list[str]) -> str:
    chains = []
    for gene in repeated[:8].tolist():
        chain = [gene]
        while chain[-1] in mapping:
            chain.append(mapping[chain[-1]])
        chains.append("→".join(names[each] if names else str(each) for each in chain))
    if not chains:
        return " No gene would come twice, so the mapping is not needed."
    return (
        " One that would come twice is mapped from A to B between the cuts, until it is free:"
        f" {', '.join(chains)}{' and so on' * (len(repeated) > 8)}."
    )
