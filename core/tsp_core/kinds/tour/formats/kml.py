"""Reads and writes KML, the format of Google Earth and My Maps."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tsp_core.errors import InputError, quoted
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.places import Waypoint, reading_of, text_in, xml_safe
from tsp_core.kinds.tour.trip import Trip
from tsp_core.roads.extract import CREDIT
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


def kml_text(trips: Sequence[Trip]) -> str:
    root, problem = Element("kml", xmlns="http://www.opengis.net/kml/2.2"), trips[0].problem
    document = _feature(root, "Document", problem.title or "Route")
    if problem.roads is not None:
        SubElement(document, "description").text = CREDIT
    for trip in trips:
        folder = _feature(document, "Folder", trip.vehicle) if trip.vehicle else document
        for name, address, lon, lat in trip.places():
            placemark = _feature(folder, "Placemark", name)
            if address:
                SubElement(placemark, "address").text = xml_safe(address)
            SubElement(SubElement(placemark, "Point"), "coordinates").text = f"{lon},{lat}"
        if len(trip.visits) > 1:
            line = SubElement(_feature(folder, "Placemark", trip.name), "LineString")
            SubElement(line, "tessellate").text = "1"  # the viewer follows great circles
            points = trip.line() if problem.roads else problem.stops.points[trip.visits]
            SubElement(line, "coordinates").text = " ".join(f"{x},{y}" for x, y in points.tolist())
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _feature(parent: Element, kind: str, name: str) -> Element:
    feature = SubElement(parent, kind)
    SubElement(feature, "name").text = xml_safe(name)
    return feature
