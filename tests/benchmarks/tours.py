"""Wall time to the optimum: `auto` beside tuned LKH and two-thread fast-tsp.

Arguments: a set (tuning, unseen, generated) or instance names joined by commas; then the number of
seeds; then "alone" to leave out the peers.
"""

import math

import numpy as np

import tsp_core
from tests.benchmarks import peers
from tests.benchmarks.common import (
    geometric_mean,
    header,
    row,
    shuffled_file,
    timed,
    tsplib_problem,
)
from tests.support import optima
from tsp_core.kinds.tour import generators
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops

SETS = {
    "tuning": "pcb442,rat783,pr1002,u1432,pr2392,pcb3038,fnl4461",
    "unseen": "lin318,d493,att532,u724,vm1084,pcb1173,rl1323,nrw1379,d1655,vm1748",
    "generated": "uniform-500,uniform-1500,clustered-500,clustered-1500,grid-500,grid-1200",
}
PATIENCE = 20  # seconds, after which a run counts as a miss


def generated(name):
    """The optimum is unknown, so the target is the best of long runs by LKH and by us."""
    shape, size = name.split("-")
    rng, size = np.random.default_rng(len(name)), int(size)
    if shape == "grid":  # with a third of the points missing, as on a circuit board
        points = generators.grid_cities(size * 3 // 2, rng)[:size]
    else:
        points = generators.GENERATORS["Random" if shape == "uniform" else "Clusters"](size, rng)
    problem = TourProblem(Stops.at((points * 20).round()), Rule.EUC_2D)
    path = shuffled_file(problem, 99)
    theirs = read_problem(path).problem.length(peers.lkh(path, 99, size / 250))
    return problem, int(min(theirs, tsp_core.solve(path, time=size / 250, seed=99).length))


def seconds_to_optimum(solve, problem, optimum, seeds):
    times = []
    for seed in range(seeds):
        path = shuffled_file(problem, seed)
        seconds, route = timed(solve, path, seed)
        times.append(seconds if read_problem(path).problem.length(route) <= optimum else math.inf)
    return np.median(times), sum(map(math.isinf, times))


def fast_tsp_seconds(problem, optimum, seeds, to_beat):
    """It takes a budget, not a target: the least budget that suffices for half of the seeds.

    Budgets fall from `to_beat` by factors of 1.5. Building its matrix is not counted.
    """
    least, budget = math.inf, min(to_beat, PATIENCE / 4)
    while budget > 0.002:
        hits, misses = [], 0
        while len(hits) < seeds / 2 and misses <= seeds / 2:
            shuffled = read_problem(shuffled_file(problem, len(hits) + misses)).problem
            seconds, route = timed(peers.fast, peers.small_matrix(shuffled), budget)
            if shuffled.length(route) <= optimum:
                hits.append(seconds)
            else:
                misses += 1
        if len(hits) < seeds / 2:
            break
        least, budget = np.median(hits), budget / 1.5
    return least


def main(which="tuning", seeds=10, alone=False):
    seeds, ratios = int(seeds), []
    tsp_core.solve(np.random.default_rng(0).random((1000, 2)), seed=0)  # loads the kernels
    header("Instance", "Ours (s)", "Misses", "LKH (s)", "Misses", "fast-tsp (s)", "Speed-up")
    for name in SETS.get(which, which).split(","):
        problem, optimum = (
            generated(name) if "-" in name else (tsplib_problem(name), optima()[name])
        )

        def ours(path, seed, optimum=optimum):
            return np.array(tsp_core.solve(path, seed=seed, target=optimum, time=PATIENCE).order)

        def theirs(path, seed, optimum=optimum):
            return peers.lkh(path, seed, PATIENCE, optimum)

        own = seconds_to_optimum(ours, problem, optimum, seeds)
        if alone:
            row(name, *own)
            continue
        lkh = seconds_to_optimum(theirs, problem, optimum, seeds)
        fast = fast_tsp_seconds(problem, optimum, seeds, lkh[0])
        ratios.append(min(lkh[0], fast, PATIENCE) / min(own[0], PATIENCE))
        row(name, *own, *lkh, "slower" if math.isinf(fast) else fast, ratios[-1])
    if ratios:
        row("Geometric mean", *[""] * 5, geometric_mean(ratios))
