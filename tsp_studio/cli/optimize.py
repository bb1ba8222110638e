"""Defines `tsp-studio optimize`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tsp_core.errors import InputError, counted, quoted
from tsp_core.tables.amounts import amount
from tsp_studio.cli import options as shared

if TYPE_CHECKING:
    from tsp_core import Optimum, ParetoFront

_MOST_POINTS_PRINTED = 15

Formulas = Annotated[
    list[str],
    Argument(
        metavar="FORMULA...",
        help='Such as "x^2 + sin(y)", or FILE.py:FUNCTION. Several give a Pareto front; put "max:"'
        ' or "min:" before one to set its own goal.',
    ),
]
Variables = Annotated[
    list[str] | None,
    Option(
        "--var",
        metavar="x=LOW:HIGH[:STEP]",
        help="A variable. x[1..10]=… gives ten at once, and E=210 a constant.",
    ),
]
Constraints = Annotated[
    list[str] | None, Option("--subject-to", metavar="CONSTRAINT", help='Such as "x + y <= 1".')
]
Maximize = Annotated[bool, Option("--maximize", "--maximise", help="Seek the highest value.")]
Tolerance = Annotated[
    float | None,
    Option(
        "--equality-tolerance", help="How far an equality may be off. By default it suits its size."
    ),
]


def optimize(
    formulas: Formulas,
    variables: Variables = None,
    constraints: Constraints = None,
    maximize: Maximize = False,
    equality_tolerance: Tolerance = None,
    output: Annotated[
        Path | None, Option("--output", metavar="OUT.csv", help="Export. Also -o.")
    ] = None,
    as_json: shared.Json = False,
    algorithm: shared.Algorithm = "auto",
    assignments: shared.Set = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    initial: Annotated[
        list[str] | None, shared.searching("--initial", "A point to begin from.", "1.5,2")
    ] = None,
    time: shared.Time = None,
    generations: shared.Generations = None,
    evaluations: shared.Evaluations = None,
    target: shared.Target = None,
    stagnation: shared.Stagnation = None,
) -> None:
    """Find the best point of a formula within bounds and constraints."""
    from tsp_core.engine.run import Run
    from tsp_core.engine.stopping import Limits
    from tsp_core.kinds.function.api import initial_points, outcome_of
    from tsp_core.tables.files import check_target
    from tsp_studio.cli import console

    problem = typed_problem(formulas, variables, constraints, maximize, equality_tolerance)
    if output is not None:
        check_target(output, problem.files)
    limits = Limits(generations, time, evaluations, target, stagnation)
    starts = initial_points(problem, initial and [point.split(",") for point in initial])
    run = Run(problem, algorithm, shared.settings_of(assignments), limits, seed, threads, starts)
    with console.finishing(run) as snapshot:
        result = outcome_of(snapshot)
        with console.reporting(result, as_json, _summary(result)):
            if output is not None:
                result.save(output)


def typed_problem(
    formulas: list[str],
    variables: list[str] | None,
    constraints: list[str] | None,
    maximize: bool,
    equality_tolerance: float | None = None,
) -> Any:
    from tsp_core.engine.formulas.syntax import parse_constraint
    from tsp_core.kinds.function.api import load_function
    from tsp_core.kinds.function.script import Script, functions_in

    sources: list[Any] = []
    goals = []
    for formula in formulas:
        if formula.startswith("--") and formula[2:3].isalpha():
            raise InputError(f"There is no option {quoted(formula)}.")
        has_goal = formula[:4].lower() in ("max:", "min:")
        goals.append(formula[:3].lower() == "max" if has_goal else maximize)
        source = formula[4:].strip() if has_goal else formula
        file, _, function = source.rpartition(":")
        if file.endswith(".py"):
            functions_in(Path(file))
        sources.append(Script(Path(file).absolute(), function) if file.endswith(".py") else source)
    for constraint in constraints or []:
        parse_constraint(constraint)  # here, a relation is required
    return load_function(
        sources,
        _bounds_of(variables or []),
        inequalities=constraints or [],
        equality_tolerance=equality_tolerance,
        maximize=goals,
    )


def _bounds_of(variables: list[str]) -> dict[str, list[float]]:
    from tsp_core.engine.formulas.postfix import constant_value

    bounds = {}
    for variable in variables:
        name, _, numbers = (part.strip() for part in variable.partition("="))
        if not name or not numbers or numbers.count(":") > 2:
            raise InputError(f"--var needs NAME=LOW:HIGH, as in x=-5:5, not {quoted(variable)}.")
        if name in bounds:
            raise InputError(f"The variable {name} is given twice.")
        bounds[name] = [constant_value(number) for number in numbers.split(":")]
        bounds[name] *= 2 if len(bounds[name]) == 1 else 1  # a constant
    return bounds


def _summary(result: "Optimum | ParetoFront") -> Iterator[str]:
    from tsp_core import Optimum

    def assignments(point: Any) -> str:
        return ", ".join(
            f"{name} = {value:.10g}" for name, value in zip(result.names, point, strict=True)
        )

    if not result.feasible:
        yield "No point that meets every constraint was found. This one comes nearest:"
    if isinstance(result, Optimum):
        yield assignments(result.x)
        yield f"Value: {amount(result.value, digits=10)}"
    else:
        stride = max(1, -(-len(result.x) // _MOST_POINTS_PRINTED))
        yield "; ".join(result.snapshot.problem.objective_names)
        for point, values in zip(result.x[::stride], result.values[::stride], strict=True):
            yield f"{'; '.join(map(amount, values))}  at  {assignments(point)[:100]}"
        yield f"The front has {counted(len(result.x), 'point')}; --json or --output gives all."
    yield from (f"Missed by {amount(miss)}: {label}" for label, miss in result.violations.items())
    undefined = f", {result.undefined:,} without a value" if result.undefined else ""
    yield counted(result.evaluations, "evaluation") + undefined
