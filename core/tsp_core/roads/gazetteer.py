"""Lists the addresses, the named streets and the towns of a whole extract."""

import re
from dataclasses import dataclass

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.roads.cache import cached
from tsp_core.roads.extract import Extract, Progress
from tsp_core.roads.opl import nodes_in, relation_of, tags_of, ways_in

# These are the columns of an entry. One for a street has no number, and one for a place has only
# its name as TOWN and its sort, such as "village", as NUMBER.
STREET, NUMBER, TOWN, DISTRICT, POSTCODE = range(5)
_OTHER_NAME = re.compile(r"(?:name|addr:street):[a-z]{2,3}|(?:alt|official|short|loc)_name")


@dataclass(frozen=True, eq=False)
class Gazetteer:
    texts: list[str]  # the first is ""
    entries: Array  # indices into `texts`
    points: Array
    aliases: Array  # pairs of texts: another name of a street or a place, and its usual one


def read_gazetteer(extract: Extract, progress: Progress) -> Gazetteer:
    return cached(Gazetteer, extract, None, lambda: _read(extract, progress))


def _read(extract: Extract, progress: Progress) -> Gazetteer:
    texts, aliases = {"": 0}, set[tuple[int, int]]()
    entries, points = [np.empty((0, 5), np.int32)], [np.empty((0, 2))]
    inherited: dict[tuple[str, int], dict[str, str]] = {}  # the tags that relations give members

    def index(text: str) -> int:
        return texts.setdefault(text, len(texts))

    def entry_of(tags: dict[str, str]) -> list[int] | None:
        name = tags.get("name", "")
        if "addr:housenumber" in tags:
            name = tags.get("addr:street") or tags.get("addr:place", "")
            town = tags.get("addr:city") or tags.get("addr:town") or tags.get("addr:village", "")
            district = tags.get("addr:suburb") or tags.get("addr:hamlet", "")
            own = name, tags["addr:housenumber"], town, district, tags.get("addr:postcode", "")
            others = [key for key in tags if key.startswith("addr:street:")]
        elif "highway" in tags or "place" in tags:
            own = (name, "", "", "", "") if "highway" in tags else ("", tags["place"], name, "", "")
            others = list(tags)
        else:
            return None
        if not name:
            return None
        for key in filter(_OTHER_NAME.fullmatch, others):
            aliases.update((index(each), index(name)) for each in tags[key].split(";"))
        return list(map(index, own))

    for lines in extract.lines("addresses", progress):
        for tags, members in (relation_of(line) for line in lines if line[0] == "r"):
            if "addr:housenumber" in tags:
                inherited |= {(kind, name): tags for kind, name, role in members if role == "outer"}
            elif "name" in tags:
                street = {"addr:street": tags["name"]}
                inherited |= {(kind, name): street for kind, name, r in members if r != "street"}
        ways = ways_in(lines)
        boxes, on_line = ways.boxes(), ways.points[(ways.starts[:-1] + ways.starts[1:]) // 2]
        is_street = np.array(["highway=" in tags for tags in ways.tags], bool)[:, np.newaxis]
        middles = np.where(is_street, on_line, (boxes[:, :2] + boxes[:, 2:]) / 2).tolist()
        objects = [(("n", node), tags, [x, y]) for node, tags, x, y in nodes_in(lines)]
        objects += zip((("w", way) for way in ways.ids.tolist()), ways.tags, middles, strict=True)
        found = [
            (entry, point)
            for name, tags, point in objects
            if ("name" in tags or "addr:" in tags or name in inherited)
            and (entry := entry_of(inherited.get(name, {}) | tags_of(tags)))
        ]
        entries.append(np.array([entry for entry, _ in found], np.int32).reshape(-1, 5))
        points.append(np.array([point for _, point in found]).reshape(-1, 2))
    pairs = np.array(sorted(aliases), np.int32).reshape(-1, 2)
    return Gazetteer(list(texts), np.concatenate(entries), np.concatenate(points), pairs)
