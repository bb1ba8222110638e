"""Provides `fit`, which finds a formula that predicts one column from the others."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.keywords import checks_keywords
from tsp_core.engine.outcome import Outcome
from tsp_core.engine.run import Run
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError, counted, listed
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.data_table import DataReading, read_data
from tsp_core.kinds.regression.formula import Formula, formula_of, recommended_row
from tsp_core.kinds.regression.problem import DEFAULT_FUNCTIONS, FitProblem, variable_names_for
from tsp_core.kinds.regression.scaling import RELATIVE_REASON, spans_magnitudes
from tsp_core.session.project import is_project, parse_project
from tsp_core.tables.files import FilePath, read_bytes
from tsp_core.tables.options import Column, ReadOptions
from tsp_core.tables.reading import grid_of_file, naming
from tsp_core.tables.records import grid_of_frame, is_frame

FORMULA_FORMATS = {".txt": "text", ".py": "python", ".tex": "latex"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit(Outcome):
    """Holds the formula that `fit` recommends, with its errors and the alternatives."""

    chosen: Formula
    read: str = ""  # one sentence on how the input was read
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(snapshot: Snapshot[FitProblem], reading: DataReading) -> "Fit":
        problem, (trees, scores) = snapshot.problem, snapshot.results()
        # The search sees a sample of a long table, so a formula may yet fail on another row.
        for row in range(recommended_row(problem, scores), -1, -1):
            if math.isfinite((formula := formula_of(problem, trees[row], scores[row])).rmse):
                return Fit(
                    snapshot=snapshot,
                    sources=(reading.path,),
                    chosen=formula,
                    read=reading.sentence,
                    notes=reading.notes,
                )
        raise InputError("No formula was found that has a value on every row. Allow more time.")

    @property
    def formula(self) -> str:
        """Return the recommended formula as text."""
        return self.chosen.text

    @property
    def rmse(self) -> float:
        """Return the formula's root mean square error over all rows."""
        return self.chosen.rmse

    @property
    def held_out_rmse(self) -> float | None:
        """Return the error on the held-out rows, or None if the table is too small to have any."""
        return self.chosen.held_out_rmse

    @property
    def relative_error(self) -> float | None:
        """Return the root mean square of the relative errors, if those were minimised."""
        return self.chosen.relative_error

    @property
    def constants(self) -> dict[str, float]:
        """Return the fitted constants of a `model`, by name."""
        return self.chosen.constants

    @property
    def standard_errors(self) -> dict[str, float]:
        """Return their standard errors, which are infinite where the data cannot settle them."""
        return self.chosen.standard_errors

    def predict(self, inputs: Any) -> Array:
        """Return the formula's value for each row of `inputs`."""
        return self.chosen.predict(inputs)

    @cached_property
    def front(self) -> list[Formula]:
        """Return the best formula of each size that improves on all smaller ones."""
        pairs = zip(*self.snapshot.results(), strict=True)
        formulas = (formula_of(self.snapshot.problem, *pair) for pair in pairs)
        return [formula for formula in formulas if math.isfinite(formula.rmse)]

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        facts = ("read", "formula", "rmse", "held_out_rmse", "relative_error", "constants", "notes")
        errors = {
            name: own if own < math.inf else None for name, own in self.standard_errors.items()
        }
        front = [
            {"formula": each.text, "size": each.size, "rmse": each.rmse} for each in self.front
        ]
        return (
            {name: getattr(self, name) for name in facts}
            | super().as_dict()
            | {"standard_errors": errors, "front": front}
        )


def formula_text(formula: Formula, suffix: str) -> str:
    return getattr(formula, FORMULA_FORMATS[suffix]).rstrip() + "\n"


