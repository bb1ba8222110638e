"""Starts the `tsp-studio` command."""

import atexit
import gc
import io
import sys

from tsp_core import InputError, __version__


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
    try:
        if not arguments:  # the window shows a fifth of a second sooner without the parser
            from tsp_studio.cli.launch import launch

            raise SystemExit(launch([], run=False))
        from tsp_studio.cli.commands import run_command

        run_command(arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None
