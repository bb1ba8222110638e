"""Implements the loop behind scikit-opt's classes. A script may replace any of its stages."""

import functools
import math
import time as clock
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from tsp_core.engine.algorithm import Context
from tsp_core.engine.problem import VIOLATION, best_row
from tsp_core.engine.stopping import Limits
from tsp_core.engine.variables import Variable
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import new_stream, seeds
from tsp_core.kinds.function.algorithms.base import PENALTY, ShrinkingTolerance
from tsp_core.kinds.function.algorithms.gradients import polish
from tsp_core.kinds.function.callables import BatchFunction
from tsp_core.kinds.function.grading import OUTPUTS
from tsp_core.kinds.function.outputs import Constraint, Objective
from tsp_core.kinds.function.problem import USUAL_TOLERANCE, FunctionProblem, grade
from tsp_core.operators.selection import feasibility_keys
from tsp_core.sko.tools import func_transformer

Function = Callable[..., Any]


class SkoBase:
    def register(self, operator_name: str, operator: Function, *args: Any, **kwargs: Any) -> Self:
        """Replace a hook by `operator`, which receives this object and then the arguments."""

        @functools.wraps(operator)
        def hook(*own: Any) -> Any:
            return operator(self, *own, *args, **kwargs)

        setattr(self, operator_name, hook)
        return self


