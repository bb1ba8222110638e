"""Other tour solvers, set up as their makers advise for speed. Each returns a route."""

import multiprocessing
import queue

import fast_tsp
import numpy as np
from elkai import _elkai

from tests.benchmarks.common import timed

TUNED = """CANDIDATE_SET_TYPE = POPMUSIC
INITIAL_PERIOD = 100
"""


def lkh(path, seed, seconds, optimum=None, tuning=TUNED):
    parameters = (
        f"PROBLEM_FILE = :stdin:\n{tuning}RUNS = 1000\nPOPULATION_SIZE = 1\nSEED = {seed + 1}\n"
        f"TOTAL_TIME_LIMIT = {seconds}\n"
    )
    if optimum is not None:
        parameters += f"STOP_AT_OPTIMUM = YES\nOPTIMUM = {optimum}\n"
    return np.array(_elkai.solve_problem(parameters, path.read_text())) - 1


def lkh_on_two_cores(path, seed, seconds, optimum=None, tuning=TUNED):
    """LKH has no threads, so two seeds run at once. Returns their seconds and routes.

    With an `optimum`, only the first to end counts, and none that overruns its time.
    """
    context = multiprocessing.get_context("fork")
    results = context.Queue()

    def work(seed):
        results.put(timed(lkh, path, seed, seconds, optimum, tuning))

    racers = [context.Process(target=work, args=[2 * seed + core]) for core in range(2)]
    for racer in racers:
        racer.start()
    try:
        return [results.get(timeout=seconds + 0.1)] if optimum else [results.get(), results.get()]
    except queue.Empty:
        return []
    finally:
        for racer in racers:
            racer.kill()
            racer.join()


def shortest_by_lkh(problem, path, seconds, tuning=TUNED):
    """With too little time, LKH returns no tour of the problem, which counts as infinite."""
    routes = [route for _, route in lkh_on_two_cores(path, 0, seconds, tuning=tuning)]
    whole = [problem.length(route) for route in routes if len(route) == len(problem)]
    return min(whole, default=np.inf)


def small_matrix(problem):
    """fast-tsp takes 16-bit distances. Longer ones are capped, which no short tour notices."""
    stops = np.arange(len(problem))
    return problem.distances(stops[:, None], stops).clip(max=65535).astype(np.uint16)


def fast(matrix, seconds):
    return np.array(fast_tsp.find_tour(matrix, seconds, max_threads=2))
