"""Explains how a tree was made from the branches of its parents."""

from collections.abc import Sequence

from tsp_core.engine.birth import NEW, PLAIN, A, B, Stage, Strip
from tsp_core.engine.formulas.operations import ARITY, END, NAMES, NUMBER, VARIABLE
from tsp_core.jit.decorators import Array
from tsp_core.operators.offspring import NOT_CROSSED_TEXT, OffspringTrace

Nodes = list[tuple[int, float]]


def _nodes(genes: Array) -> Nodes:
    return [(int(code), value) for code, value in genes.reshape(-1, 2).tolist() if code != END]


def grafting(trace: OffspringTrace, child: int, names: Sequence[str]) -> list[Stage]:
    def tree(label: str, nodes: Nodes, marked: range, inside: str, outside: str) -> Strip:
        cells = [
            f"{value:.3g}"
            if code == NUMBER
            else names[int(value)]
            if code == VARIABLE
            else NAMES[code]
            for code, value in nodes
        ]
        origins = [inside if slot in marked else outside for slot in range(len(nodes))]
        return Strip(label, cells, origins, [int(ARITY[code]) for code, _ in nodes])

    a, b = (_nodes(trace.genes[row]) for row in trace.rows_of(child))
    crossed, mutated = _nodes(trace.crossed[child]), _nodes(trace.mutated[child])
    first, end, low, high = trace.report["subtrees"][child].tolist()
    crossing = [
        tree("Parent A", a, range(first, end), PLAIN, A),
        tree("Parent B", b, range(low, high), B, PLAIN),
        tree("Child", crossed, range(first, first + high - low), B, A),
    ]
    head = _shared(crossed, mutated)
    tail = _shared(crossed[head:][::-1], mutated[head:][::-1])
    mutating = [
        tree(label, nodes, range(head, len(nodes) - tail), NEW, PLAIN)
        for label, nodes in (("Before", crossed), ("After", mutated))
    ]
    return [
        Stage(
            "Crossover",
            "A branch of B takes the place of a branch of A." if high else NOT_CROSSED_TEXT,
            strips=crossing,
            meanings={PLAIN: "left behind"},
        ),
        Stage(
            "Mutation",
            "Mutation left this child as it was."
            if crossed == mutated
            else "A node or a branch is drawn afresh.",
            strips=mutating,
            meanings={NEW: "changed", PLAIN: "kept"},
        ),
    ]


def _shared(first: Nodes, second: Nodes) -> int:
    """Count the nodes with which two trees begin alike."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
