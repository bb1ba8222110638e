"""KML, for Google Earth and My Maps."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tsp_core.compiled import Array
from tsp_core.formats.options import Reading
from tsp_core.formats.places import Waypoint, reading_of, text_in, visits, xml_safe
from tsp_core.problems.tour import TourProblem


def read_kml(root: Element) -> Reading:
    points, left_out = [], 0
    for placemark in root.iter("Placemark"):
        details = {data.get("name", ""): text_in(data, "value") for data in placemark.iter("Data")}
        details |= {data.get("name", ""): data.text or "" for data in placemark.iter("SimpleData")}
        if description := text_in(placemark, "description"):
            details["description"] = description
        own = placemark.findall(".//Point")
        left_out += not own
        for point in own:
            lon, lat, *_ = *re.split(r"\s*,\s*", text_in(point, "coordinates")), ""
            points.append(Waypoint(lon, lat, text_in(placemark, "name"), details))
    return reading_of(points, "Point", left_out)


def kml_text(problem: TourProblem, route: Array) -> str:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = xml_safe(problem.title) or "Route"
    for name, lon, lat in visits(problem, route):
        SubElement(_placemark(document, name, "Point"), "coordinates").text = f"{lon},{lat}"
    if len(route) > 1:
        line = _placemark(document, "Route", "LineString")
        SubElement(line, "tessellate").text = "1"
        SubElement(line, "coordinates").text = " ".join(
            f"{lon},{lat}" for _, lon, lat in visits(problem, problem.itinerary(route))
        )
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _placemark(document: Element, name: str, geometry: str) -> Element:
    placemark = SubElement(document, "Placemark")
    SubElement(placemark, "name").text = xml_safe(name)
    return SubElement(placemark, geometry)
