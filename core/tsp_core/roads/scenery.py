"""Picks what to draw of a street map in a view, for the window and the driver's sheet alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.roads.areas import METRES_PER_DEGREE, Box, metres_between, overlaps
from tsp_core.roads.opl import boxes_of, runs, tags_of
from tsp_core.roads.street_map import StreetMap

_MOST_POINTS = 60_000  # in a picture; the smaller classes give way
_MOST_NAMES = 400


class LineClass(NamedTuple):
    color: str  # "water", "path", "street", "main" or "motorway"
    values: str  # of the tag `highway`, `waterway` or `natural`
    metres: float  # its width
    pixels: float  # its least width
    shown_below: float  # metres for each pixel


# They are drawn in this order.
CLASSES = (
    LineClass("water", "stream", 2, 0.8, 12),
    LineClass("water", "river canal coastline", 14, 1.4, 400),
    LineClass("path", "track path footway cycleway steps bridleway", 1, 0.7, 5),
    LineClass("street", "service pedestrian", 3.5, 0.7, 12),
    LineClass("street", "residential unclassified living_street road", 7, 0.9, 70),
    LineClass("street", "tertiary", 9, 1.4, 150),
    LineClass("main", "secondary", 10, 1.8, 400),
    LineClass("main", "primary", 12, 2.2, 1500),
    LineClass("motorway", "trunk motorway", 14, 2.4, np.inf),
)
_CLASS_OF = {value: index for index, own in enumerate(CLASSES) for value in own.values.split()}
_FIRST_NAMED = 3


def _class_of(text: str) -> int:
    tags = tags_of(text)
    value = tags.get("highway") or tags.get("waterway") or tags.get("natural") or ""
    is_hidden = tags.get("area") == "yes" or ("highway" not in tags and "tunnel" in tags)
    return -1 if is_hidden else _CLASS_OF.get(value.removesuffix("_link"), -1)


class Scenery:
    def __init__(self, street_map: StreetMap) -> None:
        self._map, self._sizes = street_map, np.diff(street_map.starts)
        self._class = np.array(list(map(_class_of, street_map.tag_sets)), int)[street_map.tag_set]
        self._boxes = boxes_of(street_map.points, street_map.starts)
        self._ring_boxes = boxes_of(street_map.ring_points, street_map.ring_starts)

    @property
    def corners(self) -> Array:
        """Return the corners of a box around nearly all streets, as a few may lead far away."""
        points = self._map.points if len(self._map.points) else self._map.coverage.reshape(2, 2)
        return np.quantile(points[:: 1 + len(points) // 10_000], [0.01, 0.99], axis=0)

    def lakes(self, view: Box, metres_per_pixel: float) -> list[list[Array]]:
        """Return the rings of each lake in view, to be filled by the even-odd rule."""
        boxes, own = self._ring_boxes, self._map
        is_large = (boxes[:, 2:] - boxes[:, :2]).max(
            axis=1
        ) * METRES_PER_DEGREE > 3 * metres_per_pixel
        lakes: dict[int, list[Array]] = {}
        for ring in np.flatnonzero(overlaps(boxes, view) & is_large).tolist():
            points = own.ring_points[own.ring_starts[ring] : own.ring_starts[ring + 1]]
            shore = points[_is_visible_step(points, metres_per_pixel)]
            lakes.setdefault(own.ring_lakes[ring], []).append(shore)
        return list(lakes.values())

    def lines(self, view: Box, metres_per_pixel: float) -> list[tuple[str, float, Array]]:
        """Return the colour, the width in pixels and the points of each class of line in view.

        A row of NaN follows each line.
        """
        in_view, room = np.flatnonzero(overlaps(self._boxes, view)), _MOST_POINTS
        found: list[tuple[str, float, Array]] = []
        for index, own in reversed(list(enumerate(CLASSES))):
            ways = in_view[self._class[in_view] == index]
            sizes = self._sizes[ways]
            if metres_per_pixel > own.shown_below or not len(ways) or sizes.sum() > 20 * room:
                continue
            points = self._map.points[runs(self._map.starts[ways], sizes)]
            is_kept, ends = _is_visible_step(points, metres_per_pixel), np.cumsum(sizes)
            is_kept[ends - 1] = is_kept[ends - sizes] = True
            # A long way may have only a short part in view.
            segments = np.hstack(
                [np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])]
            )
            shown = int((is_kept[1:] & overlaps(segments, view)).sum())
            if shown <= room or not found:
                room -= shown
                line = np.insert(points[is_kept], np.cumsum(is_kept)[ends - 1], np.nan, axis=0)
                found.append(
                    (own.color, min(max(own.metres / metres_per_pixel, own.pixels), 22), line)
                )
        return found[::-1]

    def names(self, view: Box, metres_per_pixel: float) -> Iterator[tuple[str, Array]]:
        """Yield the names and points of streets in view, the larger and longer streets first."""
        least_class = _FIRST_NAMED + int(np.searchsorted([1.5, 4, 7], metres_per_pixel))
        if metres_per_pixel > 10:
            return
        ways = np.flatnonzero(overlaps(self._boxes, view) & (self._class >= least_class))
        ways = ways[np.array([bool(self._map.names[way]) for way in ways.tolist()], bool)]
        spans = metres_between(self._boxes[ways, :2], self._boxes[ways, 2:])
        for way in ways[np.argsort(-spans * self._class[ways])[:_MOST_NAMES]].tolist():
            first, end = self._map.starts[way : way + 2]
            yield self._map.names[way], self._map.points[first:end]


def _is_visible_step(points: Array, metres_per_pixel: float) -> Array:
    """Mark the points that lie in another pixel than the point before."""
    cells = np.floor(points * (METRES_PER_DEGREE / (2 * metres_per_pixel)))
    return np.append(True, (cells[1:] != cells[:-1]).any(axis=1))


class Caption(NamedTuple):
    text: str
    x: float
    y: float
    degrees: float


def street_captions(
    streets: Iterator[tuple[str, Array]], size: Array, letter: float
) -> list[Caption]:
    """Place names along their streets where they cover no other.

    The streets and the picture's `size` are in pixels, and `letter` is the width of a letter.
    """
    captions, taken = list[Caption](), np.full((1, 2), np.inf)
    for name, points in streets:
        along = np.append(0.0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
        width = letter * len(name)
        for share in (0.5, 0.25, 0.75) if along[-1] > 0.6 * width else ():
            at = share * along[-1] + np.linspace(-width / 2, width / 2, 7)
            under = np.column_stack([np.interp(at, along, points[:, axis]) for axis in (0, 1)])
            (x, y), chord = under[3], under[-1] - under[0]
            covered = under[3] + np.outer(
                np.linspace(-0.5, 0.5, 9), chord * width / (np.hypot(*chord) or 1)
            )
            is_straight = np.hypot(*((under[0] + under[-1]) / 2 - under[3])) < max(
                letter, (width - along[-1]) / 2
            )
            if (
                is_straight
                and ((covered > 4) & (covered < size - 4)).all()
                and np.abs(covered[:, np.newaxis] - taken).max(axis=2).min() > 2.2 * letter
                and all(
                    each.text != name or np.hypot(each.x - x, each.y - y) > 320 for each in captions
                )
            ):
                degrees = (np.degrees(np.arctan2(chord[1], chord[0])) + 90) % 180 - 90
                captions.append(Caption(name, x, y, degrees))
                taken = np.vstack([taken, covered])
                break
    return captions


def scale_bar(metres_per_pixel: float, unit: str, most_pixels: float = 110) -> tuple[float, str]:
    """Return the pixels and the text of a round distance."""
    room = metres_per_pixel * most_pixels
    large, small = ((1609.344, "mi"), (0.3048, "ft")) if unit == "mi" else ((1000, "km"), (1, "m"))
    metres, name = large if room >= large[0] else small
    power = 10 ** np.floor(np.log10(room / metres))
    amount = max(each * power for each in (1, 2, 5) if each * power <= room / metres * 1.000001)
    return amount * metres / metres_per_pixel, f"{amount:,g} {name}"
