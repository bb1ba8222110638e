"""Recognises what column headings mean, in common languages and short forms."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Within a role, earlier words are preferred when a table has several. Plurals count too.
_VOCABULARY = {
    "lat": "latitude lat latitud latitudine lattitude latitute breitengrad breite"
    " breedtegraad breddegrad leveysaste szerokosc sirka szelesseg enlem широта 纬度 维度 緯度"
    " 위도 lintang",
    "lon": "longitude lon lng long longitud longitudine longtitude logitude langengrad"
    " laengengrad lange laenge lengtegraad lengdegrad laengdegrad pituusaste dlugosc delka"
    " hosszusag boylam долгота довгота 经度 經度 経度 경도 bujur",
    "x": "x xcoord xcoordinate coordx posx xpos easting rechtswert 横坐标 x坐标",
    "y": "y ycoord ycoordinate coordy posy ypos northing hochwert 纵坐标 y坐标",
    "pair": "coordinate coord koordinaten coordenada coordonnee gps location position point"
    " geometry wkt 坐标 经纬度",
    "name": "name nom nombre nome naam nazwa navn namn название имя 名称 名前 이름"
    " label title stop place customer location city town ville stadt ort"
    " ciudad cidade citta miasto stad"
    " город 城市名称 城市 都市 도시 capital designator ref address",
    "id": "id no nr number num index idx node rowname rowid row fid objectid obs unnamed 编号 序号",
    "code": "zip zipcode postcode postal plz cp cap cep order invoice phone telephone tel mobile"
    " code account year population demand supply capacity load quantity qty 邮编",
    "address": "address addresse adresse street strasse road rue calle direccion indirizzo adres"
    " endereco osoite zip zipcode postcode postal plz адрес 地址 住所",
    "street": "address addresse adresse addr street strasse str road rue calle direccion indirizzo"
    " adres endereco osoite katuosoite anschrift straat ulica adress lieferadresse адрес 地址 住所",
    "house number": "housenumber hausnummer hausnr huisnummer house haus hnr nr no number numero",
    "postcode": "zip zipcode postcode postal plz postleitzahl cp cap cep postinumero postnummer",
    "town": "town city ort stadt ville commune ciudad localidad cidade citta comune miasto stad"
    " plaats woonplaats kaupunki postitoimipaikka postort gemeinde wohnort suburb locality город",
    "phone": "phone telephone tel telefon telefono telefone mobile cell handy puhelin телефон 电话",
    "load": "load demand parcel package quantity qty box boxe crate pallet item piece unit carton"
    " bag weight kg lb volume menge anzahl paket pakete gewicht kisten paletten colis poids bulto"
    " paquete cantidad peso passenger",
    "service": "service servicetime duration dwell unload unloading stoptime handling dauer"
    " standzeit servicezeit duree minute min",
    "opens": "open opening earliest ready readytime from after start begin von ab fruhestens"
    " ouverture desde",
    "closes": "close closing closed latest due duedate deadline until till before by to end bis"
    " spatestens fermeture hasta",
    "hours": "hour window timewindow tw slot time date min minute delivery deliver arrival at"
    " offnungszeit offnungszeiten zeitfenster geoffnet lieferzeit horaire horario",
    "vehicle": "vehicle van truck lorry driver courier fahrzeug fahrer vehicule vehiculo",
    "not a vehicle": "type size class note phone tip instruction access km",
    "not an amount": "id no nr code ref price cost fee type level date start end",
    "depot": "depot warehouse lager deposito almacen entrepot",
    "not a street": "email mail web ip url",
    "region": "state province country county region",
    "from": "from origin source start von de desde origen origem depart src 起点",
    "to": "to destination target end nach hasta destino arrivee dest dst 终点",
    "cost": "distance dist time cost duration length km kilometre kilometer mile mileage metre"
    " meter minute min second sec hour price fare entfernung distanz strecke dauer zeit fahrzeit"
    " kosten duree temps cout distancia tiempo tempo costo coste custo distanza afstand"
    " traveltime drivetime расстояние время 距离 时间 距離",
    "not a cost": "id no nr speed limit per start departure arrival open close max end"
    " center centre code toll wait waiting service",
    "minutes": "min minute m",
    "seconds": "sec second s",
    "compass": "ns ew n e hemisphere hem hemi dir direction ref",
    "total": "total subtotal sum summe gesamt gesamtergebnis totaal"
    " totale suma somme итого 合计 合計 总计",
    "mean": "average mean avg mittelwert durchschnitt mittel moyenne media promedio среднее 平均",
    "statistic": "median min minimum max maximum count stdev std sd n variance var sem se range",
}
# These words beside "lat" or "x" do not hint that another pair of columns is the main one.
_PLAIN_EXTRAS = {"deg", "degree", "degrees", "d", "dd", "decimal", "wgs", "mid", "center", "centre"}
Pair = tuple[tuple[int, ...], str]  # one or two columns, and what they hold in that order


@functools.lru_cache(4096)
def words(text: str) -> tuple[str, ...]:
    """Split into lower-case words without accents or digits; "startLat_2" has two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200])
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ł", "l").replace("æ", "ae"))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W\d_]+", bare))


