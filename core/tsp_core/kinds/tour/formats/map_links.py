"""Makes Google Maps direction links in their documented form, to follow a route on a phone."""

from urllib.parse import urlencode

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.formats.places import visits
from tsp_core.kinds.tour.problem import TourProblem

# Google Maps silently drops the waypoints beyond these.
BROWSER_WAYPOINTS, APP_WAYPOINTS = 3, 9


def checked_waypoints(count: int) -> int:
    if count not in range(APP_WAYPOINTS + 1):
        raise InputError(f"A map link can have 0 to {APP_WAYPOINTS} waypoints, not {count}.")
    return count


def map_links(problem: TourProblem, route: Array, waypoints: int) -> list[str]:
    """Return links that each begin where the last one ends. They hold coordinates, not names."""
    places = [f"{lat:.6f},{lon:.6f}" for _, lon, lat in visits(problem, problem.itinerary(route))]
    links = []
    for first in range(0, max(1, len(places) - 1), checked_waypoints(waypoints) + 1):
        part = places[first : first + waypoints + 2]
        query = {"api": "1", "origin": part[0], "destination": part[-1]}
        query |= {"waypoints": "|".join(part[1:-1])} if part[2:] else {}
        links.append(f"https://www.google.com/maps/dir/?{urlencode(query)}")
    return links


def links_text(problem: TourProblem, route: Array, waypoints: int = BROWSER_WAYPOINTS) -> str:
    return "\n".join(map_links(problem, route, waypoints)) + "\n"


def links_message(problem: TourProblem, route: Array, waypoints: int) -> str:
    """Write the links with a line above each, to paste into a message."""
    stops, links = problem.itinerary(route).tolist(), map_links(problem, route, waypoints)
    ends = [
        " ".join(problem.stops.label(stop).split())[:60]
        for stop in [*stops[:: waypoints + 1], stops[-1]]
    ]
    return "\n".join(
        f"Part {index + 1} of {len(links)}: {ends[index]} → {ends[index + 1]}\n{link}\n"
        for index, link in enumerate(links)
    )
