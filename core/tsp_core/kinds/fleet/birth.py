"""Explains how a child plan was made from the routes of its parents."""

import numpy as np

from tsp_core.engine.birth import Stage
from tsp_core.errors import counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.legs import leg_keys
from tsp_core.kinds.fleet.problem import FleetProblem
from tsp_core.kinds.tour.birth import inheritance, layers_of


def route_exchange(plans: tuple[Array, ...], problem: FleetProblem, number: int) -> list[Stage]:
    """`plans` has the two parents, and the child before and after its mutation."""
    a, b, crossed, child = (set(leg_keys(problem.vehicles, plan).tolist()) for plan in plans)
    size, missing = len(problem), int(np.sum(plans[2][problem.wanted] < 0))
    return [
        Stage(
            "Parents",
            "Each is the better of two members, by cost and by being unlike the others. Grey legs"
            " are in both.",
            edges=layers_of(size, both=a & b, A=a - b, B=b - a),
        ),
        Stage(
            "Route exchange",
            "A takes over some neighbouring routes of B, and drops its own routes there. That"
            f" leaves {counted(missing, 'stop')} without a vehicle.",
            edges=layers_of(
                size,
                both=crossed & a & b,
                A=crossed & a - b,
                B=crossed & b - a,
                new=crossed - a - b,
            ),
        ),
        Stage(
            "Mutation",
            "Those stops are inserted where they cost least. Then strings of stops are removed and"
            f" put back, many times. That made {counted(len(child - crossed), 'new leg')}.",
            edges=layers_of(size, both=child & crossed, new=child - crossed),
        ),
        inheritance(a, b, child, size),
    ]
