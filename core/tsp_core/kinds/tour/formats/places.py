"""Provides what the map formats share: named points on the globe, and safe handling of XML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from tsp_core.errors import InputError, counted, listed, quoted
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.layouts import Reading
from tsp_core.kinds.tour.formats.plausibility import far_stop_notes, placeholders
from tsp_core.kinds.tour.globe import checked_degrees
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.tables.json_text import MAX_NESTING
from tsp_core.tables.numbers import parse_degrees

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Waypoint:
    lon: str
    lat: str
    name: str
    details: dict[str, str] = field(default_factory=dict)


def reading_of(
    points: list[Waypoint], noun: str, origin: str, lines: int = 0, unplaced: Sequence[str] = ()
) -> Reading:
    """Make stops of a map file's points.

    `lines` counts its lines and areas, and `unplaced` names its places without coordinates.
    """
    if not points and unplaced:
        places = counted(len(unplaced), "place")
        raise InputError(f"No coordinates: the file has only addresses or names, for {places}.")
    if not points:
        raise InputError(f"The file has no {noun.lower()}s, so there is nothing to visit.")

    def place(index: int) -> str:
        name = points[index].name
        return f"{noun} {index + 1}" + (f", {quoted(name)}" if name else "")

    lon = parse_degrees([point.lon for point in points], place)
    lat = parse_degrees([point.lat for point in points], place)
    lon_lat = checked_degrees(np.column_stack([lon, lat]), place)
    is_unknown = placeholders(lon_lat)
    lacking = [*unplaced, *map(place, np.flatnonzero(is_unknown).tolist())]
    numbers = np.flatnonzero(~is_unknown).tolist()
    known = [points[index] for index in numbers]
    titles = list({title: None for point in known for title in point.details})[:100]
    columns = {title: [point.details.get(title, "") for point in known] for title in titles}
    stops = Stops.at(lon_lat[~is_unknown], [point.name for point in known], columns)
    problem = TourProblem(stops, Rule.SPHERE, unit="km")
    notes = [f"Lines and areas are not stops: {lines:,} left out."] * (lines > 0)
    notes += [f"Left out for lack of coordinates: {listed(lacking, 5)}."] * bool(lacking)
    notes += far_stop_notes(problem, lambda stop: f"{noun} {numbers[stop] + 1}")
    return Reading(
        problem, f"{counted(len(stops), 'stop')} on the globe from {origin}", notes=notes
    )


def parse_xml(text: str) -> ElementTree.Element:
    """Parse XML without namespaces, which vary between versions and are often undeclared."""
    if "<!ENTITY" in text:
        raise InputError(
            "The XML declares entities, which are not read because they can be abused."
        )
    parser, tree, depth = expat.ParserCreate(), ElementTree.TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING:
            raise InputError(f"The XML is nested more than {MAX_NESTING} levels deep.")
        tree.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag.rpartition(":")[2])

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = tree.data, True
    document = text.lstrip()
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(document))
        cause = expat.ErrorString(error.code)
        raise InputError(f"Line {line}: the XML is damaged ({cause}).") from error
    return tree.close()


def xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def text_in(element: ElementTree.Element, path: str) -> str:
    return (element.findtext(path) or "").strip()
