"""Explains how one child was made, from what the operators did in a generation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tsp_core.engine.run import Run
from tsp_core.jit.decorators import Array

A, B, BOTH, NEW, PLAIN = "A", "B", "both", "new", "plain"
MOST_CELLS = 64
_MEANINGS = {A: "from A", B: "from B", BOTH: "in both", NEW: "in neither"}


@dataclass(frozen=True)
class Strip:
    label: str
    cells: list[str]
    origins: list[str]
    arities: list[int] = field(default_factory=list)  # with these, the cells are a tree in postfix


def numbers_strip(label: str, values: Array, origins: Any) -> Strip:
    cells = [f"{value + 0.0:.4g}" for value in values[:MOST_CELLS]]
    return Strip(label, cells, np.broadcast_to(origins, len(values))[:MOST_CELLS].tolist())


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
    table: list[Strip] = field(default_factory=list)  # beside a wheel: headings, then members
    meanings: dict[str, str] = field(default_factory=dict)  # of origins, if not the usual ones

    @property
    def legend(self) -> dict[str, str]:
        """Return the meaning of each origin that the picture shows."""
        shown = {origin for strip in self.strips + self.table for origin in strip.origins}
        shown |= {origin for origin, edges in self.edges.items() if len(edges)}
        return {
            origin: text for origin, text in (_MEANINGS | self.meanings).items() if origin in shown
        }


def story_of(run: Run[Any], child: int) -> list[Stage]:
    """Advance a run one generation and return the stages that made one of its children.

    The list is empty if the algorithm does not trace its offspring.
    """
    run.context.trace = trace = list[Any]()
    run.advance()
    run.close()
    return trace[child % len(trace)](run.context.problem, child) if trace else []
