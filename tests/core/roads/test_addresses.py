import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tsp_core
from tests.street_maps import ROADS, Town, grid_town, lon_lat, needs_roads
from tsp_core.errors import AmbiguousError
from tsp_core.roads.areas import metres_between

HOUSES = {
    (0, 20): ("Müllerstraße", "8b", "Althausen", "80331"),
    (300, 20): ("Müllerstraße", "8", "Althausen", "80331"),
    (600, 20): ("Hauptstraße", "3", "Althausen", "80331"),
    (9000, 20): ("Hauptstraße", "3", "Neuhausen", "80999"),
    (9300, 20): ("Hauptstraße", "12-16", "Neuhausen", "80999"),
    (900, 20): ("North 5th Avenue", "120", "Althausen", "80331"),
    (1200, 20): ("Rue de l'Église", "4 bis", "Althausen", "80331"),
    (1500, 20): ("Via 4 Novembre", "7", "Althausen", "80331"),
    (1800, 20): ("Saint Mary's Road", "1", "Althausen", "80331"),
}


@pytest.fixture(scope="module")
def roads(tmp_path_factory):
    town = Town()
    town.street((0, 0), (9500, 0), name="Hauptstraße", name__fr="Grand-Rue")
    for place, (street, number, city, code) in HOUSES.items():
        town.house(place, street, number, city=city, postcode=code)
    town.house((9100, 20), "Kirchweg", "2")
    town.node((4000, 900), place="country", name="Deutschland")
    outline = (2000, 20), (2040, 20), (2040, 60), (2000, 60), (2000, 20)
    town.way(*outline, addr__street="Am Markt", addr__housenumber="1")
    return town.write(tmp_path_factory.mktemp("map") / "town.osm")


@pytest.mark.parametrize(
    ("address", "place"),
    [
        ("Müllerstraße 8b", (0, 20)),
        ("MUELLERSTR. 8 B, 80331 ALTHAUSEN", (0, 20)),
        ("8b Muller Strasse", (0, 20)),
        ("Müllerstr.8b", (0, 20)),
        ("Müller-Straße, 8, Althausen, Deutschland", (300, 20)),
        ("Bäckerei Huber, Müllerstr. Nr. 8, 2. Stock", (300, 20)),
        ("Hauptstrasse 3, Neuhausen", (9000, 20)),
        ("80331 Althausen, Hauptstr. 3", (600, 20)),
        ("Hauptstr. 3, 80999", (9000, 20)),
        ("3 Grand-Rue, Neuhausen", (9000, 20)),
        ("Hauptstraße 14", (9300, 20)),
        ("120 N Fifth Ave Apt 4, Althausen 80331", (900, 20)),
        ("4bis, r. de l’eglise", (1200, 20)),
        ("via 4 novembre 7", (1500, 20)),
        ("1 St Marys Rd", (1800, 20)),
        ("Kirchweg 2, Neuhausen", (9100, 20)),
        ("am markt 1", (2020, 40)),
    ],
)
def test_an_address_is_found_however_it_is_written(roads, address, place):
    (match,) = tsp_core.find_addresses([address], roads)
    assert match.status == "found", match.reason
    assert match.candidates[0][:0:-1] == pytest.approx(lon_lat(place)[0], abs=2e-6)


@pytest.mark.parametrize(
    ("address", "status", "reason"),
    [
        ("Hauptstraße 3", "doubtful", "fits 2 places"),
        ("Müllerstraße 9", "doubtful", "lacks this house number"),
        ("Müllerstraße 8c", "doubtful", "lacks this house number"),
        ("Müllerstraße", "doubtful", "no house number"),
        ("Müllerstraße 8, Neuhausen", "doubtful", "has it in Althausen"),
        ("Müllerstraße 8, Berlin", "doubtful", "has it in Althausen"),
        ("Müllerstraße 8, 10115", "doubtful", "postcode 80331"),
        ("Kirchweg 2, Althausen", "doubtful", "has it in Neuhausen"),
        ("Obere Müllerstraße 8", "doubtful", "name differs"),
        ("Möllerstraße 8", "doubtful", "spells it otherwise"),
        ("120 South 5th Avenue", "not found", "no such street"),
        ("Unter den Linden 1", "not found", "no such street"),
        ("", "not found", "no such street"),
    ],
)
def test_anything_less_than_sure_is_a_question(roads, address, status, reason):
    (match,) = tsp_core.find_addresses([address], roads)
    assert match.status == status and reason in match.reason
    assert bool(match.candidates) == (status == "doubtful")


