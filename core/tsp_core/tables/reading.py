"""Finds the table in a file: a workbook, JSON or separated text."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tsp_core.errors import AmbiguousError, InputError, listed, quoted
from tsp_core.tables import workbook
from tsp_core.tables.files import FilePath
from tsp_core.tables.grid import Grid
from tsp_core.tables.json_text import check_nesting, parse_json
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.records import grids_in
from tsp_core.tables.separated import grid_of_text
from tsp_core.tables.signatures import refuse_other_formats
from tsp_core.tables.text import decode

JSON_START = re.compile(
    r"\s*(?:(?:\[\s*)?\{|\[\s*\[\s*[-\d\"n][^ \]]*\s*,.*\]\s*,\s*\[|\[\s*\[\s*\n|\[{20})"
)


@contextlib.contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name before any message about its content."""
    try:
        yield
    except InputError as error:
        error.args = (f"{Path(path).name}: {error}",)
        raise


def grid_in(
    document: Any, options: ReadOptions, is_usable: Callable[[Grid], bool] = lambda grid: True
) -> Grid:
    """Pick the table among nested lists and mappings, such as a reply of OSRM."""
    grids = {grid.sheet: grid for grid in grids_in(document)}
    if options.sheet is not None and options.sheet not in grids:
        raise InputError(f"There is no list {quoted(options.sheet)}. The lists: {listed(grids)}.")
    wanted = [options.sheet] if options.sheet is not None else ["durations", "distances"]
    names = [name for name in wanted if name in grids][:1] or list(grids)
    if len(names) > 1:
        names = [name for name in names if is_usable(grids[name])] or names[:1]
    if not names:
        raise InputError("This JSON holds no list of rows and no cost matrix.")
    if len(names) > 1:
        raise AmbiguousError(
            f"The file holds several lists: {listed(map(quoted, names))}.",
            "Say which with --sheet NAME.",
            {name: {"sheet": name} for name in names[:6]},
        )
    grids[names[0]].sheets = list(grids)
    return grids[names[0]]


def source_facts(grid: Grid) -> list[str]:
    """Make the clauses that name the sheet and the encoding, where there was a choice."""
    others = [quoted(name) for name in grid.sheets if name != grid.sheet]
    noun = "list" if grid.line_word == "Item" else "sheet"
    sheet = f"the {noun} is {quoted(grid.sheet)}" + f", not {listed(others, 4, 'or')}" * bool(
        others
    )
    return [sheet] * bool(grid.sheet) + [f"the encoding is {grid.encoding}"] * bool(grid.encoding)


def grid_of_file(data: bytes, options: ReadOptions) -> Grid:
    refuse_other_formats(data)
    if data.startswith(workbook.SIGNATURES):
        return workbook.grid_of_workbook(data, options.sheet)
    text, encoding = text_of_file(data, options)
    if JSON_START.match(text[:1_000_000]):
        check_nesting(document := parse_json(text))
        return grid_in(document, options)
    if text.startswith("<?xml"):
        raise InputError("This is not a table.")
    return grid_of_text(text, encoding)


def text_of_file(data: bytes, options: ReadOptions) -> tuple[str, str]:
    """Return the text, without any Markdown code fences around it, and its encoding."""
    text, encoding = decode(data, options.encoding)
    if text.startswith("```"):
        text = re.sub(r"^```.*", "", text, flags=re.MULTILINE)
    return text, encoding
