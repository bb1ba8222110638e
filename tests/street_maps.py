"""Writes small street maps for tests. Places are given in metres east and north of a corner."""

import itertools
import math
from xml.sax.saxutils import quoteattr

import numpy as np

from tests.support import DATA, ROOT, needs_data
from tsp_core.roads.costs import RoadCosts
from tsp_core.roads.extract import Extract
from tsp_core.roads.streets import Streets

ROADS = DATA / "roads"
HELSINKI = ROOT / "resources" / "maps" / "Helsinki streets.osm.pbf"
needs_roads = needs_data
_DEGREE = math.pi / 180 * 6_371_008.8
_LON, _LAT = 11.0, 48.0


def lon_lat(*places):
    x, y = np.array(places, float).reshape(-1, 2).T
    lon = _LON + x / _DEGREE / math.cos(math.radians(_LAT))
    return np.column_stack([lon, _LAT + y / _DEGREE]).round(7)


def _tags(tags):
    return "".join(
        f"<tag k={quoteattr(key.replace('__', ':').rstrip('_'))} v={quoteattr(str(value))}/>"
        for key, value in tags.items()
    )


class Town:
    """In the names of tags, two underscores stand for a colon."""

    def __init__(self):
        self.nodes, self.ways, self.relations = {}, [], []

    def node(self, place, /, **tags):
        number, own = self.nodes.setdefault(tuple(place), (len(self.nodes) + 1, {}))
        own.update(tags)
        return number

    def way(self, *places, **tags):
        self.ways.append(([self.node(place) for place in places], tags))
        return len(self.ways)

    def street(self, *places, highway="residential", **tags):
        return self.way(*places, highway=highway, **tags)

    def house(self, place, street, number, **tags):
        own = {f"addr__{key}": value for key, value in tags.items()}
        return self.node(place, addr__street=street, addr__housenumber=number, **own)

    def restrict(self, rule, origin, via, to, key="restriction", **tags):
        """`via` is a place, or a list of ways."""
        middle = (
            [("way", each) for each in via] if isinstance(via, list) else [("node", self.node(via))]
        )
        members = [("way", origin, "from"), *((*each, "via") for each in middle), ("way", to, "to")]
        self.relations.append((members, {"type": "restriction", key: rule, **tags}))

    def write(self, path, ways_first=False):
        nodes = [
            f'<node id="{number}" lon="{lon:.7f}" lat="{lat:.7f}">{_tags(tags)}</node>'
            for (number, tags), (lon, lat) in zip(
                self.nodes.values(), lon_lat(*self.nodes), strict=True
            )
        ]
        ways = [
            f'<way id="{number}">'
            + "".join(f'<nd ref="{n}"/>' for n in refs)
            + f"{_tags(tags)}</way>"
            for number, (refs, tags) in enumerate(self.ways, 1)
        ]
        relations = [
            f'<relation id="{number}">'
            + "".join('<member type="{}" ref="{}" role="{}"/>'.format(*each) for each in members)
            + f"{_tags(tags)}</relation>"
            for number, (members, tags) in enumerate(self.relations, 1)
        ]
        parts = [*ways, *nodes[::-1]] if ways_first else [*nodes, *ways]
        text = "\n".join(['<osm version="0.6">', *parts, *relations, "</osm>"])
        path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', "utf-8")
        return path

    def costs(self, folder, *places, travel="car", minimize="distance"):
        streets = Streets(Extract.at(self.write(folder / "town.osm")), travel, minimize)
        return RoadCosts.between(lon_lat(*places), streets)


def grid_town(size=5, block=200):
    """Streets run east and avenues north. Each block of a street has two houses."""
    town = Town()
    for line in range(size):
        steps = [step * block for step in range(size)]
        town.street(*((x, line * block) for x in steps), name=f"{'ABCDEFGHIJ'[line]}lder Street")
        town.street(*((line * block, y) for y in steps), name=f"Avenue {line + 1}")
    for line, step in itertools.product(range(size), range(2 * size - 2)):
        place = block / 4 + step * block / 2, line * block + 15
        town.house(place, f"{'ABCDEFGHIJ'[line]}lder Street", step + 1, city="Gridley")
    return town


def stops_file(path, *places):
    rows = (f"S{index},{lat},{lon}\n" for index, (lon, lat) in enumerate(lon_lat(*places).tolist()))
    path.write_text("name,lat,lon\n" + "".join(rows))
    return path
