"""`tsp-studio compare`."""

import functools
import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tsp_studio.commands import optimize
from tsp_studio.commands import options as shared
from tsp_studio.wording import one_line, progress_phrase


def compare(
    source: Annotated[
        str, Argument(metavar="FILE", help="Stops or a project; with --var, a formula.")
    ],
    algorithms: Annotated[
        list[str],
        Option("--algorithm", metavar="NAME", help='Repeat it. "ga population=20,50" is a sweep.'),
    ],
    runs: Annotated[int, Option("--runs", metavar="N", help="Seeds for each configuration.")] = 10,
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    store: Annotated[
        Path | None, Option("--store", metavar="FILE", help="Keep the runs here, to extend later.")
    ] = None,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", metavar="OUT", help="Export: .csv or .html.")
    ] = None,
    as_json: shared.Json = False,
    variables: optimize.Variables = None,
    constraints: optimize.Constraints = None,
    maximize: optimize.Maximize = False,
    assignments: shared.Set = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    time: shared.Time = None,
    generations: shared.Generations = None,
    evaluations: shared.Evaluations = None,
    target: shared.Target = None,
    coordinates: shared.Coordinates = None,
    columns: Annotated[
        str | None, Option("--columns", metavar="A,B", help="The coordinates.")
    ] = None,
) -> None:
    """Compare algorithms or settings over many seeds. If interrupted, run it again to resume."""
    from tsp_core.api.comparing import Comparison, open_executor, save_comparison
    from tsp_core.experiments.execution import Experiment
    from tsp_core.experiments.plan import Plan, configurations_of
    from tsp_core.experiments.report import report_suffix, summary_table
    from tsp_core.formats.files import check_target
    from tsp_core.problems.function import EQUALITY_TOLERANCE
    from tsp_core.stopping import Limits
    from tsp_studio.commands import console

    if variables:
        problem = optimize.typed_problem(
            [source], variables, constraints, maximize, EQUALITY_TOLERANCE
        )
    else:
        problem = _problem_in(
            Path(source), coordinates=coordinates, columns=columns and shared.items_of(columns)
        )
    for path in output or []:
        report_suffix(path)
        check_target(path, source=None if variables else source)
    configurations = configurations_of(problem.kind, algorithms, shared.settings_of(assignments))
    plan = Plan(problem, configurations, runs, Limits(generations, time, evaluations, target), seed)
    experiment = Experiment(plan, store or True)
    console.warn(experiment.notes)

    def describe() -> str:
        done = len(experiment.trials)
        return progress_phrase(done, plan.size, experiment.seconds_left(done))

    with console.interruption() as pressed, console.progress(describe):
        experiment.run(functools.partial(open_executor, scheduler, threads), pressed.is_set)
    comparison = Comparison.of(experiment)
    console.warn(
        dict.fromkeys(
            f"A run of {t.label} failed: {one_line(t.error)}" for t in comparison.runs if t.error
        )
    )
    if as_json:
        print(json.dumps(comparison.as_dict(), allow_nan=False))
    else:
        rows = summary_table(comparison)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for first, *others in rows:
            print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ")
        print(
            f"\n{comparison.verdict}\n{len(comparison.runs):,} of {plan.size:,} runs ·"
            f" seeds from {comparison.seed}"
        )
    for path in output or []:
        save_comparison(comparison, path)
    if comparison.runs and all(trial.error for trial in comparison.runs):
        raise SystemExit(2)


def _problem_in(path: Path, **read_options: Any) -> Any:
    from tsp_core.api.routes import load_route
    from tsp_core.errors import InputError
    from tsp_core.formats.files import read_bytes
    from tsp_core.formats.project import is_project, parse_project
    from tsp_core.problems.script import Script

    data = read_bytes(path)
    if not is_project(data):
        return load_route(path, **read_options).problem
    problem = parse_project(data).problem
    for objective in getattr(problem, "objectives", ()):
        if isinstance(script := objective.source, Script):  # opening a file never runs code
            raise InputError(
                f"This project would run {script.path}. To allow it, give FILE.py:FUNCTION"
                f" and --var."
            )
    return problem
