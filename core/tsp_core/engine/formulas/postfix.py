"""Writes a tree out in postfix order, with its sums unrolled and its constants worked out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tsp_core.engine.formulas.operations import NUMBER, OPERATIONS, STORE, VARIABLE
from tsp_core.engine.formulas.syntax import (
    CONSTANTS,
    SERIES,
    FormulaError,
    Node,
    lists_in,
    parse_expression,
)
from tsp_core.errors import InputError, listed, quoted
from tsp_core.jit.decorators import Array

MAX_STEPS = 200_000


class Step(NamedTuple):
    kind: str  # "number", "name", or one of OPERATIONS
    number: float = 0.0
    name: str = ""


Postfix = list[Step]
Counters = Mapping[str, float]
Lists = Mapping[str, Sequence[float]]


def walk(tree: Node) -> Iterator[Node]:
    """Yield each node once, although an "if" uses its condition twice."""
    waiting, seen = [tree], {tree}
    while waiting:
        yield (node := waiting.pop())
        waiting += [each for each in node.children if each not in seen]
        seen.update(node.children)


def needs_dimensions(tree: Node) -> bool:
    """Return whether the formula is written for any number n of variables x[1] … x[n]."""
    nodes = list(walk(tree))
    has_items = any(node.kind == "item" for node in nodes)
    return has_items and any(
        (node.kind in SERIES and not node.name) or (node.kind, node.name) == ("name", "n")
        for node in nodes
    )


def names_in(steps: Sequence[Step]) -> set[str]:
    return {step.name for step in steps if step.kind == "name"}


def natural_order(name: str) -> tuple[str, int, str]:
    """Return a sort key that puts x2 before x10."""
    stem = name.rstrip("0123456789")
    return stem.casefold(), len(name), name


def family_of(name: str) -> str:
    return re.sub(r"\d+$", "", name)


def push(steps: Postfix, operation: str) -> None:
    """Append an operation, or its result if all its operands are constants."""
    arity = OPERATIONS[operation].arity
    if all(step.kind == "number" for step in steps[-arity:]):
        with np.errstate(all="ignore"):
            value = OPERATIONS[operation].function(*(step.number for step in steps[-arity:]))
        steps[-arity:] = [Step("number", float(value))]
    elif operation == "^" and steps[-1] == Step("number", 2.0):
        steps[-1] = Step("square")
    else:
        steps.append(Step(operation))


class Expander:
    """Expands trees into postfix steps. `declared` names are variables, never constants."""

    def __init__(
        self,
        dimensions: int | None = None,
        declared: Sequence[str] = (),
        lists: Lists | None = None,
    ) -> None:
        self._lists = lists or {}
        self._text, self._dimensions, self._work = "", dimensions, 0
        self._constants = {name: value for name, value in CONSTANTS.items() if name not in declared}
        if dimensions is not None:
            self._constants["n"] = dimensions
        self._variables = set(declared)
        self._named: dict[str, Postfix] = {}

    def expand_formula(self, text: str, tree: Node, name: str = "") -> Postfix:
        """Return a formula's steps, and let later formulas refer to it by `name`.

        A name that is already a variable or a constant keeps that meaning.
        """
        self._text = text
        steps = self._expand(tree, {})
        self._variables |= names_in(steps)
        if name and name not in self._variables and name not in self._constants:
            self._named.setdefault(name, steps)
        return steps

    def _expand(self, tree: Node, counters: Counters) -> Postfix:
        steps: Postfix = []
        waiting: list[tuple[Node | str, Counters]] = [(tree, counters)]
        while waiting:  # not recursive, because a long sum is a very deep tree
            node, known = waiting.pop()
            if isinstance(node, str):
                push(steps, node)
                continue
            self._count(node, 1)
            if node.kind in SERIES:
                steps.append(Step("number", float(node.kind == "prod")))
                counter, indices = self._range_of(node, known)
                self._count(node, len(indices))
                for index in reversed(indices):
                    waiting += [
                        (SERIES[node.kind], known),
                        (node.children[0], {**known, counter: index}),
                    ]
            elif node.kind in OPERATIONS:
                waiting.append((node.kind, known))
                waiting += [(child, known) for child in reversed(node.children)]
            elif node.kind == "name" and node.name in self._named and node.name not in known:
                self._count(node, len(self._named[node.name]))
                steps += self._named[node.name]
            else:
                steps.append(self._leaf(node, known))
        return steps

    def _count(self, node: Node, work: int) -> None:
        self._work += work
        if self._work > MAX_STEPS:
            raise FormulaError(
                f"written out, this is over the limit of {MAX_STEPS:,} steps.",
                node.position,
                self._text,
            )

    def _leaf(self, node: Node, counters: Counters) -> Step:
        if node.kind == "number":
            return Step("number", node.number)
        if node.kind == "item":
            index = self._whole(node.children[0], counters)
            if (items := self._lists.get(node.name)) is not None:
                if not 1 <= index <= len(items):
                    cause = (
                        f"there is no {node.name}[{index}]: its items count from 1 to {len(items)}."
                    )
                    raise FormulaError(cause, node.position, self._text)
                return Step("number", items[index - 1])
            if index < 0:
                raise FormulaError(f"there is no {node.name}[{index}].", node.position, self._text)
            return Step("name", name=f"{node.name}{index}")
        if node.name in self._lists:
            cause = f"{node.name} is a list. Name an item, as in {node.name}[1]."
            raise FormulaError(cause, node.position, self._text)
        value = counters.get(node.name, self._constants.get(node.name))
        return Step("name", name=node.name) if value is None else Step("number", float(value))

    def _whole(self, tree: Node, counters: Counters) -> int:
        step, *more = self._expand(tree, counters)
        if more or step.kind != "number" or not step.number.is_integer() or abs(step.number) > 1e9:
            raise FormulaError(
                "an index must be a whole number, or the counter of a sum.",
                tree.position,
                self._text,
            )
        return int(step.number)

    def _range_of(self, series: Node, counters: Counters) -> tuple[str, range]:
        term, *limits = series.children
        if limits:
            first, last = (self._whole(limit, counters) for limit in limits)
            return series.name, range(first, last + 1)
        # Without limits, the counter takes every value at which all the items exist.
        taken = {
            *counters,
            *self._constants,
            *(node.name for node in walk(term) if node.kind in SERIES),
        }
        indices = [
            (name.name, item.children[0])
            for item in walk(term)
            if item.kind == "item"
            for name in walk(item.children[0])
            if name.kind == "name" and name.name not in taken
        ]
        lists = {node.name for node in walk(term) if node.kind == "item"} & self._lists.keys()
        if len(sizes := {len(self._lists[name]) for name in lists}) > 1:
            raise FormulaError(
                f"the lists {listed(sorted(lists))} differ in length.", series.position, self._text
            )
        size = sizes.pop() if sizes else self._dimensions
        if not indices or size is None:
            raise FormulaError(
                f"say what to count, as in {series.kind}(x[i]^2, i=1..10).",
                series.position,
                self._text,
            )
        counter = indices[0][0]
        return counter, self._fitting(counter, [index for _, index in indices], counters, size)

    def _fitting(self, counter: str, indices: list[Node], counters: Counters, size: int) -> range:
        def fits(value: int) -> bool:
            return all(
                1 <= self._whole(index, {**counters, counter: value}) <= size for index in indices
            )

        first = next((value for value in range(1, size + 1) if fits(value)), size + 1)
        return range(
            first, next((value for value in range(size, first - 1, -1) if fits(value)), 0) + 1
        )


def assemble(formulas: Sequence[Sequence[Step]], names: Sequence[str]) -> Array:
    """Return the code that `evaluation.evaluate` runs, with an operation and a number per row."""
    rows: list[tuple[int, float]] = []
    for output, steps in enumerate(formulas):
        rows += [*encode(steps, names), (STORE, output)] if steps else []
    return np.array(rows, float).reshape(-1, 2)


def encode(steps: Sequence[Step], names: Sequence[str]) -> Iterator[tuple[int, float]]:
    index_of = {name: index for index, name in enumerate(names)}
    for step in steps:
        if step.kind == "name":
            yield VARIABLE, index_of[step.name]
        else:
            yield (
                (NUMBER, step.number) if step.kind == "number" else (OPERATIONS[step.kind].code, 0)
            )


def constant_value(text: str) -> float:
    """Return the value of a formula without variables, such as "2*pi"."""
    step, *more = Expander().expand_formula(text, parse_expression(text))
    if more or step.kind != "number":
        raise InputError(f"{quoted(text)} is not a number.")
    return step.number


def list_values(texts: Sequence[str]) -> dict[str, list[float]]:
    """Work out the lists that some formulas and constraints define."""
    lists: dict[str, list[float]] = {}
    for text in texts:
        for name, items in lists_in(text).items():
            expander, values = Expander(), []
            for item in items:
                step, *more = expander.expand_formula(text, item)
                if more or step.kind != "number":
                    raise FormulaError("a list holds only numbers.", item.position, text)
                values.append(step.number)
            if lists.setdefault(name, values) != values:
                raise FormulaError(f"the list {name} is given twice.", 0, text)
    return lists


_RANKS = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "^": 4}


def written(steps: Sequence[Step], values: Mapping[str, float]) -> str:
    """Write steps as text that is valid here and in Python, with numbers for some names."""
    stack: list[tuple[str, int]] = []

    def operand(least: int) -> str:
        text, rank = stack.pop()
        return text if rank >= least else f"({text})"

    for kind, number, name in steps:
        if kind == "name" and name not in values:
            stack.append((name, 5))
        elif kind in ("name", "number"):
            text = repr(values.get(name, number)).removesuffix(".0")
            stack.append((text, 3 if text[0] == "-" else 5))
        elif kind == "neg":
            text = operand(3)
            stack.append((text[1:] if text[0] == "-" else f"-{text}", 3))
        elif kind == "square":
            stack.append((f"{operand(5)}**2", 4))
        elif kind in _RANKS:
            rank = _RANKS[kind]
            right, left = operand(rank + 1), operand(rank + (kind == "^"))
            if rank == 1 and right[0] == "-":
                kind, right = "+" if kind == "-" else "-", right[1:]
            stack.append(
                (left + (f" {kind} " if rank == 1 else kind.replace("^", "**")) + right, rank)
            )
        else:
            own = [operand(1) for _ in range(OPERATIONS[kind].arity)][::-1]
            forms = {"<": "({} < {})", "=": "({} == {})", "only if": "({1} if {0} else 0)"}
            stack.append(
                (forms[kind].format(*own) if kind in forms else f"{kind}({', '.join(own)})", 5)
            )
    return stack[0][0]
