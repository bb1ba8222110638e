"""Defines `tsp-studio settings`, which prints the declarations that the sliders are made from."""

import textwrap
from typing import Annotated

from typer import Argument


def settings(algorithm: Annotated[str | None, Argument(help="Only this one.")] = None) -> None:
    """List the algorithms, and what --set can change in each."""
    from tsp_core.engine.registry import find_algorithm, find_kind, kind_names

    kinds = [kind for kind in kind_names() if algorithm in (None, *find_kind(kind).algorithms)]
    for kind in kinds or kind_names():
        for name in [algorithm] if algorithm else find_kind(kind).algorithms:
            found = find_algorithm(kind, name)
            print(f"{name}, for {find_kind(kind).noun}: {found.summary}")
            for key, value in found.settings_type().values().items():
                spec = found.settings_type.specs()[key]
                print(f"  {key}={str(value).lower()} ({spec.allowed.removeprefix('one of ')})")
                print(textwrap.indent(textwrap.fill(spec.help, 90), " " * 6))
            print()
