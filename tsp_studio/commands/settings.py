"""`tsp-studio settings`: the reference, from the same declarations as the sliders."""

import textwrap
from typing import Annotated

from typer import Argument


def settings(algorithm: Annotated[str | None, Argument(help="Only this one.")] = None) -> None:
    """List the algorithms, and what --set can change in each."""
    from tsp_core.algorithms.registry import ALGORITHMS, NOUNS, find_algorithm

    kinds = [kind for kind, names in ALGORITHMS.items() if algorithm in (None, *names)]
    for kind in kinds or ["route"]:
        for name in [algorithm] if algorithm else ALGORITHMS[kind]:
            found = find_algorithm(kind, name)
            print(f"{name}, for {NOUNS[kind]}: {found.summary}")
            for key, value in found.settings_type().values().items():
                spec = found.settings_type.specs()[key]
                allowed = (
                    "true or false"
                    if spec.type is bool
                    else ", ".join(spec.choices or [spec.allowed])
                )
                print(f"  {key}={str(value).lower()} ({allowed})")
                print(textwrap.indent(textwrap.fill(spec.help, 90), " " * 6))
            print()
