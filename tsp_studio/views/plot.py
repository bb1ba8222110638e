"""What all pictures share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from tsp_core.compiled import Array
from tsp_studio.theme import theme
from tsp_studio.widgets import icon_button


class Plot(pg.PlotWidget):
    """A plot without pyqtgraph's own menus, in the theme's colours."""

    def __init__(self, name: str, view: pg.ViewBox | None = None) -> None:
        self.view = view or pg.ViewBox(enableMenu=False)
        super().__init__(viewBox=self.view, enableMenu=False)
        self.setAccessibleName(name)
        self.hideButtons()
        self.view.disableAutoRange()
        self.setMinimumSize(120, 80)
        self.setAcceptDrops(False)  # the window takes dropped files
        theme.changed.connect(self.restyle)

    def add_corner_button(self, symbol: str, tip: str, slot: Callable[[], object]) -> None:
        corner = icon_button(symbol, tip, slot)
        corner.setParent(self)
        corner.setGeometry(6, 6, 28, 28)

    def restyle(self) -> None:
        colors = theme.colors
        self.setBackground(colors.canvas)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colors.border)
            axis.setTextPen(colors.muted)
            axis.setStyle(maxTickLevel=1, maxTextLevel=0)
        self.viewport().update()


class Layer(pg.GraphicsObject):
    """Lets a function paint over a view, in pixels. It gets the painter and a `Pixels`."""

    def __init__(
        self, view: pg.ViewBox, draw: Callable[[QPainter, "Pixels"], None], z: int = 0
    ) -> None:
        super().__init__()
        self._view, self._draw = view, draw
        self.setParentItem(view)
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        view.sigTransformChanged.connect(self.redraw)

    def redraw(self) -> None:
        self.prepareGeometryChange()
        self.update()

    def keep_picture(self) -> None:
        """For a layer that changes less often than those around it."""
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)

    def boundingRect(self) -> QRectF:
        return self._view.rect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw(painter, Pixels(self._view))


class Pixels:
    """Converts between a view's coordinates and its pixels."""

    def __init__(self, view: pg.ViewBox) -> None:
        self.transform: QTransform = view.childTransform()
        self.rect: QRectF = view.rect()
        self.scale = np.array([self.transform.m11(), self.transform.m22()])
        self.shift = np.array([self.transform.dx(), self.transform.dy()])

    def of(self, points: Array) -> Array:
        result = np.empty(points.shape)
        for axis in range(2):  # numpy is slow to broadcast over pairs
            result[..., axis] = points[..., axis] * self.scale[axis] + self.shift[axis]
        return result

    def inside(self, pixels: Array, margin: float = 10) -> Array:
        x, y = pixels[:, 0], pixels[:, 1]
        width, height = self.rect.width(), self.rect.height()
        return (x > -margin) & (x < width + margin) & (y > -margin) & (y < height + margin)


def pen(color: Any, width: float = 1, dashed: bool = False) -> QPen:
    made = pg.mkPen(color, width=width, style=Qt.PenStyle.DashLine if dashed else None)
    made.setCapStyle(Qt.PenCapStyle.FlatCap if dashed else Qt.PenCapStyle.RoundCap)
    made.setCosmetic(width <= 1)  # thin cosmetic lines take Qt's fast path
    return made


def polygon(points: Array) -> QPolygonF:
    made = pg.functions.create_qpolygonf(len(points))
    if len(points):
        pg.functions.ndarray_from_qpolygonf(made)[:] = points
    return made


def draw_segments(painter: QPainter, pixels: Pixels, starts: Array, ends: Array) -> None:
    """Draw lines between pixels. One by one, wide lines are far quicker than as a path."""
    visible = np.ones(len(starts), bool)  # NaN fails these tests too
    for axis, size in enumerate((pixels.rect.width(), pixels.rect.height())):
        visible &= np.maximum(starts[:, axis], ends[:, axis]) > -5
        visible &= np.minimum(starts[:, axis], ends[:, axis]) < size + 5
    lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)
    lines.resize(int(visible.sum()))
    if len(lines):
        lines.ndarray()[:, :2], lines.ndarray()[:, 2:] = (
            starts.compress(visible, 0),
            ends.compress(visible, 0),
        )
        painter.drawLines(*lines.drawargs())


def draw_line(painter: QPainter, pixels: Pixels, points: Array) -> None:
    """Draw through points in view coordinates. A row of NaN lifts the pen."""
    line = pixels.of(points)
    draw_segments(painter, pixels, line[:-1], line[1:])


def draw_dots(painter: QPainter, pixels: Pixels, points: Array, color: Any, size: float) -> None:
    dots = pixels.of(points)
    painter.setPen(pen(color, size))
    painter.drawPoints(polygon(dots.compress(pixels.inside(dots), 0)))


def picture_of(widget: QWidget, scale: int = 2) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    QWidget.render(widget, image)
    return image


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
