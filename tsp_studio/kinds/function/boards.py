"""Draws strings of bits, permutations and the classic exercises, each in its own picture."""

import functools
import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.exercises.flow_shop import FlowShop
from tsp_core.kinds.function.exercises.knapsack import Knapsack
from tsp_core.kinds.function.exercises.queens import Queens
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.tables.amounts import amount
from tsp_studio.shell.plots.plot import pen, polygon
from tsp_studio.shell.plots.sketch import write
from tsp_studio.shell.theme import faded, theme

Drawing = Callable[[QPainter, QRectF], None]
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_CROWN = np.array([(-26, 28), (-34, -20), (-14, 2), (0, -32), (14, 2), (34, -20), (26, 28)]) / 100
_MOST_MEMBERS = 300


def caption_of(problem: FunctionProblem) -> str:
    """Return the caption of a problem's own picture, or "" if it is drawn as a landscape."""
    captions = {
        Queens: "The best board · red queens attack each other",
        Knapsack: "The best packing · blue items are taken",
        FlowShop: "The best schedule · a colour for each job",
    }
    if problem.exercise is not None:
        return captions[type(problem.exercise)]
    if problem.kind == "ordering":
        return "A stronger colour is a higher number"
    are_bits = all((each.low, each.high, each.step) == (0, 1, 1) for each in problem.variables)
    has_strings = are_bits and problem.kind != "front" and len(problem.variables) > 2
    return "A strong colour is a 1" * has_strings


