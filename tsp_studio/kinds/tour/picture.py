"""Draws stops and a route. The editing canvas, previews and races all use it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent

from tsp_core.engine.snapshot import Snapshot
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.drawing import trip_line
from tsp_core.kinds.tour.generators import SIDE
from tsp_core.kinds.tour.globe import Projection, great_circles
from tsp_core.kinds.tour.markers import arrows_along, thinned
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.kinds.tour.trip import Trip
from tsp_core.roads.scenery import Scenery
from tsp_core.roads.snapping import Snaps
from tsp_studio.kinds.tour.backdrop import Backdrop
from tsp_studio.kinds.tour.stop_drawing import draw_labels, draw_numbers
from tsp_studio.kinds.tour.street_drawing import draw_map_margins
from tsp_studio.kinds.tour.street_ways import StreetWays
from tsp_studio.shell.plots.plot import (
    Layer,
    Pixels,
    Plot,
    draw_dots,
    draw_line,
    draw_segments,
    pen,
    polygon,
)
from tsp_studio.shell.theme import faded, theme

NO_STOPS = np.empty(0, int)
_MOST_LABELS = 80
_MOST_ARROWS = _MOST_NUMBERS = 150
_MOST_WIDE_LINES = 1500
_MOST_WIDE_STEPS = 6000
_MOST_DOTS = 12_000


class RoutePicture(Plot):
    EMPTY = TourProblem(Stops.at([]))
    _fitted: tuple[Array, object] | None = None  # an area, and the view that shows it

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
        self.itineraries: dict[int, Array] = {}  # by the index of their colour
        self.standing_out: dict[int, tuple[str, str]] = {}  # replaces the marks of a route's ends
        self._snaps: Snaps | None = None  # where the stops join their streets
        self._lines: list[Array] = []
        self._other_line = self._unknown_legs = np.empty((0, 2))
        self.scenery: Scenery | None = None  # to draw, even if the problem is not on its streets
        self.backdrop, self.ways = Backdrop(self.view, self), StreetWays(self)
        self.ways.more_wanted.connect(self.redraw_routes)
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
            self.itineraries = {}
        refit = refit or problem.on_globe != self.problem.on_globe
        self.problem = problem
        if refit or (self._streets and not (self.projection and self.projection.azimuthal)):
            self.fit()
        else:
            self._flatten()

    @property
    def _streets(self) -> Scenery | None:
        router = self.problem.roads and self.problem.roads.streets.router
        return router.scenery if router else self.scenery

    def show_route(self, route: Array | None) -> None:
        self.route = route
        self.show_itineraries({} if route is None else {0: self.problem.itinerary(route)})

    def show_itineraries(self, itineraries: dict[int, Array]) -> None:
        self.itineraries = itineraries
        self.redraw_routes()

    def show_other_route(self, route: Array | None) -> None:
        self.other_route = route
        self.redraw_routes()

    def redraw_routes(self) -> None:
        problem, other = self.problem, self.other_route
        visits = [
            *self.itineraries.values(),
            *([] if other is None else [problem.itinerary(other)]),
        ]
        self._unknown_legs = self._other_line = np.empty((0, 2))
        if self.projection is None:
            self._lines = [self.points.take(each, axis=0) for each in visits]
        elif problem.roads is None:
            self._lines = [trip_line(Trip(problem, each), self.projection) for each in visits]
        else:
            ways, unknown = self.ways.lines(problem.roads, [problem.rows[each] for each in visits])
            *self._lines, self._unknown_legs = map(self.projection.flatten, [*ways, unknown])
            self._stop_layer.update()  # it has the visit numbers
        if other is not None:
            self._other_line = self._lines.pop()
        self._route_layer.update()

    def show_selection(self, stops: Array) -> None:
        self.selection = stops
        self._stop_layer.update()

    def fit(self) -> None:
        positions = self.problem.positions
        if not len(positions) and self._streets is not None:
            positions = self._streets.corners
        self.projection = Projection.fitting(positions) if self.problem.on_globe else None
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
            points = self.flatten(positions)
            alone = 0.004 if self._streets else 5 if self.projection else SIDE / 2
            margin = 0 if np.ptp(points, axis=0).any() else alone
            low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
        self.show_area(np.array([low, high]))

    def show_area(self, points: Array) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        least = max(np.subtract(high, low)) / 200
        self.view.setRange(
            QRectF(QPointF(*low), QPointF(*high)).adjusted(-least, -least, least, least),
            padding=0.07,
        )
        self._fitted = np.array([low, high]), self.view.viewRange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """An area that was fitted stays whole, for example when a banner takes some height."""
        fitted = self._fitted
        is_unmoved = fitted is not None and fitted[1] == self.view.viewRange()
        super().resizeEvent(event)
        if fitted is not None and is_unmoved:
            self.show_area(fitted[0])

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
        router = self.problem.roads and self.problem.roads.streets.router
        self._snaps = router.snap(self.problem.stops.points) if router else None
        self.backdrop.show_map(self.projection, self._streets)
        self.redraw_routes()
        self._stop_layer.update()

    def leg_line(self, a: int, b: int) -> Array:
        if self.projection is None:
            return self.points[[a, b]]
        return self.projection.trace(great_circles(self.problem.positions[[a, b]]))

    def _draw_routes(self, painter: QPainter, pixels: Pixels) -> None:
        colors, constraints = theme.colors, self.problem.constraints
        is_sparse = len(self.points) <= _MOST_WIDE_LINES
        painter.setPen(pen(faded(colors.orange, 0.7), 5 if len(self.points) < 300 else 1))
        draw_line(painter, pixels, self._other_line)
        painter.setPen(pen(colors.muted, 1, dashed=True))
        draw_line(painter, pixels, self._unknown_legs)
        for legs, style in (
            (constraints.locked, pen(faded(colors.green, 0.6), 8)),
            (constraints.forbidden, pen(colors.red, 1.6, dashed=True)),
        ):
            painter.setPen(style)
            for leg in legs[:1000]:
                draw_line(painter, pixels, self.leg_line(*leg))
        on_streets = self.problem.roads is not None
        width = 1 if not is_sparse else 1.4 if len(self.points) >= 300 else 3 if on_streets else 2.2
        has_direction = self.problem.directed or {constraints.start, constraints.end} != {None}
        has_direction |= self.route is None
        for (index, visits), line in zip(self.itineraries.items(), self._lines, strict=True):
            color = QColor(colors.of_vehicle(index))
            if on_streets:
                line = thinned(pixels.of(line), 3.0)
                is_busy = pixels.inside(line).sum() * len(self._lines) > _MOST_WIDE_STEPS
                painter.setPen(pen(color, 1 if is_busy else width))
                draw_segments(painter, pixels, line[:-1], line[1:])
            else:
                painter.setPen(pen(color, width))
                draw_line(painter, pixels, line)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            if on_streets:
                for corners in arrows_along(line, pixels.size)[: 4 * _MOST_ARROWS]:
                    painter.drawPolygon(polygon(corners))
            elif has_direction and len(self.points) <= _MOST_ARROWS:
                self._draw_arrows(painter, pixels, visits)

    def _draw_arrows(self, painter: QPainter, pixels: Pixels, visits: Array) -> None:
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
        colors, problem, places = theme.colors, self.problem, pixels.of(self.points)
        shown = np.flatnonzero(pixels.inside(places))
        self._draw_surroundings(painter, pixels, shown)
        size = float(np.interp(np.log10(len(shown) + 1), [1.8, 3.2], [8.5, 3]))
        if len(shown) > _MOST_WIDE_LINES:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            size = 1
        else:
            draw_dots(painter, pixels, self.points[shown], colors.canvas, size * 1.35)
        selected = self.points[self.selection]
        numbers = self._numbers(shown)
        halo = 1 if len(selected) >= 2000 else 28 if numbers else size + 7
        draw_dots(painter, pixels, selected, colors.orange, halo)
        if len(shown) <= _MOST_DOTS or not self._lines:  # more would hide the route
            draw_dots(
                painter,
                pixels,
                self.points[np.setdiff1d(shown, self.selection, True) if size == 1 else shown],
                colors.text,
                size,
            )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for index, visits in self.itineraries.items() if self.route is None and size > 1 else ():
            draw_dots(painter, pixels, self.points[visits], colors.of_vehicle(index), size)
        marks = self.marks()
        for stop, (_, color) in marks.items():
            draw_dots(painter, pixels, self.points[[stop]], color, 26 if stop in numbers else 17)
            draw_dots(painter, pixels, self.points[[stop]], colors.canvas, 6)
        taken = draw_numbers(painter, places, numbers)
        is_sparse = len(shown) <= (_MOST_LABELS // 4 if self._streets else _MOST_LABELS)
        texts = {
            stop: ": ".join(filter(None, [marks.get(stop, [""])[0], problem.stops.names[stop]]))
            for stop in [
                *self.selection[:3].tolist(),
                *list(marks)[:_MOST_LABELS],
                *shown[: len(shown) * is_sparse],
            ]
        }
        draw_labels(painter, pixels, places, texts, taken)
        if self._streets is not None or problem.roads is not None:
            draw_map_margins(painter, pixels, problem.unit)

    def marks(self) -> dict[int, tuple[str, str]]:
        """Return the caption and the colour of each stop that stands out."""
        colors, own = theme.colors, self.problem.constraints
        start = int(self.route[0]) if self.problem.roads and self.route is not None else own.start
        ends = (start, ("Start", colors.green)), (own.end, ("End", colors.red))
        return self.standing_out or {stop: look for stop, look in ends if stop is not None}

    def _numbers(self, shown: Array) -> dict[int, tuple[int, str]]:
        """Return the visit number and the colour of the stops in view, on streets."""
        if self.problem.roads is None or len(shown) > _MOST_NUMBERS:
            return {}
        numbers, in_view = dict[int, tuple[int, str]](), set(shown.tolist())
        for index, visits in self.itineraries.items():
            for number, stop in enumerate(visits.tolist(), int(self.route is not None)):
                if (
                    stop in in_view
                    and (number == 1 or stop != visits[0])
                    and stop not in self.standing_out
                ):
                    numbers.setdefault(stop, (number, theme.colors.of_vehicle(index)))
        return {
            stop: numbers[stop] for stop in self.selection.tolist() if stop in numbers
        } | numbers

    def _draw_surroundings(self, painter: QPainter, pixels: Pixels, shown: Array) -> None:
        """Draw the stops that are skipped, and the gaps between stops and their streets."""
        colors, problem = theme.colors, self.problem
        if problem.skipped is not None and problem.has_coordinates:
            for color, size in ((colors.muted, 9), (colors.canvas, 6)):
                draw_dots(painter, pixels, self.flatten(problem.skipped.stops.points), color, size)
        if self._snaps is not None and len(shown) <= _MOST_NUMBERS:
            snaps = self._snaps.only(shown)
            joined = snaps.edges >= 0
            ends = self.points[shown[joined]], self.flatten(snaps.points[joined])
            painter.setPen(pen(colors.muted, 1.2, dashed=True))
            draw_segments(painter, pixels, *map(pixels.of, ends))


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
