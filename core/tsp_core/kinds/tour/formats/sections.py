"""Splits a TSPLIB or VRPLIB file into its keywords and sections."""

import itertools
import re
from dataclasses import dataclass

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array
from tsp_core.tables.numbers import parse_numbers

_KEYWORD = re.compile(
    r"^[ \t]*(?:([A-Z_]+_SECTION)\b[ \t]*:?|(EOF)\b|([A-Z_]+)[ \t]*:(.*)|(?:#|```).*)",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Part:
    """Holds a keyword's value or a section's body, with the line on which it begins."""

    line: int
    text: str

    def place(self, token: int) -> str:
        for offset, line in enumerate(self.text.split("\n")):
            token -= len(line.split())
            if token < 0:
                return f"Line {self.line + offset}"
        return f"Line {self.line + self.text.rstrip().count(chr(10))}"

    @property
    def word(self) -> str:
        return next(iter(self.text.upper().split()), "")  # remarks may follow

    def numbers(self) -> Array:
        tokens = self.text.split()
        return parse_numbers(tokens, self.place)


def parts_of(text: str) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    matches, line, counted = list(_KEYWORD.finditer(text)), 1, 0
    keywords = [match for match in matches if any(match.groups())]
    for match, following in itertools.zip_longest(keywords, keywords[1:]):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if match[2]:
            break
        name = (match[1] or match[3]).upper()
        body = text[match.end() : following.start() if following else None]
        if name in parts and name != "COMMENT":
            raise InputError(f"Line {line}: {name} is given a second time.")
        parts[name] = Part(line, re.sub("(?:#|```).*", "", body) if match[1] else match[4].strip())
    return parts


def required(parts: dict[str, Part], name: str) -> Part:
    if name not in parts:
        raise InputError(f"The file has no {name}. Has it been cut short?")
    return parts[name]


def unsupported(parts: dict[str, Part], name: str, known: list[str]) -> InputError:
    part = parts[name]
    return InputError(
        f"Line {part.line}: {name} {quoted(part.text)} is not one of {', '.join(known)}."
    )
