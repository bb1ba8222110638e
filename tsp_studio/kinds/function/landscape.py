"""Draws a function as a curve or a contour map, with the population on it."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from tsp_core.engine.problem import VALUE
from tsp_core.engine.variables import HIGH, LOW, STEP, Variable
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.grading import OUTPUTS
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_studio.shell.plots.plot import (
    AxesPlot,
    Layer,
    Pixels,
    draw_best,
    draw_line,
    draw_members,
    draw_segments,
    pen,
)
from tsp_studio.shell.theme import faded, theme

_BANDS = 14
_PREDICTED_SIDE = 130
_MOST_WORK = 6e7  # steps of code, or numbers, for one picture


@dataclass(frozen=True)
class Terrain:
    """A terrain holds the scores on a line or a grid through `centre`."""

    problem: FunctionProblem
    axes: tuple[int, ...]
    centre: Array
    scores: Array  # [y, x, column]; one row for a curve


def extent(problem: FunctionProblem, axis: int) -> tuple[float, float]:
    low, high, step = problem.box[[LOW, HIGH, STEP], axis]
    margin = step / 2 if low < high else max(abs(low) * 0.01, 0.5)
    return low - margin, high + margin


def name_ticks(plot: AxesPlot, side: str, variable: Variable | None) -> None:
    """Label an axis that holds the indices of a choice, or logarithms."""
    axis = plot.getAxis(side)
    axis.logMode = bool(variable and variable.log)
    labels = [str(each)[:12] for each in variable.choices] if variable else []
    axis.setTicks([list(enumerate(labels))[:: 1 + len(labels) // 8]] if labels else None)


def survey(
    problem: FunctionProblem,
    axes: tuple[int, ...],
    centre: Array,
    predict: Callable[[Array], Array] | None = None,
) -> Terrain:
    affordable = _MOST_WORK / (len(problem.code[0]) + 10 * len(centre))
    side = (
        1200
        if len(axes) == 1
        else int(np.clip(np.sqrt(affordable), 24, 520 if len(centre) == 2 else 240))
    )
    side = side if predict is None or len(axes) == 1 else _PREDICTED_SIDE
    lines = [np.linspace(*extent(problem, axis), 2 * side + 1)[1::2] for axis in axes]
    points = np.tile(centre, (side ** len(axes), 1))
    points[:, axes] = np.stack(np.meshgrid(*lines), axis=-1).reshape(len(points), -1)
    scores = (predict or problem.score)(problem.snapped(points))
    return Terrain(problem, axes, centre, scores.reshape(-1, side, scores.shape[1]))


def _edges(labels: Array) -> Array:
    changes = np.zeros(labels.shape, bool)
    changes[1:] |= labels[1:] != labels[:-1]
    changes[:, 1:] |= labels[:, 1:] != labels[:, :-1]
    return changes


def _broken(terrain: Terrain) -> tuple[Array, Array]:
    """Find where an inequality fails, and where an equality's line runs."""
    problem = terrain.problem
    values = problem.constraints_in(terrain.scores)
    failing = np.asarray(~(values <= problem.slack)[..., ~problem.equalities].all(axis=-1))
    lines = np.zeros(failing.shape, bool)
    for column in np.flatnonzero(problem.equalities):
        lines |= _edges(values[..., column] > 0)
    return failing, lines


def _rgb(color: str) -> Array:
    return np.array(QColor(color).getRgb()[:3], float)  # type: ignore[index]


