"""What column headings mean, in common languages and short forms."""

import re
import unicodedata

# Within a role, earlier words are preferred when a table has several.
_VOCABULARY = {
    "lat": "latitude lat latitud latitudine latitudes lattitude latitute breitengrad breite"
    " breedtegraad breddegrad leveysaste szerokosc sirka szelesseg enlem широта 纬度 维度 緯度"
    " 위도 lintang",
    "lon": "longitude lon lng long longitud longitudine longitudes longtitude logitude langengrad"
    " laengengrad lange laenge lengtegraad lengdegrad laengdegrad pituusaste dlugosc delka"
    " hosszusag boylam долгота довгота 经度 經度 経度 경도 bujur",
    "x": "x xcoord xcoordinate coordx posx xpos easting rechtswert 横坐标 x坐标",
    "y": "y ycoord ycoordinate coordy posy ypos northing hochwert 纵坐标 y坐标",
    "pair": "coordinates coordinate coords coord koordinaten coordenadas coordonnees gps"
    " 坐标 经纬度",
    "name": "name nom nombre nome naam nazwa navn namn название имя 名称 名前 이름"
    " label title stop place customer location city town ville stadt ort"
    " ciudad cidade citta miasto stad"
    " город 城市名称 城市 都市 도시 capital address",
    "id": "id no nr number index idx node 编号",
    "from": "from origin source start von de desde origen origem depart src 起点",
    "to": "to destination target end nach hasta destino arrivee dest dst 终点",
    "total": "total totals sum summe gesamt totaal totale suma итого 合计 合計",
}


def words(text: str) -> list[str]:
    """Lower-case words without accents or digits; "startLat_2" has "start" and "lat"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200])
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ł", "l").replace("æ", "ae"))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+", bare)


_WORDS = {role: [words(word)[0] for word in text.split()] for role, text in _VOCABULARY.items()}


def fit(heading: str, role: str) -> tuple[bool, int] | None:
    """How well a heading suits a role, lower being better, or None if it does not."""
    own = words(heading)
    for rank, word in enumerate(_WORDS[role]):
        if word in own or word == "".join(own):
            has_extras = len(own) > 1 or any(letter.isdigit() for letter in heading)
            return has_extras, rank
    return None


def best_column(headings: list[str], role: str, among: list[int] | None = None) -> int | None:
    columns = range(len(headings)) if among is None else among
    fits = [(quality, column) for column in columns if (quality := fit(headings[column], role))]
    return min(fits)[1] if fits else None


def coordinate_columns(headings: list[str]) -> tuple[tuple[int, ...], str] | None:
    """The columns that the headings call coordinates, and what they hold in that order."""
    if len(headings) > 1000:
        return None
    for first, second, kind in (("lat", "lon", "latlon"), ("x", "y", "xy")):
        alone = [
            c for c, text in enumerate(headings) if not (fit(text, first) and fit(text, second))
        ]
        a, b = best_column(headings, first, alone), best_column(headings, second, alone)
        if a is not None and b is not None:
            if kind == "latlon" and b < a:
                return (b, a), "lonlat"
            return (a, b), kind
    for column, heading in enumerate(headings):
        joined = "".join(words(heading))
        if both := re.search("(lat)(?:itude)?(?:lon|lng)|(?:lon|lng)(?:g|gitude)?lat", joined):
            return (column,), "latlon" if both[1] else "lonlat"
        if joined == "xy":
            return (column,), "xy"
    return None


def names_legs(headings: list[str]) -> bool:
    """Whether they hold From and To, other than as "From/To" in the corner of a matrix."""
    has_ends = all(best_column(headings[:3], end) is not None for end in ("from", "to"))
    return has_ends and fit(headings[0], "to") is None
