"""Writes a route in the format that its file name asks for."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tsp_core.engine.kind import Export
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats import drawing, geojson, gpx, kml, map_links, spreadsheet, tsplib


def _export(label: str, write: Callable[[Any, Array], str | bytes], **conditions: Any) -> Export:
    return Export(label, lambda tour: write(tour.problem, np.array(tour.order)), **conditions)


def _links(tour: Any) -> str:
    return map_links.links_text(tour.problem, np.array(tour.order), tour.waypoints)


_ON_GLOBE: dict[str, Any] = {
    "applies": lambda problem: problem.on_globe,
    "needs": "stops with latitude and longitude",
}
ROUTE_FORMATS = {
    ".csv": _export("Spreadsheet", spreadsheet.route_csv),
    ".svg": _export("Line drawing", drawing.svg_text),
    ".png": _export("Picture", drawing.png_bytes),
    ".gpx": _export("GPS route", gpx.gpx_text, **_ON_GLOBE),
    ".kml": _export("Google Earth", kml.kml_text, **_ON_GLOBE),
    ".geojson": _export("GeoJSON", geojson.geojson_text, **_ON_GLOBE),
    ".txt": Export("Google Maps links", _links, **_ON_GLOBE),
    ".tour": _export("TSPLIB tour", tsplib.tour_text),
}
