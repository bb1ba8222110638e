"""What the map formats share: named points on the globe, and safe XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.formats.numbers import parse_degrees
from tsp_core.formats.options import Reading
from tsp_core.problems.distances import Rule
from tsp_core.problems.globe import checked_degrees
from tsp_core.problems.stops import Stops
from tsp_core.problems.tour import TourProblem

MAX_NESTING = 100
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Waypoint:
    lon: str
    lat: str
    name: str
    details: dict[str, str] = field(default_factory=dict)


def reading_of(points: list[Waypoint], noun: str, left_out: int = 0) -> Reading:
    """`left_out` counts the lines and areas, which are not stops."""
    if not points:
        raise InputError(f"The file has no {noun.lower()}s, so there is nothing to visit.")

    def place(index: int) -> str:
        name = points[index].name
        return f"{noun} {index + 1}" + (f", {quoted(name)}" if name else "")

    lon = parse_degrees([point.lon for point in points], place)
    lat = parse_degrees([point.lat for point in points], place)
    titles = list({title: None for point in points for title in point.details})[:100]
    columns = {title: [point.details.get(title, "") for point in points] for title in titles}
    names = [point.name for point in points]
    stops = Stops.at(checked_degrees(np.column_stack([lon, lat]), place), names, columns)
    notes = [f"Lines and areas are not stops: {left_out:,} left out."] if left_out else []
    return Reading(TourProblem(stops, Rule.SPHERE, unit="km"), notes)


class _PlainTree(ElementTree.TreeBuilder):
    """Drops namespaces, which vary between versions of a format, and refuses deep nesting."""

    depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise InputError(f"The XML is nested more than {MAX_NESTING} levels deep.")
        return super().start(tag.rpartition("}")[2], attributes)

    def end(self, tag: str, /) -> ElementTree.Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


def parse_xml(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:
        raise InputError(
            "The XML declares entities, which are not read because they can be abused."
        )
    parser = ElementTree.XMLParser(target=_PlainTree())
    document = text.lstrip()
    try:
        for begin in range(0, len(document), 65536):  # in pieces, so that a refusal comes at once
            parser.feed(document[begin : begin + 65536])
        return parser.close()
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(document))
        cause = str(error).partition(":")[0]
        raise InputError(f"Line {line}: the XML is damaged ({cause}).") from error


def xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def text_in(element: ElementTree.Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def visits(problem: TourProblem, stops: Array) -> Iterator[tuple[str, float, float]]:
    """The name, longitude and latitude of each stop."""
    for stop, (lon, lat) in zip(stops.tolist(), problem.stops.points[stops].tolist(), strict=True):
        yield problem.stops.label(stop), lon, lat
