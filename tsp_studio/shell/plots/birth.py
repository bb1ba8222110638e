"""Draws the stages of a birth: a wheel with its table, strips of genes, or trees."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tsp_core.engine.birth import BOTH, PLAIN, A, B, Stage, Strip
from tsp_core.jit.decorators import Array
from tsp_studio.shell.plots.plot import pen
from tsp_studio.shell.plots.sketch import origin_color, write
from tsp_studio.shell.plots.trees import Node, draw_tree
from tsp_studio.shell.theme import theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_SLICES = 400


def draw_stage(stage: Stage, painter: QPainter, area: QRectF) -> None:
    if stage.wheel is not None:
        height = min(len(stage.table) * 1.25 * painter.fontMetrics().height(), 0.62 * area.height())
        _draw_table(stage.table, painter, area.adjusted(0, area.height() - height, 0, 0))
        _draw_wheel(*stage.wheel, painter, area.adjusted(0, 0, 0, -height - 6))
    elif stage.strips and stage.strips[0].arities:
        _draw_trees(stage.strips, painter, area)
    elif stage.strips:
        _draw_strips(stage.strips, stage.cuts, painter, area)


def _ink(origin: str) -> str:
    return theme.colors.text if origin == PLAIN else theme.colors.on_accent


def _draw_wheel(shares: Array, chosen: tuple[int, int], painter: QPainter, area: QRectF) -> None:
    """A slice is labelled inside if there is room, and otherwise beside the wheel."""
    line, colors = painter.fontMetrics().height(), theme.colors
    radius = max(min(area.width() / 2 - 4.5 * line, area.height() / 2 - line / 2), line)
    disc = QRectF(0, 0, 2 * radius, 2 * radius)
    disc.moveCenter(area.center())
    ends = np.append(0, np.cumsum(shares))
    angles = np.rint(ends * 5760).astype(int).tolist()
    origins = {chosen[0]: A, chosen[1]: B} if chosen[0] != chosen[1] else {chosen[0]: BOTH}
    painter.setPen(pen(colors.canvas))
    painter.setBrush(origin_color(PLAIN))
    painter.drawEllipse(disc)
    members = [
        *origins,
        *(each for each in range(min(len(shares), _MOST_SLICES)) if each not in origins),
    ]
    for member in reversed(members):
        painter.setBrush(origin_color(origins.get(member, PLAIN)))
        painter.drawPie(disc, angles[member], angles[member + 1] - angles[member])
    taken: list[QRectF] = []
    for member in members if len(shares) <= 12 else origins:
        text, turn = (
            f"{member + 1}: {shares[member]:.1%}",
            np.pi * (ends[member] + ends[member + 1]),
        )
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 2, line)
        outwards = QPointF(np.cos(turn), -np.sin(turn))
        is_inside = shares[member] > 0.12 and box.width() < 0.75 * radius
        aside = QPointF(np.sign(outwards.x()) * (box.width() / 2 + 3), outwards.y() * line / 2)
        box.moveCenter(
            disc.center() + (outwards * 0.6 * radius if is_inside else outwards * radius + aside)
        )
        if not any(map(box.intersects, taken)):
            taken.append(box)
            write(painter, box, text, _ink(origins.get(member, PLAIN) if is_inside else PLAIN))


def _draw_table(rows: list[Strip], painter: QPainter, area: QRectF) -> None:
    metrics, height = painter.fontMetrics(), area.height() / len(rows)
    columns = list(zip(*(row.cells for row in rows), strict=True))
    widths = np.array([max(map(metrics.horizontalAdvance, each)) + 4 for each in columns], float)
    first = 2.2 * metrics.height()
    widths += min(area.width() - first - widths.sum(), 120) / len(widths)
    left = area.center().x() - (first + widths.sum()) / 2
    for index, row in enumerate(rows):
        box = QRectF(left, area.top() + index * height, first, height - 1)
        if row.origins:
            painter.fillRect(box, origin_color(row.origins[0]))
            write(painter, box, row.label, _ink(row.origins[0]))
        for cell, width in zip(row.cells, widths, strict=True):
            box = QRectF(box.right(), box.top(), width, box.height())
            write(painter, box, cell, theme.colors.text if index else theme.colors.muted, _RIGHT)


def _draw_strips(
    strips: list[Strip], cuts: tuple[int, ...], painter: QPainter, area: QRectF
) -> None:
    """A strip whose cells would be too narrow for their text takes several lines."""
    colors, metrics = theme.colors, painter.fontMetrics()
    line, count = metrics.height(), max(len(each.cells) for each in strips)
    widest = max(metrics.horizontalAdvance(cell) for each in strips for cell in each.cells) + 5
    room = area.height() / len(strips) - line - 5
    lines = max(1, min(-(-count // max(1, int(area.width() / widest))), int(room / line)))
    across, height = -(-count // lines), min(room / lines, 2.2 * line)
    width = min(area.width() / across, 5.5 * line)
    for row, strip in enumerate(strips):
        top = area.top() + row * (lines * height + line + 5)
        write(
            painter, QRectF(area.left(), top, area.width(), line), strip.label, colors.muted, _LEFT
        )
        boxes = [
            QRectF(
                area.left() + slot % across * width,
                top + line + slot // across * height,
                width - 1,
                height - 1,
            )
            for slot in range(len(strip.cells))
        ]
        for box, cell, origin in zip(boxes, strip.cells, strip.origins, strict=True):
            painter.fillRect(box, origin_color(origin))
            write(painter, box, cell if width >= widest - 4 else "", _ink(origin))
        painter.setPen(pen(colors.text, 2.5))
        for cut in (cut for cut in cuts if cut <= len(boxes)):
            box = boxes[min(cut, len(boxes) - 1)]
            x = (box.left() if cut < len(boxes) else box.right() + 1) - 0.5
            painter.drawLine(QPointF(x, box.top() - 1), QPointF(x, box.bottom() + 1))


def _draw_trees(trees: list[Strip], painter: QPainter, area: QRectF) -> None:
    line, height = painter.fontMetrics().height(), area.height() / len(trees)
    for row, tree in enumerate(trees):
        box = QRectF(area.left(), area.top() + row * height, area.width(), height)
        write(painter, box.adjusted(0, 0, 0, line - height), tree.label, theme.colors.muted, _LEFT)
        nodes = [
            Node(text, arity, origin_color(origin), QColor(_ink(origin)))
            for text, arity, origin in zip(tree.cells, tree.arities, tree.origins, strict=True)
        ]
        draw_tree(nodes, painter, box)
