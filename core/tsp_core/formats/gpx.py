"""GPX, for navigation devices."""

from xml.etree.ElementTree import Element

from tsp_core.compiled import Array
from tsp_core.formats.options import Reading
from tsp_core.formats.places import Waypoint, reading_of, text_in, visits, xml_safe
from tsp_core.problems.tour import TourProblem


def read_gpx(root: Element) -> Reading:
    """The waypoints; without any, the points of the routes or else of the tracks."""
    elements = root.findall("wpt") or root.findall("rte/rtept") or root.findall(".//trkpt")
    points = [
        Waypoint(
            element.get("lon", ""),
            element.get("lat", ""),
            text_in(element, "name"),
            {"description": text} if (text := text_in(element, "desc")) else {},
        )
        for element in elements
    ]
    return reading_of(points, "Waypoint")


def gpx_text(problem: TourProblem, route: Array) -> str:
    from gpxpy import gpx

    document, line = gpx.GPX(), gpx.GPXRoute(name=xml_safe(problem.title) or "Route")
    document.creator = "TSP Studio"
    document.routes.append(line)
    for name, lon, lat in visits(problem, route):
        document.waypoints.append(gpx.GPXWaypoint(lat, lon, name=xml_safe(name)))
    for name, lon, lat in visits(problem, problem.itinerary(route)):
        line.points.append(gpx.GPXRoutePoint(lat, lon, name=xml_safe(name)))
    return document.to_xml("1.1")
