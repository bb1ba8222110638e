"""Provides the plots and drawing functions that all pictures share."""

import copy
import html
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QApplication, QWidget

from tsp_core.jit.decorators import Array
from tsp_studio.shell.theme import theme
from tsp_studio.shell.widgets import icon_button, is_screen_only, screen_only

_FARTHEST_PIXEL = 8000  # zoomed in further, most of a line is better left out


class Plot(pg.PlotWidget):
    """This plot has the theme's colours, and none of pyqtgraph's own menus."""

    def __init__(self, name: str, view: pg.ViewBox | None = None) -> None:
        self.view = view or pg.ViewBox(enableMenu=False)
        super().__init__(viewBox=self.view, enableMenu=False)
        self.setAccessibleName(name)
        self.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view.disableAutoRange()
        self.setMinimumSize(120, 80)
        self.setAcceptDrops(False)  # the window takes dropped files
        theme.changed.connect(self.restyle)

    def add_corner_button(self, symbol: str, tip: str, slot: Callable[[], object]) -> None:
        corner = icon_button(symbol, tip, slot)
        corner.setParent(self)
        screen_only(corner)
        corner.setGeometry(6, 6, 28, 28)

    def set_exporting(self, is_exporting: bool) -> None:
        """Leave out, or show again, the marks that belong on the screen alone."""

    def restyle(self) -> None:
        colors = theme.colors
        self.setBackground(colors.canvas)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colors.border)
            axis.setTextPen(colors.muted)
            axis.setStyle(maxTickLevel=1, maxTextLevel=0)
        self.viewport().update()


def _tick_text(number: float, digits: int) -> str:
    rounded = float(f"{number:.{digits}g}") + 0.0
    return (
        f"{rounded:,.17g}"
        if 1000 <= abs(number) < 1e10 and rounded % 1 == 0
        else f"{rounded:,.{digits}g}"
    )


class NumberAxis(pg.AxisItem):
    """This axis writes ticks such as 25,000, which readers know better than 2.5e4."""

    def tickStrings(self, values: list[float], scale: float, spacing: float | None) -> list[str]:
        numbers = [10.0**value for value in values] if self.logMode else values
        for digits in range(4 if self.logMode else 10, 18):  # until no two are written alike
            texts = [_tick_text(number, digits) for number in numbers]
            if len(set(texts)) == len(texts):
                break
        return texts

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[Any, list[float]]]:
        if not self.logMode:
            return super().tickValues(low, high, size)
        if high - low < 0.7:
            levels = super().tickSpacing(10**low, 10**high, size)
            step = levels[0][0]
            return [
                (
                    None,
                    np.log10(np.arange(math.ceil(10**low / step), 10**high / step) * step).tolist(),
                )
            ]
        stride = max(1, math.ceil((high - low) / (size / 28)))
        decades = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
        factors = (1, 2, 5) if size / (high - low) > 70 else (1,)
        ticks = [decade + math.log10(factor) for decade in decades for factor in factors]
        return [(None, [tick for tick in ticks if low <= tick <= high])]


class AxesPlot(Plot):
    widest_tick = "88,888,888"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setAxisItems({side: NumberAxis(side) for side in ("left", "bottom")})
        self.getPlotItem().layout.setContentsMargins(3, 6, 14, 2)

    def restyle(self) -> None:
        super().restyle()
        metrics = QFontMetrics(QApplication.font())
        self.getAxis("left").setWidth(metrics.horizontalAdvance(self.widest_tick) + 6)

    def name_axes(self, across: str, up: str) -> None:
        for side, name in (("bottom", across), ("left", up)):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(html.escape(name[:60]))
            self.showAxis(side, bool(across))

    @staticmethod
    def range_of(values: Array, without_outliers: bool = False) -> tuple[float, float]:
        values = values[np.isfinite(values)].clip(-1e150, 1e150)
        low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
        if without_outliers and len(values):  # such as the poles of 1/x
            inner_low, inner_high = np.quantile(values, [0.05, 0.95])
            reach = 3 * (inner_high - inner_low) or np.inf
            low, high = max(low, inner_low - reach), min(high, inner_high + reach)
        margin = max((high - low) * 0.07, abs(high) * 1e-10) if high > low else abs(high) * 0.05
        return low - max(margin, 1e-100) if margin else -1.0, high + max(
            margin, 1e-100
        ) if margin else 1.0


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
        # Not sigTransformChanged: that comes while painting, and would ask for a second picture.
        view.sigRangeChanged.connect(self.redraw)
        view.sigResized.connect(self.redraw)

    def redraw(self) -> None:
        self.prepareGeometryChange()
        self.update()

    def keep_picture(self) -> None:
        """Cache the layer's picture, because it changes less often than those around it."""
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

    def padded(self, margin: float) -> "Pixels":
        """Return the conversion for a picture that is larger by a margin on every side."""
        wider = copy.copy(self)
        wider.transform = self.transform * QTransform.fromTranslate(margin, margin)
        wider.rect, wider.shift = (
            self.rect.adjusted(0, 0, 2 * margin, 2 * margin),
            self.shift + margin,
        )
        return wider

    @property
    def size(self) -> Array:
        return np.array([self.rect.width(), self.rect.height()])

    def points_at(self, pixels: Array) -> Array:
        return (pixels - self.shift) / self.scale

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
    made.setCosmetic(bool(width <= 1))  # thin cosmetic lines take Qt's fast path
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
    if painter.pen().isCosmetic() and np.abs(line).max(initial=0) < _FARTHEST_PIXEL:
        painter.drawPolyline(polygon(line))  # twice as quick, if it is thin and has no gap
    else:
        draw_segments(painter, pixels, line[:-1], line[1:])


def draw_dots(painter: QPainter, pixels: Pixels, points: Array, color: Any, size: float) -> None:
    dots = pixels.of(points)
    painter.setPen(pen(color, size))
    painter.drawPoints(polygon(dots.compress(pixels.inside(dots), 0)))


def draw_members(painter: QPainter, pixels: Pixels, points: Array) -> None:
    size = 7 if len(points) <= 300 else 3
    draw_dots(painter, pixels, points[:2000], theme.colors.canvas, size + 2)
    draw_dots(painter, pixels, points[:2000], theme.colors.orange, size)


def draw_best(painter: QPainter, pixels: Pixels, points: Array) -> None:
    colors = theme.colors
    for color, size in (
        (colors.canvas, 17),
        (colors.text, 14),
        (colors.canvas, 9),
        (colors.red, 6),
    ):
        draw_dots(painter, pixels, points, color, size)


def picture_of(widget: QWidget, scale: int = 2) -> QImage:
    """Render a widget without its controls and without marks such as the selection."""
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    controls = [
        each for each in widget.findChildren(QWidget) if is_screen_only(each) and each.isVisible()
    ]
    plots = [each for each in (widget, *widget.findChildren(Plot)) if isinstance(each, Plot)]
    try:
        for control in controls:
            control.hide()
        for plot in plots:
            plot.set_exporting(True)
        QWidget.render(widget, image)
    finally:
        for control in controls:
            control.show()
        for plot in plots:
            plot.set_exporting(False)
    return image


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