def drawing_of(problem: FunctionProblem, best: Array, members: Array) -> Drawing:
    """`best` has one point or none, and `members` are sorted with the best first."""
    values, exercise = problem.space.values(best), problem.exercise
    if isinstance(exercise, Queens):
        return functools.partial(_draw_board, exercise, values[0] if len(best) else np.empty(0))
    if isinstance(exercise, Knapsack):
        return functools.partial(_draw_packing, exercise, values.sum(axis=0) > 0)
    if isinstance(exercise, FlowShop):
        order = values[0] if len(best) else np.arange(len(exercise))
        return functools.partial(_draw_schedule, exercise, order.astype(int))
    rows = problem.space.values(members[:: 1 + len(members) // _MOST_MEMBERS])
    return functools.partial(_draw_strings, values, rows, problem.variables[0].high or 1)


def _draw_board(queens: Queens, rows: Array, painter: QPainter, area: QRectF) -> None:
    colors, size = theme.colors, queens.size
    board = QRectF(0, 0, side := min(area.width(), area.height()), side)
    board.moveCenter(area.center())
    squares = np.indices((size, size)).sum(axis=0) % 2
    painter.drawImage(board, _image(0.1 + 0.2 * squares * (size <= 100)))
    columns, cell = np.arange(len(rows)), side / size
    centres = np.column_stack([columns + 0.5, -rows - 0.5]) * cell + [board.left(), board.bottom()]
    clashes = np.abs(rows[:, np.newaxis] - rows) == np.abs(columns[:, np.newaxis] - columns)
    np.fill_diagonal(clashes, False)
    painter.setPen(pen(faded(colors.red, 0.7), 2 if size <= 40 else 1))
    for a, b in np.argwhere(np.triu(clashes))[:500]:
        painter.drawLine(QPointF(*centres[a]), QPointF(*centres[b]))
    painter.setPen(Qt.PenStyle.NoPen)
    for centre, is_attacked in zip(centres, clashes.any(axis=1), strict=True):
        painter.setBrush(QColor(colors.red if is_attacked else colors.text))
        painter.drawPolygon(polygon(centre + _CROWN * max(1.1 * cell, 6)))


def _draw_packing(sack: Knapsack, is_taken: Array, painter: QPainter, area: QRectF) -> None:
    """The bar is the knapsack. Below it are all items, by their value for their weight."""
    colors, line = theme.colors, painter.fontMetrics().height()
    weights, values = np.array(sack.weights), np.array(sack.values)
    load, heading = weights[is_taken].sum(), QRectF(area.left(), area.top(), area.width(), line)
    write(
        painter, heading, f"Packed: {amount(load)} of {amount(sack.capacity)}", colors.text, _LEFT
    )
    bar = QRectF(area.left(), area.top() + 1.3 * line, area.width(), 2.2 * line)
    scale = bar.width() / (max(load, sack.capacity) or 1)
    left = bar.left()
    for item in np.flatnonzero(is_taken):
        _draw_block(
            painter,
            QRectF(left, bar.top(), weights[item] * scale, bar.height()),
            sack.names[item],
            colors.accent,
        )
        left += weights[item] * scale
    painter.setPen(pen(colors.red if load > sack.capacity * (1 + 1e-9) else colors.text, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(bar.left(), bar.top(), sack.capacity * scale, bar.height()))
    caption = "All items: the width is the weight, and the area the value"
    write(painter, heading.translated(0, 4.3 * line), caption, colors.muted, _LEFT)
    shelf, left = area.adjusted(0, 5.6 * line, 0, 0), area.left()
    widths = np.maximum(weights, 1e-3 * weights.max() or 1)
    heights = values / widths
    tallest = (
        min(heights.max(), 4 * np.median(heights)) or 1
    )  # so that one light item hides no others
    for item in np.argsort(-heights, kind="stable"):
        width = widths[item] / widths.sum() * shelf.width()
        height = max(min(heights[item] / tallest, 1) * shelf.height(), 2)
        box = QRectF(left, shelf.bottom() - height, width, height)
        _draw_block(
            painter, box, sack.names[item], colors.accent if is_taken[item] else colors.border
        )
        left += width


def _draw_block(painter: QPainter, box: QRectF, name: str, color: str) -> None:
    colors = theme.colors
    painter.fillRect(box.adjusted(0, 0, -(box.width() > 3), 0), QColor(color))
    if box.width() > 6:
        write(painter, box, name, colors.text if color == colors.border else colors.on_accent)


def _draw_schedule(shop: FlowShop, order: Array, painter: QPainter, area: QRectF) -> None:
    colors, metrics = theme.colors, painter.fontMetrics()
    ends, line = shop.ends(order[np.newaxis])[:, 0], metrics.height()
    margin = min(max(map(metrics.horizontalAdvance, shop.machines)), 8 * line) + 10
    pitch = min((area.height() - 1.5 * line) / len(ends), 4.5 * line)
    chart = QRectF(area.left() + margin, 0, area.width() - margin - line, pitch * len(ends))
    chart.moveTop(area.center().y() - chart.height() / 2 - line / 2)
    span = ends[-1, -1] or 1
    decade = 10 ** math.floor(math.log10(span / 8))
    step = next(each * decade for each in (1, 2, 5, 10) if each * decade >= span / 8)
    for time in np.arange(0, span, step):
        x = chart.left() + time / span * chart.width()
        painter.setPen(pen(colors.border))
        painter.drawLine(QPointF(x, chart.top()), QPointF(x, chart.bottom()))
        write(painter, QRectF(x - 40, chart.bottom() + 2, 80, line), amount(time), colors.muted)
    for machine, name in enumerate(shop.machines):
        top = chart.top() + (machine + 0.12) * pitch
        name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, margin - 9)
        write(
            painter, QRectF(area.left(), top, margin - 8, 0.76 * pitch), name, colors.text, _RIGHT
        )
        widths = shop.table[order, machine] / span * chart.width()
        rights = chart.left() + ends[machine] / span * chart.width()
        for job, right, width in zip(order.tolist(), rights, widths, strict=True):
            _draw_block(
                painter,
                QRectF(right - width, top, width, 0.76 * pitch),
                shop.names[job],
                colors.of_vehicle(job),
            )


def _draw_strings(
    best: Array, members: Array, highest: float, painter: QPainter, area: QRectF
) -> None:
    colors, line = theme.colors, painter.fontMetrics().height()
    heading = QRectF(area.left(), area.top(), area.width(), line)
    write(
        painter,
        heading,
        "The best" if len(best) else "Press Run to see the genes",
        colors.muted,
        _LEFT,
    )
    strip = QRectF(area.left(), area.top() + 1.2 * line, area.width(), 2 * line)
    painter.drawImage(
        strip, _image(0.1 + 0.9 * (best if len(best) else np.zeros((1, 1))) / highest)
    )
    width = strip.width() / best.shape[1]
    for slot, value in enumerate(best.ravel() if width > 7 else []):
        box = QRectF(strip.left() + slot * width, strip.top(), width, strip.height())
        write(
            painter, box, f"{value:.0f}", colors.on_accent if value > highest / 2 else colors.text
        )
        painter.setPen(pen(colors.canvas))
        painter.drawLine(box.topLeft(), box.bottomLeft())
    if len(members):
        write(
            painter,
            heading.translated(0, 3.8 * line),
            "The population, best first",
            colors.muted,
            _LEFT,
        )
        rest = area.adjusted(0, 5 * line, 0, 0)
        rest.setHeight(min(rest.height(), 1.5 * line * len(members)))
        painter.drawImage(rest, _image(0.1 + 0.9 * members / highest))


def _image(strengths: Array) -> QImage:
    """Make an image in the accent colour, with one pixel of each opacity."""
    pixels = np.empty((*strengths.shape, 4), np.uint8)
    pixels[:] = np.array(QColor(theme.colors.accent).getRgb())
    pixels[..., 3] = 255 * strengths.clip(0, 1)
    height, width = strengths.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()
