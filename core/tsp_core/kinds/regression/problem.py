"""Defines the problem of finding a formula that predicts one column from the others.

A candidate is postfix code, flattened and padded with END. Its output is shifted and scaled to fit
as well as it can (Keijzer, 2003), so evolution has only the shape to find.
"""

import keyword
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tsp_core.engine.formulas.evaluation import run_formula
from tsp_core.engine.formulas.operations import OPERATIONS, VARIABLE
from tsp_core.engine.formulas.syntax import CONSTANTS, SERIES
from tsp_core.engine.problem import VALUE, VIOLATION, Problem
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array, kernel, vectorised
from tsp_core.kinds.regression.law import Law
from tsp_core.kinds.regression.scaling import SCALE, SHIFT, SIZE, rescaled_for_relative_error

ERRORS = ("absolute", "relative")
DEFAULT_FUNCTIONS = ("+", "-", "*", "/", "sin", "cos", "exp", "log", "sqrt")
FUNCTIONS = (*DEFAULT_FUNCTIONS, "square", "abs", "tanh", "^")
MAX_INPUTS = 200
MAX_TREE_SIZE = 200
MAX_MAGNITUDE = 1e100
_FEWEST_TO_HOLD_OUT = 15
_MOST_SEARCH_ROWS = 1250
_RESERVED = {*OPERATIONS, *CONSTANTS, *SERIES, "ln", "pow", "power", "product", "range", "np"}


def variable_names_for(titles: Sequence[str]) -> list[str]:
    """Make names that are valid in formulas and in Python, leaving out units in brackets."""
    short = [
        _identifier(re.sub(r"(?<=\S)\s*[(\[][^()\[\]]*[)\]]\s*$", "", title)) for title in titles
    ]
    names: list[str] = []
    for number, (title, name) in enumerate(zip(titles, short, strict=True), 1):
        name = name if short.count(name) == 1 else _identifier(title)
        if not name.isidentifier() or re.fullmatch(r"Column \d+", title):
            name = f"x{number}"
        while name in names or name.lower() in _RESERVED or keyword.iskeyword(name):
            name += "_"
        names.append(name)
    return names


def _identifier(title: str) -> str:
    plain = unicodedata.normalize("NFKC", title).replace("π", "pi")
    return re.sub(r"[\W_]+", "_", plain).strip("_")[:30]