_RANKS = {
    role: {
        words(word)[0] + ending: rank
        for ending in ("s", "")
        for rank, word in enumerate(text.split())
    }
    for role, text in _VOCABULARY.items()
}


def fit(heading: str, role: str) -> tuple[bool, int] | None:
    """Rate how well a heading suits a role, lower being better. None means that it does not."""
    own, ranks = words(heading), _RANKS[role]
    found = [ranks[word] for word in (*own, "".join(own)) if word in ranks]
    if not found:
        return None
    return len(own) > 1 or any(letter.isdigit() for letter in heading), min(found)


def best_column(
    headings: Sequence[str], role: str, among: Iterable[int] | None = None
) -> int | None:
    columns = range(len(headings)) if among is None else among
    fits = [(quality, column) for column in columns if (quality := fit(headings[column], role))]
    return min(fits)[1] if fits else None


def coordinate_pairs(headings: Sequence[str]) -> list[Pair]:
    """Find the columns that the headings call coordinates. Return all equally likely pairs."""
    if len(headings) > 1000:
        return []
    for first, second, kind in (("lat", "lon", "latlon"), ("x", "y", "xy")):
        firsts, seconds = _axes(headings, first, second), _axes(headings, second, first)
        if firsts and seconds:
            alike = [(a, b) for a in firsts for b in seconds if firsts[a] == seconds[b]]
            pairs = alike or [(next(iter(firsts)), next(iter(seconds)))]
            plain = [(a, b) for a, b in pairs if not firsts[a]][:1]
            return [
                ((b, a), "lonlat") if kind == "latlon" and b < a else ((a, b), kind)
                for a, b in plain or pairs
            ]
    for column, heading in enumerate(headings):
        joined = "".join(words(heading))
        if both := re.search("(lat)(?:itude)?(?:lon|lng)|(?:lon|lng)(?:g|gitude)?lat", joined):
            return [((column,), "latlon" if both[1] else "lonlat")]
        if joined == "xy":
            return [((column,), "xy")]
    return []


def _axes(headings: Sequence[str], role: str, other_role: str) -> dict[int, tuple[str, ...]]:
    """Map each column of one axis, best first, to the words that set it apart from the others."""
    fits = sorted(
        (quality, column)
        for column, heading in enumerate(headings)
        if (quality := fit(heading, role)) and not fit(heading, other_role)
    )
    columns = [column for _, column in fits]
    parts = ("minutes", "seconds", "compass") if role in ("lat", "lon") else ()
    whole = [c for c in columns if not any(fit(headings[c], part) for part in parts)]
    return {
        column: (
            *(
                w
                for w in words(headings[column])
                if w not in _RANKS[role] and w not in _PLAIN_EXTRAS
            ),
            *re.findall(r"\d+", re.sub("(?i)wgs ?84", "", headings[column])),
        )
        for column in whole or columns
    }


def leg_ends(headings: Sequence[str]) -> tuple[int, int] | None:
    """Find the From and To columns. "From/To" in the corner of a matrix is neither."""
    alone = [
        c for c, text in enumerate(headings[:50]) if not (fit(text, "from") and fit(text, "to"))
    ]
    places = [c for c in alone if not any(fit(headings[c], role) for role in _AXES)]
    towns = [c for c in places if not fit(headings[c], "region")]
    places = (
        towns
        if all(best_column(headings, end, towns) is not None for end in ("from", "to"))
        else places
    )
    origin, destination = (best_column(headings, end, places) for end in ("from", "to"))
    return None if origin is None or destination is None else (origin, destination)


_AXES = ("lat", "lon", "x", "y", "cost")
