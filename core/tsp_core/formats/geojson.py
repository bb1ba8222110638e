"""GeoJSON (RFC 7946), for GIS programs and web maps."""

import json
from collections.abc import Iterator
from typing import Any

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.formats.headings import best_column
from tsp_core.formats.options import Reading
from tsp_core.formats.places import MAX_NESTING, Waypoint, reading_of, visits
from tsp_core.problems.globe import cut_at_antimeridian, great_circles
from tsp_core.problems.tour import TourProblem

_MEMBERS = {"FeatureCollection": "features", "GeometryCollection": "geometries"}


def read_geojson(document: Any) -> Reading:
    if not isinstance(document, dict | list) or not document:
        raise InputError("This JSON is not GeoJSON: it has no features.")
    system = json.dumps(document.get("crs") or "4326") if isinstance(document, dict) else "4326"
    if "4326" not in system and "CRS84" not in system:
        raise InputError(f"The coordinates must be WGS 84 degrees, not {quoted(system, 90)}.")
    points, left_out = [], 0
    name_keys: dict[tuple[str, ...], int | None] = {}
    for position, properties in _positions(document, {}, 0):
        if position is None:
            left_out += 1
            continue
        lon, lat, *_ = *(position if isinstance(position, list) else [position]), "", ""
        details = {key: _text(value) for key, value in properties.items()}
        keys = tuple(details)
        if keys not in name_keys:
            name_keys[keys] = best_column(list(keys), "name")
        name_key = name_keys[keys]
        name = "" if name_key is None else details.pop(keys[name_key])
        points.append(Waypoint(_text(lon), _text(lat), name, details))
    return reading_of(points, "Point", left_out)


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return text.encode(errors="replace").decode()  # JSON can spell half a surrogate pair


def _positions(item: Any, properties: dict[str, Any], depth: int) -> Iterator[tuple[Any, Any]]:
    """Each point's position with its feature's properties; None for any other geometry."""
    if depth > MAX_NESTING:
        raise InputError(f"The GeoJSON is nested more than {MAX_NESTING} levels deep.")
    kind = str(item.get("type")) if isinstance(item, dict) else None
    if isinstance(item, list):
        for member in item:
            yield from _positions(member, properties, depth + 1)
    elif kind in _MEMBERS:
        yield from _positions(item.get(_MEMBERS[kind]), properties, depth + 1)
    elif kind == "Feature":
        own = item.get("properties")
        yield from _positions(item.get("geometry"), own if isinstance(own, dict) else {}, depth + 1)
    elif kind == "Point":
        yield item.get("coordinates") or [], properties
    elif kind == "MultiPoint" and isinstance(item.get("coordinates"), list):
        yield from ((position or [], properties) for position in item["coordinates"])
    else:
        yield None, properties


def geojson_text(problem: TourProblem, route: Array) -> str:
    features = []
    if len(route) > 1:
        line = great_circles(problem.stops.points[problem.itinerary(route)])
        pieces = [piece.tolist() for piece in cut_at_antimeridian(line)]
        kind, points = ("MultiLineString", pieces) if pieces[1:] else ("LineString", pieces[0])
        facts = {"name": "Route", "length": problem.length(route), "unit": problem.unit}
        features.append(_feature(kind, points, facts))
    for order, (name, lon, lat) in enumerate(visits(problem, route)):
        own = {title: cells[route[order]] for title, cells in problem.stops.columns.items()}
        features.append(_feature("Point", [lon, lat], own | {"name": name, "visit": order + 1}))
    # One by one: a single call would hold the GIL, and so stall the window.
    lines = ",\n".join(map(json.JSONEncoder(ensure_ascii=False).encode, features))
    return f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n'


def _feature(kind: str, coordinates: Any, properties: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
