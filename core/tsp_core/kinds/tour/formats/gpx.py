"""Reads and writes GPX, the format of navigation devices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.places import Waypoint, reading_of, text_in, xml_safe
from tsp_core.kinds.tour.trip import Trip
from tsp_core.roads.extract import CREDIT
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


def gpx_text(trips: Sequence[Trip]) -> str:
    """Write each trip as waypoints and a route, and on streets also as a track."""
    from gpxpy import gpx

    def points(kind: Any, trip: Trip, with_return: bool) -> list[Any]:
        return [
            kind(lat, _longitude(lon), name=xml_safe(name), description=xml_safe(address) or None)
            for name, address, lon, lat in trip.places(with_return)
        ]

    document = gpx.GPX()
    document.creator = "TSP Studio"
    for trip in trips:
        name = xml_safe(trip.vehicle or trip.problem.title) or "Route"
        document.waypoints += points(gpx.GPXWaypoint, trip, False)
        document.routes.append(gpx.GPXRoute(name=name))
        document.routes[-1].points = points(gpx.GPXRoutePoint, trip, True)
        if trip.problem.roads is not None:
            way = [gpx.GPXTrackPoint(lat, _longitude(lon)) for lon, lat in trip.line().tolist()]
            document.tracks.append(gpx.GPXTrack(name=name))
            document.tracks[-1].segments.append(gpx.GPXTrackSegment(way))
            document.description = CREDIT
    return document.to_xml("1.1")


def _longitude(degrees: float) -> float:
    """The schema has longitudes from -180 up to, but without, 180."""
    return -180.0 if degrees >= 180 else degrees
