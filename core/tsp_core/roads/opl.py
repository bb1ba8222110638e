"""Parses OPL, osmium's text format with one object on each line, many objects at a time."""

import re
from dataclasses import dataclass

import numpy as np

from tsp_core.jit.decorators import Array

_ESCAPE = re.compile(r"%([0-9a-f]{1,6})%")
_SEPARATORS = bytes.maketrans(b"nxy,", b"    ")
_NOWHERE = 999


def unescaped(text: str) -> str:
    text = text.replace("%20%", " ") if text.count("%") == 2 * text.count("%20%") else text
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "%" in text else text


def tags_of(text: str) -> dict[str, str]:
    """Turn "highway=service,name=A%20%B" into a dictionary."""
    pairs = (pair.partition("=") for pair in text.split(",") if pair)
    return {key: unescaped(value) if "%" in value else value for key, _, value in pairs}


def runs(starts: Array, sizes: Array) -> Array:
    """Return the indices of several runs, one run after the other."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


@dataclass(frozen=True)
class Ways:
    """Holds ways end to end. Way w has the entries from `starts[w]` up to `starts[w + 1]`."""

    ids: Array
    tags: list[str]
    starts: Array
    nodes: Array
    points: Array  # longitude and latitude

    def boxes(self) -> Array:
        return boxes_of(self.points, self.starts)

    def only(self, kept: Array) -> "Ways":
        sizes = np.diff(self.starts)[kept]
        entries = runs(self.starts[kept], sizes)
        tags = [self.tags[way] for way in kept.tolist()]
        return Ways(
            self.ids[kept], tags, starts_of(sizes), self.nodes[entries], self.points[entries]
        )

    @staticmethod
    def joined(parts: list["Ways"]) -> "Ways":
        parts = parts or [ways_in([])]
        return Ways(
            np.concatenate([part.ids for part in parts]),
            [text for part in parts for text in part.tags],
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.nodes for part in parts]),
            np.concatenate([part.points for part in parts]),
        )


def starts_of(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def boxes_of(points: Array, starts: Array) -> Array:
    """Return the west, south, east and north of each run of points. No run may be empty."""
    if len(starts) < 2:
        return np.empty((0, 4))
    return np.hstack([side.reduceat(points, starts[:-1]) for side in (np.minimum, np.maximum)])


def ways_in(lines: list[str]) -> Ways:
    """Read the ways. One that leaves the extract is cut there, and may become several."""
    fields = [line.split(" ") for line in lines if line[0] == "w"]
    text = " ".join(each[2][1:] for each in fields).replace("xy", f"x{_NOWHERE}y{_NOWHERE}")
    sizes = np.array([each[2].count("n") for each in fields], np.int64)
    numbers = np.fromstring(text.encode().translate(_SEPARATORS), sep=" ")[: 3 * sizes.sum()]
    entries, way = numbers.reshape(-1, 3), np.repeat(np.arange(len(fields)), sizes)
    is_placed = entries[:, 1] != _NOWHERE
    piece = np.cumsum((np.diff(way, prepend=-1) != 0) | ~is_placed)[is_placed]
    entries, way = entries[is_placed], way[is_placed]
    starts = np.flatnonzero(np.diff(piece, prepend=-1))
    owners = way[starts].tolist()
    return Ways(
        np.array([int(fields[each][0][1:]) for each in owners], np.int64),
        [fields[each][1][1:] for each in owners],
        np.append(starts, len(entries)),
        entries[:, 0].astype(np.int64),
        entries[:, 1:].copy(),
    )


def nodes_in(lines: list[str]) -> list[tuple[int, str, float, float]]:
    """Return the id, tags, longitude and latitude of each node that has a place."""
    fields = (line.split(" ") for line in lines if line[0] == "n")
    return [
        (int(name[1:]), tags[1:], float(x[1:]), float(y[1:]))
        for name, tags, x, y in fields
        if x[1:]
    ]


def relation_of(line: str) -> tuple[dict[str, str], list[tuple[str, int, str]]]:
    """Return a relation's tags, and the type ("n", "w" or "r"), id and role of each member."""
    _, tags, listed = line.split(" ")
    members = (each.partition("@") for each in listed[1:].split(",") if each)
    return tags_of(tags[1:]), [(name[0], int(name[1:]), role) for name, _, role in members]
