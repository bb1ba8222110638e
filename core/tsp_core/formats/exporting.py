"""Writes a route in the format that its file name asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.files import FilePath
from tsp_core.formats import drawing, geojson, gpx, kml, map_links, spreadsheet, tsplib
from tsp_core.problems.tour import TourProblem


@dataclass(frozen=True)
class RouteFormat:
    label: str
    render: Callable[[TourProblem, Array], str | bytes]
    needs_globe: bool = False


ROUTE_FORMATS = {
    ".csv": RouteFormat("Spreadsheet", spreadsheet.route_csv),
    ".svg": RouteFormat("Line drawing", drawing.svg_text),
    ".png": RouteFormat("Picture", drawing.png_bytes),
    ".gpx": RouteFormat("GPS route", gpx.gpx_text, needs_globe=True),
    ".kml": RouteFormat("Google Earth", kml.kml_text, needs_globe=True),
    ".geojson": RouteFormat("GeoJSON", geojson.geojson_text, needs_globe=True),
    ".txt": RouteFormat("Google Maps links", map_links.links_text, needs_globe=True),
    ".tour": RouteFormat("TSPLIB tour", tsplib.tour_text),
}


def route_format(path: FilePath, problem: TourProblem) -> RouteFormat:
    suffix = Path(path).suffix.lower()
    if suffix not in ROUTE_FORMATS:
        known = ", ".join(ROUTE_FORMATS)
        raise InputError(f"The name {quoted(Path(path).name)} must end with one of {known}.")
    if ROUTE_FORMATS[suffix].needs_globe and not problem.on_globe:
        raise InputError(f"A {suffix} file needs stops with latitude and longitude.")
    return ROUTE_FORMATS[suffix]


def route_file(path: FilePath, problem: TourProblem, route: Array, waypoints: int) -> str | bytes:
    """Make the content of an export. `waypoints` is the number in each map link."""
    render = route_format(path, problem).render
    if render is map_links.links_text:
        return map_links.links_text(problem, route, waypoints)
    return render(problem, route)
