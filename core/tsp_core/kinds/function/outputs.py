"""Turns objectives and constraints into the outputs that a problem evaluates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tsp_core.engine.formulas import postfix
from tsp_core.engine.formulas.syntax import Node, name_given_to, parse_constraint, parse_expression
from tsp_core.errors import InputError
from tsp_core.kinds.function.callables import BatchFunction
from tsp_core.kinds.function.calling import Called

MAX_OBJECTIVES = 10
MAX_CONSTRAINTS = 1000
Source = str | Called


@dataclass(frozen=True)
class Objective:
    source: Source
    maximize: bool = False

    @property
    def label(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.name

    @property
    def name(self) -> str:
        """Return the name that the formula gives itself, as in "mass = …", or an empty string."""
        return name_given_to(self.source) if isinstance(self.source, str) else ""


@dataclass(frozen=True)
class Constraint:
    source: str | BatchFunction  # a formula has its own relation
    is_equality: bool = False


class Output(NamedTuple):
    label: str
    source: Node | Called
    relation: str = ""  # of a constraint to zero: "<=", "<" or "="
    name: str = ""  # by which later formulas may use it
    lists: Mapping[str, Sequence[float]] = {}  # of the whole problem

    @property
    def is_equality(self) -> bool:
        return self.relation == "="


def outputs_of(objectives: Sequence[Objective], constraints: Sequence[Constraint]) -> list[Output]:
    if len(objectives) > MAX_OBJECTIVES or len(constraints) > MAX_CONSTRAINTS:
        raise InputError(
            f"The limits are {MAX_OBJECTIVES} objectives and {MAX_CONSTRAINTS:,} constraints."
        )
    outputs = [
        Output(
            each.label,
            parse_expression(each.source) if isinstance(each.source, str) else each.source,
            name=each.name,
        )
        for each in objectives
    ]
    for number, each in enumerate(constraints, 1):
        if isinstance(each.source, str):
            outputs += [
                Output(each.source, *condition) for condition in parse_constraint(each.source)
            ]
        else:
            outputs.append(
                Output(f"constraint {number}", each.source, "=" if each.is_equality else "<=")
            )
    texts = [
        each.source
        for own in (objectives, constraints)
        for each in own
        if isinstance(each.source, str)
    ]
    lists = postfix.list_values(texts)
    return [each._replace(lists=lists) for each in outputs]


def needs_dimensions(outputs: Sequence[Output]) -> bool:
    return any(
        isinstance(each.source, Node) and postfix.needs_dimensions(each.source) for each in outputs
    )


def expanded(
    outputs: Sequence[Output], dimensions: int | None, declared: Sequence[str] = ()
) -> list[postfix.Postfix]:
    """Return the postfix steps of each output. A Python function has none."""
    size = dimensions if needs_dimensions(outputs) else None
    expander = postfix.Expander(size, declared, outputs[0].lists if outputs else None)
    return [
        expander.expand_formula(each.label, each.source, each.name)
        if isinstance(each.source, Node)
        else []
        for each in outputs
    ]


def variable_names(
    outputs: Sequence[Output], dimensions: int | None, declared: Sequence[str] = ()
) -> list[str]:
    names = set().union(*map(postfix.names_in, expanded(outputs, dimensions, declared)))
    return sorted(names, key=postfix.natural_order)
