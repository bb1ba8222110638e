"""Explains how one child was made, from what the operators did in a generation."""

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
    """A stage is one step in making a child.

    It has one picture: a roulette wheel, strips of genes, or edges between stops grouped by origin.
    """

    title: str
    text: str
    wheel: tuple[Array, tuple[int, int]] | None = None  # the shares, and the two members chosen
    strips: list[Strip] = field(default_factory=list)
    cuts: tuple[int, ...] = ()
    edges: dict[str, Array] = field(default_factory=dict)


def story_of(run: Run[Any], child: int) -> list[Stage]:
    """Advance a run one generation and return the stages that made one of its children.

    The list is empty if the algorithm does not trace its offspring.
    """
    run.context.trace = trace = list[Any]()
    run.advance()
    run.close()
    return trace[child % len(trace)](run.context.problem, child) if trace else []
