"""Defines `tsp-studio compare`."""

import functools
import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tsp_studio.cli import optimize
from tsp_studio.cli import options as shared
from tsp_studio.shell.wording import one_line, progress_phrase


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
    roads: shared.Roads = None,
    travel: shared.Travel = None,
    minimize: shared.Minimize = None,
    costs: shared.Costs = None,
    vehicles: shared.Vehicles = None,
    capacity: shared.Capacity = None,
    depot: shared.Depot = None,
    shift: shared.Shift = None,
    fleet: shared.FleetTable = None,
    speed: shared.Speed = None,
    coordinates: shared.Coordinates = None,
    columns: shared.Columns = None,
    name_column: shared.NameColumn = None,
    cost_column: shared.CostColumn = None,
    kind: shared.Kind = None,
    labels: shared.Labels = None,
    no_leg: shared.NoLeg = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    skip_empty: shared.SkipEmpty = False,
) -> None:
    """Compare algorithms or settings over many seeds. If interrupted, run it again to resume."""
    given = locals()
    from tsp_core.engine.stopping import Limits
    from tsp_core.experiments.comparison import Comparison
    from tsp_core.experiments.execution import Experiment
    from tsp_core.experiments.executors import open_executor
    from tsp_core.experiments.plan import Plan, configurations_of
    from tsp_core.kinds.comparing import comparison_suffix, save_comparison
    from tsp_core.kinds.fleet.loading import LOADING_KEYWORDS
    from tsp_core.tables.files import check_target
    from tsp_studio.cli import console

    if variables:
        problem = optimize.typed_problem([source], variables, constraints, maximize)
        inputs, read, notes = problem.files, "", list[str]()
    else:
        keywords = {name: given[name] for name in LOADING_KEYWORDS if name in given}
        keywords["columns"] = columns and shared.items_of(columns)
        problem, read, notes = _problem_in(Path(source), **keywords)
        inputs = [source, roads, costs, fleet]
    for path in output or []:
        comparison_suffix(path)
        check_target(path, [*inputs, store])
    configurations = configurations_of(problem.kind, algorithms, shared.settings_of(assignments))
    plan = Plan(problem, configurations, runs, Limits(generations, time, evaluations, target), seed)
    experiment = Experiment(plan, store or True)
    console.account(read, [*notes, *experiment.notes], as_json or not read)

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
    try:
        for path in output or []:
            save_comparison(comparison, path)
    finally:  # in this order, neither a closed pipe nor a full disk loses the result
        if as_json:
            print(json.dumps({"read": read or None} | comparison.as_dict(), allow_nan=False))
        else:
            _print_table(comparison)
    if comparison.runs and all(trial.error for trial in comparison.runs):
        raise SystemExit(2)


def _print_table(comparison: Any) -> None:
    from tsp_core.experiments.report import summary_table

    rows = summary_table(comparison)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ")
    print(
        f"\n{comparison.verdict}\n{len(comparison.runs):,} of {comparison.plan.size:,} runs ·"
        f" seeds from {comparison.seed}"
    )


def _problem_in(path: Path, **read_options: Any) -> tuple[Any, str, list[str]]:
    """Return the problem, the sentence on how it was read, and any notes."""
    from tsp_core.errors import InputError, quoted
    from tsp_core.kinds.fleet.loading import load_stops
    from tsp_core.session.project import is_project, parse_project
    from tsp_core.tables.files import read_bytes

    data = read_bytes(path)
    if not is_project(data):
        stops, reading = load_stops(path, **read_options)
        return stops, reading.sentence, reading.notes
    problem = parse_project(data).problem
    for script in problem.user_code:  # opening a file never runs code
        raise InputError(
            f"This project would run {quoted(str(script), 200)}. To allow a Python file, give"
            " FILE.py:FUNCTION and --var."
        )
    return problem, "Read the problem of a project.", []
