"""`fit`: a formula that predicts one column from the others."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.api.outcome import Outcome
from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.formats.data_table import fit_problem, parse_table
from tsp_core.formats.files import FilePath, read_bytes, write_whole
from tsp_core.formats.options import Column, ReadOptions
from tsp_core.formats.project import is_project, parse_project
from tsp_core.formats.reading import naming
from tsp_core.problems.fit import DEFAULT_FUNCTIONS, FitProblem, variable_names_for
from tsp_core.problems.fitted import Formula, formula_of, recommended_row
from tsp_core.run import Run, Snapshot
from tsp_core.stopping import Limits

FORMULA_FORMATS = {".txt": "text", ".py": "python", ".tex": "latex"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit(Outcome):
    chosen: Formula
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(snapshot: Snapshot[FitProblem], notes: Sequence[str] = ()) -> "Fit":
        problem, (trees, scores) = snapshot.problem, snapshot.results()
        # The search sees a sample of a long table, so a formula may yet fail on another row.
        for row in range(recommended_row(problem, scores), -1, -1):
            if math.isfinite((formula := formula_of(problem, trees[row], scores[row])).rmse):
                return Fit(snapshot=snapshot, chosen=formula, notes=list(notes))
        raise InputError("No formula was found that has a value on every row. Allow more time.")

    @property
    def formula(self) -> str:
        return self.chosen.text

    @property
    def rmse(self) -> float:
        return self.chosen.rmse

    @property
    def held_out_rmse(self) -> float | None:
        return self.chosen.held_out_rmse

    def predict(self, inputs: Any) -> Array:
        return self.chosen.predict(inputs)

    @cached_property
    def front(self) -> list[Formula]:
        """The best formula of each size that improves on the smaller ones."""
        pairs = zip(*self.snapshot.results(), strict=True)
        formulas = (formula_of(self.snapshot.problem, *pair) for pair in pairs)
        return [formula for formula in formulas if math.isfinite(formula.rmse)]

    def save(self, path: FilePath) -> None:
        write_whole(path, formula_text(self.chosen, formula_suffix(path)))

    def as_dict(self) -> dict[str, Any]:
        facts = ("formula", "rmse", "held_out_rmse", "notes")
        front = [
            {"formula": each.text, "size": each.size, "rmse": each.rmse} for each in self.front
        ]
        return {name: getattr(self, name) for name in facts} | super().as_dict() | {"front": front}


def formula_suffix(path: FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMULA_FORMATS:
        raise InputError(f"The name {quoted(Path(path).name)} must end with .txt, .py or .tex.")
    return suffix


def formula_text(formula: Formula, suffix: str) -> str:
    return getattr(formula, FORMULA_FORMATS[suffix]).rstrip() + "\n"


def fit(
    source: FilePath | Any,
    predict: Column | Any = None,
    *,
    seed: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stagnation: int | None = None,
    algorithm: str = "auto",
    settings: Mapping[str, Any] | None = None,
    threads: int | None = None,
    **description: Any,
) -> Fit:
    """Find a formula for a column of a table, or for an array of values from an array of inputs.

    `description` takes the arguments of `load_fit`: inputs, functions, and how to read the file.
    """
    problem, notes = load_fit(source, predict, **description)
    limits = Limits(generations, time, evaluations, target, stagnation)
    return Fit.of(Run(problem, algorithm, settings, limits, seed, threads).finish(), notes)


def load_fit(
    source: FilePath | Any,
    predict: Column | Any = None,
    *,
    inputs: Sequence[Column] | None = None,
    functions: Sequence[str] = DEFAULT_FUNCTIONS,
    **read_options: Any,
) -> tuple[FitProblem, list[str]]:
    """`inputs` chooses a table's columns, or names those of an array."""
    if isinstance(source, str | os.PathLike):
        data, options = read_bytes(source), ReadOptions(**read_options)
        with naming(source):
            if is_project(data) and isinstance(saved := parse_project(data).problem, FitProblem):
                return saved, []
            problem, notes = fit_problem(
                parse_table(data, options), predict, inputs, functions, options.decimal
            )
        return replace(problem, title=Path(source).stem), notes
    try:
        values, rows = np.array(predict, float).ravel(), np.array(source, float)
        rows = rows.reshape(len(values), -1) if len(rows) == len(values) else rows.reshape(-1, 0)
    except (TypeError, ValueError) as error:
        raise InputError("Give a table's path, or one row of inputs for each value.") from error
    usual = ["x"] if rows.shape[1] == 1 else [f"x{index + 1}" for index in range(rows.shape[1])]
    names = variable_names_for(list(map(str, inputs or usual)))
    if len(names) != rows.shape[1]:
        raise InputError(f"There are {len(names)} names for {rows.shape[1]} inputs.")
    return FitProblem(rows, values, tuple(names), "y", tuple(functions)), []
