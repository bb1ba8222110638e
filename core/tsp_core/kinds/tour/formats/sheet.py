"""Makes the sheet that a driver follows: a numbered map, and then each stop."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tsp_core.errors import InputError, counted
from tsp_core.kinds.tour.formats.drawing import color_of
from tsp_core.kinds.tour.formats.map_links import (
    BROWSER_WAYPOINTS,
    MapLink,
    link_to,
    map_links,
    qr_png,
)
from tsp_core.kinds.tour.formats.sheet_map import map_svg
from tsp_core.kinds.tour.trip import LeftOut, Trip
from tsp_core.roads.costs import TRAVELLERS
from tsp_core.tables.address_columns import addresses_of, phone_numbers
from tsp_core.tables.amounts import measures_phrase

MAX_SHEET_STOPS = 5000


@dataclass(frozen=True)
class Visit:
    number: str
    name: str
    address: str
    arrival: str
    leg: str  # from the stop before
    details: list[tuple[str, str]]  # the user's other cells, with their headings
    phones: list[tuple[str, str]]  # each as it was written, and as it is dialled
    link: str


@dataclass(frozen=True)
class Sheet:
    title: str
    summary: str
    color: str
    svg: str
    visits: list[Visit]
    links: list[MapLink]


def sheets_of(trips: Sequence[Trip], waypoints: int = BROWSER_WAYPOINTS) -> list[Sheet]:
    if len(trips[0].problem) > MAX_SHEET_STOPS:
        raise InputError(f"A driver's sheet can hold {MAX_SHEET_STOPS:,} stops. Export a table.")
    return [
        Sheet(
            " · ".join(filter(None, [trip.vehicle, trip.problem.title])) or "Route",
            _summary(trip),
            color_of(trip),
            map_svg(trip, color_of(trip)),
            _visits(trip),
            map_links(trip, waypoints) if trip.problem.on_globe else [],
        )
        for trip in trips
    ]


def _summary(trip: Trip) -> str:
    problem, totals = trip.problem, measures_phrase(trip.totals)
    if problem.roads is not None:
        totals += f" {TRAVELLERS[problem.roads.streets.travel]}"
    elif problem.on_globe and problem.matrix is None:
        totals += " in straight lines"
    stops = trip.served or len(trip.stops)
    return " · ".join([counted(stops, "stop"), totals, *trip.facts])


def _visits(trip: Trip) -> list[Visit]:
    problem, visits = trip.problem, []
    addresses, address_titles = addresses_of(problem.stops.columns, len(problem))
    for visit, stop in enumerate(trip.visits.tolist()):
        is_return = trip.is_loop and visit == len(trip.visits) - 1
        name, number = problem.stops.label(stop), (not is_return) * visit + trip.first_number
        cells = [
            (title, cells[stop])
            for title, cells in problem.stops.columns.items()
            if cells[stop] and title not in address_titles and not is_return
        ]
        phones = [each for title, cell in cells for each in phone_numbers(title, cell)]
        leg = {unit: legs[visit - 1] for unit, legs in trip.legs.items()} if visit else {}
        visits.append(
            Visit(
                str(number or "S"),
                f"Back to {name}" if is_return else name,
                addresses[stop] * (addresses[stop] != name),
                trip.columns["arrival"][visit] if "arrival" in trip.columns else "",
                measures_phrase(leg),
                cells,
                [(each, re.sub(r"\(0\)|[^+0-9]", "", each)) for each in phones],
                link_to(trip, *problem.stops.points[stop]) if problem.on_globe else "",
            )
        )
    return visits


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader

    loader = PackageLoader(str(__package__))
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters["qr"] = lambda url: (
        f"data:image/png;base64,{base64.b64encode(qr_png(url)).decode()}"
    )
    return templates.get_template(template).render(values)


def sheet_html(
    trips: Sequence[Trip], waypoints: int = BROWSER_WAYPOINTS, left_out: Sequence[LeftOut] = ()
) -> str:
    """Write one page that needs no other file, with a sheet for each trip."""
    title = trips[0].problem.title or "Route"
    return render("page.html", title=title, sheets=sheets_of(trips, waypoints), left_out=left_out)
