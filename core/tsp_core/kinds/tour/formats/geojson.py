"""Reads and writes GeoJSON (RFC 7946), the format of GIS programs and web maps."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from tsp_core.errors import InputError, quoted
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.places import Waypoint, reading_of
from tsp_core.kinds.tour.globe import cut_at_antimeridian
from tsp_core.kinds.tour.trip import Trip
from tsp_core.tables.headings import best_column
from tsp_core.tables.records import cell_text, flattened

_MEMBERS = {"FeatureCollection": "features", "GeometryCollection": "geometries"}
_TYPES = re.compile(r"Feature|\w+Collection|(?:Multi)?(?:Point|LineString|Polygon)")
# This matches WGS 84, and the national systems of degrees that lie within a few metres of it.
_DEGREES = re.compile(
    r"CRS:?8[34]|\b(?:4326|4979|4258|4937|4269|6318|4617|4283|7844|4167|4674|4171|4490|4612|6668)\b"
)


def is_geojson(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict) or not _TYPES.fullmatch(str(first.get("type"))):
        return False
    return not first.keys().isdisjoint(["features", "geometry", "geometries", "coordinates"])


def read_geojson(document: Any) -> Reading:
    system = json.dumps(document.get("crs") or "4326") if isinstance(document, dict) else "4326"
    if not _DEGREES.search(system):
        raise InputError(f"The coordinates must be WGS 84 degrees, not {quoted(system, 90)}.")
    points, lines, unplaced = [], 0, []
    name_keys: dict[tuple[str, ...], int | None] = {}
    for geometry, properties in _geometries(document, {}):
        details = flattened(properties)
        keys = tuple(details)
        if keys not in name_keys:
            name_keys[keys] = best_column(keys, "name")
        name_key = name_keys[keys]
        name = "" if name_key is None else details.pop(keys[name_key])
        kind, position = geometry.get("type"), geometry.get("coordinates")
        if kind in ("Point", "MultiPoint") and position:
            for each in (
                position if kind == "MultiPoint" and isinstance(position, list) else [position]
            ):
                lon, lat, *_ = *(each if isinstance(each, list) else [each]), "", ""
                points.append(Waypoint(cell_text(lon), cell_text(lat), name, details))
        elif position:
            lines += 1
        else:
            unplaced.append(quoted(name) if name else "a feature without a name")
    return reading_of(points, "Point", "the points of a GeoJSON file", lines, unplaced)


def _geometries(item: Any, properties: dict[str, Any]) -> Iterator[tuple[dict[str, Any], Any]]:
    """Yield each geometry with the properties of its feature."""
    kind = str(item.get("type")) if isinstance(item, dict) else None
    if isinstance(item, list):
        for member in item:
            yield from _geometries(member, properties)
    elif kind in _MEMBERS:
        yield from _geometries(item.get(_MEMBERS[kind]), properties)
    elif kind == "Feature":
        own = item.get("properties")
        yield from _geometries(item.get("geometry"), own if isinstance(own, dict) else {})
    else:
        yield item if isinstance(item, dict) else {}, properties


def geojson_text(trips: Sequence[Trip]) -> str:
    features = []
    for trip in trips:
        vehicle = {"vehicle": trip.vehicle} if trip.vehicle else {}
        if len(trip.visits) > 1:
            pieces = [piece.tolist() for piece in cut_at_antimeridian(trip.line())]
            line = pieces[0] * (1 if pieces[0][1:] else 2)  # all stops may be at one place
            kind, points = ("MultiLineString", pieces) if pieces[1:] else ("LineString", line)
            facts = {"name": trip.name, "length": trip.length, "unit": next(iter(trip.totals))}
            facts |= {"minutes": trip.totals["min"]} if trip.problem.roads else {}
            features.append(_feature(kind, points, facts | vehicle))
        for visit, (name, address, lon, lat) in enumerate(trip.places()):
            stop, columns = trip.visits[visit], trip.problem.stops.columns
            own = {"address": address} if address else {}
            own |= {title: cells[stop] for title, cells in columns.items()}
            own |= {title: cells[visit] for title, cells in trip.columns.items()}
            ours = {"name": name, "visit": visit + trip.first_number}
            features.append(_feature("Point", [lon, lat], own | ours | vehicle))
    # Features are encoded one by one, as a single call would hold the GIL and stall the window.
    lines = ",\n".join(map(json.JSONEncoder(ensure_ascii=False).encode, features))
    return f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n'


def _feature(kind: str, coordinates: Any, properties: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
