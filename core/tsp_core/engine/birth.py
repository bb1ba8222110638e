"""The story of one child, from what the operators really did in a generation."""

from dataclasses import dataclass, field
from typing import Any

from tsp_core.engine.run import Run
from tsp_core.jit.decorators import Array

A, B, BOTH, NEW, PLAIN = "A", "B", "both", "new", "plain"


@dataclass(frozen=True)
class Strip:
    label: str
    cells: list[str]
    origins: list[str]


@dataclass(frozen=True)
class Stage:
    """It has one picture: a wheel, strips of genes, or edges between stops by their origin."""

    title: str
    text: str
    wheel: tuple[Array, tuple[int, int]] | None = None  # the shares, and the two members chosen
    strips: list[Strip] = field(default_factory=list)
    cuts: tuple[int, ...] = ()
    edges: dict[str, Array] = field(default_factory=dict)


def story_of(run: Run[Any], child: int) -> list[Stage]:
    """Advance a run one generation and tell of one of its children. Empty if it has no parents."""
    run.context.trace = trace = list[Any]()
    run.advance()
    run.close()
    return trace[child % len(trace)](run.context.problem, child) if trace else []
