"""Finds the columns of a table of stops that hold the coordinates and the names."""

import itertools
import re
from collections.abc import Callable

from tsp_core.errors import InputError, quoted
from tsp_core.kinds.tour.formats.degree_columns import columns_before_compasses
from tsp_core.kinds.tour.formats.layouts import Evidence
from tsp_core.tables import numbers
from tsp_core.tables.headings import best_column, coordinate_pairs, fit, words
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.table import Table, is_counting
from tsp_core.tables.units import LENGTHS

# A candidate is the columns, what they hold if known, the evidence for them, and any doubt.
Candidate = tuple[tuple[int, ...], str | None, Evidence, str]
_STREET_ADDRESS = re.compile(r"\d+\w?,? [^\W\d]{2,}\.? [^\W\d]|[^\W\d]{4,}\.? \d+\w?(?:,|$)")
_NUMBERED_STREET = re.compile(
    r"^\d+\w?,? .*\b(?:st|street|ave?|avenue|rd|road|blvd|dr|drive|ln|lane|way)\b", re.IGNORECASE
)
_PLACEHOLDER_WORDS = {"col", "column", "var", "field", "value", "dim", "unnamed"}


def coordinate_candidates(table: Table, options: ReadOptions) -> list[Candidate]:
    """Return the most likely choices of coordinate columns, each with its evidence."""
    if options.columns is not None:
        columns = tuple(map(table.find, options.columns))
        if len(set(columns)) != len(columns) or len(columns) not in (1, 2):
            raise InputError("Choose two different columns, or one that holds both coordinates.")
        named = coordinate_pairs([table.headings[column] for column in columns])
        return [(columns, named[0][1] if named else None, Evidence.STATED, "")]
    of_numbers = [text * (c in table.numeric) for c, text in enumerate(table.headings)]
    if pairs := coordinate_pairs(of_numbers) or coordinate_pairs(table.headings):
        distinct = {
            tuple(tuple(table.columns[c][:200]) for c in each[0]): each for each in pairs[::-1]
        }
        return [(*pair, Evidence.STATED, "") for pair in list(distinct.values())[::-1]]
    if marked := columns_before_compasses(table):
        return [(*marked, Evidence.CLEAR, "")]
    return _unnamed_candidates(table)


def _holds(table: Table, column: int, test: Callable[[str], object]) -> bool:
    return any(map(test, table.columns[column][:20]))


def _unnamed_candidates(table: Table) -> list[Candidate]:
    paired = [c for c in table.numeric if _holds(table, c, numbers.split_pair)]
    if paired:
        return [((column,), None, Evidence.LIKELY, "") for column in paired]
    angles = [column for column in table.numeric if _holds(table, column, numbers.is_angle)]
    if len(angles) == 2:
        return [(tuple(angles), None, Evidence.CLEAR, "")]
    usable = [column for column in table.numeric if _may_be_coordinates(table, column)]
    if len(usable) > 2 and is_counting(table.columns[usable[0]], allows_gaps=True):
        del usable[0]
    decimal = [c for c in usable if _holds(table, c, re.compile("[.,]").search)]
    if _lists_addresses(table):  # beside those, whole numbers are order numbers and postal codes
        usable = decimal
    # Two columns of decimals side by side are the coordinates, among codes and counts.
    if (
        len(decimal) == 2
        and decimal[1] == decimal[0] + 1
        and (len(usable) > 3 or usable[0] not in decimal)
    ):
        usable = decimal
    if len(usable) == 2:
        doubt = _doubt_about(table, usable, decimal)
        return [(tuple(usable), None, Evidence.POSSIBLE if doubt else Evidence.LIKELY, doubt)]
    neighbours = sorted(itertools.pairwise(usable), key=lambda pair: not set(pair) <= set(decimal))
    doubt = "Several columns could hold the coordinates."
    return [(pair, None, Evidence.POSSIBLE, doubt) for pair in neighbours[:4]]


