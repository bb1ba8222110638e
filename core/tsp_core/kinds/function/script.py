"""Scores a point by calling a function in a user's Python file."""

import ast
import functools
from typing import Any

from tsp_core.engine.processes import Processes
from tsp_core.engine.scripts import FileFunction, functions_in
from tsp_core.errors import InputError
from tsp_core.kinds.function.callables import Arguments, BatchFunction, plain_answer

_wrapped = functools.cache(BatchFunction)


class Script(FileFunction):
    @property
    def arguments(self) -> list[str]:
        try:
            return functions_in(self.path).get(self.function, [])
        except InputError:  # calling it will say why
            return []

    def call(self, arguments: Arguments, processes: Processes, timeout: float | None) -> Any:
        return self.run(functools.partial(_answer, arguments), processes, timeout)


def _answer(arguments: Arguments, function: Any) -> Any:
    wrapped = _wrapped(function)
    return plain_answer(wrapped.call(arguments), wrapped.name)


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
