"""Finds the columns that make up a stop's postal address and its telephone numbers."""

import re
from collections.abc import Mapping, Sequence

from tsp_core.tables.headings import fit, words

_PHONE = re.compile(r"(?<![\w+])(?:\+|\(?\d)[\d ()./-]{5,20}\d(?!\w)")


def address_columns(headings: Sequence[str]) -> list[list[int]]:
    """Return the columns of each line of an address: the street, and then the town."""

    def having(role: str) -> list[int]:
        return [column for column, heading in enumerate(headings) if fit(heading, role)]

    def is_house_number(column: int) -> bool:
        own = words(headings[column])
        is_bare = own in (("no",), ("nr",), ("number",), ("numero",))
        is_plain = all(fit(word, "house number") or fit(word, "street") for word in own)
        return abs(column - streets[0]) == 1 and column > 0 if is_bare else is_plain

    codes, towns = having("postcode"), having("town")
    codes = [c for c in codes if words(headings[c])[-1] == "code" or not fit(headings[c], "street")]
    others = {*having("not a street"), *codes, *towns, *having("region")}
    others |= {c for c, text in enumerate(headings) if fit(text, "lat") or fit(text, "lon")}
    streets = [column for column in having("street") if column not in others]
    streets = [c for c in streets if not fit(headings[c], "house number")] or streets
    if not streets:
        return []
    numbers = [c for c in having("house number") if c != streets[0] and is_house_number(c)]
    # Further columns are more lines of it only if their headings say so, as "Address 2" does.
    more = [[c] for c in streets[1:] if words(headings[c]) == words(headings[streets[0]])]
    return [sorted([streets[0], *numbers[:1]]), *more, sorted({*codes[:1], *towns[:1]})]


def joined_address(lines: list[list[int]], cells: Sequence[str]) -> str:
    texts = (" ".join(cells[column] for column in line).strip() for line in lines)
    return ", ".join(filter(None, texts))


def addresses_of(columns: Mapping[str, Sequence[str]], rows: int) -> tuple[list[str], set[str]]:
    """Return each row's address, which may be "", and the titles of the columns that hold it."""
    titles = list(columns)
    if not (lines := address_columns(titles)):
        return [""] * rows, set()
    cells = zip(*columns.values(), strict=True)
    return [joined_address(lines, row) for row in cells], {titles[c] for own in lines for c in own}


def phone_numbers(title: str, cell: str) -> list[str]:
    """Return the telephone numbers in a cell. Outside a column for them, they begin with +."""
    found = (each for each in _PHONE.findall(cell[:500]) if sum(map(str.isdigit, each)) >= 6)
    return [each for each in found if each[0] == "+" or fit(title, "phone")]
