"""Turns plain Python functions into operators on permutations, and registers them."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tsp_core.engine.registry import REGISTRATIONS
from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.operators import permutations
from tsp_core.operators.operator import Operator, Operators, Report


def register_crossover(name: str, crossover: Callable[..., Any], label: str = "") -> None:
    """Add `crossover(a, b, rng)`, which returns one child. Its docstring is shown as its help."""

    def apply(parents: Array, rate: float, stream: Array, report: Report) -> Array:
        children, rng = parents.copy(), _generator(stream)
        cuts = report.table("cuts", len(parents) // 2, 2)
        for pair in np.flatnonzero(rng.random(len(parents) // 2) < rate):
            cuts[pair : pair + 1] = 0
            for row in (2 * pair, 2 * pair + 1):
                child = crossover(parents[row].copy(), parents[row ^ 1].copy(), rng)
                children[row] = _checked(child, parents.shape[1], name)
        return children

    _register(permutations.CROSSOVERS, register_crossover, name, crossover, label, apply)


def register_mutation(name: str, mutation: Callable[..., Any], label: str = "") -> None:
    """Add `mutation(genes, rng)`, which returns the changed genes or changes them in place."""

    def apply(tours: Array, rate: float, stream: Array) -> None:
        rng = _generator(stream)
        for row in np.flatnonzero(rng.random(len(tours)) < rate):
            changed = mutation(genes := tours[row].copy(), rng)
            tours[row] = _checked(genes if changed is None else changed, tours.shape[1], name)

    _register(permutations.MUTATIONS, register_mutation, name, mutation, label, apply)


def _register(
    table: Operators, register: Any, name: str, function: Any, label: str, apply: Any
) -> None:
    if not re.fullmatch(r"[a-z0-9_-]+", name):
        raise InputError(f"{quoted(name)} is no name for an operator. Use a-z, 0-9 and dashes.")
    table.add(Operator(name, label or name, inspect.getdoc(function) or "", apply))
    REGISTRATIONS[register.__name__, name] = functools.partial(register, name, function, label)


def _generator(stream: Array) -> np.random.Generator:
    """Seed a generator from the run's stream, so that the run's seed repeats the operator too."""
    return np.random.default_rng(permutations.random_permutations(1, 24, stream)[0])


def _checked(genes: Any, size: int, name: str) -> Array:
    """Refuse anything but a permutation, because compiled code trusts its input."""
    if np.shape(genes) != (size,) or not np.array_equal(np.sort(genes), np.arange(size)):
        raise InputError(f"The operator {quoted(name)} must return each of 0 to {size - 1} once.")
    return genes