@checks_keywords
def fit(
    source: FilePath | Any,
    predict: Column | Any = None,
    *,
    inputs: Sequence[Column] | None = None,
    functions: Sequence[str] = DEFAULT_FUNCTIONS,
    model: str | None = None,
    error: str | None = None,
    algorithm: str = "auto",
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stagnation: int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    sheet: str | None = None,
) -> Fit:
    """Find a formula that predicts one column of a table from the others.

    Args:
        source: A table's file, a data frame, or an array with one row of inputs for each value.
        predict: The column to predict, by default the last; or the array of values.
        inputs: The columns to predict from; or names for the columns of an array.
        functions: The operations that formulas may use.
        model: A formula with unknown constants, such as "a*exp(-b/T)". Then only those are sought.
        error: "absolute" or "relative". It is relative by default if the values span magnitudes.
        algorithm: "auto" or "gp".
        settings: Values for the method's settings, by name.
        seed: The same seed repeats a run.
        threads: The number of threads. The default is every core.
        time: Stop after searching for this many seconds.
        target: Stop at an error that is this small.
        generations: Stop after this generation.
        evaluations: Stop after scoring this many formulas.
        stagnation: Stop after this many generations without a gain.
        encoding: The encoding of a text file.
        decimal: Its decimal mark, "." or ",".
        dates: Whether its dates begin with the day, "dmy", or with the month, "mdy".
        sheet: The sheet of a workbook.
    """
    options = ReadOptions(encoding=encoding, decimal=decimal, dates=dates, sheet=sheet)
    reading = with_model(load_fit(source, predict, inputs, functions, options), model, error)
    limits = Limits(generations, time, evaluations, target, stagnation)
    return Fit.of(
        Run(reading.problem, algorithm, settings, limits, seed, threads).finish(), reading
    )


def load_fit(
    source: FilePath | Any,
    predict: Column | Any,
    inputs: Sequence[Column] | None,
    functions: Sequence[str],
    options: ReadOptions,
) -> DataReading:
    if isinstance(source, str | os.PathLike):
        data, path = read_bytes(source), Path(source).absolute()
        with naming(source):
            if is_project(data):
                if not isinstance(saved := parse_project(data).problem, FitProblem):
                    raise InputError("This is not a table, but a project of another kind.")
                rows = counted(len(saved.target), "row")
                return DataReading(saved, f"Read {rows} from a project.", path=path)
            reading = read_data(grid_of_file(data, options), options, predict, inputs, functions)
        return replace(reading, problem=replace(reading.problem, title=path.stem), path=path)
    if is_frame(source) and isinstance(predict, str | int | None):
        return read_data(grid_of_frame(source), options, predict, inputs, functions)
    return _read_arrays(source, predict, inputs, functions)


def _read_arrays(
    source: Any, predict: Any, inputs: Sequence[Column] | None, functions: Sequence[str]
) -> DataReading:
    try:
        values, rows = np.array(predict, float).ravel(), np.array(source, float)
        rows = rows.reshape(len(values), -1) if len(rows) == len(values) else rows.reshape(-1, 0)
    except (TypeError, ValueError) as error:
        raise InputError("Give a table's path, or one row of inputs for each value.") from error
    usual = ["x"] if rows.shape[1] == 1 else [f"x{index + 1}" for index in range(rows.shape[1])]
    if is_frame(source) and all(isinstance(label, str) for label in source.columns):
        usual = list(source.columns)
    names = variable_names_for(list(map(str, inputs or usual)))
    if len(names) != rows.shape[1]:
        raise InputError(f"There are {len(names)} names for {rows.shape[1]} inputs.")
    problem = FitProblem(rows, values, tuple(names), "y", tuple(functions))
    return DataReading(problem, f"Read {counted(len(values), 'row')} from arrays.")


def with_model(reading: DataReading, model: str | None, error: str | None) -> DataReading:
    """Add a typed model and the measure of the error, and say so in the account."""
    problem, sentence = reading.problem, reading.sentence
    if model is not None and not model.strip():
        raise InputError("The model is empty.")
    if (
        error is None
        and not sentence.endswith("from a project.")
        and spans_magnitudes(problem.target)
    ):
        error, sentence = "relative", f"{sentence} {RELATIVE_REASON}"
    functions = tuple({"pow": "^", "**": "^"}.get(each, each) for each in problem.functions)
    problem = replace(
        problem, functions=functions, model=model or problem.model, error=error or problem.error
    )
    problem.check()
    if problem.model:
        sentence += f" The unknown constants: {listed(problem.law.constants, 30)}."
    return replace(reading, problem=problem, sentence=sentence)
