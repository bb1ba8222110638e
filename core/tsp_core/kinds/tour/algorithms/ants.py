"""Implements the Ant System (Dorigo, Maniezzo and Colorni, 1996).

Pheromone lies on the legs to each city's nearest neighbours. As in the MAX-MIN Ant System (Stützle
and Hoos, 2000), it has a floor, so that no leg is ruled out for ever.
"""

from dataclasses import dataclass

import numpy as np

from tsp_core.engine.algorithm import Algorithm, Context, check_population
from tsp_core.engine.problem import VALUE, VIOLATION
from tsp_core.engine.settings import Settings, setting
from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import seeds
from tsp_core.kinds.tour.algorithms.construction import nearest_neighbour_tours
from tsp_core.kinds.tour.algorithms.starts import offer_best, random_tours
from tsp_core.kinds.tour.graph import Graph
from tsp_core.kinds.tour.neighbours import nearest_neighbours
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.operators.genetic import rate_setting

_NEIGHBOURS = 16
_NODES_PER_SLICE = 400_000
_MOST_DRAWN = 5000


@dataclass(frozen=True)
class AntSettings(Settings):
    population: int = setting(
        30,
        "Ants",
        "Each builds one tour in a generation. More try more legs, and take longer.",
        valid=(1, 100_000),
        slider=(2, 500),
        logarithmic=True,
        primary=True,
    )
    alpha: float = setting(
        1.0,
        "Weight of pheromone",
        "The power α of a leg's pheromone in its odds. At 0, the ants learn nothing.",
        valid=(0, 10),
        slider=(0, 4),
        primary=True,
    )
    beta: float = setting(
        2.0,
        "Weight of nearness",
        "The power β of 1 ÷ a leg's length in its odds. More is greedier.",
        valid=(0, 10),
        slider=(0, 8),
        primary=True,
    )
    evaporation: float = rate_setting(
        0.2, "Evaporation", "The share ρ of the pheromone that is renewed in each generation."
    )
    deposit: str = setting(
        "best",
        "Pheromone from",
        "The best ant of a generation marks its tour, or every ant does, by 1 ÷ its length.",
        choices={"best": "The best ant", "all": "Every ant"},
    )


class AntColony(Algorithm[TourProblem, AntSettings]):
    label = "Ant colony"
    summary = "Ants prefer short legs with much pheromone, and good tours lay more of it."
    settings_type = AntSettings

    def start(
        self, context: Context[TourProblem], settings: AntSettings, starts: Array | None
    ) -> None:
        self._graph = graph = Graph(context.problem, merges_duplicates=False)
        self._near = nearest_neighbours(graph.costs, _NEIGHBOURS, around=True, pool=context.pool)
        self.pheromone = np.ones(self._near.nodes.shape)
        # An ant may be left with only a forbidden leg, so a tour that has none is offered too.
        for tour in [*random_tours(context, 1), *([] if starts is None else starts[:1])]:
            context.offer(tour)
        self._walk(context, settings)

    def step(self, context: Context[TourProblem], settings: AntSettings) -> None:
        self._deposit(settings)
        self._walk(context, settings)

    def _walk(self, context: Context[TourProblem], settings: AntSettings) -> None:
        graph, near = self._graph, self._near
        check_population(settings.population, graph.size)
        lengths = (near.costs - min(0, near.costs.min())).astype(float)
        lengths = np.maximum(lengths, 1e-3 * np.median(lengths) + 1)
        odds = self.pheromone**settings.alpha * (lengths[:, :1] / lengths) ** settings.beta
        batches, count = [], settings.population
        for own in np.array_split(
            seeds(context.rng, count), min(count, 1 + count * graph.size // _NODES_PER_SLICE)
        ):
            batches.append(nearest_neighbour_tours(graph.costs, near, own, context.pool, odds))
            context.evaluations += len(own)
            context.poll()
        self._tours = np.concatenate(batches)
        self.scores = graph.scores(graph.lengths(self._tours))
        offer_best(context, graph, self._tours)

    def _deposit(self, settings: AntSettings) -> None:
        """Mix in the new pheromone, which is scaled so that a leg in every marked tour gets 1."""
        ants = np.lexsort(self.scores.T)[: 1 if settings.deposit == "best" else None]
        ants = ants[self.scores[ants, VIOLATION] == self.scores[ants[0], VIOLATION]]
        lengths = self.scores[ants, VALUE]
        weights = lengths[0] / lengths if lengths[0] > 0 else np.ones(len(ants))
        self.pheromone *= 1 - settings.evaporation
        for tour, share in zip(self._tours[ants], weights / weights.sum(), strict=True):
            partners = np.empty((2, len(tour), 1), tour.dtype)
            partners[:, tour, 0] = np.roll(tour, 1), np.roll(tour, -1)
            self.pheromone[(self._near.nodes == partners).any(axis=0)] += (
                settings.evaporation * share
            )
        np.maximum(self.pheromone, 0.25 / self._graph.size, out=self.pheromone)

    def markings(self) -> dict[str, Array]:
        if self._graph.size > _MOST_DRAWN:
            return {}
        stops, shares = self._graph.stop_of_each_node(), self.pheromone / self.pheromone.max()
        nodes, ranks = np.nonzero(shares > 0.03)
        legs = np.column_stack([stops[nodes], stops[self._near.nodes[nodes, ranks]]])
        legs, rows = np.unique(np.sort(legs) @ [len(stops), 1], return_index=True)
        return {
            "legs": np.column_stack(np.divmod(legs, len(stops))),
            "pheromone": shares[nodes, ranks][rows],
        }

    def population(self) -> Array:
        return np.array([self._graph.to_problem(tour) for tour in self._tours])

    def has_converged(self, stagnation: int) -> bool:
        return stagnation >= 150

    def restart(self, context: Context[TourProblem], settings: AntSettings) -> None:
        self.pheromone[:] = 1
