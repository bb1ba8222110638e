"""Every algorithm, by kind of problem and name. A new one needs only its line here."""

import pkgutil
from typing import Any

from tsp_core.algorithms.base import Algorithm
from tsp_core.errors import InputError, quoted

# Modules are imported on demand, so that a command pays only for the algorithm that it runs.
ALGORITHMS = {
    "route": {
        "auto": "tour_auto:TourAuto",
        "eax": "eax.search:Eax",
        "ga": "tour_ga:TourGa",
        "hill-climb": "tour_walk:TourClimb",
        "annealing": "tour_walk:TourAnnealing",
    },
}


def find_algorithm(kind: str, name: str) -> type[Algorithm[Any, Any]]:
    known = ALGORITHMS[kind]
    if name not in known:
        raise InputError(
            f"There is no algorithm {quoted(name)} for a {kind}. Choose from: {', '.join(known)}."
        )
    return pkgutil.resolve_name(f"{__package__}.{known[name]}")
