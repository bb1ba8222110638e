"""Describes functions with one objective, and with several, to the engine."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.config import FULL_SPEED, Preset, RunConfig
from tsp_core.engine.kind import Call, Export, Kind
from tsp_core.engine.problem import VIOLATION
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Limits
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.command import Command
from tsp_core.kinds.function.outputs import Objective
from tsp_core.kinds.function.parameters import Permutation, parameter_text, value_text
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.record import FunctionRecord
from tsp_core.kinds.function.script import Script
from tsp_core.tables.writing import csv_text


def points_csv(run: Snapshot[FunctionProblem]) -> str:
    """Return the best point, or each point of the front, as CSV."""
    problem, (points, scores) = run.problem, run.results()
    values = problem.values_in(scores)
    labels = [each.label for each in problem.objectives] if problem.kind == "front" else ["value"]

    def cells(row: int) -> list[Any]:
        params = (
            own if isinstance(own, float) else value_text(own)
            for own in problem.params(points[row]).values()
        )
        return [*params, *values[row].tolist(), float(scores[row, VIOLATION])]

    return csv_text(
        [*problem.space.columns, *labels, "violation"], map(cells, values[:, 0].argsort())
    )


def _source_text(source: Any) -> str:
    return str(source) if isinstance(source, Script) else getattr(source, "name", source)


def _command(problem: FunctionProblem, file: Path | None) -> list[str] | None:
    if problem.exercise is not None:
        return None
    words, model, calling = ["optimize"], problem.model, problem.calling
    words += ["--command"] * isinstance(model, Command) + [_source_text(model)] * (
        model is not None
    )
    words += ["max: " * each.maximize + _source_text(each.source) for each in problem.objectives]
    for name, own in problem.space.parameters.items():
        words += ["--var", f"{name}={parameter_text(own)}"]
    words += [word for each in problem.constraints for word in ("--subject-to", str(each.source))]
    options = {"equality-tolerance": problem.equality_tolerance, "call-timeout": calling.timeout}
    for name, value in (
        options | {"workers": calling.workers if calling.workers > 1 else None}
    ).items():
        words += [f"--{name}", repr(value)] * (value is not None)
    return words


def _call(problem: FunctionProblem, file: Path | None) -> Call | None:
    bounds: dict[str, Any] = {
        each.name: (each.low, each.high, each.step) for each in problem.variables
    }
    if not problem.space.is_plain:
        bounds = {name: parameter_text(own) for name, own in problem.space.parameters.items()}
    description: dict[str, Any] = {
        "maximize": [each.maximize for each in problem.objectives],
        "inequalities": [each.source for each in problem.constraints],
        "equality_tolerance": problem.equality_tolerance,
    }
    formulas = [each.label for each in problem.objectives]
    return (
        ("minimize", [formulas, bounds], description)
        if problem.is_typed and problem.exercise is None
        else None
    )


def _diversity(problem: FunctionProblem, points: Array) -> float:
    """Compare the spread of the points with that of uniform ones, which is a span over √12."""
    spreads = points.std(axis=0) / np.maximum(problem.spans, 1e-300)
    return min(1.0, float(spreads.mean()) * 12**0.5)


def _example(name: str) -> FunctionProblem:
    from tsp_core.kinds.function.gallery import GALLERY

    return GALLERY[name]


FUNCTION = Kind(
    name="function",
    noun="one objective",
    algorithms={
        "auto": f"{__package__}.algorithms.auto:FunctionAuto",
        "ga": f"{__package__}.algorithms.genetic:FunctionGa",
        "es": f"{__package__}.algorithms.strategies:EvolutionStrategy",
        "ep": f"{__package__}.algorithms.strategies:EvolutionaryProgramming",
        "cmaes": f"{__package__}.algorithms.cmaes:CmaEs",
        "de": f"{__package__}.algorithms.differential:DifferentialEvolution",
        "pso": f"{__package__}.algorithms.swarm:ParticleSwarm",
        "hill-climb": f"{__package__}.algorithms.walk:PointClimb",
        "annealing": f"{__package__}.algorithms.walk:PointAnnealing",
    },
    record=FunctionRecord,
    presets={
        "Watch": Preset(
            "A population closes in on the best region; then a gradient method polishes.",
            RunConfig("ga", {"population": 80, "representation": "real", "tournament_size": 2}),
            pace=10,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm: bit strings, roulette, one cut and bit flips.",
            RunConfig(
                "ga",
                {
                    "representation": "binary",
                    "selection": "roulette",
                    "crossover": "one-point",
                    "polish": False,
                },
                Limits(generations=200),
            ),
            pace=20,
        ),
        "Fastest": Preset("The best point in the fewest evaluations.", RunConfig(), FULL_SPEED),
    },
    exports={"": Export("Result as a spreadsheet", lambda outcome: points_csv(outcome.snapshot))},
    contenders=("de", "ga"),
    diversity=_diversity,
    command=_command,
    call=_call,
    warm_up_cases={"usual": lambda: _example("Pressure vessel")},
    warm_up_tasks={"score": lambda problem: problem.score(problem.box[:2])},
    libraries=("cma", "scipy.optimize"),
)
FRONT = replace(
    FUNCTION,
    name="front",
    noun="several objectives",
    algorithms={
        "auto": f"{__package__}.algorithms.auto:AutoFront",
        "nsga2": f"{__package__}.algorithms.nsga2:Nsga2",
    },
    presets={
        "Watch": Preset(
            "A population spreads out along the best compromises.", RunConfig("nsga2"), pace=20
        ),
        "Textbook": Preset(
            "NSGA-II as it was published: 100 members for 250 generations.",
            RunConfig("nsga2", limits=Limits(generations=250)),
            pace=30,
        ),
        "Fastest": Preset("A dense front in the least time.", RunConfig(), FULL_SPEED),
    },
    contenders=(),
    has_single_value=False,
    curve_label="Hypervolume: the space that the front covers",
    warm_up_cases={"usual": lambda: _example("Three objectives (DTLZ2)")},
)
_ON_BITS = {"representation": "binary", "polish": False}
BITS = replace(
    FUNCTION,
    name="bits",
    noun="a string of bits",
    presets={
        "Watch": Preset(
            "Strings of bits are crossed and flipped, slowly enough to follow.",
            RunConfig(
                "ga",
                _ON_BITS
                | {
                    "population": 80,
                    "crossover": "uniform",
                    "tournament_size": 2,
                    "mutation_rate": 0.02,
                },
            ),
            pace=10,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm: roulette, one cut and bit flips.",
            RunConfig(
                "ga",
                _ON_BITS
                | {"selection": "roulette", "crossover": "one-point", "mutation_rate": 0.02},
                Limits(generations=200),
            ),
            pace=20,
        ),
        "Fastest": Preset("The best string in the fewest evaluations.", RunConfig(), FULL_SPEED),
    },
    contenders=("ga", "annealing"),
    diversity=lambda problem, points: float(2 * points.std(axis=0).mean()),
    warm_up_cases={"usual": lambda: _example("OneMax")},
)
ORDERING = replace(
    FUNCTION,
    name="ordering",
    noun="a permutation",
    algorithms={
        "auto": FUNCTION.algorithms["auto"],
        "ga": f"{__package__}.algorithms.orderings:OrderingGa",
        "hill-climb": FUNCTION.algorithms["hill-climb"],
        "annealing": FUNCTION.algorithms["annealing"],
    },
    presets={
        "Watch": Preset(
            "Orders are crossed and mutated, slowly enough to follow.",
            RunConfig("ga", {"population": 100, "selection": "tournament", "mutation_rate": 0.4}),
            pace=15,
        ),
        "Textbook": Preset(
            "The classic genetic algorithm: roulette, PMX and swaps.",
            RunConfig("ga", limits=Limits(generations=300)),
            pace=30,
        ),
        "Fastest": Preset("The best order in the fewest evaluations.", RunConfig(), FULL_SPEED),
    },
    contenders=("ga", "annealing"),
    warm_up_cases={
        "usual": lambda: FunctionProblem(
            tuple(Permutation(7).variables("q")), (Objective("q1 - q2"),)
        )
    },
)
