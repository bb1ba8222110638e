"""Finds kinds of problem and their algorithms by name, and takes new ones from outside."""

import functools
import importlib.metadata
import pkgutil
from collections.abc import Callable
from typing import Any

from tsp_core.engine.algorithm import Algorithm
from tsp_core.engine.kind import Kind
from tsp_core.errors import InputError, quoted

_kinds: dict[str, Any] = dict(pkgutil.resolve_name("tsp_core.kinds:BUILT_IN"))
# The worker processes of an experiment repeat these calls, to get the same registrations.
REGISTRATIONS: dict[tuple[str, ...], Callable[[], None]] = {}


def register_kind(kind: Kind) -> None:
    """Add a kind of problem, or replace the one of the same name."""
    _kinds[kind.name] = kind
    REGISTRATIONS["kind", kind.name] = functools.partial(register_kind, kind)


def register_algorithm(kind: str, name: str, algorithm: type[Algorithm[Any, Any]]) -> None:
    """Add an algorithm to a kind of problem, or replace the one of the same name."""
    find_kind(kind).algorithms[name] = algorithm
    again = functools.partial(register_algorithm, kind, name, algorithm)
    REGISTRATIONS["algorithm", kind, name] = again


def kind_names() -> list[str]:
    """List the kinds, with those that installed packages offer as `tsp_studio.kinds`."""
    for entry in importlib.metadata.entry_points(group="tsp_studio.kinds"):
        _kinds.setdefault(entry.name, entry.value)
    return list(_kinds)


def find_kind(name: str) -> Kind:
    if name not in _kinds and name not in kind_names():
        raise InputError(
            f"There is no kind of problem {quoted(name)}. The kinds: {', '.join(_kinds)}."
            " Install or register the package that defines it."
        )
    if isinstance(_kinds[name], str):
        _kinds[name] = pkgutil.resolve_name(_kinds[name])
    return _kinds[name]


def find_algorithm(kind: str, name: str) -> type[Algorithm[Any, Any]]:
    found = find_kind(kind)
    if not isinstance(name, str) or name not in found.algorithms:
        raise InputError(
            f"There is no algorithm {quoted(str(name))} for {found.noun}. Choose from:"
            f" {', '.join(found.algorithms)}."
        )
    algorithm = found.algorithms[name]
    return pkgutil.resolve_name(algorithm) if isinstance(algorithm, str) else algorithm
