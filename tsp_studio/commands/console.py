"""Runs a search in a terminal: progress, Ctrl-C, and the closing report."""

import contextlib
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tsp_core.api.outcome import Outcome
from tsp_core.compiled import compiler_clock
from tsp_core.run import Run, Snapshot
from tsp_core.stopping import Reason, Stop
from tsp_studio.wording import amount, counted, one_line

_INTERRUPTED = 130


@contextlib.contextmanager
def progress(describe: Callable[[], str]) -> Iterator[None]:
    """Keep one line up to date on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots")

    def line() -> Spinner:
        waited = compiler_clock.elapsed()
        compiling = compiler_clock.busy and waited > 1
        spinner.update(
            text=Text(f"Compiling, only this once: {waited:.0f} s" if compiling else describe())
        )
        return spinner

    with Live(
        console=Console(stderr=True), get_renderable=line, transient=True, redirect_stdout=False
    ):
        yield


@contextlib.contextmanager
def interruption() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event. A second one ends the program."""
    pressed = threading.Event()

    def note(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


def finish(run: Run[Any]) -> Snapshot[Any]:
    def describe() -> str:
        best, sign = run.context.best, run.context.problem.sign
        found = "" if best is None else f" · best {amount(sign * best.value)}"
        return f"generation {max(run.generation, 0):,}{found} · {run.seconds:.1f} s · Ctrl-C stops"

    with interruption() as pressed, progress(describe):

        def poll() -> None:
            if pressed.is_set():
                raise Stop(Reason.INTERRUPTED)

        run.on_poll = poll
        snapshot = run.finish()
    if snapshot.best is None:
        print("Interrupted before there was a result.", file=sys.stderr)
        raise SystemExit(_INTERRUPTED)
    return snapshot


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def report(outcome: Outcome, as_json: bool, lines: Iterable[str]) -> None:
    if as_json:
        print(json.dumps(outcome.as_dict(), allow_nan=False))
        return
    print("\n".join(map(one_line, lines)))
    print(
        f"{counted(outcome.generations, 'generation')} · {outcome.seconds:.2f} s"
        f" · seed {outcome.seed} · stopped: {Reason(outcome.stopped).phrase}"
    )
