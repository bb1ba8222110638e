"""The `tsp-studio` command."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from tsp_core import InputError, __version__
from tsp_studio.cli.compare import compare
from tsp_studio.cli.fit import fit
from tsp_studio.cli.optimize import optimize
from tsp_studio.cli.settings import settings
from tsp_studio.cli.solve import solve

app = typer.Typer(
    help="Watch evolution find shortest routes and best designs. With no command, or with just a"
    " file, the window opens.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help"]},
)


def window(
    file: Annotated[Path | None, typer.Argument(help="Stops or a project to open.")] = None,
    run: Annotated[bool, typer.Option("--run", help="Start running at once.")] = False,
) -> None:
    """Open the window. The word "window" may be left out."""
    from tsp_studio.cli.launch import launch

    raise typer.Exit(launch(file, run))


COMMANDS = {
    command.__name__: command for command in (window, solve, optimize, fit, compare, settings)
}
for command in COMMANDS.values():
    # A formula may begin with a minus sign.
    app.command(context_settings={"ignore_unknown_options": command is optimize})(command)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        atexit.register(gc.freeze)  # exit needs no sweep
        if arguments[:1] in (["solve"], ["optimize"], ["fit"]):
            gc.set_threshold(100_000)  # imports and readers make many objects, but little garbage
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a file or a pipe an old code page, which lacks arrows and most names.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    if arguments == ["--version"]:
        print(f"TSP Studio {__version__}")
        return
    if arguments[-1:] == ["-h"]:
        arguments[-1] = "--help"
    if arguments[:1] == ["optimize"]:  # as a short option, it would match inside "-cos(x)"
        arguments = ["--output" if word == "-o" else word for word in arguments]
    if not arguments or arguments[0] not in (*COMMANDS, "--help"):
        arguments = ["window", *arguments]
    try:
        app(arguments, prog_name="tsp-studio")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
