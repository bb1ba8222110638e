"""Wall time to the optimum: `auto` beside tuned LKH and fast-tsp, each with two cores and one cap.

Arguments: a set (tuning, unseen, files) or instance names joined by commas; then the number of
seeds; then "alone" to leave out the peers, or "targets" to look for the best lengths of generated
instances.
"""

import json
import math
from pathlib import Path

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
from tests.benchmarks.layouts import layout
from tests.support import optima
from tsp_core.kinds.tour.distances import Rule
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops

GENERATED = ["uniform-400", "uniform-700", "country-750", "country-1000", "clusters-600"]
GENERATED += ["clusters-2000", "chip-650", "chip-1500", "chip-3800", "grid-1000"]
FILES = ["lin318", "d493", "u724", "u1432", "d1655", "pr2392"]
SETS = {
    "tuning": FILES + [f"{name}-1" for name in GENERATED],
    "unseen": [f"{name}-2" for name in GENERATED],
    "files": ["att532", "p654", "vm1084", "pcb1173", "rl1323"],
}
# A generated instance's target is the shortest tour that long runs by LKH and by us have found.
TARGETS = Path(__file__).with_name("targets.json")
CAP = 10  # seconds; a solver that misses is credited with no more than that


def instance(name):
    if "-" not in name:
        return tsplib_problem(name), optima()[name]
    return TourProblem(Stops.at(layout(name)), Rule.EUC_2D), json.loads(TARGETS.read_text()).get(
        name
    )


def ours(path, seed, target):
    seconds, tour = timed(tsp_core.solve, path, seed=seed, target=target, time=CAP)
    return seconds if tour.length <= target else math.inf


def lkh(path, seed, target):
    problem, results = read_problem(path).problem, peers.lkh_on_two_cores(path, seed, CAP, target)
    return min((s for s, route in results if problem.length(route) <= target), default=math.inf)


def median_seconds(solver, problem, target, seeds):
    """Stops as soon as so many seeds have missed that the median is a miss."""
    times = []
    while len(times) < seeds and times.count(math.inf) <= seeds // 2:
        times.append(solver(shuffled_file(problem, len(times)), len(times), target))
    return float(np.median(times))


def fast_tsp_seconds(problem, target, seeds, to_beat):
    """It takes a budget, not a target: the least budget that suffices for most of the seeds.

    Budgets fall from the cap, or from LKH's time, by factors of 1.5. Its matrix is not counted.
    """
    least, budget = math.inf, min(to_beat, CAP)
    shuffled = [read_problem(shuffled_file(problem, seed)).problem for seed in range(seeds)]
    while budget > 0.002:
        hits, misses = [], 0
        while max(len(hits), misses) <= seeds // 2 and len(hits) + misses < seeds:
            own = shuffled[len(hits) + misses]
            seconds, route = timed(peers.fast, peers.small_matrix(own), budget)
            hits += [seconds] * (own.length(route) <= target)
            misses += own.length(route) > target
        if len(hits) < seeds / 2:
            break
        least, budget = float(np.median(hits)), budget / 1.5
    return least


def find_target(name):
    problem, old = instance(name)
    path, seconds = shuffled_file(problem, 99), len(problem) / 250
    theirs = read_problem(path).problem.length(peers.lkh(path, 99, seconds / 2))
    own = tsp_core.solve(path, time=seconds * (1 + len(problem) // 3000), seed=99).length
    row(name, theirs, own)
    best = {name: int(min(theirs, own, old or math.inf))}
    TARGETS.write_text(json.dumps(json.loads(TARGETS.read_text()) | best, indent=0) + "\n")


def main(which="tuning", seeds=7, mode=""):
    seeds, ratios = int(seeds), []
    tsp_core.solve(np.random.default_rng(0).random((1000, 2)), seed=0)  # loads the kernels
    header("Instance", "Ours (s)", "LKH (s)", "fast-tsp (s)", "Speed-up")
    for name in SETS.get(which) or which.split(","):
        if mode == "targets":
            "-" in name and find_target(name)
            continue
        problem, target = instance(name)
        own = median_seconds(ours, problem, target, seeds)
        if mode == "alone":
            row(name, own)
            continue
        slow = median_seconds(lkh, problem, target, seeds)
        fast = fast_tsp_seconds(problem, target, seeds, slow)
        ratios.append(min(slow, fast, CAP) / min(own, CAP))
        row(
            name,
            *("miss" if math.isinf(each) else each for each in (own, slow)),
            "slower" if math.isinf(fast) else fast,
            ratios[-1],
        )
    if ratios:
        row("Geometric mean", *[""] * 3, geometric_mean(ratios))
