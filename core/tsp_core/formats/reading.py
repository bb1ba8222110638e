"""Reads stops from any supported file. The content decides the format, not the name."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tsp_core.compiled import Array
from tsp_core.errors import InputError, quoted
from tsp_core.formats import cost_table, geojson, gpx, kml, tsplib
from tsp_core.formats.files import FilePath, decode, read_bytes
from tsp_core.formats.grid import WORKBOOK_SIGNATURES, Grid, grid_of_text, grid_of_workbook
from tsp_core.formats.json_text import parse_json
from tsp_core.formats.options import Reading, ReadOptions
from tsp_core.formats.places import parse_xml
from tsp_core.formats.project import Project, is_project, parse_project
from tsp_core.formats.stop_table import read_stops
from tsp_core.formats.table import table_of
from tsp_core.problems.tour import TourProblem

_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?(?:gpx|kml)\b)")
_JSON = re.compile(r"\s*(?:\[\s*)?\{|\[{20}")


@contextlib.contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name before any message about its content."""
    try:
        yield
    except InputError as error:
        error.args = (f"{Path(path).name}: {error}",)
        raise


def read_problem(path: FilePath, options: ReadOptions | None = None) -> Reading:
    data, options = read_bytes(path), options or ReadOptions()
    with naming(path):
        content = parse(data, options)
        if isinstance(content, Project):
            if not isinstance(content.problem, TourProblem):
                raise InputError("This project holds no route.")
            content = Reading(content.problem)
        reading = read_grid(content, options) if isinstance(content, Grid) else content
    return titled(reading, Path(path).stem)


def titled(reading: Reading, title: str) -> Reading:
    safe = title.encode(errors="replace").decode()  # file names need not be valid Unicode
    return replace(reading, problem=replace(reading.problem, title=reading.problem.title or safe))


def parse(data: bytes, options: ReadOptions) -> Reading | Grid | Project:
    """The problem, or for a table its cells, which can be read in several ways."""
    if data.startswith(WORKBOOK_SIGNATURES):
        return grid_of_workbook(data, options.sheet)
    if is_project(data):
        return parse_project(data)
    text = decode(data, options.encoding)
    if text.startswith("```"):  # copied from a chat or a README
        text = re.sub(r"^```.*", "", text, flags=re.MULTILINE)
    if _XML.match(text):
        root = parse_xml(text)
        if root.tag not in ("gpx", "kml", "Document", "Folder"):
            raise InputError(f"This XML is {quoted(root.tag)}, not GPX or KML.")
        return gpx.read_gpx(root) if root.tag == "gpx" else kml.read_kml(root)
    if _JSON.match(text):
        return geojson.read_geojson(parse_json(text))
    if tsplib.SIGNATURE.search(text, 0, 100_000):
        return Reading(tsplib.read_problem(text))
    return grid_of_text(text)


def read_grid(grid: Grid, options: ReadOptions) -> Reading:
    says_stops = options.coordinates or options.columns
    kind = options.kind or ("legs" if options.cost_column else "stops" if says_stops else None)
    if kind in (None, "matrix"):
        grid = cost_table.without_extras(grid)
        if square := cost_table.find_square(grid, insist=kind == "matrix"):
            return cost_table.read_matrix(grid, square, options)
        if kind:
            raise InputError("A cost matrix needs as many columns of costs as rows.")
    table = table_of(grid)
    if kind != "stops":
        if columns := cost_table.leg_columns(table, options):
            return cost_table.read_legs(table, columns, options)
        if kind:
            raise InputError("A list of legs needs three columns: from, to and cost.")
    return read_stops(table, options)


def read_route(path: FilePath, problem: TourProblem) -> Array:
    """The order in which a TSPLIB tour file visits the problem's stops."""
    if problem.is_blank:
        raise InputError("A tour holds only an order. Open its cities first.")
    data = read_bytes(path)
    with naming(path):
        return tsplib.read_tour(decode(data), problem)
