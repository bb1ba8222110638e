"""Describes functions with one objective, and with several, to the engine."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tsp_core.engine.config import FULL_SPEED, Preset, RunConfig
from tsp_core.engine.kind import Call, Export, Kind
from tsp_core.engine.problem import VIOLATION
from tsp_core.engine.run import Snapshot
from tsp_core.engine.stopping import Limits
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.record import FunctionRecord
from tsp_core.kinds.function.script import Script
from tsp_core.tables.writing import csv_text


def points_csv(run: Snapshot[FunctionProblem]) -> str:
    """Return the best point, or each point of the front, as CSV."""
    problem, (points, scores) = run.problem, run.results()
    values = problem.values_in(scores)
    rows = np.column_stack([points, values, scores[:, VIOLATION]])[values[:, 0].argsort()]
    labels = (
        ["value"] if len(problem.objectives) == 1 else [each.label for each in problem.objectives]
    )
    return csv_text([*problem.names, *labels, "violation"], rows.tolist())


def _command(problem: FunctionProblem, file: Path | None) -> list[str]:
    words = ["optimize"]
    for each in problem.objectives:
        is_script = isinstance(each.source, Script)
        source = f"{each.source.path}:{each.source.function}" if is_script else each.label  # type: ignore[union-attr]
        words.append("max: " * each.maximize + source)
    for variable in problem.variables:
        numbers = [variable.low, variable.high] + [variable.step] * (variable.step is not None)
        words += ["--var", f"{variable.name}={':'.join(map(repr, numbers))}"]
    words += [word for each in problem.constraints for word in ("--subject-to", str(each.source))]
    words += ["--equality-tolerance", repr(problem.equality_tolerance)] * (
        problem.equality_tolerance is not None
    )
    return words


def _call(problem: FunctionProblem, file: Path | None) -> Call | None:
    bounds = {each.name: (each.low, each.high, each.step) for each in problem.variables}
    description: dict[str, Any] = {
        "maximize": [each.maximize for each in problem.objectives],
        "inequalities": [each.source for each in problem.constraints],
        "equality_tolerance": problem.equality_tolerance,
    }
    formulas = [each.label for each in problem.objectives]
    return ("minimize", [formulas, bounds], description) if problem.is_typed else None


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
        "auto": f"{__package__}.algorithms.nsga2:AutoFront",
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
