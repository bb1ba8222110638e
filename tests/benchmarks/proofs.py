"""Seconds for `solve` with `prove`, on TSPLIB and on streets: `proofs [SECONDS]`."""

import numpy as np

import tsp_core
from tests.benchmarks.common import header, row, timed, tsplib_problem
from tests.benchmarks.streets import houses
from tests.support import TSPLIB, optima
from tsp_core.engine.run import Run
from tsp_core.kinds.tour.proving import proven


def main(cap=10):
    cap, runs = float(cap), {}
    tsp_core.solve(np.random.default_rng(0).random((60, 60)), prove=True)  # loads the code
    for name, optimum in optima().items():
        path = next(TSPLIB.glob(f"{name}.*tsp"))
        if path.stat().st_size < 500_000 and len(problem := tsplib_problem(name)) <= 200:
            searching, run = timed(Run(problem, seed=0).finish)
            seconds, (run, _) = timed(proven, run, cap - searching)
            assert run.stopped != "optimal" or round(run.best.value) == optimum
            runs[name] = (
                problem.directed,
                searching + seconds if run.stopped == "optimal" else np.inf,
            )
    header("Search and proof", f"Within {cap:g} s", "Median (s)", "Slowest (s)", "Not proven")
    for title, is_directed in (("TSP", False), ("ATSP", True)):
        own = {
            name: seconds for name, (directed, seconds) in runs.items() if directed == is_directed
        }
        done = [seconds for seconds in own.values() if seconds <= cap]
        missed = ", ".join(name for name, seconds in own.items() if seconds > cap)
        row(
            f"{title}, up to 200 cities",
            f"{len(done)} of {len(own)}",
            np.median(done),
            max(done),
            missed,
        )
    for path in sorted((TSPLIB.parent / "roads").glob("*.pbf")):
        times = []
        for seed in range(10):
            stops = houses(path, 100, seed)
            options = {"coordinates": "lonlat", "roads": path, "seed": seed}
            searching, tour = timed(tsp_core.solve, stops, **options)
            seconds, (run, _) = timed(proven, tour.snapshot, cap - searching)
            times.append(searching + seconds if run.stopped == "optimal" else np.inf)
        done = [seconds for seconds in times if seconds <= cap]
        row(f"100 stops in {path.name}", f"{len(done)} of 10", np.median(times), max(done), "")
