"""Reads stops from any supported file. The content decides the format, not the name."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from tsp_core.errors import InputError, counted, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats import geojson, gpx, kml, tsplib
from tsp_core.kinds.tour.formats.layouts import Evidence, Layout, Reading, choose
from tsp_core.kinds.tour.formats.leg_table import leg_layouts
from tsp_core.kinds.tour.formats.matrix_table import matrix_layouts
from tsp_core.kinds.tour.formats.places import parse_xml
from tsp_core.kinds.tour.formats.stop_columns import no_coordinates
from tsp_core.kinds.tour.formats.stop_table import stop_layouts
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Source
from tsp_core.roads.extract import extract_format
from tsp_core.session.project import Project, is_project, parse_project
from tsp_core.tables import workbook
from tsp_core.tables.files import FilePath, read_bytes
from tsp_core.tables.grid import Grid
from tsp_core.tables.json_text import check_nesting, parse_json
from tsp_core.tables.numbers import Notation
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import JSON_START, grid_in, naming, source_facts, text_of_file
from tsp_core.tables.separated import grid_of_text
from tsp_core.tables.signatures import refuse_other_formats
from tsp_core.tables.table import table_of
from tsp_core.tables.text import decode

GridReader = Callable[[Grid, ReadOptions], Reading]
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?(?:gpx|kml)\b)")
_LARGE_MATRIX = 30  # with more rows, a clear cost matrix is not tried as another kind of table


def read_problem(
    path: FilePath, options: ReadOptions | None = None, read_cells: GridReader | None = None
) -> Reading:
    """Read any file. `read_cells` takes the place of `read_grid` if the file is a table."""
    data, options = read_bytes(path), options or ReadOptions()
    with naming(path):
        content = parse(data, options)
        if isinstance(content, Project):
            if not isinstance(content.problem, TourProblem):
                raise InputError("This project holds no route.")
            what = f"{counted(len(content.problem), 'stop')} from a project"
            content = Reading(content.problem, what)
        if isinstance(content, Grid):
            content = (read_cells or read_grid)(content, options)
    return replace(titled(content, Path(path).stem), path=Path(path).absolute())


def titled(reading: Reading, title: str) -> Reading:
    safe = title.encode(errors="replace").decode()  # file names need not be valid Unicode
    problem = reading.problem
    problem = replace(problem, title=problem.title or safe, source=problem.source or Source())
    return replace(reading, problem=problem)


def parse(data: bytes, options: ReadOptions) -> Reading | Grid | Project:
    """Return the problem, or for a table its cells, which can be read in several ways."""
    refuse_other_formats(data)
    if extract_format(data[:5000]):
        raise InputError("This is a street map, which holds no stops. Give it with --roads.")
    if data.startswith(workbook.SIGNATURES):
        if (unpacked := kml.from_kmz(data)) is None:
            return workbook.grid_of_workbook(data, options.sheet)
        data = unpacked
    if is_project(data):
        return parse_project(data)
    text, encoding = text_of_file(data, options)
    if _XML.match(text):
        root = parse_xml(text)
        if root.tag not in ("gpx", "kml", "Document", "Folder"):
            raise InputError(f"This XML is {quoted(root.tag)}, not GPX or KML.")
        reading = gpx.read_gpx(root) if root.tag == "gpx" else kml.read_kml(root)
    elif JSON_START.match(text[:1_000_000]):
        check_nesting(document := parse_json(text))
        if not geojson.is_geojson(document):
            return grid_in(document, options, lambda grid: _is_readable(grid, options))
        reading = geojson.read_geojson(document)
    elif tsplib.SIGNATURE.search(text, 0, 100_000):
        reading = tsplib.read_problem(text, options)
    else:
        return grid_of_text(text, encoding)
    return replace(reading, facts=reading.facts + source_facts(Grid(encoding=encoding)))


def _is_readable(grid: Grid, options: ReadOptions) -> bool:
    try:
        return max(layout.evidence for layout in layouts_of(grid, options)) > Evidence.POSSIBLE
    except InputError:
        return False


def layouts_of(grid: Grid, options: ReadOptions) -> list[Layout]:
    """Return every way to read the table that the options allow. There is at least one."""
    says_stops = options.coordinates or options.columns
    kind = options.kind or ("legs" if options.cost_column else "stops" if says_stops else None)
    kind = kind or ("matrix" if options.labels else None)
    layouts = matrix_layouts(grid, options) if kind in (None, "matrix") else []
    if kind == "matrix" and not layouts:
        raise InputError("A cost matrix needs as many columns of costs as rows.")
    best = max((layout.evidence for layout in layouts), default=0)
    if (
        kind == "matrix"
        or best == Evidence.CERTAIN
        or (best == Evidence.CLEAR and len(grid.rows) > _LARGE_MATRIX)
    ):
        return layouts
    try:
        table = table_of(grid)
        layouts += leg_layouts(table, options) if kind in (None, "legs") else []
        layouts += stop_layouts(table, options) if kind in (None, "stops") else []
        if not layouts and kind == "legs":
            raise InputError("A list of legs needs three columns: from, to and cost.")
        if not layouts:
            raise no_coordinates(table)
    except InputError:
        if best <= Evidence.POSSIBLE:
            raise
    return layouts


def read_grid(grid: Grid, options: ReadOptions) -> Reading:
    return read_layout(grid, choose(layouts_of(grid, options)), options)


def read_layout(grid: Grid, layout: Layout, options: ReadOptions) -> Reading:
    reading = layout.read(options)
    source = reading.problem.source or Source(
        grid.separator, Notation.of(grid, options.decimal).mark
    )
    return replace(
        reading,
        problem=replace(reading.problem, source=source),
        facts=reading.facts + source_facts(grid),
    )


def read_route(path: FilePath, problem: TourProblem) -> Array:
    """Return the order in which a TSPLIB tour file visits the problem's stops."""
    if problem.is_blank:
        raise InputError("A tour holds only an order. Open its cities first.")
    data = read_bytes(path)
    with naming(path):
        return tsplib.read_tour(decode(data)[0], problem)


def read_order(path: FilePath) -> tuple[TourProblem, Array]:
    """Return the stops and the route of a project, or those of another file in its order."""
    if is_project(data := read_bytes(path)):
        with naming(path):
            run = parse_project(data).last_run
        if run and run.best and isinstance(run.problem, TourProblem):
            return run.problem, run.problem.route_of(run.best.candidate)
    problem = read_problem(path).problem
    return problem, np.arange(len(problem))
