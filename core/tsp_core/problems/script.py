"""An objective in a user's Python file. It runs in a child process, which can be killed."""

import ast
import contextlib
import multiprocessing
import os
import runpy
import signal
import sys
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tsp_core.compiled import Array
from tsp_core.errors import InputError
from tsp_core.problems.callables import BatchFunction

_children: dict[int, tuple["Script", Any, Any]] = {}  # by thread: the script, process and pipe


class ScriptError(InputError):
    finished_rows: Array | None = None


def functions_in(path: Path) -> dict[str, list[str]]:
    """The functions of a file with their required arguments, found without running it."""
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

    def rows(self, points: Array) -> Array:
        pipe = self._pipe()
        try:
            pipe.send(points)
            rows, message = pipe.recv()
        except (EOFError, OSError) as error:
            end_child()
            raise ScriptError(f"The process that ran {self.name} has ended.") from error
        if message is None:
            return rows
        failure = ScriptError(message)
        failure.finished_rows = rows
        raise failure

    def _pipe(self) -> Any:
        thread = threading.get_ident()
        if thread not in _children or _children[thread][0] != self:
            end_child()
            spawning = multiprocessing.get_context("spawn")
            ours, theirs = spawning.Pipe()
            process = spawning.Process(target=_serve, args=(self, theirs))
            process.start()
            theirs.close()
            _children[thread] = self, process, ours
        return _children[thread][2]


def kill_child(thread: int) -> None:
    """From any thread: make a call that `thread` is waiting for fail."""
    if child := _children.get(thread):
        child[1].kill()


def end_child() -> None:
    if child := _children.pop(threading.get_ident(), None):
        _, process, pipe = child
        process.kill()
        process.join()
        pipe.close()


def _serve(script: Script, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(OSError):
        os.dup2(2, 1)  # what the function prints must not get into JSON output
    sys.stdout, function = sys.stderr, None
    while True:
        points = pipe.recv()
        try:
            if function is None:
                os.chdir(script.path.parent)
                sys.path.insert(0, str(script.path.parent))
                names = runpy.run_path(str(script.path))
                if script.function not in names:
                    raise InputError(f"{script.path.name} has no function {script.function}.")
                function = BatchFunction(names[script.function])
            pipe.send((function.rows(points), None))
        except BaseException as error:
            pipe.send((getattr(error, "finished_rows", None), _describe(error, script)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _describe(error: BaseException, script: Script) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(script.path)
    ]
    place = f", line {frames[-1].lineno} ({frames[-1].line})" if frames else ""
    return f"{script.path.name}{place}: {type(error).__name__}: {error}"[:1000]
