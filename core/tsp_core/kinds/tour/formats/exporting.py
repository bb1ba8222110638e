"""Writes the trips of a result in the format that a file's name asks for."""

from collections.abc import Callable
from typing import Any

from tsp_core.engine.kind import Export
from tsp_core.kinds.tour.formats import drawing, geojson, gpx, kml, map_links, spreadsheet, tsplib
from tsp_core.kinds.tour.formats.sheet import sheet_html
from tsp_core.kinds.tour.trip import Trip


def _export(label: str, write: Callable[[list[Trip]], str | bytes], **conditions: Any) -> Export:
    return Export(label, lambda result: write(result.trips), **conditions)


_ON_GLOBE: dict[str, Any] = {
    "applies": lambda problem: problem.places.on_globe,
    "needs": "stops with latitude and longitude",
}
# These take any result that has `trips`, `waypoints`, `paper` and `left_out`.
TRIP_FORMATS = {
    ".html": Export(
        "Driver's page", lambda result: sheet_html(result.trips, result.waypoints, result.left_out)
    ),
    ".xlsx": Export(
        "Excel workbook", lambda result: spreadsheet.route_xlsx(result.trips, result.left_out)
    ),
    ".csv": Export(
        "Spreadsheet", lambda result: spreadsheet.route_csv(result.trips, result.left_out)
    ),
    ".svg": Export("Line drawing", lambda result: drawing.svg_text(result.trips, result.paper)),
    ".png": _export("Picture", drawing.png_bytes),
    ".gpx": _export("GPS route", gpx.gpx_text, **_ON_GLOBE),
    ".kml": _export("Google Earth", kml.kml_text, **_ON_GLOBE),
    ".geojson": _export("GeoJSON", geojson.geojson_text, **_ON_GLOBE),
    ".txt": Export(
        "Google Maps links",
        lambda result: map_links.links_text(result.trips, result.waypoints),
        **_ON_GLOBE,
    ),
}
ROUTE_FORMATS = TRIP_FORMATS | {
    ".tour": Export("TSPLIB tour", lambda tour: tsplib.tour_text(tour.problem, tour.route))
}
