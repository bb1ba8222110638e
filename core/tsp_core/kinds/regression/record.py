"""Declares how a project holds a table to fit, and a formula."""

from typing import Any, Self

import numpy as np

from tsp_core.engine.formulas.operations import ARITY, END, NAMES, NUMBER, OPERATIONS, VARIABLE
from tsp_core.engine.record import ProblemRecord
from tsp_core.jit.decorators import Array
from tsp_core.kinds.regression.problem import (
    FUNCTIONS,
    MAX_TREE_SIZE,
    FitProblem,
    variable_names_for,
)


class FitRecord(ProblemRecord):
    title: str
    inputs: dict[str, list[float]]
    predict: str
    values: list[float]
    functions: list[str]
    model: str = ""
    error: str = "absolute"

    @classmethod
    def of(cls, problem: FitProblem) -> Self:
        inputs = dict(zip(problem.names, problem.inputs.T.tolist(), strict=True))
        values, functions = problem.target.tolist(), list(problem.functions)
        return cls(
            problem.title,
            inputs,
            problem.target_name,
            values,
            functions,
            problem.model,
            problem.error,
        )

    def problem(self) -> FitProblem:
        table = np.column_stack([*self.inputs.values(), self.values])
        if not (self.inputs and np.isfinite(table).all() and {*self.functions} <= {*FUNCTIONS}):
            raise ValueError("the data or the functions are not usable")
        names, functions = tuple(variable_names_for(list(self.inputs))), tuple(self.functions)
        inputs, target = table[:, :-1].copy(), table[:, -1].copy()
        problem = FitProblem(
            inputs, target, names, self.predict, functions, self.title, self.model, self.error
        )
        _ = self.model and problem.law  # a damaged model is refused now, and not when it is drawn
        return problem

    def essentials(self) -> dict[str, Any]:
        """A stored experiment is known by these, so fields that are not in use are left out."""
        unused = {"model": "", "error": "absolute"}
        return {key: own for key, own in self.fields().items() if unused.get(key) != own}

    @staticmethod
    def write_candidate(problem: FitProblem, tree: Array) -> list[Any]:
        """Return postfix items: numbers, operations as text, and variables as [name]."""
        if problem.model:
            return tree.tolist()
        return [
            number
            if kind == NUMBER
            else [problem.names[int(number)]]
            if kind == VARIABLE
            else NAMES[int(kind)]
            for kind, number in tree.reshape(-1, 2).tolist()
            if kind != END
        ]

    @staticmethod
    def read_candidate(problem: FitProblem, items: list[Any]) -> Array:
        if problem.model:
            return np.array(items, float).reshape(len(problem.law.constants))
        tree = np.zeros((MAX_TREE_SIZE, 2))
        for slot, item in enumerate(items):
            if isinstance(item, str):
                tree[slot, 0] = OPERATIONS[problem.functions[problem.functions.index(item)]].code
            else:
                tree[slot] = (
                    (VARIABLE, problem.names.index(item[0]))
                    if isinstance(item, list)
                    else (NUMBER, float(item))
                )
        heights = np.cumsum(1 - ARITY[tree[: len(items), 0].astype(int)])
        if heights.min() < 1 or heights[-1] != 1:
            raise ValueError("a formula is incomplete")
        return tree.ravel()
