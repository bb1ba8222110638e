"""Reads tables that are held as values and not as text: data frames, and lists in JSON."""

import datetime
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tsp_core.tables.grid import MAX_CELLS, Grid, too_large
from tsp_core.tables.headings import coordinate_pairs

_MOST_FIELDS = 5_100


def cell_text(value: object) -> str:
    """Write a value as a spreadsheet would show it, with all its digits."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < 1e15
        return str(int(value)) if is_whole else "" if value != value else repr(float(value))
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=str)
    return "" if value is None or str(value) in ("<NA>", "NaT") else str(value)


def flattened(record: Mapping[Any, Any]) -> dict[str, str]:
    """Give the members of nested objects cells of their own, as in "location.name"."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, Mapping):
            cells |= {f"{key}.{name}": cell for name, cell in flattened(value).items()}
        else:
            cells[cell_text(key)] = cell_text(value)
    return cells


def is_frame(source: Any) -> bool:
    """Tell whether this is a data frame, of pandas or of a library like it."""
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


def grid_of_frame(frame: Any) -> Grid:
    """Turn a data frame into a grid, with its labels unless they only number rows or columns."""
    labels, index = list(frame.columns), list(getattr(frame, "index", ()))
    columns = [each.tolist() for _, each in frame.items()] if index else frame.to_numpy().T.tolist()
    has_headings = labels != list(range(len(labels)))
    if has_headings and set(index) == set(labels):
        labels, columns = ["", *labels], [index, *columns]
    elif not all(isinstance(label, int) for label in index):
        labels, columns = [frame.index.name or "", *labels], [index, *columns]
    rows = [labels] * has_headings + list(zip(*columns, strict=True))
    return _grid(rows, has_headings, "Row")


def _grid(rows: Sequence[Sequence[Any]], has_headings: bool, line_word: str) -> Grid:
    if sum(map(len, rows)) > MAX_CELLS:
        raise too_large()
    texts = (list(map(cell_text, row)) for row in rows)
    grid = Grid(line_word=line_word, has_headings=has_headings)
    return grid.extend(enumerate(texts, 0 if has_headings else 1))


def grids_in(value: Any, path: str = "") -> Iterator[Grid]:
    """Yield each table in nested lists and mappings, with its path of keys as its `sheet`."""
    grid = None
    if isinstance(value, list | tuple) and value:
        if all(isinstance(item, Mapping) for item in value):
            grid = _grid_of_records(list(map(flattened, value)))
        elif all(isinstance(item, list | tuple) for item in value):
            grid = _grid(value, False, "Item")
    elif isinstance(value, Mapping) and value:
        grid = _grid_of_mapping(value)
        for key in value if grid is None else ():
            yield from grids_in(_with_siblings(key, value), f"{path}.{key}".lstrip("."))
    if grid is not None:
        grid.sheet = cell_text(path)
        yield grid


def _grid_of_records(records: list[dict[str, str]]) -> Grid:
    headings = list({key: None for record in records for key in record})
    if len(headings) > _MOST_FIELDS or len(headings) * len(records) > MAX_CELLS:
        raise too_large()
    return _grid(
        [headings, *([each.get(key) for key in headings] for each in records)], True, "Item"
    )


def _grid_of_mapping(members: Mapping[Any, Any]) -> Grid | None:
    """Turn a mapping of named records, rows or columns into a grid, or return None."""
    values = list(members.values())
    if len(values) > 1 and all(isinstance(each, Mapping) for each in values):
        keys = list(values[0])
        if coordinate_pairs(list(map(str, members))) and all(list(each) == keys for each in values):
            # pandas writes a frame column by column.
            return _grid(
                [list(members), *([each[key] for each in values] for key in keys)], True, "Item"
            )
        if not any(
            isinstance(part, list) and part[2:] for each in values for part in each.values()
        ):
            return _grid_of_records([{"": str(k)} | flattened(v) for k, v in members.items()])
    elif all(_is_flat_list(each) and len(each) == len(values[0]) for each in values):
        if coordinate_pairs(list(map(str, members))) or len(values[0]) > max(3, len(values)):
            return _grid([list(members), *zip(*values, strict=True)], True, "Item")
        return _grid([[key, *row] for key, row in members.items()], False, "Item")
    return None


def _is_flat_list(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    return is_list and not any(isinstance(each, list | tuple | Mapping) for each in value)


def _with_siblings(key: Any, members: Mapping[Any, Any]) -> Any:
    """Return `members[key]`. If it is a list of records, add the similar records beside it.

    For example, a depot that stands beside the list of stops becomes the first stop.
    """
    value = members[key]
    if not (isinstance(value, list) and value and isinstance(value[0], Mapping)):
        return value
    fields = value[0].keys()
    siblings = [
        ({"name": name} if "name" in fields else {}) | dict(each)
        for name, each in members.items()
        if isinstance(each, Mapping) and len(each.keys() & fields) >= 2
    ]
    return siblings + value