def test_no_text_breaks_the_lookup(roads):
    rng = np.random.default_rng(0)
    words = [
        "Hauptstraße",
        "3",
        ",",
        "8b",
        "Nr.",
        "80331",
        "Althausen",
        "-",
        "/",
        "²",
        "½",
        "٣",
        "St",
        "N",
        "4",
        "via",
        ";",
        "东京",
        "bis",
    ]
    texts = [" ".join(rng.choice(words, rng.integers(1, 9))) for _ in range(500)]
    assert all(
        m.candidates or m.status == "not found" for m in tsp_core.find_addresses(texts, roads)
    )


@pytest.mark.parametrize(
    "text",
    [
        "Customer,Address,Town\nAnn,Alder Street 1,Gridley\n"
        "Bo,Blder St 4,Gridley\nCy,2 Elder Street,",
        "Nr;Kunde;Straße;Hausnummer;PLZ;Ort;Gewicht;Volumen\n"
        "7;Ann;Alder Street;1;;Gridley;1,5;0,2\n"
        "8;Bo;Blder Street;4;;Gridley;2,5;0,3\n9;Cy;Elder Street;2;;Gridley;0,5;0,1",
        "Monday round\n\nName\tEmail address\tDelivery address\nAnn\ta@x.org\t1 Alder St\n"
        "Bo\tb@x.org\t4 Blder St\nCy\t\t2 Elder St",
        "Address\n1 Alder Street\n4 Blder Street\n2 Elder Street",
        "1 Alder Street, Gridley\n4 Blder Street, Gridley\n2 Elder Street, Gridley",
        "1 Alder Street\n4 Blder Street\n2 Elder Street\n",
        "Ann,1 Alder Street,Gridley\nBo,4 Blder Street,Gridley\nCy,2 Elder Street,Gridley",
        "name,address,lat,lon\nAnn,Alder Street 1,,\n"
        "Bo,nowhere,48.0019335,11.0047040\nCy,2 Elder St,,",
        "name,address,lat,lon\nAnn,Alder Street 1,,\nBo,Blder Street 4,,\nCy,2 Elder St,,",
    ],
)
def test_tables_of_addresses_as_people_keep_them(tmp_path, write, text):
    tour = tsp_core.solve(write(text), roads=grid_town().write(tmp_path / "town.osm"))
    assert tour.problem.stops.points == pytest.approx(
        lon_lat((50, 15), (350, 215), (150, 815)), abs=2e-6
    )
    assert tour.problem.stops.names[0] == (
        "Ann" if "Ann" in text else text.split("\n")[text[0] == "A"]
    )
    assert tour.length == pytest.approx(2.3, abs=0.01)


def test_a_doubtful_address_is_never_used_unasked(tmp_path, roads):
    frame = pd.DataFrame(
        {"Name": list("ABC"), "Address": ["Müllerstr. 8", "Hauptstr. 3", "Am Markt 1"]}
    )
    with pytest.raises(AmbiguousError, match=r'\("B"\), "Hauptstr. 3", is doubtful.*Neuhausen'):
        tsp_core.solve(frame, roads=roads)
    book = openpyxl.Workbook()
    for row in [frame.columns, *frame.values]:
        book.active.append(list(row))
    book.save(tmp_path / "stops.xlsx")
    fewer = tsp_core.solve(tmp_path / "stops.xlsx", roads=roads, skip_empty=True)
    assert fewer.problem.stops.names == ["A", "C"] and '"B"' in fewer.notes[0]
    chosen = tsp_core.find_addresses(frame, roads)[1].candidates[1]
    whole = tsp_core.solve(frame, roads=roads, places={"B": (chosen.lat, chosen.lon)})
    assert whole.length == pytest.approx(2 * 8.7, abs=0.02)


@needs_roads
def test_the_sample_addresses():
    matches = tsp_core.find_addresses(
        ROADS / "liechtenstein-addresses.csv", ROADS / "liechtenstein.osm.pbf"
    )
    with (ROADS / "liechtenstein-stops.csv").open() as file:
        truth = np.array([(row["lon"], row["lat"]) for row in csv.DictReader(file)], float)
    assert [n for n, match in enumerate(matches, 1) if match.status != "found"] == [49, 53]
    for match, place in zip(matches, truth, strict=True):
        assert metres_between(np.array([c[:0:-1] for c in match.candidates]), place).min() < 50
