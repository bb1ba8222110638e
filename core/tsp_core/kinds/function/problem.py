"""Defines the problem of optimising one or more objectives within bounds and constraints.

After VALUE and VIOLATION, a row of scores holds the raw outputs: the objectives as the user wrote
them, then the constraints, where an inequality is g(x) <= 0 and an equality h(x) = 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tsp_core.engine.formulas import evaluation, postfix
from tsp_core.engine.formulas.relations import forgiving_rounding, sides_of
from tsp_core.engine.formulas.syntax import (
    Node,
)
from tsp_core.engine.problem import VALUE, VIOLATION, Problem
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
from tsp_core.jit.decorators import Array, kernel
from tsp_core.kinds.function import script
from tsp_core.kinds.function.callables import BatchFunction
from tsp_core.kinds.function.outputs import Constraint, Objective, Output, expanded, outputs_of

OUTPUTS = 2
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

    @property
    def kind(self) -> str:
        return "front" if len(self.objectives) > 1 else "function"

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
        return float(self.signs[0]) if self.kind == "function" and self.objectives else 1.0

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
        return (self.box[STEP] > 0) & (self.box[LAST_STEP] < 500)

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
        points = self.random_points(_SCALE_SAMPLES, np.random.default_rng(0))
        output = self.outputs[index]
        if isinstance(output.source, Node):
            sides = [output._replace(source=side) for side in sides_of(output.source)]
            named = self.outputs[: len(self.objectives)]
            code = postfix.assemble(
                expanded([*named, *sides], self.dimensions, self.names)[-2:], self.names
            )
            sizes = np.empty((len(points), 2))
            evaluation.evaluate(code, evaluation.stack_depth(code), points, sizes, 0)
        else:
            sizes = self._call(OUTPUTS + index, output.source, points)
        columns = [own for each in np.abs(sizes).T if (own := each[np.isfinite(each)]).any()]
        is_typed = isinstance(output.source, Node)
        constants = [own[0] for own in columns if is_typed and not np.ptp(own)]
        return min(map(np.median, columns), default=1.0), min(constants, default=0.0)

    @cached_property
    def _called(self) -> list[tuple[int, BatchFunction | script.Script]]:
        columns = enumerate(self.outputs, OUTPUTS)
        return [
            (column, each.source) for column, each in columns if not isinstance(each.source, Node)
        ]

    @cached_property
    def _inputs(self) -> dict[int, list[int] | slice]:
        """Return the variables that each Python function gets: by name, or else all in order."""
        inputs: dict[int, list[int] | slice] = {}
        for column, source in self._called:
            arguments, inputs[column] = source.arguments, slice(None)
            if len(arguments) < 2:
                continue
            if set(arguments) <= set(self.names):
                inputs[column] = [self.names.index(name) for name in arguments]
            elif column < OUTPUTS + len(self.objectives) and any(
                name in self.names and name not in self.names[place : place + 1]
                for place, name in enumerate(arguments)
            ):
                raise InputError(
                    f"{source.name} takes {', '.join(arguments)}, but the variables are"
                    f" {', '.join(self.names[:20])}. Give them the same names."
                )
        return inputs

    @cached_property
    def may_be_slow(self) -> bool:
        return bool(self._called) and not any(source.is_parallel for _, source in self._called)

    @property
    def files(self) -> list[Path]:
        """Return the Python files that hold objectives."""
        return [source.path for _, source in self._called if isinstance(source, script.Script)]

    @property
    def is_typed(self) -> bool:
        return not self._called

    @cached_property
    def code(self) -> tuple[Array, int]:
        """Return the formulas' postfix code and the depth of its stack."""
        formulas = expanded(self.outputs, self.dimensions, self.names)
        for name in sorted(set().union(*map(postfix.names_in, formulas)) - set(self.names)):
            is_product = len(name) > 1 and set(name) <= set(self.names)
            hint = f" For a product, write {'*'.join(name)}." if is_product else ""
            raise InputError(f"The variable {name} has no bounds.{hint}")
        # For discrete variables, 0.1 + 0.2 <= 0.3 must hold, so rounding errors are forgiven. An
        # inequality with a continuous variable is tested exactly.
        sliding = {
            each.name for each in self.variables if each.step is None and each.low < each.high
        }
        outputs = [
            each._replace(source=forgiving_rounding(each.source))
            if isinstance(each.source, Node)
            and each.relation
            and (
                (each.is_equality and self.equality_tolerance is None)
                or sliding.isdisjoint(postfix.names_in(steps))
            )
            else each
            for each, steps in zip(self.outputs, formulas, strict=True)
        ]
        formulas = (
            expanded(outputs, self.dimensions, self.names) if outputs != self.outputs else formulas
        )
        code = postfix.assemble(formulas, self.names)
        return code, evaluation.stack_depth(code)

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
        scores = np.empty((len(candidates), self.score_columns))
        code, depth = self.code
        if len(code):
            evaluation.evaluate(code, depth, candidates, scores, OUTPUTS)
        for column, source in self._called:
            try:
                rows = self._call(column, source, candidates)
            except Exception as error:
                finished = getattr(error, "finished_rows", None)
                if finished is not None and len(self._called) == 1:  # or other columns are missing
                    scored = self._completed(scores[: len(finished)], column, finished)
                    error.finished_scores = scored  # type: ignore[attr-defined]
                raise
            self._completed(scores, column, rows)
        grade(scores, self.signs, self.equalities, self.slack)
        return scores

    def _call(self, column: int, source: BatchFunction | script.Script, points: Array) -> Array:
        inputs = self._inputs[column]
        return source.rows(points[:, inputs], self._is_whole[inputs])

    @cached_property
    def _is_whole(self) -> Array:
        return np.array(
            [(each.step or 0.5) % 1 == each.low % 1 == 0 for each in self.variables], bool
        )

    def _completed(self, scores: Array, column: int, rows: Array) -> Array:
        output = self.outputs[column - OUTPUTS]
        if rows.shape[1] != 1 and (column < OUTPUTS + len(self.objectives) or not rows.size):
            raise InputError(f"{output.label} must give one number, not {rows.shape[1]}.")
        worst = np.argmax(np.abs(rows) if output.is_equality else rows, axis=1)  # NaN if any is
        scores[:, column] = rows[np.arange(len(rows)), worst]
        grade(scores, self.signs, self.equalities, self.slack)
        return scores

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
        return float(np.rint(np.exp(min(np.log(counts).sum(), 700))))

    def is_same_task(self, other: "FunctionProblem") -> bool:
        return all(
            getattr(self, field) == getattr(other, field)
            for field in (
                "variables",
                "objectives",
                "constraints",
                "equality_tolerance",
                "dimensions",
            )
        )

    def can_adopt(self, previous: "FunctionProblem") -> bool:
        is_alike = self.kind == previous.kind and self.title == previous.title
        return is_alike and not set(self.names).isdisjoint(previous.names)

    def adopt(self, candidates: Array, previous: "FunctionProblem") -> Array:
        """Carry points over by variable name, drawing new and out-of-bounds values at random."""
        points = self.random_points(len(candidates), np.random.default_rng(len(candidates)))
        old_column = {name: column for column, name in enumerate(previous.names)}
        for column, variable in enumerate(self.variables):
            if variable.name in old_column:
                values = candidates[:, old_column[variable.name]]
                kept = (variable.low <= values) & (values <= variable.high)
                points[kept, column] = values[kept]
        return self.snapped(points)

    def abort(self, thread: int) -> None:
        script.kill_child(thread)

    def release(self) -> None:
        script.end_child()


@kernel
def grade(scores: Array, signs: Array, equalities: Array, slack: Array) -> None:
    """Fill in VALUE and VIOLATION. Whatever is undefined ranks below all else."""
    for row in scores:
        violation = 0.0
        for index in range(len(equalities)):
            value = row[OUTPUTS + len(signs) + index]
            miss = abs(value) if equalities[index] else value
            if not miss <= slack[index]:
                # A strict inequality is missed even at a distance of zero.
                violation += max(miss - min(slack[index], 0.0), 1e-300) if miss == miss else np.inf
        if 1e-30 < violation < 1e30:  # violations that differ only by rounding count as equal
            violation = np.float32(violation)  # type: ignore[assignment]
        row[VALUE], row[VIOLATION] = signs[0] * row[OUTPUTS], violation
        for index in range(len(signs)):
            if not np.isfinite(row[OUTPUTS + index]):
                row[VALUE] = row[VIOLATION] = np.inf
