"""Registers the route problem with the engine: its algorithms, presets and exports."""

import itertools
from pathlib import Path

import numpy as np

from tsp_core.engine.config import FULL_SPEED, Preset, RunConfig
from tsp_core.engine.kind import Call, Kind
from tsp_core.engine.repeating import MOST_NUMBERS_INLINE
from tsp_core.engine.stopping import Limits
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.diversity import edge_diversity
from tsp_core.kinds.tour.exact import MOST_EXACT_STOPS
from tsp_core.kinds.tour.formats.exporting import ROUTE_FORMATS
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.record import TourRecord
from tsp_core.kinds.tour.stops import Stops

MOST_CITIES_TO_WATCH = 300


def _pace(problem: TourProblem, preset: str, pace: float) -> float:
    """Speed up the Watch preset, since random tours need about one generation per city."""
    return max(pace, min(30, len(problem) // 10)) if preset == "Watch" else pace


def _call(problem: TourProblem, file: Path | None) -> Call | None:
    if file is not None:
        return "solve", [str(file)], {}
    is_plain = problem.rule == Rule.MATRIX or problem.matrix is None
    if problem.rule not in (Rule.PLANE, Rule.SPHERE, Rule.MATRIX) or not is_plain:
        return None
    numbers = problem.stops.points if problem.matrix is None else problem.matrix
    description = {
        name: value
        for name, value in vars(problem.constraints).items()
        if value not in (None, ()) and name != "is_reversed"
    }
    description |= (
        {"kind": "stops" if problem.matrix is None else "matrix"} if len(problem) <= 3 else {}
    )
    description |= {"coordinates": "lonlat", "unit": problem.unit} if problem.on_globe else {}
    return (
        ("solve", [numbers.tolist()], description) if numbers.size <= MOST_NUMBERS_INLINE else None
    )


def _random(*shape: int) -> Array:
    return np.random.default_rng(0).random(shape)


def _case_of(problem: TourProblem, algorithm: str) -> str:
    if algorithm == "auto" and len(problem) <= MOST_EXACT_STOPS:
        return "exact"
    return "directed" if problem.directed else "usual"


def _bound(problem: TourProblem) -> None:
    from tsp_core.kinds.tour.algorithms.bound.ascent import lower_bounds

    list(itertools.islice(lower_bounds(problem), 2))


def _proof(problem: TourProblem) -> None:
    from tsp_core.kinds.tour.algorithms.proof.search import BranchAndCut

    next(BranchAndCut(problem, problem.tour_of(problem.listed_route), lambda: None).run())


def _route_on_streets(problem: TourProblem) -> None:
    from tsp_core.roads.rehearsal import rehearse_routing

    rehearse_routing()


def _edit(problem: TourProblem) -> None:
    fewer = problem.with_stops(problem.stops.only(np.arange(len(problem) - 1)))
    problem.score(problem.adopt(fewer.tour_of(np.arange(len(fewer)))[np.newaxis], fewer))


ROUTE = Kind(
    name="route",
    noun="routes",
    algorithms={
        "auto": f"{__package__}.algorithms.auto.search:TourAuto",
        "eax": f"{__package__}.algorithms.eax.search:Eax",
        "lk": f"{__package__}.algorithms.lk.search:LinKernighan",
        "ga": f"{__package__}.algorithms.ga:TourGa",
        "aco": f"{__package__}.algorithms.ants:AntColony",
        "hill-climb": f"{__package__}.algorithms.walk:TourClimb",
        "annealing": f"{__package__}.algorithms.walk:TourAnnealing",
    },
    record=TourRecord,
    presets={
        "Watch": Preset(
            "Random tangles unwind into the shortest route, slowly enough to follow.",
            RunConfig("eax", {"population": 100, "first_tours": "random"}),
            pace=5,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm: roulette, PMX and swaps. See where it gets stuck.",
            RunConfig("ga", limits=Limits(generations=500)),
            pace=50,
        ),
        "Fastest": Preset("The shortest route in the least time.", RunConfig(), FULL_SPEED),
    },
    exports=ROUTE_FORMATS,
    contenders=("eax", "annealing"),
    rescores_edits=True,
    diversity=edge_diversity,
    preset_for=lambda problem: "Fastest" if len(problem) > MOST_CITIES_TO_WATCH else None,
    pace_for=_pace,
    command=lambda problem, file: ["solve", str(file)] if file else None,
    call=_call,
    warm_up_cases={
        "usual": lambda: TourProblem(Stops.at(_random(16, 2))),
        "directed": lambda: TourProblem.from_matrix(_random(16, 16)),
    },
    case_of=_case_of,
    warm_up_tasks={"edit": _edit, "streets": _route_on_streets, "bound": _bound, "proof": _proof},
)
