"""Splits text into cells, at commas, semicolons, tabs, bars or spaces."""

import csv
import functools
import io
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator

from tsp_core.errors import InputError
from tsp_core.tables.grid import MAX_CELLS, MAX_ROWS, Grid, too_large
from tsp_core.tables.numbers import NO_LEG, is_angle, is_measure, is_number, is_numeric

_SAMPLE_LINES = 60
_BRACKETED_ROW = re.compile(r"^ *[(\[]{1,2} *([-+\d.][-+\d.,;eE ]*)[)\]]{1,2},? *$", re.MULTILINE)
_DECORATION = re.compile(r"^(?:```.*|sep=.|[-|: +=]*---[-|: +=]*|EOF)$", re.MULTILINE)
_DECIMALS_SIDE_BY_SIDE = re.compile(r"\d[.,]\d+\S* +\S?\d+[.,]\d")
_WIDE_GAP = re.compile(r"\s{2,}|\t")


def grid_of_text(text: str, encoding: str = "") -> Grid:
    if text.count("\n") > MAX_ROWS or max(map(text.count, ",;\t |")) > MAX_CELLS:
        raise too_large()
    text = _BRACKETED_ROW.sub(r"\1", _DECORATION.sub("", text))
    separator = _separator(text)
    grid = Grid(separator=separator, encoding=encoding, points_may_group=separator != ",")
    return grid.extend(_split(text, separator))


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = text.split("\n")
        yield from enumerate(map(_space_splitter(lines[:_SAMPLE_LINES]), lines), 1)
        return
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # A quote that is never closed would swallow the rows after it.
            if reader.line_num > line and any(_holds_rows(cell, separator) for cell in cells):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line}: a quote is not closed, or a cell is too long.") from error


def _holds_rows(cell: str, separator: str) -> bool:
    first_line, *others = cell.split("\n")
    return bool(others) and sum(map(is_number, first_line.split(separator)[1:])) >= 2


def _space_splitter(lines: list[str]) -> Callable[[str], list[str]]:
    """Choose the way of splitting at spaces that gives the data as many cells as the headings."""
    lines = [line[:2000] for line in lines if line.strip()]
    is_data = [line[0] != "#" and any(map(is_numeric, line.split())) for line in lines]
    data = [line for line, holds_data in zip(lines, is_data, strict=True) if holds_data]
    # Two words and one number cannot be a name with its coordinates, but they can be a leg.
    endings = {(len(own) <= 4, *map(is_numeric, own[-3:])) for own in map(str.split, data)}
    if endings == {(True, False, False, True)} or any(map(_has_quotes, data)):
        return _tokens  # where there are quotes, all names with spaces have them
    above = [line.lstrip("# ") for line in lines[: is_data.index(True)]] if data else []
    joining_compass = functools.partial(_split_keeping_names, joins_compass=True)
    for split in (_split_at_wide_gaps, _tokens, _split_keeping_names, joining_compass):
        widths = {len(split(line)) for line in data}
        if len(widths) == 1 and widths != {1} and widths & {len(split(line)) for line in above}:
            return split
    return _split_keeping_names


def _split_at_wide_gaps(line: str) -> list[str]:
    return _WIDE_GAP.split(line.strip())


def _has_quotes(line: str) -> bool:
    return '"' in line and line.count('"') % 2 == 0 and not re.search(r"°[\d .,']*\d\"", line)


def _tokens(line: str) -> list[str]:
    if not _has_quotes(line):
        return line.split()
    lexer = shlex.shlex(line, posix=True)
    lexer.quotes, lexer.escape, lexer.commenters, lexer.whitespace_split = '"', "", "", True
    return list(lexer)


def _split_keeping_names(line: str, joins_compass: bool = False) -> list[str]:
    """Split a line at spaces, but keep consecutive words together, as in "New York"."""
    tokens = _tokens(line)
    if not re.search(r"[^\d\s.,+-]", line) or not any(map(is_numeric, tokens)) or _has_quotes(line):
        return tokens
    cells, in_name = tokens[:0], False
    for token in tokens:
        is_word = not is_numeric(token) and (token.lower() not in NO_LEG or not cells)
        joined = f"{cells[-1]} {token}" if cells else ""
        is_compass = token in ("N", "S", "E", "W") and bool(cells) and not in_name
        joins_angle = is_compass and (joins_compass or "°" in joined) and is_angle(joined)
        if cells and is_word and (in_name or joins_angle or is_measure(joined)):
            cells[-1] = joined
        else:
            cells.append(token)
            in_name = is_word and not is_compass
    return cells


def _separator(text: str) -> str:
    """Find the separator that puts numbers in cells of their own, judging by lines with digits."""
    lines = [line[:2000] for line in text[:1_000_000].split("\n") if re.search(r"\d", line)]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_SAMPLE_LINES]
    for separator in "\t;|,":
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        split = [row for row in rows if len(row) > 1 and any(is_numeric(c.strip()) for c in row)]
        if len(split) < len(rows) / 2 or not split:
            continue
        if separator == "," and _commas_are_decimal(lines):
            break
        if separator == "\t" and _tabs_only_align(split):
            break
        return separator
    heading = text.lstrip().partition("\n")[0]
    for separator in "\t;,":  # a table of text, such as a list of addresses
        if (count := heading.count(separator)) and not any(map(is_numeric, heading.split())):
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            if all(len(row) == count + 1 for row in rows):
                return separator
    # An address has numbers too, but they are not the last words of every line.
    if not all(is_numeric((line.split())[-1]) for line in lines[1:] or lines):
        for separator in "\t;,":
            if sum(separator in line for line in lines) > 0.8 * len(lines) and not any(
                map(_DECIMALS_SIDE_BY_SIDE.search, lines)
            ):
                return separator
    if any(len(line.split()) > 1 and any(map(is_numeric, line.split())) for line in lines):
        return " "
    return max("\t;,", key=text[:10_000].count)


def _commas_are_decimal(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if "," in line]
    fitting = sum(
        sum(map(is_number, row)) >= 2 and all(is_number(token) for token in row if "," in token)
        for row in rows
    )
    return fitting > len(rows) / 2


def _tabs_only_align(rows: list[list[str]]) -> bool:
    """Tell whether runs of tabs line up the same number of values in each row."""
    filled = Counter(sum(map(bool, row)) for row in rows)
    last_filled = {max(column for column, cell in enumerate(row) if cell) for row in rows}
    is_padded = len({len(row) for row in rows}) == 1
    return (
        len(filled) == 1 and len(last_filled) > 1 and min(filled) < len(rows) - 1 and not is_padded
    )