@dataclass(frozen=True, eq=False)
class FitProblem(Problem):
    inputs: Array = field(default_factory=lambda: np.empty((0, 1)))
    target: Array = field(default_factory=lambda: np.empty(0))
    names: tuple[str, ...] = ("x",)
    target_name: str = "y"
    functions: tuple[str, ...] = DEFAULT_FUNCTIONS
    title: str = ""
    model: str = ""  # a formula with unknown constants, which are then all that is sought
    error: str = "absolute"

    @property
    def kind(self) -> str:
        return "model" if self.model else "fit"

    @property
    def is_relative(self) -> bool:
        return self.error == "relative"

    def misses(self, predictions: Array) -> Array:
        """Return the error of each row's prediction, in the chosen measure."""
        with np.errstate(all="ignore"):
            return (predictions - self.target) / (np.abs(self.target) if self.is_relative else 1.0)

    @cached_property
    def law(self) -> Law:
        return Law(self.model, self.names)

    @property
    def can_run(self) -> bool:
        return len(self.target) > 1

    @property
    def numbers(self) -> int:
        return self.inputs.size + len(self.target)

    @property
    def is_blank(self) -> bool:
        return len(self.target) == 0

    @property
    def score_columns(self) -> int:
        return 2 if self.model else 5 + self.is_relative

    @cached_property
    def held_out(self) -> Array:
        """Return a mask of the fifth of the rows kept for validation. Small tables keep none."""
        count = len(self.target)
        return (np.random.default_rng(0).permutation(count) % 5 == 4) & (
            count >= _FEWEST_TO_HOLD_OUT and not self.model
        )

    @cached_property
    def sample(self) -> tuple[Array, Array]:
        """Return the search's inputs by variable, training rows first, and the training targets."""
        rows = np.random.default_rng(1).permutation(len(self.target))[:_MOST_SEARCH_ROWS]
        if len(rows) < len(self.target):  # formulas break down at the extremes, if anywhere
            rows = np.union1d(
                rows, np.append(self.inputs.argmin(axis=0), self.inputs.argmax(axis=0))
            )
        training, others = rows[~self.held_out[rows]], rows[self.held_out[rows]]
        return np.ascontiguousarray(self.inputs[np.append(training, others)].T), self.target[
            training
        ]

    @cached_property
    def exact_error(self) -> float:
        """Return the error below which a fit counts as exact, since rounding explains it."""
        if self.is_relative:
            return 1e-9
        return 1e-9 * float(self.target.std()) + 1e-14 * float(np.abs(self.target).max()) + 1e-300

    def check(self) -> None:
        if len(self.target) < 2:
            raise InputError("A fit needs at least two rows.")
        if not 1 <= len(self.names) <= MAX_INPUTS:
            raise InputError(
                f"A fit needs 1 to {MAX_INPUTS} columns of inputs, not {len(self.names)}."
            )
        if (
            not (np.abs(self.inputs) <= MAX_MAGNITUDE).all()
            or not (np.abs(self.target) <= MAX_MAGNITUDE).all()
        ):
            raise InputError(f"Every value must be a number within ±{MAX_MAGNITUDE:g}.")
        if self.error not in ERRORS:
            raise InputError(
                f'The error must be "absolute" or "relative", not {quoted(str(self.error))}.'
            )
        if self.is_relative and not self.target.all():
            raise InputError(
                f"{quoted(self.target_name)} is 0 in a row, so its error cannot be relative."
            )
        if self.model:
            self.law.check(len(self.target))
            return
        for name in set(self.functions) - set(FUNCTIONS):
            raise InputError(
                f"There is no function {quoted(name)}. Choose from: {' '.join(FUNCTIONS)}."
            )
        if not any(OPERATIONS[name].arity == 2 for name in self.functions):
            raise InputError("Allow at least one of + − × ÷.")

    def score(self, candidates: Array) -> Array:
        if not self.model:
            return self.run(candidates, keeps_outputs=False)[0]
        with np.errstate(all="ignore"):
            errors = np.sqrt(
                [
                    np.mean(self.misses(self.law.predict(own, self.inputs.T)) ** 2)
                    for own in candidates
                ]
            )
        errors[~np.isfinite(errors)] = np.inf
        return np.column_stack([errors, np.where(np.isinf(errors), np.inf, 0.0)])

    def run(self, candidates: Array, keeps_outputs: bool = True) -> tuple[Array, Array]:
        """Return the scores, and each formula's errors on the training rows."""
        (inputs, target), length = self.sample, candidates.shape[1] // 2
        keeps_outputs |= self.is_relative
        table = np.empty((len(inputs) + length + 3, inputs.shape[1]))
        table[: len(inputs)] = inputs
        scores, outputs = (
            np.empty((len(candidates), 5)),
            np.empty((len(candidates) * keeps_outputs, len(target))),
        )
        trees = candidates.reshape(len(candidates), length, 2)
        _score_trees(
            trees, table, len(inputs), target, np.empty(length + 1, np.int64), scores, outputs
        )
        if self.is_relative:
            return rescaled_for_relative_error(
                scores, outputs, target, {"exp", "log"} <= {*self.functions}
            )
        with np.errstate(all="ignore"):
            return scores, outputs * scores[: len(outputs), [SCALE]] + scores[
                : len(outputs), [SHIFT]
            ] - target

    def is_same_task(self, other: "FitProblem") -> bool:
        return (
            self.inputs is other.inputs
            and self.target is other.target
            and (self.functions, self.model, self.error)
            == (other.functions, other.model, other.error)
        )

    def can_adopt(self, previous: "FitProblem") -> bool:
        is_alike = (self.names, self.target_name, self.title) == (
            previous.names,
            previous.target_name,
            previous.title,
        )
        is_alike &= (self.model, self.error) == (previous.model, previous.error)
        return is_alike and set(self.functions) >= set(previous.functions) and not previous.is_blank

    def adopt(self, candidates: Array, previous: "FitProblem") -> Array:
        return candidates

    def obvious_optimum(self) -> tuple[Array, Array] | None:
        """Return a constant formula if the target is constant, and otherwise None."""
        trees = np.array([[VARIABLE, 0.0]])
        return None if np.ptp(self.target) or self.model else (trees[0], self.score(trees)[0])


@kernel
def _score_trees(
    trees: Array,
    table: Array,
    variables: int,
    target: Array,
    stack: Array,
    scores: Array,
    outputs: Array,
) -> None:
    for row in range(len(trees)):
        scores[row, SIZE] = run_formula(trees[row], table, variables, table.shape[1], stack)
        output = table[stack[0]]
        error, scores[row, SHIFT], scores[row, SCALE] = _scaled_error(output, target)
        is_defined = error < np.inf
        scores[row, VALUE], scores[row, VIOLATION] = (
            (error, 0.0) if is_defined else (np.inf, np.inf)
        )
        for point in range(len(target) if len(outputs) else 0):
            outputs[row, point] = output[point]


@vectorised(reorders_sums=True)
def _scaled_error(output: Array, target: Array) -> tuple[float, float, float]:
    """Return the root mean square error after linear scaling, with the shift and the scale.

    On held-out rows, the output only has to be defined.
    """
    count, mean, target_mean, magnitude = len(target), 0.0, 0.0, 0.0
    for i in range(len(output)):
        magnitude += output[i] * output[i]
    if not magnitude < 1e250:
        return np.inf, 0.0, 0.0
    for i in range(count):
        mean += output[i]
        target_mean += target[i]
    mean, target_mean, variance, covariance, squares = (
        mean / count,
        target_mean / count,
        0.0,
        0.0,
        0.0,
    )
    for i in range(count):
        offset = output[i] - mean
        variance += offset * offset
        covariance += offset * (target[i] - target_mean)
    # An output that is constant but for rounding would be scaled up into noise.
    scale = covariance / variance if variance > 1e-16 * count * mean * mean + 1e-24 else 0.0
    for i in range(count):
        residual = scale * (output[i] - mean) - (target[i] - target_mean)
        squares += residual * residual
    return np.sqrt(squares / count), target_mean - scale * mean, scale
