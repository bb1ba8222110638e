"""Declares how a project holds objectives, variables and constraints."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta, Struct

from tsp_core.engine.formulas.syntax import (
    AMBIGUOUS_REACH,
    FormulaError,
    has_relation,
    parse_constraint,
    parse_expression,
)
from tsp_core.engine.record import ProblemRecord
from tsp_core.engine.variables import MAX_VARIABLES, Variable
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.outputs import Constraint, Objective
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.script import Script

_TOLERANCE_OF_VERSION_1 = 1e-8  # its default, which did not follow the scale of an equality


class ObjectiveRecord(Struct, omit_defaults=True, kw_only=True):
    formula: str | None = None
    file: str | None = None
    function: str | None = None
    maximize: bool

    @staticmethod
    def of(objective: Objective) -> "ObjectiveRecord":
        source, maximize = objective.source, objective.maximize
        if isinstance(source, Script):
            return ObjectiveRecord(
                file=str(source.path), function=source.function, maximize=maximize
            )
        return ObjectiveRecord(formula=_typed(source), maximize=maximize)

    def objective(self) -> Objective:
        if self.file is not None and self.function is not None:
            return Objective(Script(Path(self.file), self.function), self.maximize)
        if self.formula is None:
            raise ValueError("an objective has neither a formula nor a file")
        return Objective(self.formula, self.maximize)


class FunctionRecord(ProblemRecord):
    title: str
    objectives: list[ObjectiveRecord]
    constraints: list[str]
    variables: list[Variable]
    dimensions: Annotated[int, Meta(gt=0, le=MAX_VARIABLES)] | None
    equality_tolerance: float | None

    @classmethod
    def of(cls, problem: FunctionProblem) -> Self:
        return cls(
            problem.title,
            list(map(ObjectiveRecord.of, problem.objectives)),
            [_typed(each.source) for each in problem.constraints],
            list(problem.variables),
            problem.dimensions,
            problem.equality_tolerance,
        )

    def problem(self) -> FunctionProblem:
        problem = FunctionProblem(
            tuple(self.variables),
            tuple(each.objective() for each in self.objectives),
            tuple(map(Constraint, self.constraints)),
            self.equality_tolerance,
            self.dimensions,
            self.title,
        )
        _ = problem.code  # a damaged formula is refused now, and not when it is drawn
        return problem

    @staticmethod
    def read_candidate(problem: FunctionProblem, items: list[Any]) -> Array:
        point = np.array(items, float)
        if point.shape != (len(problem.variables),) or not np.isfinite(point).all():
            raise ValueError("a point does not fit the variables")
        return point

    def upgrade(self, version: int) -> None:
        if self.equality_tolerance == _TOLERANCE_OF_VERSION_1:
            self.equality_tolerance = None
        self.constraints = list(map(_with_stars, self.constraints))
        for each in self.objectives:
            each.formula = each.formula and _with_stars(each.formula)

    def essentials(self) -> dict[str, Any]:
        """Spell the default tolerance as version 1 did, so that its stored runs still match."""
        tolerance = self.equality_tolerance
        usual = _TOLERANCE_OF_VERSION_1 if tolerance is None else tolerance
        return super().essentials() | {"equality_tolerance": usual}


def _typed(source: object) -> str:
    if not isinstance(source, str):
        raise InputError("Files and formulas can be stored, but callables cannot.")
    return source


def _with_stars(text: str) -> str:
    """Write out the products that version 1 assumed in formulas such as e^-2x."""
    while True:
        try:
            (parse_constraint if has_relation(text) else parse_expression)(text)
            return text
        except FormulaError as error:
            if error.cause != AMBIGUOUS_REACH:
                return text
            text = f"{text[: error.position]}*{text[error.position :]}"
