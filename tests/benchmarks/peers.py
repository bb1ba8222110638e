"""Other tour solvers, set up as their makers advise for speed. Each returns a route."""

import fast_tsp
import numpy as np
from elkai import _elkai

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


def small_matrix(problem):
    """fast-tsp takes 16-bit distances. Longer ones are capped, which no short tour notices."""
    stops = np.arange(len(problem))
    return problem.distances(stops[:, None], stops).clip(max=65535).astype(np.uint16)


def fast(matrix, seconds):
    return np.array(fast_tsp.find_tour(matrix, seconds, max_threads=2))
