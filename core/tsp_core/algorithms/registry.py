"""Every algorithm, by kind of problem and name. A new one needs only its line here."""

import pkgutil
from typing import Any

from tsp_core.algorithms.base import Algorithm
from tsp_core.errors import InputError, quoted

# Modules are imported on demand, so that a command pays only for the algorithm that it runs.
ALGORITHMS = {
    "route": {
        "auto": "auto.search:TourAuto",
        "eax": "eax.search:Eax",
        "lk": "lk.search:LinKernighan",
        "ga": "tour_ga:TourGa",
        "hill-climb": "tour_walk:TourClimb",
        "annealing": "tour_walk:TourAnnealing",
    },
    "function": {
        "auto": "functions.auto:FunctionAuto",
        "ga": "functions.genetic:FunctionGa",
        "es": "functions.strategies:EvolutionStrategy",
        "ep": "functions.strategies:EvolutionaryProgramming",
        "cmaes": "functions.cmaes:CmaEs",
        "de": "functions.differential:DifferentialEvolution",
        "hill-climb": "functions.walk:HillClimb",
        "annealing": "functions.walk:Annealing",
    },
    "fit": {"auto": "gp:AutoFit", "gp": "gp:GeneticProgramming"},
    "front": {"auto": "functions.nsga2:AutoFront", "nsga2": "functions.nsga2:Nsga2"},
}
NOUNS = {
    "route": "routes",
    "function": "one objective",
    "front": "several objectives",
    "fit": "fitting",
}


def find_algorithm(kind: str, name: str) -> type[Algorithm[Any, Any]]:
    known = ALGORITHMS[kind]
    if not isinstance(name, str) or name not in known:
        raise InputError(
            f"There is no algorithm {quoted(str(name))} for {NOUNS[kind]}. Choose from:"
            f" {', '.join(known)}."
        )
    return pkgutil.resolve_name(f"{__package__}.{known[name]}")
