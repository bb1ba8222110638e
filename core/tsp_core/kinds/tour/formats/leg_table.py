"""Reads a table with one leg in each row, given by its origin, destination and cost."""

import functools
import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tsp_core.errors import InputError, counted, quoted
from tsp_core.kinds.tour.formats.cost_cells import close_missing_legs, is_cost, parse_costs
from tsp_core.kinds.tour.formats.layouts import Evidence, Layout, Reading, unused_numbers
from tsp_core.kinds.tour.formats.matrix_shapes import name_key
from tsp_core.kinds.tour.problem import TourProblem, check_matrix_size
from tsp_core.tables.headings import coordinate_pairs, fit, leg_ends, words
from tsp_core.tables.numbers import Notation, is_measure, is_number
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import Table, is_counting

_SAMPLE_ROWS = 20_000


def leg_layouts(table: Table, options: ReadOptions) -> list[Layout]:
    found = _ends(table, options) if len(table.columns) >= 3 else None
    if found is None:
        return []
    ends, evidence = found
    costs = _cost_columns(table, ends, options)
    if not costs and evidence >= Evidence.STATED and not coordinate_pairs(table.headings):
        raise InputError("The table lists legs, but none of its other columns holds numbers.")
    return [
        Layout(
            evidence,
            f"legs that cost {table.named([cost])}",
            {"kind": "legs", "columns": tuple(end + 1 for end in ends), "cost_column": cost + 1},
            functools.partial(_read, table, (*ends, cost)),
        )
        for cost in costs[:6]
    ]


def _ends(table: Table, options: ReadOptions) -> tuple[tuple[int, int], Evidence] | None:
    """Find the from and to columns, and rate the evidence that the table lists legs."""
    insists = options.kind == "legs" or options.cost_column is not None
    if insists and options.columns is not None and len(options.columns) == 2:
        return (table.find(options.columns[0]), table.find(options.columns[1])), Evidence.STATED
    has_places = bool(coordinate_pairs(table.headings))
    if ends := leg_ends(table.headings):
        # Beside coordinates, From and To are more often opening hours or house numbers.
        first = table.columns[ends[0]][0]
        is_network = _network(table, ends) > Evidence.POSSIBLE and not is_measure(first)
        return (ends, Evidence.STATED) if insists or is_network or not has_places else None
    filled = [column for column, cells in enumerate(table.columns[:8]) if any(cells)]
    if len(filled) > 3 and is_counting(table.columns[filled[0]]):
        del filled[0]
    texts = [column for column in filled if column not in table.numeric]
    pairs = list(itertools.pairwise(texts)) or list(itertools.pairwise([*filled, 0, 1]))[:1]
    evidence, ends = max(
        ((_network(table, pair), pair) for pair in pairs), key=lambda each: each[0]
    )
    if insists:
        return ends, Evidence.STATED
    return (ends, Evidence(evidence)) if evidence and not has_places else None


def _network(table: Table, ends: tuple[int, ...]) -> int:
    """Rate how much two columns look like the ends of legs. 0 means that they do not."""
    origins, destinations = (table.columns[column][:_SAMPLE_ROWS] for column in ends)
    if destinations.count("") > len(destinations) / 10:
        return 0
    labels = {*origins, *destinations} - {""}
    legs = {(a, b) for a, b in zip(_filled_down(origins), destinations, strict=True) if a != b}
    shared = set(origins) & set(destinations)
    is_complete = len(labels) >= 3 and len(legs) >= len(labels) * (len(labels) - 1) / 2
    is_connected = len(legs) >= len(labels) >= 3 and len(shared) >= len(labels) / 3
    if not (is_connected or is_complete):
        return 0
    if sum(map(is_cost, labels)) <= len(labels) / 2:
        return Evidence.CLEAR if is_connected else 0
    if not all(label.isdecimal() for label in labels):
        return 0
    # Numbered stops are easily confused with coordinates.
    return Evidence.CLEAR if is_complete else Evidence.POSSIBLE


