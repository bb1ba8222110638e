"""Defines the problem of optimising one or more objectives within bounds and constraints.

After VALUE and VIOLATION, a row of scores holds the raw outputs: the objectives as the user wrote
them, then the constraints, where an inequality is g(x) <= 0 and an equality h(x) = 0.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.formulas import evaluation, postfix
from tsp_core.engine.formulas.relations import sides_of
from tsp_core.engine.formulas.syntax import (
    Node,
)
from tsp_core.engine.problem import Problem
from tsp_core.engine.variables import (
    HIGH,
    LAST_STEP,
    LOW,
    MAX_VARIABLES,
    STEP,
    Variable,
    box_of,
    snap,
)
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.calling import (
    USUAL_OUTPUT,
    Called,
    Callee,
    Caller,
    Calling,
    batch_outputs,
    inputs_of,
)
from tsp_core.kinds.function.code import code_of
from tsp_core.kinds.function.command import Command
from tsp_core.kinds.function.exercises.exercise import Exercise
from tsp_core.kinds.function.grading import OUTPUTS, grade
from tsp_core.kinds.function.outputs import (
    Constraint,
    Objective,
    Output,
    expanded,
    outputs_of,
    variable_names,
)
from tsp_core.kinds.function.parameters import Space
from tsp_core.kinds.function.script import Script
from tsp_core.kinds.function.trials import Trials

USUAL_TOLERANCE = 1e-8  # of an equality whose terms are neither tiny nor huge
_SCALE_SAMPLES = 9


@dataclass(frozen=True, eq=False)
class FunctionProblem(Problem):
    variables: tuple[Variable, ...] = ()
    objectives: tuple[Objective, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    equality_tolerance: float | None = None  # None suits each equality's own scale
    dimensions: int | None = None  # the n of x[1] … x[n]
    title: str = ""
    model: Called | None = None  # gives the names in formulas that are no variables
    calling: Calling = field(default_factory=Calling)
    trials: Trials | None = field(default_factory=Trials)  # None calls for every point, in batches
    exercise: Exercise | None = None  # it gives named outputs too, and costs nothing

    @property
    def kind(self) -> str:
        if len(self.objectives) > 1:
            return "front"
        if len(self.space.columns) == 1 and self.variables[0].group:
            return "ordering" if self.space.orders else "bits"
        return "function"

    @staticmethod
    def of_exercise(exercise: Exercise, title: str = "") -> "FunctionProblem":
        return FunctionProblem(
            tuple(v for name, own in exercise.parameters().items() for v in own.variables(name)),
            (Objective(exercise.outputs[0], exercise.maximize),),
            tuple(map(Constraint, exercise.constraints())),
            title=title or exercise.title,
            exercise=exercise,
        )

    @cached_property
    def space(self) -> Space:
        return Space(self.variables)

    def params(self, point: Array) -> dict[str, Any]:
        return self.space.params(self.space.values(point[np.newaxis])[0])

    @property
    def score_columns(self) -> int:
        return OUTPUTS + len(self.outputs)

    @property
    def is_blank(self) -> bool:
        return not self.objectives

    @cached_property
    def signs(self) -> Array:
        return np.array([-1.0 if objective.maximize else 1.0 for objective in self.objectives])

    @cached_property
    def sign(self) -> float:
        return float(self.signs[0]) if len(self.objectives) == 1 else 1.0

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def objective_names(self) -> list[str]:
        names = [each.name for each in self.objectives]
        return [
            name if name and names.count(name) == 1 else f"f{i}" for i, name in enumerate(names, 1)
        ]

    @cached_property
    def box(self) -> Array:
        return box_of(self.variables)

    @cached_property
    def spans(self) -> Array:
        return self.box[HIGH] - self.box[LOW]

    @cached_property
    def is_coarse(self) -> Array:
        """Return a mask of the variables that have so few steps that gradients are of no use."""
        is_rounded = np.array(
            [each.is_key or bool(each.log and each.step) for each in self.variables], bool
        )
        return (self.box[STEP] > 0) & (self.box[LAST_STEP] < 500) | is_rounded

    @cached_property
    def outputs(self) -> list[Output]:
        return outputs_of(self.objectives, self.constraints)

    @cached_property
    def equalities(self) -> Array:
        """Return a mask of the constraint columns that are equalities."""
        return np.array([each.is_equality for each in self.outputs[len(self.objectives) :]], bool)

    @cached_property
    def slack(self) -> Array:
        """Return how far each constraint may be off.

        The slack of a strict inequality is negative, so a point must stay inside by that much.
        """
        slack = np.zeros(len(self.equalities))
        for index, output in enumerate(self.outputs[len(self.objectives) :]):
            if output.is_equality and self.equality_tolerance is not None:
                slack[index] = self.equality_tolerance
            elif output.is_equality:
                typical, constant = self._scale_of(len(self.objectives) + index)
                slack[index] = max(min(USUAL_TOLERANCE, 1e-7 * typical), 1e-13 * constant)
            elif output.relation == "<":  # far enough inside that the printed digits show it
                constant = self._scale_of(len(self.objectives) + index)[1]
                slack[index] = -max(min(1e-9 * constant, 1e-3), math.ulp(0))
        return slack

    def _scale_of(self, index: int) -> tuple[float, float]:
        """Return the typical size of an output's smaller side, and its size if that is constant."""
        points = self.space.values(self.random_points(_SCALE_SAMPLES, np.random.default_rng(0)))
        output = self.outputs[index]
        if isinstance(output.source, Node):
            sides = [output._replace(source=side) for side in sides_of(output.source)]
            named = self.outputs[: len(self.objectives)]
            code = postfix.assemble(
                expanded([*named, *sides], self.dimensions, self.names)[-2:],
                self.names + self.model_outputs,
            )
            sizes = np.empty((len(points), 2))
            evaluation.evaluate(code, evaluation.stack_depth(code), self._unknown(points), sizes, 0)
        else:
            callee = self.caller.callees[
                [*self._columns].index(OUTPUTS + index) + (self.model is not None)
            ]
            job = replace(self.caller.job, callees=[callee])
            sizes = np.array([[job(row).outputs.get(callee.output, np.nan)] for row in points])
        columns = [own for each in np.abs(sizes).T if (own := each[np.isfinite(each)]).any()]
        is_typed = isinstance(output.source, Node)
        constants = [own[0] for own in columns if is_typed and not np.ptp(own)]
        return min(map(np.median, columns), default=1.0), min(constants, default=0.0)

    @cached_property
    def _columns(self) -> dict[int, Output]:
        """Return the outputs that are called and not worked out, by their column of the scores."""
        columns = enumerate(self.outputs, OUTPUTS)
        return {column: each for column, each in columns if not isinstance(each.source, Node)}

    @cached_property
    def sources(self) -> list[Any]:
        return [*filter(None, [self.model]), *(each.source for each in self._columns.values())]

    @cached_property
    def model_outputs(self) -> list[str]:
        if self.model is None:
            return [] if self.exercise is None else list(self.exercise.outputs)
        return [
            name
            for name in variable_names(self.outputs, self.dimensions, self.names)
            if name not in self.names
        ]

    @cached_property
    def caller(self) -> Caller:
        callees = (
            []
            if self.model is None
            else [Callee(self.model, "", inputs_of(self.model, self.names, self.space.is_plain))]
        )
        labels = [USUAL_OUTPUT] if len(self.objectives) == 1 else self.objective_names
        for column, each in self._columns.items():
            source: Any = each.source
            name = labels[column - OUTPUTS] if not each.relation else each.label
            inputs = inputs_of(source, self.names, not each.relation and self.space.is_plain)
            callees.append(Callee(source, name, inputs, each.relation))
        return Caller(callees, self.space, self.model_outputs, self.calling)

    @cached_property
    def pays_per_point(self) -> bool:
        is_batched = any(getattr(each, "mode", "") == "vectorization" for each in self.sources[:1])
        is_batched &= self.model is None and not (
            self.calling.catch or (self.trials and self.trials.path)
        )
        return self.trials is not None and bool(self.sources) and not is_batched

    def keys(self, candidates: Array) -> list[bytes]:
        return [each.tobytes() for each in self.space.values(candidates)]

    def scored_trials(self, most: int | None = None) -> tuple[Array, Array]:
        """Return the points and the scores of the latest trials that lie within the bounds."""
        calls = list(self.trials.by_values.values()) if self.trials else []
        calls = [each for each in calls[::-1][:most] if len(each.values) == len(self.variables)]
        values = np.array([each.values for each in calls]).reshape(len(calls), len(self.variables))
        points = self.snapped(self.space.points(values)).reshape(values.shape)
        is_known = (self.space.values(points) == values).all(axis=1)
        return points[is_known], self.scores_of(values, self.caller.rows(calls))[is_known]

    def follow_trials(self) -> None:
        if self.trials is not None and self.pays_per_point:
            self.trials.follow(
                self.caller.subject(), self.space, self.caller.names, self.caller.title()
            )

    def first_candidates(self, starts: Array | None) -> Array | None:
        if self.trials is None or not self.pays_per_point:
            return starts
        self.follow_trials()
        self.trials.forget_if_all_failed()
        points, scores = self.scored_trials()
        points = points[np.lexsort(scores[:, :OUTPUTS].T)]
        return (
            starts if not len(points) else points if starts is None else np.vstack([starts, points])
        )

    @cached_property
    def may_be_slow(self) -> bool:
        is_parallel = self.calling.workers > 1 or any(
            getattr(each, "is_parallel", False) for each in self.sources
        )
        return bool(self.sources) and not is_parallel and self.calling.executor is None

    @property
    def files(self) -> list[Path]:
        return [each.path for each in self.sources if isinstance(each, Script)]

    @property
    def commands(self) -> list[str]:
        return [
            f"{each.template}\n\nin {each.folder}"
            for each in self.sources
            if isinstance(each, Command)
        ]

    @property
    def is_typed(self) -> bool:
        return not self.sources

    @cached_property
    def code(self) -> tuple[Array, int]:
        """Return the formulas' postfix code and the depth of its stack."""
        return code_of(
            self.outputs,
            self.space,
            self.dimensions,
            self.model_outputs,
            self.equality_tolerance is None,
        )

    def check(self) -> None:
        if not self.objectives:
            raise InputError("There is no formula to optimise.")
        _ = self.code
        if not 1 <= len(self.variables) <= MAX_VARIABLES:
            raise InputError(
                f"There must be 1 to {MAX_VARIABLES:,} variables, not {len(self.variables):,}."
            )
        if len(set(self.names)) < len(self.names):
            raise InputError(
                f"The variable {max(self.names, key=self.names.count)} is given twice."
            )
        for source in self.sources:
            if isinstance(source, Command):
                source.check(list(self.space.columns))
        if not 0 <= (self.equality_tolerance or 0) < np.inf:
            raise InputError("The equality tolerance must be a number of at least 0.")
        for each in self.variables:
            if 0 < each.high - each.low < (each.step or 0) * (1 - 1e-9):
                raise InputError(
                    f"The step of {each.name}, {each.step:g}, exceeds its range from"
                    f" {each.low:g} to {each.high:g}. Bounds are low, high and step, not a list of"
                    " values."
                )

    def score(self, candidates: Array) -> Array:
        values = self.space.values(candidates)
        if self.exercise is not None:
            return self.scores_of(values, self.exercise.outputs_of(values))
        if not self.sources:
            return self.scores_of(values, values[:, :0])
        try:
            return self.scores_of(values, self._called_outputs(values))
        except Exception as error:
            finished = getattr(error, "finished_rows", np.empty((0, 0)))
            if len(finished) and finished.shape[1] == len(self.caller.names):
                error.finished_scores = self.scores_of(values[: len(finished)], finished)  # type: ignore[attr-defined]
            raise

    def _called_outputs(self, values: Array) -> Array:
        if self.trials is not None and self.pays_per_point:
            if self.trials.subject is None:
                self.follow_trials()
            return self.caller.outputs(values, self.trials)
        return np.column_stack(
            [batch_outputs(each, values, self.space) for each in self.caller.callees]
        )

    def scores_of(self, values: Array, called: Array | None = None) -> Array:
        """Work out the scores from the outputs of the calls. Without them, some stay undefined."""
        called = (
            np.full((len(values), len(self.caller.names)), np.nan) if called is None else called
        )
        scores, (code, depth) = np.empty((len(values), self.score_columns)), self.code
        named = len(self.model_outputs)
        if len(code) and len(values):
            known = np.hstack([values, called[:, :named]]) if named else values
            evaluation.evaluate(code, depth, known, scores, OUTPUTS)
        if self._columns:
            scores[:, list(self._columns)] = called[:, named:]
        grade(scores, self.signs, self.equalities, self.slack)
        return scores

    def _unknown(self, values: Array) -> Array:
        return np.pad(values, [(0, 0), (0, len(self.model_outputs))], constant_values=np.nan)

    def values_in(self, scores: Array) -> Array:
        return scores[..., OUTPUTS : OUTPUTS + len(self.objectives)]

    def constraints_in(self, scores: Array) -> Array:
        return scores[..., OUTPUTS + len(self.objectives) :]

    def violations(self, scores: Array) -> dict[str, float]:
        """Return by how much one candidate misses each constraint that it does not meet."""
        values = np.nan_to_num(self.constraints_in(scores), nan=np.inf, posinf=np.inf)
        misses = np.where(self.equalities, np.abs(values), values)
        labels = [each.label for each in self.outputs[len(self.objectives) :]]
        return {
            labels[index]: max(float(misses[index]), 0.0)
            for index in np.flatnonzero(misses > self.slack)
        }

    def snapped(self, points: Array) -> Array:
        points = np.array(points, float, order="C", ndmin=2)
        snap(self.box, points)
        return points

    def random_points(self, count: int, rng: np.random.Generator) -> Array:
        """Draw points uniformly, so that a discrete variable's ends are as likely as the rest."""
        low, step = self.box[LOW], self.box[STEP]
        return self.snapped(low - step / 2 + rng.random((count, len(low))) * (self.spans + step))

    @property
    def point_count(self) -> float:
        """Return the number of points, which is about 1e304 if any variable is continuous."""
        counts = np.where((self.box[STEP] > 0) | (self.spans == 0), self.box[LAST_STEP] + 1, np.inf)
        for columns in self.space.orders:
            counts[columns] = np.arange(columns.stop - columns.start) + 1
        return float(np.rint(np.exp(min(np.log(counts).sum(), 700))))

    def is_same_task(self, other: "FunctionProblem") -> bool:
        return all(
            getattr(self, name) == getattr(other, name)
            for name in (
                "variables",
                "objectives",
                "constraints",
                "equality_tolerance",
                "dimensions",
                "model",
                "calling",
                "exercise",
            )
        )

    def can_adopt(self, previous: "FunctionProblem") -> bool:
        is_alike = self.kind == previous.kind and self.title == previous.title
        return is_alike and not set(self.names).isdisjoint(previous.names)

    def adopt(self, candidates: Array, previous: "FunctionProblem") -> Array:
        """Carry points over by variable name, drawing new and out-of-bounds values at random."""
        points = self.random_points(len(candidates), np.random.default_rng(len(candidates)))
        old, values = previous.space.values(candidates), np.full(points.shape, np.nan)
        old_column = {name: column for column, name in enumerate(previous.names)}
        for column, name in enumerate(self.names):
            if name in old_column:
                values[:, column] = old[:, old_column[name]]
        kept = self.space.points(values)
        return self.snapped(np.where(np.isnan(kept), points, kept))
