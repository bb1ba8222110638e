"""Holds a typed model, in which every name that is no input is an unknown constant."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tsp_core.engine.formulas import postfix
from tsp_core.engine.formulas.operations import OPERATIONS
from tsp_core.engine.formulas.syntax import name_given_to, parse_expression
from tsp_core.errors import InputError, counted, listed
from tsp_core.jit.decorators import Array

MAX_CONSTANTS = 30


class Law:
    def __init__(self, text: str, inputs: Sequence[str]) -> None:
        self._inputs, tree = inputs, parse_expression(text)
        if (name := name_given_to(text)) in inputs:
            raise InputError(f"The model gives {name}, which is an input. Choose it to predict.")
        letters = {node.name for node in postfix.walk(tree) if node.kind == "name"}
        # After a, b, c and d, the letter e is one more unknown, unless it is raised to a power.
        is_base = any(
            node.kind == "^" and node.children[0].name == "e" for node in postfix.walk(tree)
        )
        declared = [*inputs, *["e"] * ({"d", "e"} <= letters and not is_base)]
        expander = postfix.Expander(None, declared, postfix.list_values([text]))
        self.steps = expander.expand_formula(text, tree)
        self.constants = sorted(
            postfix.names_in(self.steps) - set(inputs), key=postfix.natural_order
        )

    def check(self, rows: int) -> None:
        if postfix.names_in(self.steps).isdisjoint(self._inputs):
            raise InputError(f"The model uses none of the inputs: {listed(self._inputs)}.")
        if not 1 <= len(self.constants) <= MAX_CONSTANTS:
            raise InputError(
                f"A model needs 1 to {MAX_CONSTANTS} unknown constants, as in a*exp(-b/x)."
            )
        if rows < len(self.constants):
            raise InputError(f"{counted(rows, 'row')} cannot settle {listed(self.constants)}.")

    def predict(self, constants: Any, inputs: Array) -> Array:
        """Work the model out. Both have a row for each name, and those rows are broadcast."""
        known = dict(zip(self.constants, constants, strict=True)) | dict(
            zip(self._inputs, inputs, strict=True)
        )
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if step.kind in OPERATIONS:
                    _, arity, function = OPERATIONS[step.kind]
                    stack[-arity:] = [function(*stack[-arity:])]
                else:
                    stack.append(known[step.name] if step.kind == "name" else step.number)
        return stack[0]

    @cached_property
    def linear(self) -> list[int]:
        """Return constants in which the model is linear together, so that they need no search."""
        found: list[int] = []
        for index in range(len(self.constants)):
            names = {self.constants[each] for each in (*found, index)}
            found += [index] * (self._degree_in(names) == 1)
        return found

    def _degree_in(self, names: set[str]) -> int:
        """Return 0 if the model lacks the names, 1 if it is linear in them, and else more."""
        stack: list[int] = []
        for step in self.steps:
            if step.kind not in OPERATIONS:
                stack.append(int(step.name in names))
                continue
            own = stack[-OPERATIONS[step.kind].arity :]
            degree = (
                max(own)
                if step.kind in ("+", "-", "neg")
                else sum(own)
                if step.kind == "*"
                else 2 * max(own)
            )
            stack[-len(own) :] = [own[0] + 2 * own[1] if step.kind == "/" else min(degree, 2)]
        return stack[0]
