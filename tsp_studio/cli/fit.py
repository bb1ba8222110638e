"""Defines `tsp-studio fit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tsp_studio.cli import options as shared
from tsp_studio.shell.wording import constant_lines, errors_phrase


def fit(
    table: Annotated[Path, Argument(help="A CSV, text or spreadsheet file.")],
    predict: Annotated[
        str | None, Option("--predict", metavar="COLUMN", help="The default is the last column.")
    ] = None,
    inputs: Annotated[
        str | None, Option("--inputs", metavar="A,B", help="The default is all other numbers.")
    ] = None,
    functions: Annotated[
        str, Option("--functions", help="Also ^, square, abs and tanh can be allowed.")
    ] = "+,-,*,/,sin,cos,exp,log,sqrt",
    model: Annotated[
        str | None,
        Option("--model", metavar='"a*exp(-b/T)"', help="Fit only this one's constants."),
    ] = None,
    error: Annotated[
        str | None,
        Option(
            "--error", metavar="absolute|relative", help="Relative by default over many magnitudes."
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", help="Export: .txt, .py or .tex.")
    ] = None,
    as_json: shared.Json = False,
    algorithm: shared.Algorithm = "auto",
    assignments: shared.Set = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    time: shared.Time = None,
    generations: shared.Generations = None,
    evaluations: shared.Evaluations = None,
    target: shared.Target = None,
    stagnation: shared.Stagnation = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    dates: Annotated[
        str | None, shared.reading("--dates", "Whether the day or the month is first.", "dmy|mdy")
    ] = None,
    sheet: shared.Sheet = None,
) -> None:
    """Evolve a formula that predicts one column of a table from the others."""
    from tsp_core.engine.run import Run
    from tsp_core.engine.stopping import Limits
    from tsp_core.kinds.regression.api import Fit, load_fit, with_model
    from tsp_core.kinds.regression.kind import FIT
    from tsp_core.tables.files import check_target
    from tsp_core.tables.options import ReadOptions
    from tsp_studio.cli import console

    reading = load_fit(
        table,
        predict,
        None if inputs is None else shared.items_of(inputs),
        shared.items_of(functions),
        ReadOptions(encoding=encoding, decimal=decimal, dates=dates, sheet=sheet),
    )
    reading = with_model(reading, model, error)
    problem = reading.problem
    if output is not None:
        FIT.export_for(output, reading.problem)
        check_target(output, [table])
    limits = Limits(generations, time, evaluations, target, stagnation)
    run = Run(problem, algorithm, shared.settings_of(assignments), limits, seed, threads)
    console.account(reading.sentence, reading.notes, as_json)
    with console.finishing(run) as snapshot:
        result = Fit.of(snapshot, reading)
    lines = [
        f"{problem.target_name} = {result.formula}",
        *constant_lines(result.constants, result.standard_errors),
        errors_phrase(result.rmse, result.held_out_rmse, result.relative_error),
    ]
    with console.reporting(result, as_json, lines):
        if output is not None:
            result.save(output)