def _cost_columns(table: Table, ends: tuple[int, int], options: ReadOptions) -> list[int]:
    """Return the column that holds the costs, or every column that could hold them."""
    if options.cost_column is not None:
        return [table.find(options.cost_column)]
    headings = table.headings
    others = [column for column in range(len(headings)) if column not in ends]
    named = [
        column
        for column in others
        if (fit(headings[column], "cost") or fit(headings[column], "total"))
        and not fit(headings[column], "not a cost")
        and (column in table.numeric or any(map(is_number, table.columns[column][:200])))
    ]
    totals = [column for column in named if fit(headings[column], "total")]
    # "Total tolls" is no cost, whereas "Total" alone and "Total time" are.
    sure = [c for c in totals if fit(headings[c], "cost") or not fit(headings[c], "total")[0]]  # type: ignore[index]
    if chosen := sure or [column for column in named if column not in totals]:
        return chosen[:1]
    numbers = [column for column in others if column in table.numeric]
    unexplained = [
        column
        for column in numbers
        if not any(fit(headings[column], role) for role in ("id", "lat", "lon", "x", "y"))
        and not (column < ends[0] and is_counting(table.columns[column], allows_gaps=True))
    ]
    return unexplained or [c for c in numbers if c > ends[1] and not headings[c]]


def _filled_down(cells: Sequence[str]) -> list[str]:
    """Fill each empty cell from the one above it.

    People often write an origin once, or merge its cells, for all the legs that leave from it.
    """
    filled = list(cells)
    for row in range(1, len(filled)) if "" in filled else ():
        filled[row] = filled[row] or filled[row - 1]
    return filled


def _cost_cells(table: Table, column: int) -> tuple[Sequence[str], int | None]:
    """Return the costs, and the next column if it goes on with their unit or their minutes."""
    own, following, *_ = map(words, [*table.headings[column : column + 2], ""])
    if following in (("unit",), ("units",), ("einheit",)):
        pattern = "{} {}"
    elif own in (("hours",), ("hour",)) and following in (("minutes",), ("min",), ("mins",)):
        pattern = "{} h {} min"
    else:
        return table.columns[column], None
    pairs = zip(*table.columns[column : column + 2], strict=True)
    return [pattern.format(a, b or 0) if is_number(a) else a for a, b in pairs], column + 1


def _read(table: Table, columns: tuple[int, int, int], options: ReadOptions) -> Reading:
    index_of: dict[str, int] = {}  # by every spelling seen, and by what the spellings share
    names: list[str] = []
    ends = np.empty((len(table), 2), int)
    labelled = zip(_filled_down(table.columns[columns[0]]), table.columns[columns[1]], strict=True)
    for row, labels in enumerate(labelled):
        for side, label in enumerate(labels):
            if not label:
                raise InputError(f"{table.place(row, columns[side])}: the stop has no name.")
            if label not in index_of:
                index_of[label] = index_of.setdefault("\n" + name_key(label), len(names))
                names += [unicodedata.normalize("NFC", label)] * (index_of[label] == len(names))
            ends[row, side] = index_of[label]
    check_matrix_size(len(names))

    def place(row: int) -> str:
        return table.place(row, columns[2])

    notation = Notation.of(table.grid, options.decimal)
    cells, sequel = _cost_cells(table, columns[2])
    costs, unit = parse_costs(cells, place, notation)
    costs[np.isnan(costs)] = np.inf
    matrix = np.full((len(names),) * 2, np.nan)
    matrix[ends[:, 0], ends[:, 1]] = costs
    for row in np.flatnonzero(matrix[ends[:, 0], ends[:, 1]] != costs).tolist():
        raise InputError(f"{place(row)}: this leg is listed again further down, at another cost.")
    np.fill_diagonal(matrix, np.nan)
    is_listed, notes = ~np.isnan(matrix), list(table.notes)
    one_way = int((is_listed & ~is_listed.T).sum())
    both_ways = int((is_listed & is_listed.T).sum()) // 2
    if one_way > both_ways:  # the list names each pair once, perhaps with exceptions
        matrix = np.where(is_listed, matrix, matrix.T)
    if one_way and both_ways:
        meaning = "cost the same both ways" if one_way > both_ways else "are one-way"
        notes.append(f"The {one_way:,} legs listed in one direction only {meaning}.")
    if "" in table.columns[columns[0]]:
        notes.append(f"An empty cell in {table.named(columns[:1])} repeats the stop above it.")
    notes += close_missing_legs(matrix, options.no_leg, lambda stop: quoted(names[stop]))
    origin, destination = (table.named([column]) for column in columns[:2])
    cost = table.named([columns[2]] if sequel is None else [columns[2], sequel])
    unused = [column for column in table.numeric if column not in (*columns, sequel)]
    return Reading(
        replace(TourProblem.from_matrix(matrix, names), unit=unit),
        f"{counted(len(names), 'stop')} from a list of {counted(len(table), 'leg')}, each from"
        f" {origin} to {destination} at the cost in {cost}",
        unused_numbers(table.named(unused), len(unused)),
        notes,
    )
