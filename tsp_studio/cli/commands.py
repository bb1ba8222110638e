"""Gathers the commands, and hands the words of a command line to the right one."""

from pathlib import Path
from typing import Annotated

import typer

from tsp_studio.cli import options as shared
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
    roads: shared.Roads = None,
    run: Annotated[bool, typer.Option("--run", help="Start running at once.")] = False,
) -> None:
    """Open the window. The word "window" may be left out."""
    from tsp_studio.cli.launch import launch

    raise typer.Exit(launch([each for each in (file, roads) if each], run))


COMMANDS = {
    command.__name__: command for command in (window, solve, optimize, fit, compare, settings)
}


for command in COMMANDS.values():
    # A formula may begin with a minus sign.
    app.command(context_settings={"ignore_unknown_options": command is optimize})(command)


def run_command(arguments: list[str]) -> None:
    if arguments[-1:] == ["-h"]:
        arguments[-1] = "--help"
    if arguments[:1] == ["optimize"]:  # as a short option, it would match inside "-cos(x)"
        arguments = ["--output" if word == "-o" else word for word in arguments]
    if not arguments or arguments[0] not in (*COMMANDS, "--help"):
        arguments = ["window", *arguments]
    app(arguments, prog_name="tsp-studio")
