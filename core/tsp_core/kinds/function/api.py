"""Provides `minimize`, which finds the best point of a function or the Pareto front of several."""

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsp_core.engine.formulas.postfix import family_of
from tsp_core.engine.formulas.syntax import has_relation
from tsp_core.engine.keywords import checks_keywords
from tsp_core.engine.outcome import Outcome
from tsp_core.engine.problem import VIOLATION
from tsp_core.engine.run import Run, Snapshot
from tsp_core.engine.stopping import Limits, Reason
from tsp_core.engine.variables import MAX_VARIABLES, Variable
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.callables import BatchFunction
from tsp_core.kinds.function.outputs import Constraint, Objective, outputs_of, variable_names
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.script import Script

Function = str | Callable[..., Any] | Script
Bounds = Sequence[Sequence[float]] | Mapping[str, Sequence[float]] | Array


@dataclass(frozen=True, kw_only=True, eq=False)
class _Points(Outcome):
    x: Array
    feasible: bool
    violations: dict[str, float]  # by how much each unmet constraint is missed

    @property
    def names(self) -> list[str]:
        """Return the names of the variables, in the order that `x` uses."""
        return self.snapshot.problem.names

    @property
    def violation(self) -> float:
        """Return the total amount by which the constraints are missed."""
        return math.fsum(self.violations.values())

    @property
    def undefined(self) -> int:
        """Return the number of evaluations at which an objective had no finite value."""
        return self.snapshot.undefined

    def _named(self, point: Array) -> dict[str, float]:
        return dict(zip(self.names, point.tolist(), strict=True))

    def as_dict(self) -> dict[str, Any]:
        def finite(number: float) -> float | None:
            return number if math.isfinite(number) else None

        return {
            "feasible": self.feasible,
            "violation": finite(self.violation),
            "violations": {label: finite(miss) for label, miss in self.violations.items()},
            "evaluations": self.evaluations,
            "undefined": self.undefined,
            **super().as_dict(),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class Optimum(_Points):
    """Holds the best point `x` that `minimize` found for one objective, and its `value`."""

    value: float

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        return {"x": self._named(self.x), "value": self.value, **super().as_dict()}


@dataclass(frozen=True, kw_only=True, eq=False)
class ParetoFront(_Points):
    """Holds the best trade-offs that `minimize` found between several objectives.

    `x` and `values` have one row per point, sorted by the first objective.
    """

    values: Array

    @property
    def front(self) -> list[dict[str, Any]]:
        """Return one dictionary per point, with its variables as "x" and its "values"."""
        rows = zip(self.x, self.values.tolist(), strict=True)
        return [{"x": self._named(point), "values": values} for point, values in rows]

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        return {"front": self.front, **super().as_dict()}


def outcome_of(snapshot: Snapshot[FunctionProblem]) -> Optimum | ParetoFront:
    problem, best = snapshot.problem, snapshot.best
    assert best is not None
    if math.isinf(best.value):
        raise InputError(
            f"The objective has no finite value at any of the {snapshot.evaluations:,}"
            f" points tried."
        )
    points, scores = snapshot.results()
    values = problem.values_in(scores)
    shared: dict[str, Any] = {
        "snapshot": snapshot,
        "feasible": bool(scores[0, VIOLATION] == 0),
        "violations": problem.violations(scores[0]),
    }
    if problem.kind == "function":
        return Optimum(x=points[0], value=float(values[0, 0]), **shared)
    order = values[:, 0].argsort()
    return ParetoFront(x=points[order], values=values[order], **shared)


@checks_keywords
def minimize(
    objective: Function | Sequence[Function],
    bounds: Bounds,
    *,
    inequalities: Function | Iterable[Function] = (),
    equalities: Function | Iterable[Function] = (),
    equality_tolerance: float | None = None,
    maximize: bool | Sequence[bool] = False,
    x0: Any = None,
    mode: str | None = None,
    executor: Executor | None = None,
    algorithm: str = "auto",
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stagnation: int | None = None,
) -> Any:
    """Find the best point within bounds: an `Optimum`, or for several objectives a `ParetoFront`.

    If an objective raises, the exception gets the best result so far as its `best` attribute.

    Args:
        objective: A formula, a function, or a list of them.
        bounds: (low, high) or (low, high, step) for each variable, in a list or by name; or
            scipy's `Bounds`.
        inequalities: Whole relations such as "x + y < 1", or formulas and functions that must be
            at most 0. A function may also answer True, which means that it is met.
        equalities: The same for what must be 0.
        equality_tolerance: How far an equality may be off. By default it suits the equality's size.
        maximize: Whether to seek the highest value, for all objectives or for each.
        x0: One or more points to begin from.
        mode: How a function is called: "common", "vectorization", "cached", "multithreading" or
            "multiprocessing".
        executor: Where to call it instead, such as `open_executor` gives.
        algorithm: The method, as `tsp-studio settings` lists them.
        settings: Values for the method's settings, by name.
        seed: The same seed repeats a run.
        threads: The number of threads. The default is every core.
        time: Stop after searching for this many seconds.
        target: Stop at a value that is this good.
        generations: Stop after this generation.
        evaluations: Stop after scoring this many points.
        stagnation: Stop after this many generations without a gain.
    """
    problem = load_function(
        objective,
        bounds,
        inequalities=inequalities,
        equalities=equalities,
        equality_tolerance=equality_tolerance,
        maximize=maximize,
        mode=mode,
        executor=executor,
    )
    limits = Limits(generations, time, evaluations, target, stagnation)
    run = Run(problem, algorithm, settings, limits, seed, threads, initial_points(problem, x0))
    try:
        return outcome_of(run.finish())
    except (Exception, KeyboardInterrupt) as error:
        if run.context.best is not None:
            with contextlib.suppress(InputError):
                error.best = outcome_of(replace(run.snapshot(), stopped=Reason.INTERRUPTED))  # type: ignore[union-attr]
        raise


def load_function(
    objective: Function | Sequence[Function],
    bounds: Bounds,
    *,
    inequalities: Function | Iterable[Function] = (),
    equalities: Function | Iterable[Function] = (),
    equality_tolerance: float | None = None,
    maximize: bool | Sequence[bool] = False,
    mode: str | None = None,
    executor: Executor | None = None,
) -> FunctionProblem:
    """Build and check the problem that `minimize` would solve, without running a search.

    Constraints are functions or formulas with g(x) <= 0 and h(x) = 0, or whole relations.
    """
    sources = _listed(objective)
    goals = [maximize] * len(sources) if np.ndim(maximize) == 0 else list(maximize)  # type: ignore[arg-type]
    if len(goals) != len(sources):
        raise InputError(f"maximize has {len(goals)} entries for {len(sources)} objectives.")
    objectives = tuple(
        Objective(
            each if isinstance(each, str | Script) else BatchFunction(each, mode, executor),
            bool(goal),
        )
        for each, goal in zip(sources, goals, strict=True)
    )
    constraints = tuple(
        Constraint(each if has_relation(each) else f"{each} {relation} 0")
        if isinstance(each, str)
        else Constraint(BatchFunction(each, is_condition=True), relation == "=")
        for group, relation in ((inequalities, "<="), (equalities, "="))
        for each in _listed(group)
    )
    draft = FunctionProblem((), objectives, constraints, equality_tolerance)
    if isinstance(bounds, Mapping):
        problem = _with_named(draft, bounds)
    else:
        problem = _with_listed(draft, _pairs_in(bounds))
    problem.check()
    return problem


def _pairs_in(bounds: Any) -> Any:
    """Return one entry per variable, also from scipy's Bounds or from a single bare pair."""
    if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
        return np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    if isinstance(bounds, str) or not isinstance(bounds, Iterable):
        raise InputError(f"Bounds must be a list or a dict of (low, high), not {bounds!r}.")
    pairs = list(bounds)
    return [pairs] if len(pairs) in (2, 3) and all(np.isscalar(each) for each in pairs) else pairs


def _listed(given: Any) -> list[Any]:
    return (
        list(given)
        if isinstance(given, Iterable) and not isinstance(given, str) and not callable(given)
        else [given]
    )


def _variable(name: str, bounds: Any) -> Variable:
    if not isinstance(bounds, list | tuple | np.ndarray) or np.shape(
        np.array(bounds, object)
    ) not in ((2,), (3,)):
        raise InputError(
            f"The bounds of {name} must be (low, high) or (low, high, step), not {bounds}."
        )
    return Variable(name, *bounds)


def _with_listed(draft: FunctionProblem, bounds: Sequence[Any] | Array) -> FunctionProblem:
    """Assign bounds in the order of a function's arguments, or else by name, x2 before x10."""
    size = len(bounds)
    if size > MAX_VARIABLES:
        raise InputError(f"There are {size:,} variables; the limit is {MAX_VARIABLES:,}.")
    names = variable_names(draft.outputs, size)
    arguments = getattr(draft.objectives[0].source, "arguments", []) if draft.objectives else []
    if len(arguments) == size > 1 and set(names) <= set(arguments):
        names = arguments
    if len(names) != size:
        stem = family_of(names[0]) if names else "x"
        numbered = [f"{stem}{index + (f'{stem}0' not in names)}" for index in range(size)]
        if not set(names) <= set(numbered):
            raise InputError(
                f"There are bounds for {size} variables, but the formulas have {len(names)}:"
                f" {', '.join(names[:20])}."
            )
        names = numbered
    return replace(draft, variables=tuple(map(_variable, names, bounds)), dimensions=size)


def _with_named(draft: FunctionProblem, bounds: Mapping[str, Any]) -> FunctionProblem:
    """Assign bounds by name.

    The key x[1..9] names nine variables, and x names every x1, x2, … that has no bounds of its own.
    """
    given: dict[str, Any] = {}
    for key, own in bounds.items():
        family = re.fullmatch(r"(\w+)\[(\d{1,4})(?:(?:\.\.|:)(\d{1,4}))?\]", key.replace(" ", ""))
        indices = range(int(family[2]), int(family[3] or family[2]) + 1) if family else []
        given |= {f"{family[1]}{index}": own for index in indices} if family else {key.strip(): own}
    size = max((int(name[len(family_of(name)) :][:6] or 0) for name in given), default=0) or None
    used = variable_names(outputs_of(draft.objectives, draft.constraints), size, list(given))
    variables = []
    for name, own in given.items():
        members = [each for each in used if family_of(each) == name and each not in given]
        is_family = bool(members) and name not in used
        variables += [_variable(each, own) for each in (members if is_family else [name])]
    return replace(draft, variables=tuple(variables), dimensions=size)


def initial_points(problem: FunctionProblem, points: Any) -> Array | None:
    if points is None:
        return None
    try:
        rows = np.array(points, float).reshape(-1, len(problem.variables))
    except (TypeError, ValueError) as error:
        raise InputError(f"A starting point needs {len(problem.variables)} numbers.") from error
    for variable, values in zip(problem.variables, rows.T, strict=True):
        for value in values[~((variable.low <= values) & (values <= variable.high))]:
            raise InputError(
                f"The starting value {value:g} is outside the bounds of {variable.name}."
            )
    return problem.snapped(rows) if len(rows) else None
