"""Draws coastlines and borders behind stops on the globe."""

import functools

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QRectF, QTimer
from PySide6.QtGui import QColor, QImage, QPainter

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import Projection
from tsp_studio.shell import resources
from tsp_studio.shell.plots.plot import Layer, Pixels, pen, polygon
from tsp_studio.shell.theme import theme

_FARTHEST_DEGREES = 150  # near the antipode, an azimuthal picture turns countries inside out


@functools.cache
def country_rings() -> tuple[Array, Array]:
    """Return all points as longitude and latitude, and the index at which each ring begins."""
    with np.load(resources.FOLDER / "maps" / "countries.npz") as data:
        points = np.cumsum(data["steps"], axis=1, dtype=np.int16).T / 100
        return points, np.cumsum(data["sizes"]) - data["sizes"]


def flat_rings(projection: Projection) -> list[Array]:
    points, starts = country_rings()
    flat = projection.flatten(points)
    rings = np.split(flat, starts[1:])
    if projection.azimuthal:
        reach = np.maximum.reduceat(np.hypot(flat[:, 0], flat[:, 1]), starts)
        return [ring for ring, far in zip(rings, reach, strict=True) if far < _FARTHEST_DEGREES]
    widths = np.maximum.reduceat(flat[:, 0], starts) - np.minimum.reduceat(flat[:, 0], starts)
    for index in np.flatnonzero(widths > 300):  # cut by the picture's edge: draw it on both sides
        ring = rings[index]
        ring[:, 0] = np.unwrap(ring[:, 0], period=360)
        if abs(ring[-1, 0] - ring[0, 0]) > 300:  # Antarctica
            rings[index] = ring = np.vstack([ring, [ring[-1, 0], -90], [ring[0, 0], -90]])
        shift = np.array([360, 0])
        rings += [ring + shift, ring - shift]
    return rings


class WorldMap(QObject):
    """Drawing the land takes several frames' time, so a moving view stretches the last picture."""

    def __init__(self, view: pg.ViewBox, parent: QObject) -> None:
        super().__init__(parent)
        self._view = view
        self._projection: Projection | None = None
        self._rings: list[Array] = []
        self._corners = np.empty((0, 2, 2))
        self._picture: tuple[QImage, Pixels] | None = None
        self._layer = Layer(view, self._draw, z=-10)
        self._rest = QTimer(self, singleShot=True, interval=90)
        self._rest.timeout.connect(self._forget_picture)
        view.sigTransformChanged.connect(self._wait_for_rest)
        theme.changed.connect(self._forget_picture)

    def set_projection(self, projection: Projection | None) -> None:
        if projection != self._projection:
            self._projection = projection
            self._rings = [] if projection is None else flat_rings(projection)
            self._corners = np.array([(ring.min(axis=0), ring.max(axis=0)) for ring in self._rings])
            self._forget_picture()

    def _wait_for_rest(self) -> None:
        if self._projection is not None:
            self._rest.start()

    def _forget_picture(self) -> None:
        self._picture = None
        self._layer.update()

    def _draw(self, painter: QPainter, pixels: Pixels) -> None:
        if self._projection is None:
            return
        ratio = painter.device().devicePixelRatioF()
        if self._picture is None or self._picture[0].devicePixelRatio() < ratio:
            self._picture = self._render(pixels, ratio), pixels
        image, then = self._picture
        painter.fillRect(pixels.rect, QColor(theme.colors.sea))
        painter.setTransform(then.transform.inverted()[0] * pixels.transform, combine=True)
        painter.drawImage(0, 0, image)

    def _render(self, pixels: Pixels, ratio: float) -> QImage:
        colors = theme.colors
        image = QImage((pixels.rect.size() * ratio).toSize(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(QColor(colors.sea))
        corners = pixels.of(self._corners)
        low, high = corners.min(axis=1), corners.max(axis=1)
        size = [pixels.rect.width(), pixels.rect.height()]
        shown = ((high > 0) & (low < size)).all(axis=1) & ((high - low).max(axis=1) > 1.5)
        with QPainter(image) as painter:
            if self._projection is not None and not self._projection.azimuthal:
                painter.setClipRect(pixels.transform.mapRect(QRectF(-180, -90, 360, 180)))
            painter.setBrush(QColor(colors.land))
            painter.setPen(pen(colors.coast))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in np.flatnonzero(shown):
                ring = self._rings[index]  # of which about one point for each pixel is enough
                stride = 1 + int(len(ring) / (2 * (high[index] - low[index]).sum() + 8))
                painter.drawPolygon(polygon(pixels.of(ring[::stride])))
        return image
