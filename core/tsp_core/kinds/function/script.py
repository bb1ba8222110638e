"""Runs an objective from a user's Python file in a child process, which can be killed."""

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
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tsp_core.errors import InputError
from tsp_core.kinds.function.callables import Arguments, BatchFunction, plain_answer
from tsp_core.kinds.function.processes import CallFailed, Processes, ScriptError

# This avoids multiprocessing, which cannot start a child from the workers of loky or Dask.
_SERVER = (sys.executable, "-P", "-c", f"import {__name__} as script; script.serve()")
_ENDED = "The process that ran the function has ended."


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

    @property
    def name(self) -> str:
        return f"{self.path.name}:{self.function}"

    @property
    def arguments(self) -> list[str]:
        try:
            return functions_in(self.path).get(self.function, [])
        except InputError:  # calling it will say why
            return []

    def call(self, arguments: Arguments, processes: Processes, timeout: float | None) -> Any:
        process = self._process(processes)
        with processes.watching(process, timeout):
            answer, message = self._ask(process, arguments)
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
        process = processes.start(_SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with processes.watching(process, None):
            _, message = self._ask(process, self)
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
            answer = (
                None
                if function is None
                else plain_answer(function.call(inbox.get()), function.name)
            )
            function = function or _load(script)
            _send((answer, None), answers)
        except BaseException as error:
            _send((None, _describe(error, script)), answers)
            if function is None:
                return


def _load(script: Script) -> BatchFunction:
    os.chdir(script.path.parent)
    sys.path.insert(0, str(script.path.parent))
    names = runpy.run_path(str(script.path))
    if script.function not in names:
        raise InputError(f"{script.path.name} has no function {script.function}.")
    return BatchFunction(names[script.function])


def outputs_named_in(script: Script) -> list[str]:
    """Return the keys of a dictionary that the function returns, without running the file."""
    module = ast.parse(script.path.read_bytes())
    own = (each for each in module.body if getattr(each, "name", "") == script.function)
    for node in (node for function in own for node in ast.walk(function)):
        value = node.value if isinstance(node, ast.Return) else None
        if isinstance(value, ast.Dict):
            return [str(key.value) for key in value.keys if isinstance(key, ast.Constant)]
        if isinstance(value, ast.Call) and getattr(value.func, "id", "") == "dict":
            return [each.arg for each in value.keywords if each.arg]
    return []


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
