"""Explains how a child tour was made from the legs of its parents."""

from collections.abc import Sequence

import numpy as np

from tsp_core.engine.birth import BOTH, NEW, PLAIN, A, B, Stage
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.diversity import edge_keys, edges_of
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.problem import TourProblem


def layers_of(size: int, **layers: set[int]) -> dict[str, Array]:
    return {origin: edges_of(np.array(sorted(keys), int), size) for origin, keys in layers.items()}


def inheritance(a: set[int], b: set[int], child: set[int], size: int) -> Stage:
    layers = {BOTH: child & a & b, A: child & a - b, B: child & b - a, NEW: child - a - b}
    text = "Its legs: {} from both parents, {} from A, {} from B, and {} from neither."
    return Stage(
        "The child", text.format(*map(len, layers.values())), edges=layers_of(size, **layers)
    )


def edge_assembly(mating: Sequence[Array], problem: TourProblem, child_number: int) -> list[Stage]:
    """Explain one crossover in stages. `mating` holds the parents, an AB-cycle and the child."""
    graph = Graph(problem)
    if graph.size != len(mating[0]):
        return []  # it took place in one region of a large tour
    stops, size = graph.stop_of_each_node(), graph.problem_size
    a, b, cycle, child = (
        set(edge_keys(stops[nodes], size).tolist()) - {s * size + s for s in stops.tolist()}
        for nodes in mating
    )
    loose = (a - cycle) | (cycle & b)
    repair = (
        "That left one whole tour."
        if loose == child
        else (
            f"That left separate loops. They are joined, smallest first, by"
            f" {len(child - loose)} other legs."
        )
    )
    return [
        Stage(
            "Parents",
            "Members are paired at random. Grey legs are in both.",
            edges=layers_of(size, both=a & b, A=a - b, B=b - a),
        ),
        Stage(
            "A cycle",
            f"Where they differ, legs of A and B alternate in cycles. This one has {len(cycle)}.",
            edges=layers_of(size, plain=a - cycle, A=cycle & a, B=cycle & b),
            meanings={PLAIN: "the rest of A"},
        ),
        Stage(
            "Exchange",
            "A loses its legs in the cycle and gets B's.",
            edges=layers_of(size, A=a - cycle, B=cycle & b),
        ),
        Stage(
            "Repair",
            repair,
            edges=layers_of(size, both=child & loose, new=child - loose, plain=loose - child),
            meanings={BOTH: "kept", NEW: "added", PLAIN: "removed"},
        ),
        inheritance(a, b, child, size),
    ]
