"""Finds a route among very few allowed legs, where local search may miss the only one."""

from collections.abc import Callable

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.bound.assignment import loops_of
from tsp_core.kinds.tour.problem import TourProblem

MOST_STOPS = 200
_MOST_ROUNDS = 100
_MOST_NODES = 500  # per branch-and-bound tree; unlike a time limit, this is reproducible


def allowed_tour(problem: TourProblem, poll: Callable[[], None]) -> Array | None:
    """Return a tour that meets every constraint, or None if none is found.

    An integer program gives each node one allowed successor. Subtour elimination constraints are
    added until the solution is a single loop.
    """
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_array

    lengths, faults = problem.leg_tables()
    origins, destinations = np.nonzero((faults <= 0) & ~np.eye(len(faults), dtype=bool))
    size, legs = len(faults), np.arange(len(origins))
    is_locked = faults[origins, destinations] < 0
    rows = [
        LinearConstraint(csr_array((np.ones(len(legs)), (ends, legs)), (size, len(legs))), 1, 1)
        for ends in (origins, destinations)
    ]
    rows.append(LinearConstraint(is_locked, problem.costs.locks, np.inf))
    if not problem.directed:  # a leg may not be used there and back
        pairs = np.unique(np.sort([origins, destinations], axis=0), axis=1, return_inverse=True)[1]
        rows.append(LinearConstraint(csr_array((np.ones(len(legs)), (pairs.ravel(), legs))), 0, 1))
    ranks = lengths[origins, destinations].argsort().argsort() / len(legs)
    options = {"node_limit": _MOST_NODES, "mip_rel_gap": 1.0}
    for _ in range(_MOST_ROUNDS):
        found = milp(ranks, constraints=rows, integrality=1, bounds=(0, 1), options=options).x
        if found is None:
            return None
        loops = loops_of(destinations[found > 0.5].tolist())
        if len(loops) == 1:
            return loops[0].astype(np.int32)
        leaving = [np.isin(origins, loop) & ~np.isin(destinations, loop) for loop in loops]
        rows.append(LinearConstraint(csr_array(np.array(leaving, float)), 1, np.inf))
        poll()
    return None
