"""Reads the streets and the water of an area from an extract."""

import re
from dataclasses import dataclass

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.roads.areas import Box, overlaps
from tsp_core.roads.cache import cached
from tsp_core.roads.extract import Extract, Progress
from tsp_core.roads.opl import Ways, boxes_of, nodes_in, relation_of, starts_of, unescaped, ways_in

MAX_POINTS = 30_000_000
_USED_TAGS = re.compile(
    r",((?:highway|oneway|junction|access|vehicle|motor|bicycle|foot|cycleway|surface"
    r"|tracktype|smoothness|service|area|route|duration|impassable|waterway|natural|tunnel|max)[^,]*)"
)
_NAME = re.compile(r"(?:^|,)name=([^,]*)")
_LAKE = re.compile(r"natural=water\b|waterway=riverbank")


@dataclass(frozen=True, eq=False)
class StreetMap:
    """Holds ways as `Ways` does, and whatever else bears on routing or drawing."""

    ids: Array
    starts: Array
    nodes: Array
    points: Array
    tag_sets: list[str]  # each distinct set of the tags that matter, as OPL
    tag_set: Array  # of each way
    names: list[str]
    obstacles: Array  # the ids of barriers and traffic lights
    obstacle_tags: list[str]
    restrictions: list[str]  # as OPL
    ring_starts: Array  # of the shores of lakes and wide rivers
    ring_points: Array
    ring_lakes: Array  # a ring inside another of the same lake is an island
    coverage: Array  # the box of all streets in the extract, also of those that were not read


def read_map(extract: Extract, area: Box, progress: Progress) -> StreetMap:
    return cached(StreetMap, extract, area, lambda: _read(extract, area, progress))


def _read(extract: Extract, area: Box, progress: Progress) -> StreetMap:
    parts, shore_parts, corners = list[Ways](), list[Ways](), list[Array]()
    obstacles, restrictions, lakes = dict[int, str](), list[str](), dict[str, list[int]]()
    shore_ids, size = np.empty(0, np.int64), 0
    for lines in extract.lines("streets", progress):
        for line in (line for line in lines if line[0] == "r"):
            if "type=restriction" in line:
                restrictions.append(line)
            elif _LAKE.search(line):
                lakes[line.partition(" ")[0]] = [m[1] for m in relation_of(line)[1] if m[0] == "w"]
                shore_ids = shore_ids[:0]
        if not len(shore_ids):
            shore_ids = np.array([way for ways in lakes.values() for way in ways], np.int64)
        obstacles.update(
            (node, tags)
            for node, tags, x, y in nodes_in(lines)
            if ("barrier=" in tags or "=traffic_signals" in tags)
            and area[0] <= x <= area[2]
            and area[1] <= y <= area[3]
        )
        ways = ways_in(lines)
        boxes, is_line = ways.boxes(), np.diff(ways.starts) > 1
        of_streets = boxes[np.array(["highway=" in tags for tags in ways.tags], bool) & is_line]
        corners += [of_streets.min(0)[:2], of_streets.max(0)[2:]] if len(of_streets) else []
        parts.append(ways.only(np.flatnonzero(overlaps(boxes, area) & is_line)))
        shore_parts.append(ways.only(np.flatnonzero(np.isin(ways.ids, shore_ids))))
        if (size := size + len(parts[-1].nodes)) > MAX_POINTS:
            raise InputError(
                f"The streets around the stops have more than {MAX_POINTS:,} points, which is the"
                " limit. Plan a smaller area."
            )
    if not corners:
        raise InputError(f"{extract.path.name} holds no streets.")
    ways = Ways.joined(parts)
    distinct: dict[str, int] = {}
    used = (",".join(_USED_TAGS.findall("," + tags)) for tags in ways.tags)
    tag_set = np.array([distinct.setdefault(tags, len(distinct)) for tags in used], np.int32)
    return StreetMap(
        ways.ids,
        ways.starts,
        ways.nodes,
        ways.points,
        list(distinct),
        tag_set,
        [unescaped(name[1]) if (name := _NAME.search(tags)) else "" for tags in ways.tags],
        np.array(list(obstacles), np.int64),
        list(obstacles.values()),
        restrictions,
        *_shores(ways, Ways.joined(shore_parts), list(lakes.values()), area),
        np.concatenate([np.min(corners, axis=0), np.max(corners, axis=0)]),
    )


def _shores(
    ways: Ways, members: Ways, lakes: list[list[int]], area: Box
) -> tuple[Array, Array, Array]:
    """Return the closed shores in an area: where each starts, their points, and their lakes."""
    pieces: dict[int, list[Array]] = {}
    for way, points in zip(
        members.ids.tolist(), np.split(members.points, members.starts[1:-1]), strict=False
    ):
        pieces.setdefault(way, []).append(points)
    groups = [[piece for way in lake for piece in pieces.get(way, [])] for lake in lakes]
    groups += [
        [ways.points[ways.starts[way] : ways.starts[way + 1]]]
        for way, tags in enumerate(ways.tags)
        if "water" in tags and _LAKE.search(tags)
    ]
    rings = [
        (lake, ring)
        for lake, group in enumerate(groups)
        for ring in _closed_rings(group)
        if overlaps(boxes_of(ring, np.array([0, len(ring)])), area)[0]
    ]
    return (
        starts_of(np.array([len(ring) for _, ring in rings], int)),
        np.concatenate([np.empty((0, 2)), *(ring for _, ring in rings)]),
        np.array([lake for lake, _ in rings], int),
    )


def _closed_rings(pieces: list[Array]) -> list[Array]:
    """Join lines end to end, and return those that close. The others were cut by the extract."""
    rings, by_end = [], dict[bytes, Array]()
    for line in pieces:
        for _ in range(2):
            if (other := by_end.pop(line[-1].tobytes(), None)) is not None:
                by_end.pop(other[-1].tobytes(), None)
                line = np.concatenate([line, other[1:]])
            line = line[::-1]
        if (line[0] != line[-1]).any():
            by_end[line[0].tobytes()], by_end[line[-1].tobytes()] = line, line[::-1]
        elif len(line) > 3:
            rings.append(line)
    return rings
