"""The story of one child, from what the operators really did in a generation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tsp_core.algorithms.eax.herd import Mating
from tsp_core.algorithms.ga import Litter
from tsp_core.compiled import Array
from tsp_core.insight.variety import edge_keys, edges_of
from tsp_core.operators.selection import select, wheel_shares
from tsp_core.problems.graph import Graph
from tsp_core.randomness import below, two_below, uniform
from tsp_core.run import Run

A, B, BOTH, NEW, PLAIN = "A", "B", "both", "new", "plain"
_MOST_GENES = 64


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
    run.context.witnessed = witnessed = list[Any]()
    run.advance()
    run.close()
    if not witnessed or run.context.problem.kind == "fit":
        return []
    if isinstance(witnessed[0], Mating):
        graph = Graph(run.context.problem)
        if run.algorithm != "eax" and graph.size != len(witnessed[0].a):
            return []  # of one region only
        return _edge_assembly(graph, witnessed[child % len(witnessed)])
    litter = witnessed[0]
    children = np.arange(len(litter.mutated))
    is_copy = [
        (litter.crossed[children] == litter.genes[litter.parents[children ^ side]]).all(axis=1)
        for side in (0, 1)
    ]
    order = np.argsort(is_copy[0] | is_copy[1], kind="stable")  # copies have the least to show
    with np.errstate(over="ignore"):  # the random stream wraps around by design
        return _genetic(run, litter, int(order[child % len(order)]))


def _genetic(run: Run[Any], litter: Litter, child: int) -> list[Stage]:
    rows = int(litter.parents[child]), int(litter.parents[child ^ 1])
    coding, problem = getattr(litter.genome, "coding", None), run.context.problem
    genes = np.stack([*litter.genes[list(rows)], litter.crossed[child], litter.mutated[child]])
    a, b, crossed, mutated = genes if coding is None else coding.unpack(genes)
    is_path = problem.kind == "route" and litter.settings.representation == "path"
    names = (
        [name[:3] or str(i + 1) for i, name in enumerate([*problem.stops.names, "·"])]
        if is_path
        else []
    )

    def strip(label: str, values: Array, origins: Any) -> Strip:
        cells = [names[value] if names else f"{value:.3g}" for value in values[:_MOST_GENES]]
        return Strip(label, cells, np.broadcast_to(origins, len(values))[:_MOST_GENES].tolist())

    origins = np.select(
        [(crossed == a) & (crossed == b), crossed == a, crossed == b], [BOTH, A, B], NEW
    )
    stream = litter.streams[1].copy()  # wound on to this child's pair
    litter.genome.cross(litter.genes[litter.parents[: child & ~1]], litter.settings, stream)
    strips, cuts = [strip("Parent A", a, A), strip("Parent B", b, B)], tuple[int, ...]()
    if uniform(stream.copy()) >= litter.settings.crossover_rate:
        text = "The dice said no crossover for this pair, so the child is a copy of parent A."
    elif coding is not None:
        probe = coding.pack(np.array([[0], [1]]).repeat(coding.length, 1))
        mask = coding.unpack(litter.genome.cross(probe, litter.settings, stream))[0]
        strips.append(strip("XOR mask", mask, np.where(mask, B, PLAIN)))
        origins, text = np.where(mask, B, A), "The parents exchange their bits where the mask is 1."
        if len(edges := np.flatnonzero(np.diff(mask)) + 1) <= 2:
            cuts = tuple(edges)
    elif is_path and litter.settings.crossover != "edge":
        uniform(stream)
        cuts = low, high = two_below(stream, len(a) + 1)
        text = "The child takes A's cities between the cuts, then the others in B's order."
        if litter.settings.crossover == "pmx":
            pairs = [
                f"{names[x]}→{names[y]}"
                for x, y in zip(a[low:high], b[low:high], strict=True)
                if x != y
            ]
            text = (
                "PMX: A's cities between the cuts, B's around them. A city that would come twice"
                f" follows the mapping {', '.join(pairs[:12]) or '(none needed)'}."
            )
    else:
        text = "The child takes after both parents. Orange genes are in neither at that place."
    changed = mutated != crossed
    stages = [
        _selection(litter, child, rows, problem.sign),
        Stage(
            "Crossover",
            text,
            strips=[*strips, strip("Child", crossed, origins)],
            cuts=tuple(map(int, cuts)),
        ),
        Stage(
            "Mutation",
            f"Mutation changed {changed.sum()} of its genes."
            if changed.any()
            else "This child was not mutated.",
            strips=[
                strip("Before", crossed, origins),
                strip("After", mutated, np.where(changed, NEW, origins)),
            ],
        ),
    ]
    if is_path:
        of_a, of_b, own = (set(edge_keys(tour).tolist()) for tour in (a, b, mutated))
        stages.append(_inheritance(of_a, of_b, own, len(a)))
    return stages


def _selection(litter: Litter, child: int, rows: tuple[int, int], sign: float) -> Stage:
    settings, keys = litter.settings, litter.keys
    if settings.selection != "tournament":
        shares = wheel_shares(settings.selection, keys)
        shares /= shares.sum()
        text = (
            "Better members have wider slices of the wheel. Two spins chose parent A"
            f" ({shares[rows[0]]:.1%} of it) and parent B ({shares[rows[1]]:.1%})."
        )
        return Stage("Selection", text, wheel=(shares, rows))
    strips = []
    for draw, row, role in zip((child, child ^ 1), rows, (A, B), strict=True):
        stream = litter.streams[0].copy()
        select("tournament", keys, draw, settings.tournament_size, stream)
        rivals = [int(below(stream, len(keys))) for _ in range(settings.tournament_size)][
            :_MOST_GENES
        ]
        values = [f"{sign * litter.scores[rival, 0]:.5g}" for rival in rivals]
        strips.append(
            Strip(f"For parent {role}", values, [role if r == row else PLAIN for r in rivals])
        )
    return Stage(
        "Selection", "Each parent is the best of some members drawn at random.", strips=strips
    )


def _layers(size: int, **layers: set[int]) -> dict[str, Array]:
    return {origin: edges_of(np.array(sorted(keys), int), size) for origin, keys in layers.items()}


def _inheritance(a: set[int], b: set[int], child: set[int], size: int) -> Stage:
    layers = {BOTH: child & a & b, A: child & a - b, B: child & b - a, NEW: child - a - b}
    text = "Its legs: {} from both parents, {} from A, {} from B, and {} from neither."
    return Stage(
        "The child", text.format(*map(len, layers.values())), edges=_layers(size, **layers)
    )


def _edge_assembly(graph: Graph, mating: Mating) -> list[Stage]:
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
            edges=_layers(size, both=a & b, A=a - b, B=b - a),
        ),
        Stage(
            "A cycle",
            f"Where they differ, legs of A and B alternate in cycles. This one has {len(cycle)}.",
            edges=_layers(size, plain=a - cycle, A=cycle & a, B=cycle & b),
        ),
        Stage(
            "Exchange",
            "A loses its legs in the cycle and gets B's.",
            edges=_layers(size, A=a - cycle, B=cycle & b),
        ),
        Stage(
            "Repair",
            repair,
            edges=_layers(size, both=child & loose, new=child - loose, plain=loose - child),
        ),
        _inheritance(a, b, child, size),
    ]
