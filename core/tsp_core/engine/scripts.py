"""Runs a function from a user's Python file in a child process, which can be killed."""

import ast
import contextlib
import os
import pickle
import queue
import runpy
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from tsp_core.engine.processes import CallFailed, Processes, ScriptError
from tsp_core.errors import InputError

# This avoids multiprocessing, which cannot start a child from the workers of loky or Dask.
_SERVER = (sys.executable, "-P", "-c", f"import {__name__} as script; script.serve()")
_ENDED = "The process that ran the function has ended."
Job = Callable[[Any], Any]


def functions_in(path: Path) -> dict[str, list[str]]:
    """Return a file's functions with their required arguments, without running the file."""
    try:
        module = ast.parse(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except SyntaxError as error:
        cause = f"{path.name}, line {error.lineno or 1}: this is not valid Python: {error.msg}."
        raise InputError(cause) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid Python: {error}") from error
    found = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            names = [argument.arg for argument in node.args.posonlyargs + node.args.args]
            found[node.name] = names[: len(names) - len(node.args.defaults)]
    return {name: arguments for name, arguments in found.items() if arguments}


@dataclass(frozen=True)
class FileFunction:
    path: Path
    function: str

    @classmethod
    def named_by(cls, text: object) -> Self | None:
        """Read FILE.py:FUNCTION, or return None for anything else."""
        file, _, function = text.strip().rpartition(":") if isinstance(text, str) else ("", "", "")
        is_named = file.endswith(".py") and function.isidentifier() and "\0" not in file
        return cls(Path(file).absolute(), function) if is_named else None

    def __str__(self) -> str:
        return f"{self.path}:{self.function}"

    @property
    def name(self) -> str:
        return f"{self.path.name}:{self.function}"

    def load(self, processes: Processes) -> None:
        """Have a process ready, so that the first call is no slower than the others."""
        processes.idle.append((self, self._process(processes)))

    def run(self, job: Job, processes: Processes, timeout: float | None = None) -> Any:
        """Return what `job` returns when the child process gives it the user's function."""
        process = self._process(processes)
        with processes.watching(process, timeout):
            answer, message = self._ask(process, job)
        if message == _ENDED:
            processes.end(process)
        else:
            processes.idle.append((self, process))
        if message is not None:
            raise CallFailed(message)
        return answer

    def _process(self, processes: Processes) -> Any:
        """Return a process that has loaded the file. Loading counts towards no time limit."""
        for own in processes.idle[:]:
            if own[0] == self:
                with contextlib.suppress(ValueError):  # another thread has taken it
                    processes.idle.remove(own)
                    return own[1]
        functions_in(self.path)  # this names the cause if the file is missing or no Python
        process = processes.start(_SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with processes.watching(process, None):
            _, message = self._ask(process, FileFunction(self.path, self.function))
        if message is not None:
            processes.end(process)
            raise ScriptError(message)
        return process

    @staticmethod
    def _ask(process: Any, question: Any) -> tuple[Any, str | None]:
        try:
            _send(question, process.stdin)
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            return None, _ENDED


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What the function reads or prints must not get into these pipes, or into JSON output.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2 if sys.stderr else os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdout, function, inbox = sys.stderr, None, queue.SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(questions, inbox), daemon=True).start()
    script = inbox.get()
    while True:
        try:
            answer = None if function is None else inbox.get()(function)
            function = function or _load(script)
            _send((answer, None), answers)
        except BaseException as error:
            _send((None, _describe(error, script)), answers)
            if function is None:
                return


def _load(script: FileFunction) -> Any:
    os.chdir(script.path.parent)
    sys.path.insert(0, str(script.path.parent))
    names = runpy.run_path(str(script.path))
    if script.function not in names:
        raise InputError(f"{script.path.name} has no function {script.function}.")
    return names[script.function]


def _listen(questions: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Queue the parent's requests, and exit when it has gone, even if the function hangs."""
    try:
        while True:
            inbox.put(pickle.load(questions))
    finally:
        os._exit(1)


def _describe(error: BaseException, script: FileFunction) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(script.path)
    ]
    place = f", line {frames[-1].lineno} ({frames[-1].line})" if frames else ""
    return f"{script.path.name}{place}: {type(error).__name__}: {error}"[:1000]
