"""Computes great circles and map projections. Points are longitude and latitude in degrees."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule, embed

_REGION_RADIUS = np.radians(55)
_AZIMUTHAL_HORIZON = np.radians(110)


def wrap_longitude(degrees: Array) -> Array:
    return np.where(np.abs(degrees) > 180, (degrees + 180) % 360 - 180, degrees)


def checked_degrees(points: Array, place: Callable[[int], str]) -> Array:
    """Refuse points that are off the globe, and return them with longitudes within ±180°.

    Longitudes from 0° to 360° are accepted, because they are in use too.
    """
    lon, lat = points.T
    for index in np.flatnonzero((np.abs(lat) > 90) | (np.abs(lon) > 360)).tolist():
        hint = " Are the two swapped?" if abs(lon[index]) <= 90 and abs(lat[index]) <= 180 else ""
        raise InputError(
            f"{place(index)}: latitude {lat[index]:.10g}, longitude {lon[index]:.10g} is not on"
            f" the globe.{hint}"
        )
    return np.column_stack([wrap_longitude(lon), lat])


def _degrees_of(vectors: Array) -> Array:
    x, y, z = vectors.T
    return np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


def great_circles(points: Array, step: float = 1.0) -> Array:
    """Return the great-circle line through `points`, in pieces of at most `step` degrees."""
    vectors = embed(Rule.SPHERE, points)
    origins, ends = vectors[:-1], vectors[1:]
    cosines = np.einsum("ij,ij->i", origins, ends)
    long = cosines < np.cos(np.radians(step))
    if not long.any():
        return points
    angles = np.arccos(np.clip(cosines, -1, 1))
    pieces = np.where(long, np.ceil(np.degrees(angles) / step), 1).astype(int)
    first_piece = np.cumsum(pieces) - pieces
    leg = np.repeat(np.arange(len(origins)), pieces)
    turn = ((np.arange(len(leg)) - first_piece[leg]) * (angles / pieces)[leg])[:, np.newaxis]
    headings = ends - cosines[:, np.newaxis] * origins
    antipodal = np.linalg.norm(headings, axis=1) < 1e-9  # any way round is as short
    headings[antipodal] = np.cross(origins[antipodal], [0.1, 0.2, 0.97])
    headings /= np.maximum(np.linalg.norm(headings, axis=1, keepdims=True), 1e-300)
    line = _degrees_of(np.cos(turn) * origins[leg] + np.sin(turn) * headings[leg])
    line[first_piece] = points[:-1]
    return np.vstack([line, points[-1:]])


def cut_at_antimeridian(line: Array) -> list[Array]:
    """Split a line into pieces wherever it crosses the longitude ±180°."""
    pieces, head, begin = [], np.empty((0, 2)), 0
    for last in np.flatnonzero(np.abs(np.diff(line[:, 0])) > 180).tolist():
        (lon, lat), (next_lon, next_lat) = line[last], line[last + 1]
        edge = np.copysign(180.0, lon)
        width = next_lon + 2 * edge - lon
        crossing = lat + (next_lat - lat) * ((edge - lon) / width if width else 0.0)
        pieces.append(np.vstack([head, line[begin : last + 1], [edge, crossing]]))
        head, begin = np.array([[-edge, crossing]]), last + 1
    return [*pieces, np.vstack([head, line[begin:]])]


@dataclass(frozen=True)
class Projection:
    """Projects the globe onto a plane whose unit is a degree of arc.

    A region gets an azimuthal equidistant projection about its centre, which keeps its shape
    anywhere, the poles included. The whole world gets an equirectangular one.
    """

    lon: float = 0.0
    lat: float = 0.0
    azimuthal: bool = False

    @staticmethod
    def fitting(points: Array) -> "Projection":
        if len(points) == 0:
            return Projection()
        vectors = embed(Rule.SPHERE, points)
        middle = vectors.mean(axis=0)
        length = np.linalg.norm(middle)
        if length > 0.1 and (vectors @ middle).min() >= length * np.cos(_REGION_RADIUS):
            lon, lat = _degrees_of(middle[np.newaxis])[0]
            return Projection(float(lon), float(lat), azimuthal=True)
        longitudes = np.sort(points[:, 0])
        gaps = np.diff(longitudes, append=longitudes[0] + 360)
        if gaps[-1] >= gaps.max() / 2:
            return Projection()
        seam = longitudes[gaps.argmax()] + gaps.max() / 2  # through the emptiest ocean
        return Projection(float(wrap_longitude(seam + 180)))

    @property
    def _axes(self) -> Array:
        """Return the unit vectors that point east, north and up at the centre."""
        corners = [[self.lon + 90, 0], [self.lon, self.lat + 90], [self.lon, self.lat]]
        return embed(Rule.SPHERE, np.array(corners, float))

    def flatten(self, points: Array) -> Array:
        if not self.azimuthal:
            return np.column_stack([wrap_longitude(points[:, 0] - self.lon), points[:, 1]])
        local = embed(Rule.SPHERE, points) @ self._axes.T
        sines = np.maximum(np.hypot(local[:, 0], local[:, 1]), 1e-300)
        return local[:, :2] * (np.degrees(np.arctan2(sines, local[:, 2])) / sines)[:, np.newaxis]

    def unflatten(self, flat: Array) -> Array:
        if not self.azimuthal:
            return np.column_stack(
                [wrap_longitude(flat[:, 0] + self.lon), flat[:, 1].clip(-90, 90)]
            )
        angles = np.radians(np.hypot(flat[:, 0], flat[:, 1]))[:, np.newaxis]
        local = np.hstack([np.radians(flat) * np.sinc(angles / np.pi), np.cos(angles)])
        return _degrees_of(local @ self._axes)

    def trace(self, line: Array) -> Array:
        """Project a line of short pieces, with a row of NaN wherever it leaves the picture."""
        flat = self.flatten(line)
        if self.azimuthal:
            flat[np.hypot(flat[:, 0], flat[:, 1]) > np.degrees(_AZIMUTHAL_HORIZON)] = np.nan
            return flat
        gap = np.full((1, 2), np.nan)
        return np.vstack([part for piece in cut_at_antimeridian(flat) for part in (gap, piece)][1:])
