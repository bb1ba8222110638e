"""Lays out and draws syntax trees, which are given in postfix order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tsp_studio.shell.plots.plot import pen
from tsp_studio.shell.theme import theme

SYMBOLS = {"*": "×", "/": "÷", "-": "−", "neg": "−", "square": "□²", "sqrt": "√"}


class Node(NamedTuple):
    text: str
    arity: int
    fill: QColor
    ink: QColor


def draw_tree(nodes: Sequence[Node], painter: QPainter, area: QRectF) -> None:
    """Leaves stand side by side, and each operation above the middle of its operands."""
    places, branches, stack, leaves = np.zeros((len(nodes), 2)), [], list[int](), 0
    for index, node in enumerate(nodes):
        operands = [stack.pop() for _ in range(node.arity)]
        places[index, 0] = places[operands, 0].mean() if operands else leaves
        leaves += not operands
        branches += [(index, operand) for operand in operands]
        stack.append(index)
    for parent, child in reversed(branches):
        places[child, 1] = places[parent, 1] + 1
    extent, line = places.max(axis=0, initial=0), painter.fontMetrics().height()
    pitch = np.minimum(
        [area.width(), area.height()] / (extent + np.array([1.4, 1.1])), [6 * line, 3 * line]
    )
    points = [QPointF(*each) + area.center() for each in (places - extent / 2) * pitch]
    painter.save()
    painter.setPen(pen(theme.colors.coast, 1.4))
    for parent, child in branches:
        painter.drawLine(points[parent], points[child])
    font = painter.font()
    font.setPixelSize(int(np.clip(min(pitch[1] * 0.7, pitch[0] * 0.5), 8, 0.8 * line)))
    painter.setFont(font)
    for node, point in zip(nodes, points, strict=True):
        text = SYMBOLS.get(node.text, node.text)[:10]
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, font.pixelSize() + 4)
        box.moveCenter(point)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(node.fill)
        painter.drawRoundedRect(box, 6, 6)
        painter.setPen(node.ink)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
