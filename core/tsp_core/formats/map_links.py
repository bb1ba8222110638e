"""Google Maps direction links, to follow a route on a phone."""

from tsp_core.compiled import Array
from tsp_core.formats.places import visits
from tsp_core.problems.tour import TourProblem

STOPS_PER_LINK = 10  # Google Maps is reported to drop further stops silently


def map_links(problem: TourProblem, route: Array) -> list[str]:
    """Each link begins where the one before it ends. They hold coordinates, never names."""
    places = [f"{lat:.6f},{lon:.6f}" for _, lon, lat in visits(problem, problem.itinerary(route))]
    return [
        "https://www.google.com/maps/dir/" + "/".join(places[first : first + STOPS_PER_LINK])
        for first in range(0, max(1, len(places) - 1), STOPS_PER_LINK - 1)
    ]


def links_text(problem: TourProblem, route: Array) -> str:
    return "\n".join(map_links(problem, route)) + "\n"


def links_message(problem: TourProblem, route: Array) -> str:
    """The links with a line above each, to paste into a message."""
    stops, links = problem.itinerary(route).tolist(), map_links(problem, route)
    ends = [
        " ".join(problem.stops.label(stop).split())[:60]
        for stop in [*stops[:: STOPS_PER_LINK - 1], stops[-1]]
    ]
    return "\n".join(
        f"Part {index + 1} of {len(links)}: {ends[index]} → {ends[index + 1]}\n{link}\n"
        for index, link in enumerate(links)
    )
