"""`eax` beside elkai's default call, `ga` beside DEAP, and `auto` beside LKH on one-way costs."""

import itertools
import random
from pathlib import Path

import elkai
import numpy as np
from deap import algorithms, base, creator, tools
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import distance_matrix

import tsp_core
from tests.benchmarks import peers
from tests.benchmarks.common import SCRATCH, header, row, shuffled_file, timed, tsplib_problem
from tests.support import TSPLIB, optima, tsplib_file


def eax(seeds=10):
    header(
        "Instance",
        "eax: optimum within 10 s",
        "To the optimum (s)",
        "Until it stops (s)",
        "elkai (s)",
    )
    for name in ("berlin52", "kroA200", "pcb442", "rat783", "pr1002"):
        problem, optimum = tsplib_problem(name), optima()[name]
        options = {"algorithm": "eax", "target": optimum, "time": 10}
        runs = [
            timed(tsp_core.solve, shuffled_file(problem, s), seed=s, **options)
            for s in range(seeds)
        ]
        unaided = timed(tsp_core.solve, shuffled_file(problem, 0), algorithm="eax", seed=0)[0]
        points = np.random.default_rng(0).permutation(problem.stops.points)
        cities = elkai.Coordinates2D(
            {str(i): tuple(point) for i, point in enumerate(points.tolist())}
        )
        hits = sum(tour.length == optimum for _, tour in runs)
        row(
            name,
            f"{hits} of {seeds}",
            np.median([s for s, _ in runs]),
            unaided,
            timed(cities.solve_tsp)[0],
        )


def ga():
    problem, stops = tsplib_problem("kroA200"), np.arange(200)
    table = problem.distances(stops[:, None], stops).tolist()
    creator.create("Shortness", base.Fitness, weights=(-1.0,))
    creator.create("Tour", list, fitness=creator.Shortness)
    box = base.Toolbox()
    box.register("evaluate", lambda tour: (sum(table[tour[i - 1]][tour[i]] for i in range(200)),))
    box.register("mate", tools.cxPartialyMatched)
    box.register("mutate", tools.mutShuffleIndexes, indpb=1 / 200)
    box.register("select", tools.selTournament, tournsize=3)
    box.register("clone", creator.Tour)  # much quicker than its default deep copy
    population = [creator.Tour(random.sample(range(200), 200)) for _ in range(100)]
    theirs = 500 / timed(algorithms.eaSimple, population, box, 0.8, 0.1, 500, verbose=False)[0]
    options = {"algorithm": "ga", "settings": {"population": 100}, "generations": 500}
    ours = 500 / min(timed(tsp_core.solve, problem, seed=seed, **options)[0] for seed in range(2))
    header("kroA200, population 100", "ga", "DEAP", "Ratio")
    row("Generations per second", ours, theirs, ours / theirs)


def atsp():
    header("Instance", "auto (s)", "Above the optimum", "LKH (s)")
    for path in sorted(TSPLIB.glob("*.atsp")):
        optimum = optima()[path.stem]
        seconds, tour = timed(tsp_core.solve, path, seed=1, target=optimum, time=10)
        results = peers.lkh_on_two_cores(path, 0, 10, optimum, tuning="")
        row(path.stem, seconds, tour.length - optimum, results[0][0] if results else "miss")


def road_matrix(size):
    """Shortest ways along streets between near stops. Some streets are slow one way."""
    rng = np.random.default_rng(size)
    lengths = distance_matrix(*[rng.random((size, 2)) * 1e4] * 2)
    is_street = lengths.argsort().argsort() <= 8
    delays = rng.choice([1, 1, 1.2, 2.5], (size, size))
    return shortest_path((is_street | is_street.T) * lengths * delays).round().astype(int)


def random_matrix(size):
    return np.random.default_rng(size).integers(1, 1_000_000, (size, size)) * (1 - np.eye(size))


def roads(seconds=5):
    header("Costs", f"auto, {seconds} s", f"LKH, {seconds} s", "auto, unaided", "Its seconds")
    for make, size in itertools.product((road_matrix, random_matrix), (500, 1100, 2500)):
        matrix, path = make(size), Path(SCRATCH.name) / "roads.atsp"
        head = f"TYPE: ATSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        head += "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION"
        np.savetxt(path, matrix, "%d", header=head, footer="EOF", comments="")
        ours, unaided = tsp_core.solve(path, seed=1, time=seconds), tsp_core.solve(path, seed=1)
        theirs = peers.shortest_by_lkh(ours.problem, path, seconds, tuning="")
        row(f"{make.__name__}, {size}", ours.length, theirs, unaided.length, unaided.seconds)


def main(*parts):
    for algorithm in ("auto", "eax"):  # loads the kernels
        for name in ("pcb442", "ftv33", "rbg323"):
            tsp_core.solve(tsplib_file(name), algorithm=algorithm, generations=3)
    for part in (eax, ga, atsp, roads):
        if not parts or part.__name__ in parts:
            part()
