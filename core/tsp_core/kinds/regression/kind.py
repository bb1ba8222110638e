"""Describes the fitting of formulas to the engine."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tsp_core.engine.config import FULL_SPEED, Preset, RunConfig
from tsp_core.engine.kind import Call, Export, Kind
from tsp_core.engine.repeating import MOST_NUMBERS_INLINE
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.kinds.regression.api import Fit, formula_text
from tsp_core.kinds.regression.data_table import DataReading
from tsp_core.kinds.regression.gallery import FIT_EXAMPLES
from tsp_core.kinds.regression.problem import FitProblem
from tsp_core.kinds.regression.record import FitRecord


def _export(label: str, suffix: str) -> Export:
    return Export(label, lambda fit: formula_text(fit.chosen, suffix))


def _call(problem: FitProblem, file: Path | None) -> Call | None:
    if file is not None:
        return "fit", [str(file)], {"error": problem.error}
    if problem.inputs.size > MOST_NUMBERS_INLINE:
        return None
    description: dict[str, Any] = {"inputs": problem.names, "functions": problem.functions}
    description |= {"model": problem.model or None, "error": problem.error}
    return "fit", [problem.inputs.tolist(), problem.target.tolist()], description


def _write_formula(problem: FitProblem) -> None:
    run = Run(problem, "gp", {"population": 10}, Limits(generations=0), seed=0, threads=1)
    Fit.of(run.finish(), DataReading(problem, ""))


FIT = Kind(
    name="fit",
    noun="fitting",
    algorithms={"auto": f"{__package__}.gp:AutoFit", "gp": f"{__package__}.gp:GeneticProgramming"},
    record=FitRecord,
    presets={
        "Watch": Preset(
            "Formulas trade branches and bend towards the points.",
            RunConfig("gp", {"population": 500}),
            pace=15,
        ),
        "Textbook": Preset(
            "Crossover and mutation alone, with no tuning and no price on size. See the bloat.",
            RunConfig(
                "gp",
                {"population": 500, "tuning": False, "parsimony": 0, "max_size": 60},
                Limits(generations=50),
            ),
            pace=7,
        ),
        "Fastest": Preset("Many restarts, in search of an exact law.", RunConfig(), FULL_SPEED),
    },
    exports={
        suffix: _export(label, suffix)
        for suffix, label in {".txt": "text", ".py": "Python", ".tex": "LaTeX"}.items()
    },
    contenders=("gp",),
    command=lambda problem, file: ["fit", str(file), "--error", problem.error] if file else None,
    call=_call,
    warm_up_cases={"usual": FIT_EXAMPLES["Planets"]},
    warm_up_tasks={"formula": _write_formula},
)
MODEL = replace(
    FIT,
    name="model",
    noun="a model's constants",
    algorithms={"auto": f"{__package__}.constants:ConstantsSearch"},
    presets={
        "Watch": Preset("The curve bends as better constants are found.", RunConfig(), pace=10),
        "Fastest": Preset("The best constants in the least time.", RunConfig(), FULL_SPEED),
    },
    contenders=("auto",),
    warm_up_cases={"usual": lambda: replace(FIT_EXAMPLES["Planets"](), model="a*distance^b")},
    warm_up_tasks={},
    libraries=("scipy.optimize",),
)
