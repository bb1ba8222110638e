"""How experiments scale over workers, and what the timeline costs."""

import numpy as np

import tsp_core
from tests.benchmarks.common import header, row, timed
from tests.support import random_problem
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.engine.timeline import Timeline


def main():
    problem = random_problem(1000)
    header("", "Figure")
    for algorithm in ("eax", "auto"):
        timeline, recording = Timeline(Run(problem, algorithm, limits=Limits(time=2), seed=1)), 0.0
        while timeline.run.stopped is None:
            timeline.run.advance()
            recording += timed(timeline.note)[0]
        generations = np.linspace(0, timeline.run.generation, 40).astype(int)
        slowest = max(timed(timeline.at, generation)[0] for generation in generations)
        row(
            f"`{algorithm}`, 1,000 cities: recording, as a share of the search",
            f"{recording / 2:.1%}",
        )
        row(f"`{algorithm}`, 1,000 cities: slowest look back (ms)", 1000 * slowest)
    one, two = (
        timed(tsp_core.compare, problem, ["ga"], runs=40, time=1, threads=n)[0] for n in (1, 2)
    )
    row("40 one-second runs: two workers against one", f"{one / two:.2f}×")
