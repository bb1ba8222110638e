"""Runs an objective from a user's Python file in a child process, which can be killed."""

import ast
import contextlib
import os
import pickle
import queue
import runpy
import signal
import subprocess
import sys
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.callables import BatchFunction

# This avoids multiprocessing, which cannot start a child from the workers of loky or Dask.
_SERVER = (sys.executable, "-P", "-c", f"import {__name__} as script; script.serve()")
_children: dict[int, tuple["Script", Any]] = {}  # by thread: the script and its process


class ScriptError(InputError):
    finished_rows: Array | None = None


def functions_in(path: Path) -> dict[str, list[str]]:
    """Return a file's functions with their required arguments, without running the file."""
    try:
        module = ast.parse(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid Python: {error}") from error
    found = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            names = [argument.arg for argument in node.args.posonlyargs + node.args.args]
            found[node.name] = names[: len(names) - len(node.args.defaults)]
    return {name: arguments for name, arguments in found.items() if arguments}


@dataclass(frozen=True)
class Script:
    path: Path
    function: str
    is_parallel = False

    @property
    def name(self) -> str:
        return f"{self.path.name}:{self.function}"

    @property
    def arguments(self) -> list[str]:
        try:
            return functions_in(self.path).get(self.function, [])
        except InputError:  # calling it will say why
            return []

    def rows(self, points: Array, is_whole: Array) -> Array:
        process = self._process()
        try:
            _send((self, points, is_whole), process.stdin)
            rows, message = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            end_child()
            raise ScriptError(f"The process that ran {self.name} has ended.") from error
        if message is None:
            return rows
        failure = ScriptError(message)
        failure.finished_rows = rows
        raise failure

    def _process(self) -> Any:
        thread = threading.get_ident()
        if thread not in _children or _children[thread][0] != self:
            end_child()
            process = subprocess.Popen(_SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            _children[thread] = self, process
        return _children[thread][1]


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def kill_child(thread: int) -> None:
    """Kill the child process of `thread`, so that its pending call fails. Any thread may do so."""
    if child := _children.get(thread):
        child[1].kill()


def end_child() -> None:
    if child := _children.pop(threading.get_ident(), None):
        with contextlib.suppress(OSError), child[1] as process:
            process.kill()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent process handles Ctrl-C
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What the function reads or prints must not get into these pipes, or into JSON output.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2 if sys.stderr else os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdout, function, inbox = sys.stderr, None, queue.SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(questions, inbox), daemon=True).start()
    while True:
        script, points, is_whole = inbox.get()
        try:
            if function is None:
                os.chdir(script.path.parent)
                sys.path.insert(0, str(script.path.parent))
                names = runpy.run_path(str(script.path))
                if script.function not in names:
                    raise InputError(f"{script.path.name} has no function {script.function}.")
                function = BatchFunction(names[script.function])
            _send((function.rows(points, is_whole), None), answers)
        except BaseException as error:
            _send((getattr(error, "finished_rows", None), _describe(error, script)), answers)


def _listen(questions: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Queue the parent's requests, and exit when it has gone, even if the function hangs."""
    try:
        while True:
            inbox.put(pickle.load(questions))
    finally:
        os._exit(1)


def _describe(error: BaseException, script: Script) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(script.path)
    ]
    place = f", line {frames[-1].lineno} ({frames[-1].line})" if frames else ""
    return f"{script.path.name}{place}: {type(error).__name__}: {error}"[:1000]