def _may_be_coordinates(table: Table, column: int) -> bool:
    heading, cells = table.headings[column], table.columns[column][:20]
    is_other = table.heading_line is not None and (fit(heading, "id") or fit(heading, "code"))
    is_code = all(cell.isdecimal() for cell in cells) and len(set(map(len, cells))) == 1
    is_code &= (
        len(cells[0]) > 3 and any(cell[:1] == "0" for cell in cells) and len(table.numeric) > 2
    )
    units = {numbers.unit_of(cell) for cell in cells}
    return not is_other and "#" not in heading and not is_code and units <= {"", *LENGTHS}


def is_street_address(cell: str) -> bool:
    return bool(_NUMBERED_STREET.search(cell) or _STREET_ADDRESS.search(cell)) and not (
        fit(cell, "street") and len(words(cell)) <= 2 and cell[-2:] in (" 1", " 2")  # "Address 1"
    )


def street_column(table: Table) -> int | None:
    """Find a column whose cells look like street addresses."""
    for column, cells in enumerate(cells[:20] for cells in table.columns):
        most = len(cells) / 2
        if column not in table.numeric and (
            sum(bool(_NUMBERED_STREET.search(cell)) for cell in cells) > most
            or (
                sum(bool(_STREET_ADDRESS.search(cell)) for cell in cells) > most
                and len({words(cell) for cell in cells}) > most  # unlike "Stop 1", "Stop 2"
            )
        ):
            return column
    return None


def _lists_addresses(table: Table) -> bool:
    is_headed = any(fit(heading, "address") for heading in table.headings)
    return is_headed or street_column(table) is not None


def _doubt_about(table: Table, pair: list[int], decimal: list[int]) -> str:
    """Say why the only two columns of numbers may yet be something else."""
    headings = [words(table.headings[column]) for column in pair]
    are_words = any(
        len(word) > 2 and word not in _PLACEHOLDER_WORDS for own in headings for word in own
    )
    if table.heading_line is not None and are_words:
        line = f"{table.grid.line_word} {table.heading_line}"
        return f"{line} has {table.named(pair)} above the numbers, which does not name coordinates."
    first = table.columns[pair[0]]
    is_serial = len(first) > 3 and is_counting(first) and int(first[0]) > 1
    digits = [set(map(len, table.columns[column][:20])) for column in pair]
    has_postal_codes = len(table.columns) > 2 and {5} in digits and not digits[0] & digits[1]
    if not decimal and (is_serial or has_postal_codes or pair[1] > pair[0] + 1):
        return "The only two columns of numbers do not look like a pair."
    return ""


def no_coordinates(table: Table) -> InputError:
    """Explain why a table has no pair of coordinate columns."""
    if _lists_addresses(table):
        return InputError(
            "No coordinates: the table has addresses, but no latitude and longitude or x and y."
            " To look them up, give a street map with --roads."
        )
    if len(table.columns) == 1:
        return InputError(f"{table.line(0)}: {quoted(table.columns[0][0])} is not two coordinates.")
    if table.heading_line is None:
        for column in (len(table.columns) - 2, len(table.columns) - 1):
            for row, cell in enumerate(table.columns[column]):
                if not numbers.is_numeric(cell) and any(
                    map(numbers.is_number, table.columns[column])
                ):
                    return numbers.bad_cell(table.place(row, column), cell)
    return InputError(
        "No coordinates: a column seems to be missing. The table needs latitude and longitude, or"
        f" x and y, but has {table.named(range(len(table.columns)))}."
    )


def name_column(table: Table, used: tuple[int, ...], options: ReadOptions) -> int | None:
    if options.name_column is not None:
        return table.find(options.name_column) if options.name_column else None
    others = [c for c, cells in enumerate(table.columns) if c not in used and any(cells)]
    texts = [column for column in others if column not in table.numeric]
    exact = [c for c in others if (quality := fit(table.headings[c], "name")) and not quality[0]]
    for among in (texts, exact):
        if (named := best_column(table.headings, "name", among)) is not None:
            return named
    texts = [column for column in texts if len(set(table.columns[column])) > 1 or len(table) == 1]
    if texts:
        # Without headings, the most varied text is the name; a region comes before its town.
        sign = -1 if any(table.headings) else 1
        return max(texts, key=lambda column: (len(set(table.columns[column])), sign * column))
    return best_column(table.headings, "id", others)
