"""Declares how a project holds objectives, variables and constraints."""

import math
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
from tsp_core.kinds.function.calling import Calling
from tsp_core.kinds.function.command import Command
from tsp_core.kinds.function.exercises.flow_shop import FlowShop
from tsp_core.kinds.function.exercises.knapsack import Knapsack
from tsp_core.kinds.function.exercises.queens import Queens
from tsp_core.kinds.function.outputs import Constraint, Objective
from tsp_core.kinds.function.parameters import parameter_text, parse_parameter
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.script import Script
from tsp_core.kinds.function.trials import Call

_MOST_STORED_NUMBERS = 1_000_000
_TOLERANCE_OF_VERSION_1 = 1e-8  # its default, which did not follow the scale of an equality


class ObjectiveRecord(Struct, omit_defaults=True, kw_only=True):
    formula: str | None = None
    file: str | None = None
    function: str | None = None
    command: str | None = None
    folder: str | None = None
    maximize: bool

    @staticmethod
    def of(objective: Objective) -> "ObjectiveRecord":
        source, maximize = objective.source, objective.maximize
        if isinstance(source, Script):
            return ObjectiveRecord(
                file=str(source.path), function=source.function, maximize=maximize
            )
        if isinstance(source, Command):
            return ObjectiveRecord(
                command=source.template, folder=str(source.folder), maximize=maximize
            )
        return ObjectiveRecord(formula=_typed(source), maximize=maximize)

    def objective(self) -> Objective:
        if self.file is not None and self.function is not None:
            return Objective(Script(Path(self.file), self.function), self.maximize)
        if self.command is not None and self.folder is not None:
            return Objective(Command(self.command, Path(self.folder)), self.maximize)
        if self.formula is None:
            raise ValueError("an objective has neither a formula nor a file")
        return Objective(self.formula, self.maximize)


class TrialsRecord(Struct):
    checksum: int  # of the Python files as they were, so that an edited one is called afresh
    rows: list[tuple[list[float], dict[str, float | None], float, str]]

    def add_to(self, problem: FunctionProblem) -> None:
        trials, size = problem.trials, len(problem.variables)
        if (
            trials is None
            or not problem.pays_per_point
            or problem.caller.checksum() not in (0, self.checksum)
        ):
            return
        problem.follow_trials()
        for values, outputs, seconds, failure in self.rows:
            row = np.array(values).reshape(size)
            try:
                problem.space.params(row)
            except (IndexError, OverflowError) as error:
                raise ValueError("a trial does not fit the variables") from error
            numbers = {name: math.nan if own is None else own for name, own in outputs.items()}
            trials.keep(Call(row, numbers, seconds, failure))


def _called(record: ObjectiveRecord | None) -> Any:
    if record is not None and isinstance(record.objective().source, str):
        raise ValueError("the model is neither a file nor a command")
    return record and record.objective().source


class FunctionRecord(ProblemRecord):
    title: str
    objectives: list[ObjectiveRecord]
    constraints: list[str]
    variables: list[Variable]
    dimensions: Annotated[int, Meta(gt=0, le=MAX_VARIABLES)] | None
    equality_tolerance: float | None
    model: ObjectiveRecord | None = None
    workers: int = 1
    call_timeout: float | None = None
    trials: TrialsRecord | None = None
    exercise: Queens | Knapsack | FlowShop | None = None

    @classmethod
    def of(cls, problem: FunctionProblem) -> Self:
        return cls(
            problem.title,
            list(map(ObjectiveRecord.of, problem.objectives)),
            [_typed(each.source) for each in problem.constraints],
            list(problem.variables),
            problem.dimensions,
            problem.equality_tolerance,
            None if problem.model is None else ObjectiveRecord.of(Objective(problem.model)),
            problem.calling.workers,
            problem.calling.timeout,
            exercise=problem.exercise,  # type: ignore[arg-type]
        )

    def add_results(self, problem: FunctionProblem, candidates: list[Array]) -> None:
        if problem.trials is not None and (calls := list(problem.trials.by_values.values())):
            calls = calls[-_MOST_STORED_NUMBERS // (len(problem.variables) + 10) :]
            rows = [
                (
                    call.values.tolist(),
                    {n: v if math.isfinite(v) else None for n, v in call.outputs.items()},
                    call.seconds,
                    call.failure,
                )
                for call in calls
            ]
            is_current = problem.trials.subject == problem.caller.subject()
            self.trials = TrialsRecord(problem.caller.checksum(), rows) if is_current else None

    def problem(self) -> FunctionProblem:
        if self.exercise is not None:
            return FunctionProblem.of_exercise(self.exercise, self.title)
        problem = FunctionProblem(
            tuple(self.variables),
            tuple(each.objective() for each in self.objectives),
            tuple(map(Constraint, self.constraints)),
            self.equality_tolerance,
            self.dimensions,
            self.title,
            _called(self.model),
            Calling(self.workers, self.call_timeout),
        )
        for own in problem.space.parameters.values():
            if own[0].group and own != parse_parameter(parameter_text(own)).variables(own[0].group):
                raise ValueError("a permutation or a string of bits is not whole")
        if self.trials is not None:
            self.trials.add_to(problem)
        _ = problem.code  # a damaged formula is refused now, and not when it is drawn
        return problem

    @staticmethod
    def read_candidate(problem: FunctionProblem, items: list[Any]) -> Array:
        point = np.array(items, float)
        if point.shape != (len(problem.variables),) or not np.isfinite(point).all():
            raise ValueError("a point does not fit the variables")
        is_choice = [bool(each.choices) for each in problem.variables]
        return np.where(is_choice, problem.snapped(point)[0], point)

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
        fields: dict[str, Any] = super().essentials() | {"equality_tolerance": usual}
        later = "log", "choices", "group", "is_key"
        fields["variables"] = [
            {key: value for key, value in own.items() if key not in later or value}
            for own in fields["variables"]
        ]
        unused = {
            "model": None,
            "workers": 1,
            "call_timeout": None,
            "trials": None,
            "exercise": None,
        }
        return {key: value for key, value in fields.items() if unused.get(key, ...) != value}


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
