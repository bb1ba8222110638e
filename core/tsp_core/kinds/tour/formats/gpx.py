"""Reads and writes GPX, the format of navigation devices."""

from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.places import Waypoint, reading_of, text_in, visits, xml_safe
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.numbers import number_in


def read_gpx(root: Element) -> Reading:
    """Read the waypoints and the points of routes. A track counts only if there is nothing else."""
    elements, track = root.findall("wpt"), root.findall(".//trkpt")
    sources = ["waypoints"] * bool(elements)
    # A route usually runs through the waypoints, and a loop ends where it began.
    seen = set(map(_position, elements))
    for element in root.findall("rte/rtept"):
        if _position(element) not in seen:
            seen.add(_position(element))
            elements.append(element)
            sources.append("route points")
    points = [
        Waypoint(
            element.get("lon", ""),
            element.get("lat", ""),
            text_in(element, "name"),
            {"description": text} if (text := text_in(element, "desc")) else {},
        )
        for element in elements or track
    ]
    origin = f"the {' and '.join(dict.fromkeys(sources)) or 'track points'} of a GPX file"
    reading = reading_of(points, "Waypoint", origin)
    return replace(reading, facts=["its track is not used"] * bool(elements and track))


def _position(element: Element) -> tuple[float, ...]:
    return tuple(number_in(element.get(axis, ""), ".") for axis in ("lon", "lat"))


def gpx_text(problem: TourProblem, route: Array) -> str:
    from gpxpy import gpx

    document, line = gpx.GPX(), gpx.GPXRoute(name=xml_safe(problem.title) or "Route")
    document.creator = "TSP Studio"
    document.routes.append(line)

    def points(kind: Any, stops: Array) -> list[Any]:
        # The schema has longitudes from -180 up to, but without, 180.
        return [
            kind(lat, -180.0 if lon >= 180 else lon, name=xml_safe(name))
            for name, lon, lat in visits(problem, stops)
        ]

    document.waypoints = points(gpx.GPXWaypoint, route)
    line.points = points(gpx.GPXRoutePoint, problem.itinerary(route))
    return document.to_xml("1.1")
