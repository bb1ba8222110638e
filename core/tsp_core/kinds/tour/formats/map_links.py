"""Makes Google Maps direction links in their documented form, to follow a route on a phone."""

import io
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from tsp_core.errors import InputError
from tsp_core.kinds.tour.trip import Trip

# Google Maps silently drops the waypoints beyond these.
BROWSER_WAYPOINTS, APP_WAYPOINTS = 3, 9
_MODES = {"car": "driving", "bicycle": "bicycling", "foot": "walking"}


def checked_waypoints(count: int) -> int:
    if count not in range(APP_WAYPOINTS + 1):
        raise InputError(f"A map link can have 0 to {APP_WAYPOINTS} waypoints, not {count}.")
    return count


class MapLink(NamedTuple):
    caption: str
    url: str


def _url(trip: Trip, places: list[tuple[float, float]], has_origin: bool = True) -> str:
    """Make a link through some longitudes and latitudes. It holds no names."""
    *before, last = (f"{lat:.6f},{lon:.6f}" for lon, lat in places)
    query = {"api": "1"} | ({"origin": [*before, last][0]} if has_origin else {})
    query |= {"destination": last} | ({"waypoints": "|".join(before[1:])} if before[1:] else {})
    if trip.problem.roads is not None:
        query["travelmode"] = _MODES[trip.problem.roads.streets.travel]
    return f"https://www.google.com/maps/dir/?{urlencode(query)}"


def link_to(trip: Trip, lon: float, lat: float) -> str:
    """Make a link that leads from wherever the phone is to one place."""
    return _url(trip, [(lon, lat)], has_origin=False)


def map_links(trip: Trip, waypoints: int) -> list[MapLink]:
    """Return links that each begin where the last one ends."""
    places, links = list(trip.places(with_return=True)), []
    firsts = range(0, max(1, len(places) - 1), checked_waypoints(waypoints) + 1)
    for number, first in enumerate(firsts, 1):
        part = places[first : first + waypoints + 2]
        start, end = (" ".join(place[0].split())[:60] for place in (part[0], part[-1]))
        lead = f"{trip.vehicle}, part" if trip.vehicle else "Part"
        caption = f"{lead} {number} of {len(firsts)}: {start} → {end}"
        links.append(MapLink(caption, _url(trip, [place[2:] for place in part])))
    return links


def links_text(trips: Sequence[Trip], waypoints: int = BROWSER_WAYPOINTS) -> str:
    """Write one link on each line, with an empty line between vehicles."""
    return "\n".join("".join(f"{link.url}\n" for link in map_links(t, waypoints)) for t in trips)


def links_message(trips: Sequence[Trip], waypoints: int) -> str:
    """Write the links with a line above each, to paste into a message."""
    links = (link for trip in trips for link in map_links(trip, waypoints))
    return "\n".join(f"{caption}\n{url}\n" for caption, url in links)


def qr_png(url: str) -> bytes:
    """Draw a link as a QR code, with four pixels for each of its squares."""
    import segno

    file = io.BytesIO()
    segno.make_qr(url, error="l", mask=2).save(file, kind="png", scale=4, border=3)
    return file.getvalue()
