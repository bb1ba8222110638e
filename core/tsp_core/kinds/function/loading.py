"""Turns the objectives, bounds and constraints that a user gives into a problem."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.formulas.postfix import family_of
from tsp_core.engine.formulas.syntax import has_relation, is_only_lists
from tsp_core.engine.variables import MAX_VARIABLES, Variable
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.jit.threads import available_cores
from tsp_core.kinds.function.callables import BatchFunction
from tsp_core.kinds.function.calling import USUAL_OUTPUT, Calling
from tsp_core.kinds.function.command import Command
from tsp_core.kinds.function.outputs import Constraint, Objective, outputs_of, variable_names
from tsp_core.kinds.function.parameters import Parameter, parse_parameter
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.script import Script
from tsp_core.kinds.function.trials import Trials
from tsp_core.tables.files import FilePath

Function = str | Callable[..., Any] | Script | Command
Bounds = Sequence[Any] | Mapping[str, Any] | Array


def load_function(
    objective: Function | Sequence[Function],
    bounds: Bounds,
    *,
    objectives: str | Sequence[str] | None = None,
    catch: type[BaseException] | Sequence[type[BaseException]] = (),
    trials: FilePath | None = None,
    workers: int | None = None,
    call_timeout: float | None = None,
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
    given = [
        each if isinstance(each, str | Script | Command) else BatchFunction(each, mode)
        for each in _listed(objective)
    ]
    given += _listed(objectives or ())
    lists = [each for each in given if isinstance(each, str) and is_only_lists(each)]
    constraints = tuple(
        Constraint(each if has_relation(each) else f"{each} {relation} 0")
        if isinstance(each, str)
        else Constraint(BatchFunction(each, is_condition=True), relation == "=")
        for group, relation in ((lists, ""), (inequalities, "<="), (equalities, "="))
        for each in _listed(group)
    )
    sources = [each for each in given if each not in lists]
    called = [each for each in sources if not isinstance(each, str)]
    goals = list(maximize) if np.ndim(maximize) else None  # type: ignore[arg-type]
    draft = FunctionProblem((), tuple(map(Objective, sources)), constraints, equality_tolerance)
    if isinstance(bounds, Mapping):
        problem, pairs = _with_named(draft, bounds), list(bounds.values())
    else:
        problem = _with_listed(draft, pairs := _pairs_in(bounds), may_lack_names=len(called) == 1)
    # Names in formulas that are no variables are outputs of the one function or program.
    is_unknown = not set(variable_names(problem.outputs, problem.dimensions, problem.names)) <= set(
        problem.names
    )
    if len(called) == 1 and (is_unknown or objectives or isinstance(called[0], Command)):
        if goals is not None and len(goals) == len(sources) > 1:
            del goals[sources.index(called[0])]
        sources = [each for each in sources if isinstance(each, str)] or [USUAL_OUTPUT]
        problem = replace(problem, model=called[0])
    if goals is not None and len(goals) != len(sources):
        raise InputError(f"maximize has {len(goals)} entries for {len(sources)} objectives.")
    if call_timeout is not None and all(isinstance(each, BatchFunction) for each in called):
        raise InputError("Only a call of a Python file or a command can be given a time limit.")
    if trials is not None and not called:
        raise InputError(
            "A table of trials is kept for a function or a command, not for a formula."
        )
    is_parallel = executor is not None or any(
        getattr(each, "is_parallel", False) for each in called
    )
    calling = Calling(
        (available_cores() if is_parallel else 1) if workers is None else workers,
        call_timeout,
        tuple(catch) if isinstance(catch, Iterable) else (catch,),
        executor,
        by_name=isinstance(bounds, Mapping) and any(isinstance(each, Parameter) for each in pairs),
    )
    problem = replace(
        problem,
        objectives=tuple(
            map(Objective, sources, map(bool, goals or [bool(maximize)] * len(sources)))
        ),
        calling=calling,
        trials=Trials(None if trials is None else Path(trials)),
    )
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


def _variables(name: str, bounds: Any) -> list[Variable]:
    if isinstance(bounds, str | Parameter):
        return (parse_parameter(bounds) if isinstance(bounds, str) else bounds).variables(name)
    if not isinstance(bounds, list | tuple | np.ndarray) or np.shape(
        np.array(bounds, object)
    ) not in ((2,), (3,)):
        raise InputError(
            f"The bounds of {name} must be (low, high) or (low, high, step), not {bounds}."
        )
    return [Variable(name, *bounds)]


def _with_listed(
    draft: FunctionProblem, bounds: Sequence[Any] | Array, may_lack_names: bool
) -> FunctionProblem:
    """Assign bounds in the order of a function's arguments, or else by name, x2 before x10."""
    size = len(bounds)
    if size > MAX_VARIABLES:
        raise InputError(f"There are {size:,} variables; the limit is {MAX_VARIABLES:,}.")
    names = variable_names(draft.outputs, size)
    arguments = getattr(draft.objectives[0].source, "arguments", []) if draft.objectives else []
    if len(arguments) == size > 1 and (may_lack_names or set(names) <= set(arguments)):
        names = arguments
    elif may_lack_names and (len(names) != size or not all(len(family_of(n)) == 1 for n in names)):
        names = [
            name for name in names if re.fullmatch(r"[^\W\d]\d+", name)
        ]  # the others are outputs
    if len(names) != size:
        stem = family_of(names[0]) if names else "x"
        numbered = [f"{stem}{index + (f'{stem}0' not in names)}" for index in range(size)]
        if not set(names) <= set(numbered):
            raise InputError(
                f"There are bounds for {size} variables, but the formulas have {len(names)}:"
                f" {', '.join(names[:20])}."
            )
        names = numbered
    return replace(
        draft, variables=tuple(itertools.chain(*map(_variables, names, bounds))), dimensions=size
    )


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
    own_variables = {name: _variables(name, own) for name, own in given.items()}
    size = max([size or 0, *(len(own) for own in own_variables.values() if own[0].group)]) or None
    used = variable_names(outputs_of(draft.objectives, draft.constraints), size, list(given))
    variables = []
    for name, own in given.items():
        members = [each for each in used if family_of(each) == name and each not in given]
        is_family = bool(members) and name not in used and not own_variables[name][0].group
        variables += [
            v for each in (members if is_family else [name]) for v in _variables(each, own)
        ]
    return replace(draft, variables=tuple(variables), dimensions=size)


def initial_points(problem: FunctionProblem, points: Any) -> Array | None:
    """Return the points that the user gave, and those that have been tried before."""
    if points is None:
        return problem.first_candidates(None)
    try:
        if isinstance(points, Mapping) or any(
            isinstance(each, Mapping) for each in _listed(points)
        ):
            points = [
                problem.space.values_of(dict(each))
                for each in ([points] if isinstance(points, Mapping) else points)
            ]
        rows = np.array(points, float).reshape(-1, len(problem.variables))
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(f"A starting point needs {len(problem.variables)} numbers.") from error
    starts = problem.space.points(rows)
    for row, column in np.argwhere(np.isnan(starts)):
        name = problem.names[column]
        raise InputError(
            f"The starting value {rows[row, column]:g} is outside the bounds of {name}."
        )
    return problem.first_candidates(problem.snapped(starts) if len(starts) else None)
