"""Draws the legs that the members of a population use, and those that a child inherits."""

from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QPainter

from tsp_core.engine.birth import BOTH, PLAIN
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.diversity import edge_keys, edge_shares, edges_of
from tsp_core.kinds.tour.problem import TourProblem
from tsp_studio.kinds.tour.picture import RoutePicture
from tsp_studio.shell.plots.plot import Layer, Pixels, draw_segments, pen
from tsp_studio.shell.plots.sketch import origin_color
from tsp_studio.shell.theme import faded, theme

_SHADES = 8


EdgeLayer = tuple[Array, QColor, float]


class Pheromone:
    """Draws an ant colony's pheromone under the route of a picture."""

    def __init__(self, picture: RoutePicture) -> None:
        self._picture, self.markings = picture, dict[str, Array]()
        self._layer = Layer(picture.view, self._draw, z=0)

    def show(self, markings: dict[str, Array]) -> None:
        if markings or self.markings:
            self.markings = markings
            self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        if "pheromone" not in self.markings:
            return
        legs, shares = self.markings["legs"], self.markings["pheromone"]
        places = pixels.of(self._picture.points)
        # Early on, all legs have much the same, and a thicket of wide lines would hide the cities.
        width = np.clip(14 * (1 - np.median(shares)), 1, 11 if len(places) <= 300 else 1)
        shades = np.ceil(shares * _SHADES) * (legs.max(axis=1) < len(places))
        for shade in range(1, _SHADES + 1):
            own, strength = legs[shades == shade], shade / _SHADES
            painter.setPen(
                pen(faded(theme.colors.orange, 0.08 + 0.55 * strength), max(1, width * strength))
            )
            draw_segments(painter, pixels, places[own[:, 0]], places[own[:, 1]])


class EdgePicture(RoutePicture):
    """Stops with layers of edges, each in its own colour and width."""

    def __init__(self) -> None:
        super().__init__()
        self.layers: list[EdgeLayer] = []
        self._best_edges = np.empty(0, int)
        self._edges = Layer(self.view, self._draw_edges, z=1)

    def show_origins(self, problem: Any, edges: dict[str, Array]) -> None:
        layers = [
            (own, origin_color(origin), 1.3 if origin in (BOTH, PLAIN) else 2.6)
            for origin, own in edges.items()
        ]
        self._show_edges(problem.places, layers)

    def show_population(self, problem: Any, tours: Array, best: Array) -> str:
        """Draw the population, and return a caption."""
        return self.show_shares(problem, *edge_shares(tours), edge_keys(best), len(best))

    def show_shares(
        self, problem: TourProblem, edges: Array, shares: Array, best: Array, size: int
    ) -> str:
        """Draw legs by the share of members that use them. `best` has the keys of its legs."""
        colors = theme.colors
        shades = np.ceil(shares * _SHADES)
        layers = [
            (
                edges[shades == shade][:4000],
                faded(colors.accent, 0.15 + 0.85 * shade / _SHADES),
                1 + shade / _SHADES * 2,
            )
            for shade in range(1, _SHADES + 1)
        ]
        before, self._best_edges = self._best_edges, best
        gained = np.setdiff1d(self._best_edges, before) if problem is self.problem else before[:0]
        new_legs = edges_of(gained, size), QColor(colors.orange), 3.0
        self._show_edges(problem, [*layers, new_legs])
        return "The more members use a leg, the stronger it is. Orange: new in the best."

    def _show_edges(self, problem: TourProblem, layers: list[EdgeLayer]) -> None:
        if problem is not self.problem:
            self.show_problem(problem, refit=True)
        self.layers = layers
        self._edges.update()

    def _draw_edges(self, painter: QPainter, pixels: Pixels) -> None:
        places = pixels.of(self.points)
        for edges, color, width in self.layers:
            # The legs to the dummy node of an open path are left out.
            edges = edges[edges.max(axis=1, initial=0) < len(places)]
            painter.setPen(pen(color, width if len(edges) < 500 else 1))
            draw_segments(painter, pixels, places[edges[:, 0]], places[edges[:, 1]])
