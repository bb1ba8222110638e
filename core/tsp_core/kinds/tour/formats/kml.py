"""Reads and writes KML, the format of Google Earth and My Maps."""

import io
import re
import zipfile
import zlib
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.places import Waypoint, reading_of, text_in, visits, xml_safe
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.tables.files import MAX_FILE_BYTES

_LINES_AND_AREAS = {"LineString", "LinearRing", "Polygon", "Track", "Model"}


def from_kmz(data: bytes) -> bytes | None:
    """Unpack the main document of a KMZ archive. None means that this is no such archive."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        return None
    members = [each for each in archive.infolist() if each.filename.lower().endswith(".kml")]
    if not members:
        return None
    main = min(members, key=lambda member: member.filename.count("/"))
    if main.file_size > MAX_FILE_BYTES:
        raise InputError(f"Unpacked, it is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    try:
        return archive.read(main)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("The KMZ archive is damaged or has a password.") from error


def read_kml(root: Element) -> Reading:
    points, lines, unplaced = [], 0, []
    for placemark in root.iter("Placemark"):
        name, address = text_in(placemark, "name"), text_in(placemark, "address")
        details = {data.get("name", ""): text_in(data, "value") for data in placemark.iter("Data")}
        details |= {data.get("name", ""): data.text or "" for data in placemark.iter("SimpleData")}
        texts = {"address": address, "description": text_in(placemark, "description")}
        details |= {title: text for title, text in texts.items() if text}
        own = [text_in(point, "coordinates") for point in placemark.iter("Point")]
        for position in filter(None, own):
            lon, lat, *_ = *re.split(r"\s*,\s*", position), ""
            points.append(Waypoint(lon, lat, name, details))
        if not any(own) and any(part.tag in _LINES_AND_AREAS for part in placemark.iter()):
            lines += 1
        elif not any(own):
            unplaced.append(quoted(name or address) + " (it has only an address)" * bool(address))
    return reading_of(points, "Point", "the placemarks of a KML file", lines, unplaced)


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
