"""Draws coastlines and borders behind stops on the globe."""

import functools

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.globe import Projection
from tsp_studio.shell import resources
from tsp_studio.shell.plots.plot import Pixels, pen, polygon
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


def draw_world(painter: QPainter, pixels: Pixels, projection: Projection) -> None:
    colors, (rings, extremes) = theme.colors, _flat_world(projection)
    painter.fillRect(pixels.rect, QColor(colors.sea))
    corners = pixels.of(extremes)
    low, high = corners.min(axis=1), corners.max(axis=1)
    shown = ((high > 0) & (low < pixels.size)).all(axis=1) & ((high - low).max(axis=1) > 1.5)
    if not projection.azimuthal:
        painter.setClipRect(pixels.transform.mapRect(QRectF(-180, -90, 360, 180)))
    painter.setBrush(QColor(colors.land))
    painter.setPen(pen(colors.coast))
    for index in np.flatnonzero(shown):
        ring = rings[index]  # of which about one point for each pixel is enough
        stride = 1 + int(len(ring) / (2 * (high[index] - low[index]).sum() + 8))
        painter.drawPolygon(polygon(pixels.of(ring[::stride])))


@functools.lru_cache(4)
def _flat_world(projection: Projection) -> tuple[list[Array], Array]:
    rings = flat_rings(projection)
    return rings, np.array([(ring.min(axis=0), ring.max(axis=0)) for ring in rings])