def contour_image(terrain: Terrain) -> QImage:
    """Bands hold about equal areas, so that any function shows its shape.

    The best are strongest.
    """
    colors, values = theme.colors, terrain.scores[..., VALUE]
    defined = np.isfinite(values)
    failing, lines = _broken(terrain)
    allowed = defined & ~failing
    ranked = allowed if allowed.mean() > 0.05 else defined  # the colours go where the search does
    known = values[ranked][::7] if ranked.any() else np.zeros(1)
    levels = np.quantile(known, np.linspace(0, 1, _BANDS + 1)[1:-1] ** 1.6)
    bands = np.searchsorted(levels, values)
    strengths = np.linspace(0.85, 0.03, _BANDS)[:, np.newaxis] ** 1.2
    pixels = (_rgb(colors.canvas) + (_rgb(colors.accent) - _rgb(colors.canvas)) * strengths)[bands]

    def tint(where: Array, color: str, share: float) -> None:
        pixels[where] += (_rgb(color) - pixels[where]) * share

    rows, columns = np.indices(values.shape)
    tint(_edges(bands), colors.accent, 0.3)
    tint(failing, colors.window, 0.88)
    tint(failing & ((rows + columns) % max(4, len(values) // 50) == 0), colors.muted, 0.5)
    tint(_edges(failing), colors.text, 0.7)
    tint(~defined, colors.border, 1.0)
    tint(lines | np.roll(lines, 1, 0), colors.red, 1.0)
    data = np.ascontiguousarray(pixels, np.uint8)
    return QImage(
        data.data, data.shape[1], data.shape[0], data.strides[0], QImage.Format.Format_RGB888
    ).copy()


class Landscape(AxesPlot):
    def __init__(self) -> None:
        super().__init__("Landscape and population")
        self.problem = FunctionProblem()
        self.axes: tuple[int, ...] = ()
        self.terrain: Terrain | None = None
        self.members = self.best = self.velocities = np.empty((0, 2))
        self._image: QImage | None = None
        self._ground = Layer(self.view, self._draw_ground)
        self._ground.keep_picture()
        self._crowd = Layer(self.view, self._draw_crowd, z=1)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.show_terrain(self.terrain)

    def show_problem(self, problem: FunctionProblem, axes: tuple[int, ...]) -> None:
        self.problem, self.axes = problem, axes
        self.show_terrain(None)
        self.show_members(np.empty((0, 2)), np.empty((0, 2)))
        self.name_axes(
            *([*(problem.names[axis] for axis in axes), "value"][:2] if axes else ["", ""])
        )
        for side, axis in itertools.zip_longest(("bottom", "left"), axes):
            name_ticks(self, side, None if axis is None else problem.variables[axis])
        self.fit()

    def show_terrain(self, terrain: Terrain | None, image: QImage | None = None) -> None:
        self.terrain = terrain
        is_map = terrain is not None and len(terrain.axes) == 2
        self._image = image or (contour_image(terrain) if terrain and is_map else None)
        if terrain is not None and not is_map:
            self.fit()
        self._ground.update()

    def show_members(self, members: Array, best: Array) -> None:
        self.members, self.best = members, best
        if len(self.axes) == 1 and self.terrain is None:
            self.fit()
        self._crowd.update()

    def fit(self) -> None:
        ranges = [extent(self.problem, axis) for axis in self.axes]
        if len(ranges) == 1:
            heights = (
                self.members[:, 1] if self.terrain is None else self.terrain.scores[0, :, OUTPUTS]
            )
            ranges.append(self.range_of(heights, without_outliers=True))
        if ranges:
            self.view.setRange(xRange=ranges[0], yRange=ranges[1], padding=0.01)

    def _draw_ground(self, painter: QPainter, pixels: Pixels) -> None:
        if self.terrain is None:
            return
        (left, right), colors = extent(self.problem, self.axes[0]), theme.colors
        if self._image is not None:
            bottom, top = extent(self.problem, self.axes[1])
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(pixels.transform, combine=True)
            painter.drawImage(QRectF(QPointF(left, bottom), QPointF(right, top)), self._image)
            return
        heights = self.terrain.scores[0, :, OUTPUTS]
        places = np.linspace(left, right, 2 * len(heights) + 1)[1::2]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for marked, color in zip(
            _broken(self.terrain), (faded(colors.muted, 0.25), QColor(colors.red)), strict=True
        ):
            changes = np.flatnonzero(np.diff(marked[0], prepend=False, append=False))
            borders = (left + (right - left) * changes / len(heights)) * pixels.scale[
                0
            ] + pixels.shift[0]
            for begin, end in borders.reshape(-1, 2):
                painter.fillRect(
                    QRectF(begin, 0, max(end - begin, 1.5), pixels.rect.height()), color
                )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(colors.accent, 2))
        reach = 50 * np.ptp(self.view.viewRange()[1]) + np.abs(self.view.viewRange()[1]).max()
        draw_line(painter, pixels, np.column_stack([places, heights.clip(-reach, reach)]))

    def _draw_crowd(self, painter: QPainter, pixels: Pixels) -> None:
        self._draw_velocities(painter, pixels)
        draw_members(painter, pixels, self.members)
        draw_best(painter, pixels, self.best)

    def _draw_velocities(self, painter: QPainter, pixels: Pixels) -> None:
        """Draw an arrow from each particle to where its velocity alone would take it."""
        moves = np.pad(self.velocities, [(0, 0), (0, 2 - self.velocities.shape[1])])[
            : len(self.members)
        ]
        tails = pixels.of(self.members[: len(moves)])
        moves = moves * pixels.scale
        lengths = np.hypot(*moves.T)[:, np.newaxis]
        tails, moves, lengths = (own[lengths[:, 0] > 6] for own in (tails, moves, lengths))
        heads, back = tails + moves, -7 * moves / lengths
        aside = back[:, ::-1] * [0.45, -0.45]
        painter.setPen(pen(faded(theme.colors.text, 0.8), 1.4))
        for ends in (tails, heads + back + aside, heads + back - aside):
            draw_segments(painter, pixels, ends, heads)


class ParallelCoordinates(AxesPlot):
    """Each member is a line through the places of its variables between their bounds."""

    def __init__(self) -> None:
        super().__init__("Parallel coordinates")
        self.view.setMouseEnabled(False, False)
        self.getAxis("left").setTicks([[(0, "From"), (1, "To")]])
        self._problem = FunctionProblem()
        self._members = self._best = np.empty((0, 0))
        self._layer = Layer(self.view, self._draw)
        self.restyle()

    def show_problem(self, problem: FunctionProblem) -> None:
        self._problem, count = problem, len(problem.names)
        ticks = [(index, name[:8]) for index, name in enumerate(problem.names)]
        self.getAxis("bottom").setTicks([ticks[:: max(1, -(-count // 8))]])
        self.view.setRange(xRange=(-0.3, count - 0.7), yRange=(0, 1), padding=0.04)
        self.show_members(np.empty((0, count)), np.empty((0, count)))

    def show_members(self, members: Array, best: Array) -> None:
        self._members, self._best = members[: max(2, 3000 // max(1, members.shape[1]))], best
        self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        colors, problem, count = theme.colors, self._problem, len(self._problem.names)
        painter.setPen(pen(colors.border))
        for axis in range(count if count <= 60 else 0):
            draw_line(painter, pixels, np.array([[axis, 0.0], [axis, 1.0]]))
        for points, style in (
            (self._members, pen(faded(colors.orange, 0.45))),
            (self._best, pen(colors.accent, 2.4)),
        ):
            lines = np.full((len(points), count + 1, 2), np.nan)
            lines[:, :-1, 0] = np.arange(count)
            lines[:, :-1, 1] = (points - problem.box[LOW]) / np.maximum(problem.spans, 1e-300)
            painter.setPen(style)
            draw_line(painter, pixels, lines.reshape(-1, 2))
