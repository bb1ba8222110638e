"""Reduces the words of an address to one spelling, so that two ways to write it compare equal."""

import functools
import re
import unicodedata

# The first word of each group stands for the others.
_SAME = """str strasse straat strada, st street saint sankt sint, ste sainte, rd road,
av ave avenue avenida avda, blvd boulevard bd bvd boul bulevar, dr drive doktor doctor, ln lane,
ct court, pl place platz plaza plac pza piazza placa, sq square, ter terrace terr, hwy highway,
pkwy parkway pky, cres crescent, cir circle, cl close, gdns gardens, gr grove, trl trail, wy way,
mt mount, ft fort, n north, s south, e east, w west, ne northeast, nw northwest, se southeast,
sw southwest, r rue rua, ch chemin chem, rte route, imp impasse, all allee, fbg faubourg,
c calle carrer, ctra carretera, pso paseo, v via, vle viale, cso corso, ul ulica ulice,
al aleja alameda, nam namesti, u utca, ул улица, пр проспект, пер переулок, prof professor,
gen general, g gasse gatan gata gade, 1 first, 2 second, 3 third, 4 fourth, 5 fifth, 6 sixth,
7 seventh, 8 eighth, 9 ninth, 10 tenth"""
_SHORT = {word: group.split()[0] for group in _SAME.split(",") for word in group.split()}
_ENDINGS = {"strasse": "str", "straat": "str", "gasse": "g", "platz": "pl", "gatan": "g"}
_ENDINGS |= {"gata": "g", "gade": "g", "katu": "k", "vagen": "v", "veien": "v", "laan": "ln"}
_ENDING = re.compile(rf"(?<=\w)(?:{'|'.join(_ENDINGS)})$")
_LETTERS = str.maketrans({"ł": "l", "ø": "o", "æ": "a", "œ": "o", "đ": "d", "ı": "i", "º": "o"})
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
# A number with its letter or its range is one word, even if it touches the street's name.
_WORD = re.compile(r"\d+(?:[a-z]\b)?(?:\s?[-–/]\s?\d+(?:[a-z]\b)?)*|[^\W\d_]+")
_RANGE = re.compile(r"(\d{1,5})-(\d{1,5})")
_UMLAUT = re.compile(r"(?<=[aou])e")


def words_of(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text[:300].casefold()).translate(_LETTERS)
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return list(map(_short, _WORD.findall(_ORDINAL.sub("", bare))))


@functools.lru_cache(100_000)
def _short(word: str) -> str:
    if word[0].isdigit():
        return word.replace(" ", "").replace("–", "-")
    if word in _SHORT:
        return _SHORT[word]
    return _ENDING.sub(lambda ending: _ENDINGS[ending[0]], _UMLAUT.sub("", word))


def key_of(text: str) -> str:
    """Return the same text for "Josef-Rheinberger-Straße" and "JOSEF RHEINBERGER STR."."""
    return "".join(words_of(text))


def house_numbers(text: str) -> set[str]:
    """Return each number that a house answers to: "2-6" is also 2, 4 and 6."""
    numbers = {key_of(each) for each in (text, *re.split("[;,]", text))}
    for span in filter(None, map(_RANGE.fullmatch, list(numbers))):
        low, high = map(int, span.groups())
        if low < high <= low + 20:
            numbers.update(map(str, range(low, high + 1, 1 if (high - low) % 2 else 2)))
    return numbers
