"""Defines `tsp-studio optimize`."""

import contextlib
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
    list[str] | None,
    Argument(
        metavar="FORMULA...",
        help='Such as "x^2 + sin(y)", or FILE.py:FUNCTION. Several give a Pareto front; put "max:"'
        ' or "min:" before one to set its own goal. Formulas may use the named outputs of a file'
        " or a command.",
    ),
]
Variables = Annotated[
    list[str] | None,
    Option(
        "--var",
        metavar="x=LOW:HIGH[:STEP]",
        help="A variable. Also lr=1e-6:1:log, act=relu,tanh, q=permutation(8), b=bits(20), ten at"
        " once as x[1..10]=…, or a constant E=210.",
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


def _calling(name: str, help: str, metavar: str) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Files and programs")


def optimize(
    formulas: Formulas = None,
    variables: Variables = None,
    constraints: Constraints = None,
    maximize: Maximize = False,
    equality_tolerance: Tolerance = None,
    output: Annotated[
        Path | None, Option("--output", metavar="OUT.csv", help="Export. Also -o.")
    ] = None,
    as_json: shared.Json = False,
    command: Annotated[
        str | None,
        _calling("--command", "It prints a number or a JSON object last.", '"sim {w} {h}"'),
    ] = None,
    trials: Annotated[
        Path | None, _calling("--trials", "Keep every call here, and go on from them.", "FILE.csv")
    ] = None,
    call_timeout: Annotated[
        float | None, _calling("--call-timeout", "Then a call fails.", "S")
    ] = None,
    workers: Annotated[
        int | None, _calling("--workers", "Calls side by side: by default --threads, or 1.", "N")
    ] = None,
    scheduler: Annotated[
        str | None, _calling("--scheduler", "Call on this Dask cluster.", "ADDRESS")
    ] = None,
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
    """Find the best point of a formula, a Python function or a program."""
    from tsp_core.engine.run import Run
    from tsp_core.engine.stopping import Limits
    from tsp_core.experiments.executors import open_executor
    from tsp_core.kinds.function.api import outcome_of
    from tsp_core.kinds.function.loading import initial_points
    from tsp_core.tables.files import check_target
    from tsp_studio.cli import console

    calling = {"trials": trials, "call_timeout": call_timeout, "workers": workers or threads}
    with open_executor(scheduler) if scheduler else contextlib.nullcontext() as executor:
        problem = typed_problem(
            formulas or [],
            variables,
            constraints,
            maximize,
            command,
            equality_tolerance=equality_tolerance,
            executor=executor,
            **calling,
        )
        for path, others in ((output, [trials]), (trials, [])):
            if path is not None:
                check_target(path, [*problem.files, *others])
        limits = Limits(generations, time, evaluations, target, stagnation)
        starts = initial_points(problem, initial and [_point(problem, each) for each in initial])
        run = Run(
            problem, algorithm, shared.settings_of(assignments), limits, seed, threads, starts
        )
        with console.finishing(run) as snapshot:
            result = outcome_of(snapshot)
            with console.reporting(result, as_json, _summary(result)):
                if output is not None:
                    result.save(output)


def _point(problem: Any, text: str) -> Any:
    items = [each.strip() for each in text.split(",")]
    is_by_parameter = len(items) == len(problem.space.columns) and not problem.space.is_plain
    return dict(zip(problem.space.columns, items, strict=True)) if is_by_parameter else items


def typed_problem(
    formulas: list[str],
    variables: list[str] | None,
    constraints: list[str] | None,
    maximize: bool,
    command: str | None = None,
    **options: Any,
) -> Any:
    from tsp_core.engine.formulas.syntax import is_only_lists, parse_constraint
    from tsp_core.engine.scripts import functions_in
    from tsp_core.kinds.function.command import Command
    from tsp_core.kinds.function.loading import load_function
    from tsp_core.kinds.function.script import Script

    sources: list[Any] = [] if command is None else [Command(command)]
    goals, lists = (
        [maximize] * len(sources),
        list(filter(is_only_lists, [*formulas, *(variables or [])])),
    )
    if not sources and not formulas:
        raise InputError("Give a formula, FILE.py:FUNCTION or --command.")
    for formula in (each for each in formulas if each not in lists):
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
        _bounds_of([each for each in variables or [] if each not in lists]),
        inequalities=[*lists, *(constraints or [])],
        maximize=goals,
        **options,
    )


def _bounds_of(variables: list[str]) -> dict[str, str]:
    bounds = {}
    for variable in variables:
        name, _, numbers = (part.strip() for part in variable.partition("="))
        if not name or not numbers:
            raise InputError(f"--var needs NAME=LOW:HIGH, as in x=-5:5, not {quoted(variable)}.")
        if name in bounds:
            raise InputError(f"The variable {name} is given twice.")
        bounds[name] = numbers
    return bounds


def _summary(result: "Optimum | ParetoFront") -> Iterator[str]:
    from tsp_core import Optimum
    from tsp_core.kinds.function.parameters import value_text

    def assignments(point: Any) -> str:
        params = result.snapshot.problem.space.params(point)
        return ", ".join(f"{name} = {value_text(own, 10)}" for name, own in params.items())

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
    trials = result.snapshot.problem.trials
    if failures := [each.failure for each in trials.calls if each.failure]:
        yield f"{counted(len(failures), 'call')} failed. The last: {failures[-1]}"