class GeneticAlgorithmBase(SkoBase, ABC):
    variables: tuple[Variable, ...] = ()  # where the bounds are known
    Chrom: Any = None

    def __init__(
        self,
        func: Function,
        n_dim: int,
        size_pop: int = 50,
        max_iter: int = 200,
        prob_mut: float = 0.001,
        constraint_eq: Iterable[Function] = (),
        constraint_ueq: Iterable[Function] = (),
        early_stop: int | None = None,
        *,
        seed: int | None = None,
    ) -> None:
        if n_dim < 1 or size_pop < 1 or not 0 <= prob_mut <= 1:
            raise InputError("n_dim and size_pop must be at least 1, and prob_mut from 0 to 1.")
        self.func: Any = func_transformer(func)
        self.n_dim, self.size_pop, self.max_iter = n_dim, size_pop, max_iter
        self.prob_mut, self.early_stop = prob_mut, early_stop
        self.constraint_eq, self.constraint_ueq = list(constraint_eq), list(constraint_ueq)
        self.has_constraint = bool(self.constraint_eq or self.constraint_ueq)
        self.X: Any = None
        self.Y: Any = None
        self.Y_raw: Any = None
        self.FitV: Any = None
        self.best_x: Any = None
        self.best_y: Any = None
        self.generation_best_X: list[Array] = []
        self.generation_best_Y: list[float] = []
        self.all_history_Y: list[Array] = []
        self.all_history_FitV: list[Array] = []
        self.feasible, self.violation, self.n_undefined = False, math.inf, 0
        self._seed = seed
        self._scored: tuple[Any, Array] = (None, np.empty(0))  # a Y, and the scores behind it
        self._best_scores = np.array([math.inf, math.inf])
        self._tolerance: ShrinkingTolerance | None = None
        self._reseed()

    def _reseed(self) -> None:
        """Seed the generators, from numpy's if no seed was given, so that np.random.seed works."""
        seed = np.random.randint(2**31) if self._seed is None else self._seed
        self.rng = np.random.default_rng(seed)
        self.stream = new_stream(seeds(self.rng, 1)[0])

    @abstractmethod
    def chrom2x(self, Chrom: Array) -> Array: ...

    @abstractmethod
    def ranking(self) -> Any: ...

    @abstractmethod
    def selection(self) -> Any: ...

    @abstractmethod
    def crossover(self) -> Any: ...

    @abstractmethod
    def mutation(self) -> Any: ...

    @functools.cached_property
    def _problem(self) -> FunctionProblem:
        func = (
            self.func
            if isinstance(self.func, BatchFunction)
            else BatchFunction(self.func, "vectorization")
        )
        groups = ((self.constraint_eq, True), (self.constraint_ueq, False)) * self.has_constraint
        constraints = [
            Constraint(BatchFunction(each), is_equal)
            for group, is_equal in groups
            for each in group
        ]
        # On a fine grid, an equality can hold only to within a few steps.
        fine_steps = [each.step for each in self.variables if each.step and each.step <= 1e-4]
        tolerance = max(USUAL_TOLERANCE, 5 * max(fine_steps, default=0))
        return FunctionProblem(
            self.variables, (Objective(func),), tuple(constraints), tolerance, trials=None
        )

    def x2y(self) -> Array:
        problem = self._problem
        scores = problem.score(self.X)
        self.Y = self.Y_raw = scores[:, OUTPUTS].copy()
        if self.has_constraint:
            values = np.nan_to_num(problem.constraints_in(scores), nan=np.inf, posinf=np.inf)
            misses = np.where(problem.equalities, np.abs(values), values.clip(0))
            self.Y = self.Y_raw + PENALTY * misses.sum(axis=1)
        self._scored = self.Y, scores
        return self.Y

    def scores(self) -> Array:
        """Return each member's value and violation. A Y from a script's hook is taken as it is."""
        if self.Y is self._scored[0] and self.has_constraint:
            return self._scored[1]
        scores = np.empty((len(self.Y), OUTPUTS + 1))
        scores[:, OUTPUTS] = np.ravel(self.Y)
        grade(scores, np.ones(1), np.empty(0, bool), np.empty(0))
        return scores

    def keys(self) -> Array:
        """Return keys that rank by Y, with feasible members first and undefined ones last."""
        return feasibility_keys(self.scores(), self._tolerance.level if self._tolerance else 0.0)

    def keep_members(self, rows: Array) -> None:
        self.Chrom = self.Chrom[rows]

    def _decoded(self) -> Array:
        return self.chrom2x(self.Chrom)

    def _evaluate(self) -> None:
        self.X = self._decoded()
        self.Y = self.x2y()
        scores = self.scores()
        if self._problem.equalities.any():
            self._tolerance = self._tolerance or ShrinkingTolerance(scores[:, VIOLATION])
            self._tolerance.shrink(scores[:, VIOLATION])
        row, _, _, undefined = best_row(scores)
        self.n_undefined += undefined
        self._consider(self.X[row], scores[row])
        self.ranking()

    def _consider(self, point: Array, scores: Array) -> None:
        if self.best_x is None or tuple(scores[1::-1]) < tuple(self._best_scores[1::-1]):
            self.best_x, self.best_y = point.copy(), scores[OUTPUTS : OUTPUTS + 1].copy()
            self._best_scores, self.violation = scores.copy(), float(scores[VIOLATION])
            self.feasible = self.violation == 0

    def _record(self) -> None:
        row = np.argmax(self.FitV)
        self.generation_best_X.append(self.X[row].copy())
        self.generation_best_Y.append(self.Y[row])
        self.all_history_Y.append(self.Y)
        self.all_history_FitV.append(self.FitV)

    def _generation(self) -> None:
        self._evaluate()
        self._record()
        self.selection()
        self.crossover()
        self.mutation()

    def run(
        self, max_iter: int | None = None, *, time: float | None = None, target: float | None = None
    ) -> tuple[Array, Array]:
        """Run for `max_iter` more generations, `time` seconds, or until `target` is reached."""
        self.max_iter, began, idle = max_iter or self.max_iter, clock.perf_counter(), 0
        self._follow_script()
        if self._seed is None:
            self._reseed()
        for _ in range(self.max_iter):
            before = self.best_x
            self._generation()
            idle = idle + 1 if self.best_x is before else 0
            is_late = time is not None and clock.perf_counter() - began >= time
            if is_late or (target is not None and self.feasible and self.best_y[0] <= target):
                return self.best_x, self.best_y
            if self.early_stop and idle >= self.early_stop:
                break
        if (
            self.variables
            and self.Y is self._scored[0]
            and (self.has_constraint or self.n_undefined)
        ):
            self._polish()
        return self.best_x, self.best_y

    def _follow_script(self) -> None:
        """Take up what a script has changed since the last run, such as the functions."""
        vars(self).pop("_problem", None)

    def _polish(self) -> None:
        """Polish the best points with a gradient method.

        The optimum often lies on the edge of the feasible region, along which crossover and bit
        flips hardly move.
        """
        context = Context(self._problem, Limits(), 0, 1, poll=lambda: None)
        for point in (self.best_x, self.generation_best_X[-1]):
            self._consider(*polish(context, point, context.score(point[np.newaxis])[0]))

    def fit(self, *args: Any, **kwargs: Any) -> tuple[Array, Array]:
        return self.run(*args, **kwargs)
