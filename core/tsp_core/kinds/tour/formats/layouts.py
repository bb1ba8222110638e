"""Defines the ways in which a table can be read, and chooses among them.

The reader of each kind of table proposes the layouts that account for all the cells, and rates the
evidence for each. The best one is used. If several tie, or none has any evidence, the user is
asked.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from tsp_core.errors import AmbiguousError, listed
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.options import ReadOptions


@dataclass(frozen=True)
class Reading:
    """Holds a problem together with an account of how it was read."""

    problem: TourProblem
    what: str  # such as "5 stops as a cost matrix without labels"
    facts: list[str] = field(default_factory=list)  # further clauses of the sentence
    notes: list[str] = field(default_factory=list)  # what was left out, or looks wrong
    path: Path | None = None
    companions: tuple[Path, ...] = ()  # the other files that were read, such as a street map

    @property
    def sources(self) -> tuple[Path | None, ...]:
        return self.path, *self.companions

    @property
    def sentence(self) -> str:
        return f"Read {'; '.join([self.what, *self.facts])}."


class Evidence(IntEnum):
    POSSIBLE = 1  # the cells fit, but there is no other evidence
    LIKELY = 2  # it is the usual meaning of such cells
    CLEAR = 3  # their pattern is no accident, as with a diagonal of zeros
    STATED = 4  # the headings or the user say so
    CERTAIN = 5  # the same names head the rows and the columns


@dataclass(frozen=True)
class Layout:
    evidence: Evidence
    caption: str  # such as "a cost matrix of 5 stops"
    choice: Mapping[str, Any]  # the reading options that select it
    read: Callable[[ReadOptions], Reading]
    doubt: str = ""  # why it is no more than possible


def choose(layouts: Sequence[Layout]) -> Layout:
    """Return the layout that is clearly meant, or raise the question that would settle it."""
    best = max(layout.evidence for layout in layouts)
    level = [layout for layout in layouts if layout.evidence == best]
    if len(level) == 1 and best > Evidence.POSSIBLE:
        return level[0]
    doubts = "".join(dict.fromkeys(f"{each.doubt} " for each in level if each.doubt))
    captions = listed((each.caption for each in level), joint="or")
    flags = listed((_flags(each.choice, level) for each in level), joint="or")
    raise AmbiguousError(
        f"{doubts}The table may hold {captions}.",
        f"Say so with {flags}." if len(level) == 1 else f"Say which with {flags}.",
        {each.caption[0].upper() + each.caption[1:]: each.choice for each in level},
    )


def _flags(choice: Mapping[str, Any], rivals: Sequence[Layout]) -> str:
    """Return the command-line options that distinguish a choice from its rivals."""
    apart = {
        name: value
        for name, value in choice.items()
        if any(each.choice.get(name) != value for each in rivals) or not rivals[1:]
    }
    return " ".join(
        f"--{name.replace('_', '-')} {','.join(map(str, value)) if name == 'columns' else value}"
        for name, value in apart.items()
    )


def unused_numbers(named: str, count: int) -> list[str]:
    """Make the clause that names the number columns that play no part, if there are any."""
    return [f"the numbers in {named} are not used"] * (count > 0)
