"""Registers the vehicle routing problem with the engine: its algorithms, presets and exports."""

import numpy as np

from tsp_core.engine.config import FULL_SPEED, Preset, RunConfig
from tsp_core.engine.kind import Export, Kind
from tsp_core.engine.stopping import Limits
from tsp_core.kinds.fleet.formats.benchmarks import solution_text
from tsp_core.kinds.fleet.legs import plan_diversity
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.fleet.record import FleetRecord
from tsp_core.kinds.fleet.result import Plan
from tsp_core.kinds.fleet.vehicles import Fleet, Vehicle
from tsp_core.kinds.tour.formats.exporting import TRIP_FORMATS
from tsp_core.kinds.tour.kind import MOST_CITIES_TO_WATCH
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops


def _small_fleet() -> FleetProblem:
    stops = Stops.at(np.random.default_rng(0).random((4, 2)))
    return FleetProblem(TourProblem(stops), Fleet((Vehicle(),) * 2))


def _solution(plan: Plan) -> str:
    assert plan.snapshot.best is not None
    return solution_text(plan.problem, plan.snapshot.best.candidate, plan.cost)


FLEET = Kind(
    name="fleet",
    noun="fleets",
    algorithms={
        "auto": f"{__package__}.algorithms.auto:FleetAuto",
        "memetic": f"{__package__}.algorithms.memetic:Memetic",
        "ga": f"{__package__}.algorithms.ga:FleetGa",
    },
    record=FleetRecord,
    presets={
        "Watch": Preset(
            "Tangled plans swap routes and unwind, slowly enough to follow.",
            RunConfig("memetic"),
            pace=5,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm on one giant tour, which is cut optimally into routes.",
            RunConfig("ga", limits=Limits(generations=500)),
            pace=50,
        ),
        "Fastest": Preset("The best plan in the least time.", RunConfig(), FULL_SPEED),
    },
    exports=TRIP_FORMATS | {".sol": Export("VRPLIB solution", _solution)},
    contenders=("memetic", "ga"),
    rescores_edits=True,
    diversity=plan_diversity,
    preset_for=lambda problem: "Fastest" if len(problem) > MOST_CITIES_TO_WATCH else None,
    command=lambda problem, file: ["solve", str(file)] if file else None,
    call=lambda problem, file: ("solve", [str(file)], {}) if file else None,
    warm_up_cases={"usual": _small_fleet},
)
