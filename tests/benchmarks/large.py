"""Long tours, default runs, bounds and start-up. Parts are named by their functions."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import tsp_core
from tests.benchmarks import peers
from tests.benchmarks.common import SCRATCH, header, row, shuffled_file, timed, tsplib_problem
from tests.support import SAMPLES, optima
from tsp_core.kinds.tour.algorithms.bound.ascent import Ascent, lower_bounds
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.kinds.tour.generators import clustered_cities
from tsp_core.kinds.tour.graph import Graph


def above(length, reference):
    return f"{length / reference - 1:.3%}"


def after(tour, seconds):
    return tour.history[tour.history[:, 1] <= seconds][-1, 3]


def long():
    header("Above the optimum", "auto, 3 s", "10 s", "30 s", "LKH, 60 s")
    for name in ("usa13509", "d18512"):
        path, optimum = shuffled_file(tsplib_problem(name), 0), optima()[name]
        tour = tsp_core.solve(path, seed=0, time=30)
        theirs = peers.shortest_by_lkh(tour.problem, path, 60)
        row(
            name,
            *(
                above(length, optimum)
                for length in (after(tour, 3), after(tour, 10), tour.length, theirs)
            ),
        )


def huge():
    rng = np.random.default_rng(0)
    tour = tsp_core.solve(rng.random((100_000, 2)), seed=0, time=30)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    ascent = Ascent(Graph(tour.problem).costs, lambda: None)  # longer than `lower_bounds` waits
    ascent.climb(2000, 0.1, 0.0002)
    bound = ascent.proven() / tour.problem.costs.scale
    header(
        "100,000 uniform, above the bound",
        "First tour (s)",
        "3 s",
        "15 s",
        "30 s",
        "Ended at (s)",
        "Peak MB",
    )
    row(
        "auto",
        tour.history[0, 1],
        *(above(after(tour, s), bound) for s in (3, 15, 99)),
        tour.seconds,
        megabytes,
    )


def shapes():
    rng = np.random.default_rng(0)
    inputs = {
        "100,000 uniform": (rng.random((100_000, 2)), {}),
        "100,000 clustered": (clustered_cities(100_000, rng), {}),
        "100,000 at 30,000 places": (
            rng.random((30_000, 2))[rng.integers(30_000, size=100_000)],
            {},
        ),
        "100,000 on the globe, open": (
            rng.uniform(-80, 80, (100_000, 2)),
            {"coordinates": "latlon", "start": 0, "end": 1},
        ),
        "pla85900": (tsplib_problem("pla85900"), {}),
    }
    header("5 generations", "Seconds", "Shorter than the first tour")
    for name, (source, options) in inputs.items():
        seconds, tour = timed(tsp_core.solve, source, seed=0, generations=5, **options)
        row(name, seconds, f"{1 - tour.length / tour.history[0, 3]:.0%}")


def million():
    """The peak is that of the whole process, so run this part alone."""
    header("Until Lin-Kernighan has been everywhere", "Seconds", "Peak MB")
    for count in (250_000, 500_000, 1_000_000):
        points = np.random.default_rng(0).random((count, 2))
        seconds = timed(tsp_core.solve, points, seed=0, generations=2)[0]
        row(
            f"{count:,} uniform", seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        )


def unaided():
    """Every TSPLIB file of up to 1,000 cities, with no target and no limit."""
    runs = {}
    for name, optimum in (optima() | {"linhp318": 45214}).items():
        if len(problem := tsplib_problem(name)) <= 1000:
            seconds, tour = timed(tsp_core.solve, problem, seed=0)
            runs[name] = (problem.directed, len(problem), seconds, tour.length == optimum)
    header("Default run", "At the optimum", "Missed", "Slowest up to 200 cities (s)", "Slowest (s)")
    for title, is_directed in (("TSP", False), ("ATSP", True)):
        own = {name: run for name, run in runs.items() if run[0] == is_directed}
        missed = [name for name, run in own.items() if not run[3]]
        slowest = [max(run[2] for run in own.values() if run[1] <= size) for size in (200, 1000)]
        row(title, f"{len(own) - len(missed)} of {len(own)}", ", ".join(missed) or "none", *slowest)


def bounds():
    header("Lower bound", "Seconds", "Share of the optimum", "Share of a far longer ascent")
    for name in ("u1432", "fl1577", "d1655", "vm1748"):
        problem = tsplib_problem(name)
        seconds, bound = timed(max, lower_bounds(problem))
        ascent, longest = Ascent(Graph(problem, merges_duplicates=False).costs, lambda: None), bound
        for first_step in (0.1, 1.0, 1.0, 0.5, 0.1):
            ascent.climb(30_000, first_step, 1e-6)
            longest = max(longest, ascent.proven() / problem.costs.scale)
        row(name, seconds, f"{bound / optima()[name]:.2%}", f"{bound / longest:.2%}")


def startup():
    header("Whole process (s)", "Empty cache", "Warm, median of five")
    for name, words in {
        "`solve`, 8 stops": ["solve", SAMPLES / "Eight cities.csv"],
        "`solve`, 60 stops": ["solve", SAMPLES / "Sixty villages.csv"],
        "`optimize`, 2 variables": ["optimize", "x^2+sin(y)", "--var", "x=-1:1", "--var", "y=-3:3"],
        "`fit`, 5 generations": ["fit", SAMPLES / "Eight cities.csv", "--generations", "5"],
    }.items():
        command = [sys.executable, "-m", "tsp_studio", *words, "--seed", "1"]
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"TSP_STUDIO_CACHE": cache}
            options = {"env": environment, "capture_output": True, "check": True}
            first, *later = (timed(subprocess.run, command, **options)[0] for _ in range(6))
        row(name, first, np.median(later))
    table = Path(SCRATCH.name) / "stops.csv"
    places = np.random.default_rng(0).uniform(-80, 80, (100_000, 2))
    table.write_text(
        "name;lat;lon\n"
        + "".join(
            f"Café {i};{a:.5f};{b:.5f}\n".replace(".", ",") for i, (a, b) in enumerate(places)
        )
    )
    header("", "Seconds")
    row("Reading 100,000 rows", timed(read_problem, table)[0])


def main(*parts):
    for shape in ((300, 2), (40, 40)):  # loads the kernels
        tsp_core.solve(np.random.default_rng(0).random(shape), bound=True)
    for part in (huge, shapes, million, long, unaided, bounds, startup):
        if not parts or part.__name__ in parts:
            part()
