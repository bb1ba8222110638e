"""Runs a search in a terminal: progress, Ctrl-C, and the closing report."""

import contextlib
import functools
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tsp_core.engine.outcome import Outcome
from tsp_core.engine.processes import ScriptError, abort_processes
from tsp_core.engine.run import Run
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.errors import InputError, counted
from tsp_core.jit.decorators import compiler_clock
from tsp_core.tables.amounts import amount
from tsp_studio.shell.wording import one_line

_GRACE_SECONDS = 1  # for a call of a Python file that is under way at the time limit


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
def stages() -> Iterator[Callable[[str, float], None]]:
    """Give a function that shows what is being done, and how much of it is done."""
    with contextlib.ExitStack() as stack:
        lines: list[str] = []

        def show(what: str, share: float) -> None:
            lines[:], is_first = [f"{one_line(what)}: {share:.0%}"], not lines
            if is_first:
                stack.enter_context(progress(lambda: lines[0]))

        yield show


@contextlib.contextmanager
def interruption(on_press: Callable[[], None] = lambda: None) -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event. A second one ends the program."""
    pressed = threading.Event()

    def note(*_: object) -> None:
        pressed.set()
        on_press()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


@contextlib.contextmanager
def finishing(run: Run[Any]) -> Iterator[Snapshot[Any]]:
    """Gives the run's result. If a user's function failed, that error follows the best so far."""

    def describe() -> str:
        best, sign = run.context.best, run.context.problem.sign
        found = "" if best is None else f" · best {amount(sign * best.value)}"
        return f"generation {max(run.generation, 0):,}{found} · {run.seconds:.1f} s · Ctrl-C stops"

    def poll() -> None:
        if pressed.is_set():
            raise Stop(Reason.INTERRUPTED)

    def end_overdue_call() -> None:
        limit = run.context.limits.time
        while limit is not None and not is_over.wait(0.25):
            if run.seconds > limit + _GRACE_SECONDS and run.context.best is not None:
                was_overdue.set()
                abort()

    run.on_poll, failure = poll, None
    is_over, was_overdue = threading.Event(), threading.Event()
    abort = functools.partial(abort_processes, threading.get_ident())
    with interruption(abort) as pressed, progress(describe):
        threading.Thread(target=end_overdue_call, daemon=True).start()
        try:
            run.finish()
        except ScriptError as error:
            run.stopped = Reason.TIME if was_overdue.is_set() else Reason.INTERRUPTED
            failure = None if pressed.is_set() or was_overdue.is_set() else error
        finally:
            is_over.set()
    if run.context.best is None:
        raise failure or InputError("Interrupted before there was a result.")
    yield run.snapshot()
    if failure is not None:
        raise failure


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {one_line(note)}", file=sys.stderr)


def account(sentence: str, notes: Iterable[str], as_json: bool) -> None:
    """Say what was read before the search begins. JSON holds the sentence itself."""
    if not as_json:
        with contextlib.suppress(BrokenPipeError):  # the files are still wanted
            print(one_line(sentence))
    warn(notes)


@contextlib.contextmanager
def reporting(outcome: Outcome, as_json: bool, lines: Iterable[str]) -> Iterator[None]:
    """Print the result after the block has written its files, even if that fails.

    In this order, neither a closed pipe nor a full disk loses the result.
    """
    try:
        yield
    finally:
        if as_json:
            print(json.dumps(outcome.as_dict(), allow_nan=False))
        else:
            print("\n".join(map(one_line, lines)))
            print(
                f"{counted(outcome.generations, 'generation')} · {outcome.seconds:.2f} s"
                f" · seed {outcome.seed} · stopped: {Reason(outcome.stopped).phrase}"
            )
