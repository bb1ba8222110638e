"""Defines a genome: how candidates are written as rows of genes, crossed and mutated."""

import re
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.birth import Stage
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.operators.operator import Operator, Report
from tsp_core.operators.plain import GeneRule, permutation_fault

G = TypeVar("G")


class Genome(ABC, Generic[G]):
    length: int
    effort = 0  # of decoding a row, in genes, if that is more than its length

    @abstractmethod
    def random(self, count: int, context: Context[Any]) -> Array: ...

    @abstractmethod
    def cross(self, parents: Array, settings: G, stream: Array, report: Report) -> Array:
        """Return two children for each pair of rows. This may overwrite `parents`."""

    @abstractmethod
    def mutate(self, genes: Array, settings: G, stream: Array) -> None: ...

    def refine(self, genes: Array, settings: G, context: Context[Any]) -> Array:
        """Repair or improve children before they are scored."""
        return genes

    def encode(self, candidates: Array) -> Array:
        return candidates

    def decode(self, genes: Array) -> Array:
        return genes

    # Users see genes as cells: in the Birth view, in their own operators and when they type them.

    def cells(self, genes: Array) -> Array:
        return genes

    def of_cells(self, cells: Array) -> Array:
        return cells

    @property
    def rule(self) -> GeneRule:
        """Say which rows of cells are valid."""
        return GeneRule(self.length)

    def gene_names(self, problem: Any) -> list[str]:
        """Name each value of a gene, unless the values are to be shown as numbers."""
        return []

    def typed(self, text: str, problem: Any) -> Array:
        """Read members that are written as Birth shows them, between semicolons or on lines."""
        members = [each.strip() for each in re.split(r"[;\n]", text) if each.strip()]
        names, rule, rows = self.gene_names(problem), self.rule, []
        if not members:
            raise InputError("The first population has no member.")
        for number, member in enumerate(members, 1):
            words = re.split(r"[\s,→]+", member.strip("[]() "))
            if len(words) == 1 < rule.size:
                words = list(words[0])
            cells, fault = _named(words, names, rule) if rule.item else _numbered(words, rule)
            if fault:
                raise InputError(
                    f"Member {number} of the first population, {quoted(member)}: {fault}."
                )
            rows.append(cells)
        is_whole = rule.item or rule.highest is not None
        genes = self.of_cells(np.array(rows, np.int32 if is_whole else float))
        if not np.allclose(self.cells(genes), rows, rtol=1e-12, atol=0):
            raise InputError("A member of the first population is outside the bounds or the steps.")
        return genes

    # The Birth view, which shows how a child was made, calls the following methods.

    def crossover(self, settings: G) -> Operator | str:
        """Return the registered operator that `cross` applies, or else a sentence on it."""
        return "Each gene has the colour of the parent that has it at that place."

    def mutation(self, settings: G) -> str:
        """Return a sentence on what `mutate` does."""
        return ""

    def variation(self, trace: Any, child: int, problem: Any) -> list[Stage]:
        """Explain crossover and mutation, if a row of cells cannot show them."""
        return []

    def more_stages(self, a: Array, b: Array, child: Array) -> list[Stage]:
        return []


def _named(words: list[str], names: list[str], rule: GeneRule) -> tuple[list[int], str]:
    """Read a permutation. Numbers count from 0 if there is a 0, and otherwise from 1."""
    names = names[: rule.size]
    if not set(words) <= set(names) and all(map(str.isdecimal, words)):
        numbers = [str(item + ("0" not in words)) for item in range(rule.size)]
        names = [
            name if name == "·" else own
            for name, own in zip(names or numbers, numbers, strict=True)
        ]
    names = names or list(map(str, range(rule.size)))
    if "·" in names and "·" not in words:  # the dummy node of an open path
        words = [*words, "·"]
    fault, index = permutation_fault(words, names, rule.item), {n: i for i, n in enumerate(names)}
    return [] if fault else [index[word] for word in words], fault


def _numbered(words: list[str], rule: GeneRule) -> tuple[list[float], str]:
    try:
        numbers = list(map(float, words))
    except ValueError:
        return [], "it must hold numbers only"
    return numbers, rule.fault(numbers)
