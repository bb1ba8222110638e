"""Makes operators of users' plain Python functions, whether given directly or in a file."""

import ast
import contextlib
import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tsp_core.engine.processes import CallFailed, ScriptError, own_processes
from tsp_core.engine.registry import REGISTRATIONS
from tsp_core.engine.scripts import FileFunction
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.operators import permutations, plain
from tsp_core.operators.operator import Operator, Operators, Report
from tsp_core.operators.plain import GeneRule

Code = str | Callable[..., Any]  # a function, or FILE.py:FUNCTION


def cross(
    code: Code, rule: GeneRule, parents: Array, rate: float, stream: Array, report: Report
) -> Array:
    rng, cuts = _generator(stream), report.table("cuts", len(parents) // 2, 2)
    pairs = np.flatnonzero(rng.random(len(parents) // 2) < rate)
    if len(cuts):
        cuts[pairs] = 0
    return _apply(code, rng, plain.cross, rule, parents, pairs)


def mutate(code: Code, rule: GeneRule, genes: Array, rate: float, stream: Array) -> None:
    rng = _generator(stream)
    rows = np.flatnonzero(rng.random(len(genes)) < rate)
    genes[rows] = _apply(code, rng, plain.mutate, rule, genes[rows])


def select(code: Code, keys: Array, count: int, stream: Array) -> Array:
    return _apply(code, _generator(stream), plain.select, keys, count)


def _apply(code: Code, rng: np.random.Generator, batch: Any, *arguments: Any) -> Array:
    job, seed = functools.partial(batch, *arguments, rng), int(rng.integers(2**63))
    if callable(code):
        return job(code)
    script = FileFunction.named_by(code)
    assert script is not None
    try:
        return script.run(functools.partial(plain.guarded, job, seed), own_processes())
    except CallFailed as error:
        raise ScriptError(str(error)) from None


def _generator(stream: Array) -> np.random.Generator:
    """Seed a generator from the run's stream, so that the run's seed repeats the operator too."""
    rng = np.random.default_rng(int(stream[0]))
    stream[0] = rng.bit_generator.random_raw()
    return rng


def help_of(code: Code) -> str:
    """Return the function's docstring. A file is read for it, but not run."""
    text = inspect.getdoc(code) if callable(code) else None
    if script := FileFunction.named_by(code):
        with contextlib.suppress(OSError, SyntaxError, ValueError):
            for node in ast.parse(script.path.read_bytes()).body:
                if isinstance(node, ast.FunctionDef) and node.name == script.function:
                    text = ast.get_docstring(node)
    return " ".join((text or "This is your own operator.").split("\n\n")[0].split())[:400]


def register_crossover(name: str, crossover: Callable[..., Any], label: str = "") -> None:
    """Offer `crossover(a, b, rng)` by name, wherever permutations are crossed."""

    def apply(parents: Array, *others: Any) -> Array:
        return cross(crossover, GeneRule(parents.shape[1], "item"), parents, *others)

    _register(permutations.CROSSOVERS, register_crossover, name, crossover, label, apply)


def register_mutation(name: str, mutation: Callable[..., Any], label: str = "") -> None:
    """Offer `mutation(genes, rng)` by name, wherever permutations are mutated."""

    def apply(tours: Array, *others: Any) -> None:
        mutate(mutation, GeneRule(tours.shape[1], "item"), tours, *others)

    _register(permutations.MUTATIONS, register_mutation, name, mutation, label, apply)


def _register(
    table: Operators, register: Any, name: str, function: Any, label: str, apply: Any
) -> None:
    if not re.fullmatch(r"[a-z0-9_-]+", name):
        raise InputError(f"{quoted(name)} is no name for an operator. Use a-z, 0-9 and dashes.")
    table.add(Operator(name, label or name, help_of(function), apply))
    REGISTRATIONS[register.__name__, name] = functools.partial(register, name, function, label)
