"""Looks up written addresses in a gazetteer.

The map leads the parsing: the longest run of words that names a street is the street, a number
beside it is the house, and the other words must agree with where that house is. A match is sure
only if it is the only one and nothing in the text speaks against it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tsp_core.errors import listed
from tsp_core.jit.decorators import Array
from tsp_core.roads.areas import METRES_PER_DEGREE, metres_between
from tsp_core.roads.gazetteer import DISTRICT, NUMBER, POSTCODE, STREET, TOWN, Gazetteer
from tsp_core.roads.spelling import house_numbers, key_of, words_of

FOUND, DOUBTFUL, NOT_FOUND = "found", "doubtful", "not found"
_SAME_HOUSE_METRES = 120  # a building, its entrances and its shops each carry the address
_NEIGHBOUR_METRES = 400
_MOST_CANDIDATES = 8
_POSTCODE = re.compile(r"(?=.*\d)(?!.*[a-z]{3}).{3,}")  # with a digit, and without a word
_MOST_WORDS = 8  # in a name
_SETTLEMENTS = {"city", "town", "village"}
_DISTRICTS = {"suburb", "quarter", "neighbourhood", "hamlet", "borough"}
_REGIONS = {"country", "state", "region", "province", "county"}
_FILLERS = set(words_of("no nr n nro num number hausnummer д дом"))
_UNITS = set(words_of("apt apartment flat unit suite floor room top stock og eg etage piso as"))


class Candidate(NamedTuple):
    label: str
    lat: float
    lon: float


@dataclass(frozen=True)
class Match:
    """Says where an address is. A doubtful one has candidates, the most likely first."""

    address: str
    status: str  # "found", "doubtful" or "not found"
    candidates: tuple[Candidate, ...] = ()
    reason: str = ""  # why it is not found for sure


class _Parse(NamedTuple):
    street: str  # as a key
    number: str
    places: list[str]  # the keys of known towns and districts
    codes: set[str]  # whatever may be a postcode
    strays: list[str]  # the unexplained words beside the street's name
    unknown: list[str]  # those elsewhere after it, which may be a town that the map lacks


class AddressBook:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._texts, entries = gazetteer.texts, gazetteer.entries
        is_place = entries[:, STREET] == 0
        self._places, self._place_points = entries[is_place], gazetteer.points[is_place]
        order = np.flatnonzero(~is_place)[np.argsort(entries[~is_place, STREET], kind="stable")]
        self._entries, self._points = entries[order], gazetteer.points[order]
        self._others: dict[int, list[int]] = {}
        for other, usual in gazetteer.aliases.tolist():
            self._others.setdefault(usual, []).append(other)
        self._streets: dict[str, list[int]] = {}
        for text in np.unique(self._entries[:, STREET]).tolist():
            for key in self._keys(text):
                self._streets.setdefault(key, []).append(text)
        is_region = self._is_sort(_REGIONS)
        towns = np.union1d(self._entries[:, TOWN:POSTCODE], self._places[~is_region, TOWN])
        self._towns = {key for text in towns.tolist() for key in self._keys(text)}
        regions = self._places[is_region, TOWN].tolist()
        self._regions = {key for text in regions for key in self._keys(text)} - self._towns

    def _keys(self, text: int) -> set[str]:
        return {key_of(self._texts[each]) for each in (text, *self._others.get(text, ()))} - {""}

    def _is_sort(self, sorts: set[str]) -> Array:
        return np.array([self._texts[each] in sorts for each in self._places[:, NUMBER]], bool)

    def find(self, address: str) -> Match:
        parts = [words for part in re.split(r"[,;\n]", address[:500]) if (words := words_of(part))]
        spans = sorted(_spans(parts), key=lambda span: -len(span[0]))
        parses = [self._parse(parts, *span) for span in spans if span[0] in self._streets]
        # A town may have a street's name too, so a name with a house number beside it comes first.
        parse = min(parses, key=lambda each: (not each.number, bool(each.strays)), default=None)
        if parse is not None and parse.number and not parse.strays:
            return self._match(address, parse)
        guesses = [self._match(address, each) for each in self._similar(parts, spans)]
        if parse is not None:
            own = self._match(address, parse)
            if own.status == FOUND or parse.number or not guesses:
                others = (each for guess in guesses for each in guess.candidates[:1])
                extra = () if own.status == FOUND else others
                candidates = tuple(dict.fromkeys([*own.candidates, *extra]))
                return Match(address, own.status, candidates, own.reason)
        if not guesses:
            return Match(address, NOT_FOUND, reason="the map has no such street")
        candidates = tuple(dict.fromkeys(each for guess in guesses for each in guess.candidates))
        return Match(
            address, DOUBTFUL, candidates[:_MOST_CANDIDATES], "the map spells it otherwise"
        )

    def _similar(self, parts: list[list[str]], spans: list["_Span"]) -> list[_Parse]:
        """Parse the address with the streets whose names are nearly some of its words."""
        from rapidfuzz import fuzz, process

        scored = []
        for key, part, first, end in spans:
            is_whole = all(
                not 0 <= at < len(parts[part]) or parts[part][at][0].isdigit()
                for at in (first - 1, end)
            )
            if is_whole and len(key) > 3 and not key[0].isdigit() and key not in self._towns:
                near = process.extract(
                    key, self._street_keys, scorer=fuzz.ratio, score_cutoff=78, limit=3
                )
                scored += [
                    (-score, name, part, first, end) for name, score, _ in near if name != key
                ]
        return [self._parse(parts, *each[1:]) for each in sorted(scored)[:3]]

    @cached_property
    def _street_keys(self) -> list[str]:
        return list(self._streets)

    def _parse(
        self, parts: list[list[str]], street: str, part: int, first: int, end: int
    ) -> _Parse:
        parts = [list(words) for words in parts]
        before, after = parts[part][:first], parts[part][end:]
        earlier, later = parts[:part], parts[part + 1 :]
        number = _take_number(after, 0) if not _is_number_first(before, after) else ""
        number = number or _take_number(before, -1)
        if not number and not after and later and not _begins_with_postcode(later[0]):
            number = _take_number(later[0], 0)
        if not number and not before and earlier and len(earlier[-1]) <= 2:
            number = _take_number(earlier[-1], -1)
        others = [*earlier, before, after, *later]
        codes = {key for key, *_ in _spans(others) if _POSTCODE.fullmatch(key)}
        places = []
        for words in others:
            for key, _, begin, stop in sorted(_spans([words]), key=lambda span: -len(span[0])):
                if all(words[begin:stop]) and (key in self._towns or key in self._regions):
                    places += [key] * (key in self._towns)
                    words[begin:stop] = [""] * (stop - begin)

        def loose(words: list[str], least: int) -> list[str]:
            return [
                w for w in words if len(w) >= least and w.isalpha() and w not in _UNITS | _FILLERS
            ]

        unknown = [
            word
            for words in (after, *later)
            if _UNITS.isdisjoint(words)
            for word in loose(words, 3)
        ]
        is_direction = after[:1] and after[0] in ("n", "s", "e", "w", "ne", "nw", "se", "sw")
        strays = loose(before, 1) + after[:1] * bool(is_direction)
        return _Parse(street, number, places, codes, strays, unknown)

    def _match(self, address: str, parse: _Parse) -> Match:
        streets = np.array(self._streets[parse.street], np.int32)
        bounds = np.searchsorted(self._entries[:, STREET], [streets, streets + 1]).T
        on_street = np.concatenate([np.arange(*each) for each in bounds])
        texts, inverse = np.unique(self._entries[on_street, NUMBER], return_inverse=True)
        numbers = [house_numbers(self._texts[text]) for text in texts.tolist()]
        is_exact = np.array([key_of(self._texts[text]) == parse.number for text in texts.tolist()])
        has_number = np.array([parse.number in own for own in numbers])
        houses = on_street[has_number[inverse]] if parse.number else on_street[:0]
        houses = houses[
            np.argsort(~is_exact[inverse][has_number[inverse]][: len(houses)], kind="stable")
        ]
        judged = sorted(
            ((self._objection(house, parse), house) for house in houses.tolist()),
            key=lambda each: bool(each[0]),
        )
        agreed = self._apart([house for objection, house in judged if not objection])
        if len(agreed) == 1 and not parse.strays:
            return Match(address, FOUND, (self._candidate(agreed[0]),))
        if agreed:
            reason = f"it fits {len(agreed)} places" if agreed[1:] else "the street's name differs"
            return Match(
                address, DOUBTFUL, tuple(map(self._candidate, agreed[:_MOST_CANDIDATES])), reason
            )
        # The nearest numbers in the right town are likelier than the right number in another.
        wanted = _value(parse.number)
        gaps = np.array(
            [abs(_value(self._texts[text]) - wanted) if text else 500 for text in texts]
        )
        nearest = on_street[
            np.argsort((gaps + gaps % 2 * 3)[inverse], kind="stable")[:200]
        ].tolist()
        near = self._apart([each for each in nearest if not self._objection(each, parse)])[:3]
        options = [*near, *self._apart([house for _, house in judged])] or self._apart(nearest)[:3]
        reason = "the map lacks this house number" if parse.number else "it has no house number"
        reason = reason if near else judged[0][0] if judged else self._objection(nearest[0], parse)
        return Match(
            address, DOUBTFUL, tuple(map(self._candidate, options[:_MOST_CANDIDATES])), reason
        )

    def _apart(self, entries: list[int]) -> list[int]:
        """Keep one entry for each place."""
        kept: list[int] = []
        for entry in entries:
            gaps = metres_between(self._points[kept], self._points[entry])
            kept += [entry] * bool(gaps.min(initial=np.inf) > _SAME_HOUSE_METRES)
        return kept

    def _objection(self, entry: int, parse: _Parse) -> str:
        """Say how the town or the postcode of an address speaks against an entry."""
        if not (parse.places or parse.codes or parse.unknown):
            return ""
        towns, code = self._whereabouts(entry)
        own = key_of(self._texts[code])
        has_code = any(
            own == each or own.partition("-")[0] == each.partition("-")[0] for each in parse.codes
        )
        is_like_code = any(_shape(each) == _shape(own) for each in parse.codes)
        keys = {key for town in towns for key in self._keys(town)}
        is_wrong_town = keys.isdisjoint(parse.places) if parse.places else bool(parse.unknown)
        if is_wrong_town and (parse.places or not has_code):
            names = listed(dict.fromkeys(self._texts[town] for town in towns[:1]))
            return (
                f"the map has it in {names}"
                if names
                else "the map does not say which town it is in"
            )
        if is_like_code and not has_code:
            return f"the map has the postcode {self._texts[code]} there"
        return "the map cannot confirm the postcode" * (
            not parse.places and not has_code and any(len(each) > 3 for each in parse.codes)
        )

    def _whereabouts(self, entry: int) -> tuple[list[int], int]:
        """Return the towns and districts that an entry lies in, and its postcode.

        What its own tags leave out is taken from its neighbours, if they agree.
        """
        own, point = self._entries[entry].tolist(), self._flat(self._points[entry])
        for column in (TOWN, POSTCODE):
            if not own[column]:
                tree, values = self._neighbours[column]
                gaps, nearest = tree.query(point, 4, distance_upper_bound=_NEIGHBOUR_METRES)
                near = set(values[nearest[np.isfinite(gaps)]].tolist())
                own[column] = near.pop() if len(near) == 1 else 0
        towns = [own[TOWN], own[DISTRICT]]
        for (tree, values), reach in zip(
            self._landmarks, (2000 if own[TOWN] else 6000, 1500), strict=True
        ):
            gaps, nearest = tree.query(point, 2, distance_upper_bound=3 * reach)
            # Between two villages, the nearer centre says little.
            if gaps[0] < min(reach, gaps[1] / 1.5):
                towns.append(values[nearest[0]])
        return list(filter(None, towns)), own[POSTCODE]

    def _flat(self, points: Array) -> Array:
        return points * [np.cos(np.radians(self._points[0, 1])), 1] * METRES_PER_DEGREE

    def _tree(self, points: Array, values: Array, is_used: Array) -> tuple[Any, Array]:
        from scipy.spatial import KDTree

        return KDTree(self._flat(points[is_used]), balanced_tree=False), values[is_used]

    @cached_property
    def _neighbours(self) -> dict[int, tuple[Any, Array]]:
        columns = {column: self._entries[:, column] for column in (TOWN, POSTCODE)}
        return {column: self._tree(self._points, own, own > 0) for column, own in columns.items()}

    @cached_property
    def _landmarks(self) -> list[tuple[Any, Array]]:
        return [
            self._tree(self._place_points, self._places[:, TOWN], self._is_sort(sorts))
            for sorts in (_SETTLEMENTS, _DISTRICTS)
        ]

    def _candidate(self, entry: int) -> Candidate:
        own, (lon, lat) = self._entries[entry], self._points[entry].round(6).tolist()
        towns, code = ([own[TOWN]], own[POSTCODE]) if own[TOWN] else self._whereabouts(entry)
        house, town = (
            " ".join(self._texts[text] for text in texts if text)
            for texts in (own[:TOWN], (code, *towns[:1]))
        )
        return Candidate(", ".join(filter(None, [house, town])), lat, lon)


_Span = tuple[str, int, int, int]  # a key, its part of the address, and its first and end word


def _spans(parts: list[list[str]]) -> Iterator[_Span]:
    for part, words in enumerate(parts):
        for first in range(len(words)):
            for end in range(first + 1, min(first + _MOST_WORDS, len(words)) + 1):
                yield "".join(words[first:end]), part, first, end


def _is_number_first(before: list[str], after: list[str]) -> bool:
    """Tell "12 Main St 97206" from "9490 Landstrasse 12"."""
    leads = bool(before) and before[-1][0].isdigit()
    return leads and not (after and after[0][0].isdigit() and len(after[0]) < 4 <= len(before[-1]))


def _begins_with_postcode(words: list[str]) -> bool:
    return len(words) > 1 and len(words[0]) > 3 and words[0].isdigit()


def _take_number(words: list[str], side: int) -> str:
    """Remove and return the house number at the start (0) or the end (-1) of some words."""
    for size in (2, 1):
        skip = int(side == 0 and bool(words) and words[0] in _FILLERS)
        at = slice(skip, skip + size) if side == 0 else slice(-size, None)
        taken = words[at]
        has_suffix = size == 1 or (taken[1:] and re.fullmatch(r"[a-z]|bis|ter", taken[1]))
        if len(taken) == size and taken[0][0].isdigit() and has_suffix:
            del words[slice(at.stop) if side == 0 else at]
            return "".join(taken)
    return ""


def _value(number: str) -> int:
    digits = re.match(r"\d{1,6}", number)
    return int(digits[0]) if digits else 0


def _shape(code: str) -> str:
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", code))
