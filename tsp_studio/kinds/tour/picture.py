"""Draws stops and a route. The editing canvas, previews and races all use it."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tsp_core.engine.run import Snapshot
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.drawing import route_line
from tsp_core.kinds.tour.generators import SIDE
from tsp_core.kinds.tour.globe import Projection, great_circles
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_studio.kinds.tour.world import WorldMap
from tsp_studio.shell.plots.plot import Layer, Pixels, Plot, draw_dots, draw_line, pen, polygon
from tsp_studio.shell.theme import faded, theme

NO_STOPS = np.empty(0, int)
_MOST_LABELS = 80
_MOST_ARROWS = 150
_MOST_WIDE_LINES = 1500
_MOST_DOTS = 12_000


class RoutePicture(Plot):
    EMPTY = TourProblem(Stops.at([]))

    def __init__(self, view: pg.ViewBox | None = None) -> None:
        super().__init__("Stops and route", view)
        self.hideAxis("left")
        self.hideAxis("bottom")
        self.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self.view.setAspectLocked()
        self.problem = self.EMPTY
        self.projection: Projection | None = None
        self.points = self.problem.positions  # as drawn
        self.route: Array | None = None
        self.other_route: Array | None = None
        self.selection = NO_STOPS
        self._origin, self._zoom = np.zeros(2), 1.0
        self._line = self._other_line = np.empty((0, 2))
        self._world = WorldMap(self.view, self)
        self._route_layer = Layer(self.view, self._draw_routes, z=1)
        self._stop_layer = Layer(self.view, self._draw_stops, z=2)
        self._stop_layer.keep_picture()
        self.restyle()
        self.fit()

    def restyle(self) -> None:
        super().restyle()
        self._stop_layer.update()

    def set_exporting(self, is_exporting: bool) -> None:
        if is_exporting:
            self._kept_selection = self.selection
        self.show_selection(NO_STOPS if is_exporting else self._kept_selection)

    def show_problem(self, problem: TourProblem, refit: bool = False) -> None:
        """Routes are dropped unless they still visit the same stops."""
        if problem.stops.identities is not self.problem.stops.identities:
            self.selection = NO_STOPS
            self.route = self.other_route = None
        refit = refit or problem.on_globe != self.problem.on_globe
        self.problem = problem
        if refit:
            self.fit()
        else:
            self._flatten()

    def show_route(self, route: Array | None) -> None:
        self.route = route
        self._line = self._line_of(route)
        self._route_layer.update()

    def show_other_route(self, route: Array | None) -> None:
        self.other_route = route
        self._other_line = self._line_of(route)
        self._route_layer.update()

    def show_selection(self, stops: Array) -> None:
        self.selection = stops
        self._stop_layer.update()

    def fit(self) -> None:
        positions = self.problem.positions
        self.projection = Projection.fitting(positions) if self.problem.on_globe else None
        self._world.set_projection(self.projection)
        # Qt gives up on extreme scales, so a plane is drawn at a standard size.
        self._origin, self._zoom = np.zeros(2), 1.0
        if self.projection is None and len(positions):
            self._origin = positions.min(axis=0)
            self._zoom = SIDE / max(np.ptp(positions, axis=0).max() or SIDE, 1e-300)
        self._flatten()
        if len(positions) == 0:
            low, high = (
                ([-170, -58], [170, 76]) if self.projection else ([0, 0], [SIDE, 0.6 * SIDE])
            )
        else:
            margin = 0 if np.ptp(self.points, axis=0).any() else 5 if self.projection else SIDE / 2
            low, high = self.points.min(axis=0) - margin, self.points.max(axis=0) + margin
        least = max(np.subtract(high, low)) / 200
        self.view.setRange(
            QRectF(QPointF(*low), QPointF(*high)).adjusted(-least, -least, least, least),
            padding=0.07,
        )

    def flatten(self, positions: Array) -> Array:
        return (
            self.projection.flatten(positions)
            if self.projection
            else (positions - self._origin) * self._zoom
        )

    def unflatten(self, points: Array) -> Array:
        """Turn drawn points into coordinates, rounded to what the screen can tell apart."""
        exact = (
            self.projection.unflatten(points)
            if self.projection
            else points / self._zoom + self._origin
        )
        pixel = 1 / (abs(Pixels(self.view).scale[0]) * self._zoom)
        return exact.round(int(np.clip(np.ceil(-np.log10(pixel / 2)), -100, 100)))

    def _flatten(self) -> None:
        self.points = self.flatten(self.problem.positions)
        self.show_route(self.route)
        self.show_other_route(self.other_route)
        self._stop_layer.update()

    def _line_of(self, route: Array | None) -> Array:
        if route is None:
            return np.empty((0, 2))
        if self.projection is None:
            return self.points.take(self.problem.itinerary(route), axis=0)
        return route_line(self.problem, route, self.projection)

    def leg_line(self, a: int, b: int) -> Array:
        if self.projection is None:
            return self.points[[a, b]]
        return self.projection.trace(great_circles(self.problem.positions[[a, b]]))

    def _draw_routes(self, painter: QPainter, pixels: Pixels) -> None:
        colors, constraints = theme.colors, self.problem.constraints
        is_sparse = len(self.points) <= _MOST_WIDE_LINES
        painter.setPen(pen(faded(colors.orange, 0.7), 5 if len(self.points) < 300 else 1))
        draw_line(painter, pixels, self._other_line)
        for legs, style in (
            (constraints.locked, pen(faded(colors.green, 0.6), 8)),
            (constraints.forbidden, pen(colors.red, 1.6, dashed=True)),
        ):
            painter.setPen(style)
            for leg in legs[:1000]:
                draw_line(painter, pixels, self.leg_line(*leg))
        painter.setPen(
            pen(colors.accent, 1 if not is_sparse else 2.2 if len(self.points) < 300 else 1.4)
        )
        draw_line(painter, pixels, self._line)
        has_direction = (
            self.problem.directed or constraints.start is not None or constraints.end is not None
        )
        if has_direction and self.route is not None and len(self.route) <= _MOST_ARROWS:
            self._draw_arrows(painter, pixels, self.problem.itinerary(self.route))

    def _draw_arrows(self, painter: QPainter, pixels: Pixels, visits: Array) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colors.accent))
        for a, b in zip(visits[:-1], visits[1:], strict=True):  # noqa: RUF007
            line = pixels.of(self.leg_line(a, b))
            tail, head = line[len(line) // 2 - 1], line[len(line) // 2]
            if np.hypot(*(line[-1] - line[0])) > 26 and np.isfinite(head - tail).all():
                ahead = (head - tail) / np.hypot(*(head - tail))
                aside, middle = ahead[::-1] * [5, -5], (head + tail) / 2
                corners = [
                    middle + 6 * ahead,
                    middle - 5 * ahead + aside,
                    middle - 5 * ahead - aside,
                ]
                painter.drawPolygon(polygon(np.array(corners)))

    def _draw_stops(self, painter: QPainter, pixels: Pixels) -> None:
        colors, constraints = theme.colors, self.problem.constraints
        shown = np.flatnonzero(pixels.inside(pixels.of(self.points)))
        size = float(np.interp(np.log10(len(shown) + 1), [1.8, 3.2], [8.5, 3]))
        if len(shown) > _MOST_WIDE_LINES:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            size = 1
        else:
            draw_dots(painter, pixels, self.points[shown], colors.canvas, size * 1.35)
        selected = self.points[self.selection]
        draw_dots(painter, pixels, selected, colors.orange, size + 7 if len(selected) < 2000 else 1)
        if len(shown) <= _MOST_DOTS or self.route is None:  # beyond that they would hide the route
            draw_dots(
                painter,
                pixels,
                self.points[np.setdiff1d(shown, self.selection, True) if size == 1 else shown],
                colors.text,
                size,
            )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        ends = {
            stop: look
            for stop, look in (
                (constraints.start, ("Start", colors.green)),
                (constraints.end, ("End", colors.red)),
            )
            if stop is not None
        }
        for stop, (_, color) in ends.items():
            draw_dots(painter, pixels, self.points[[stop]], color, 17)
            draw_dots(painter, pixels, self.points[[stop]], colors.canvas, 6)
        names = self.problem.stops.names
        labelled = [
            *self.selection[:3].tolist(),
            *ends,
            *(shown.tolist() if len(shown) <= _MOST_LABELS else []),
        ]
        self._draw_labels(
            painter,
            pixels,
            labelled,
            lambda stop: ": ".join(filter(None, [ends.get(stop, [""])[0], names[stop]])),
        )

    def _draw_labels(
        self, painter: QPainter, pixels: Pixels, stops: list[int], text_of: Callable[[int], str]
    ) -> None:
        """Each label goes to the first corner of its stop where it covers no other."""
        font = painter.font()
        font.setPointSizeF(max(font.pointSizeF() * 0.92, 7))
        painter.setFont(font)
        painter.setPen(QColor(theme.colors.muted))
        metrics, places = painter.fontMetrics(), pixels.of(self.points[stops]).tolist()
        taken = [QRectF(x - 4, y - 4, 8, 8) for x, y in places]
        for stop, (x, y) in dict(zip(stops, places, strict=True)).items():
            text = metrics.elidedText(
                " ".join(text_of(stop)[:99].split()), Qt.TextElideMode.ElideRight, 150
            )
            width, height = metrics.horizontalAdvance(text), metrics.height()
            for left, top in (
                ((7, -height), (7, 1), (-7 - width, -height), (-7 - width, 1)) if text else ()
            ):
                box = QRectF(x + left, y + top, width, height)
                if pixels.rect.contains(box) and not any(map(box.intersects, taken)):
                    painter.fillRect(box.adjusted(-1, 2, 1, -2), faded(theme.colors.canvas, 0.65))
                    painter.drawText(QPointF(box.left(), box.top() + metrics.ascent()), text)
                    taken.append(box)
                    break


class RaceRoute(RoutePicture):
    """This draws the best route in one lane of a race."""

    wants_population = False

    def __init__(self, services: object) -> None:
        super().__init__()

    def show_race(self, problem: TourProblem) -> None:
        self.show_problem(problem, refit=True)
        self.show_route(None)

    def show_run(self, snapshot: Snapshot[TourProblem]) -> None:
        self.show_route(snapshot.problem.route_of(snapshot.results()[0][0]))
