"""Turns a route's distances and constraints into the whole-number costs that kernels use."""

import math

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.constraints import RouteConstraints
from tsp_core.kinds.tour.costs import NOBODY, Costs, special_nodes
from tsp_core.kinds.tour.distances import Rule, distance, embed
from tsp_core.kinds.tour.magnitudes import narrowed_costs, narrowed_points


def integer_costs(
    given_points: Array,
    given_space: Array,
    rule: Rule,
    given_matrix: Array | None,
    constraints: RouteConstraints,
    directed: bool,
) -> Costs:
    size = len(given_space) + (not constraints.closed)
    locks = len(constraints.locks(len(given_space), directed))
    matrix, space, stand_in = np.empty((0, 0)), given_space, 0.0
    if given_matrix is None:
        points = given_points if rule in (Rule.GEO, Rule.SPHERE) else narrowed_points(given_points)
        space = space if points is given_points else embed(rule, points)
        extent = float((np.ptp(space, axis=0) ** 2).sum())
        longest, has_gaps = float(distance(rule, extent)), False
        stand_in = 0.0 if space is given_space else longest / 32
    else:
        matrix, stand_in = narrowed_costs(given_matrix)
        finite = np.isfinite(matrix)
        longest = float(np.abs(matrix).max(initial=0.0, where=finite))
        has_gaps = not finite.all()
    plain = constraints.closed and not (locks or constraints.forbidden or has_gaps)
    # Use the finest scale that leaves room in 63 bits for a tour made only of penalties.
    most_penalties = 4 * size if has_gaps or directed else locks + len(constraints.forbidden)
    leg_bits = min(44, 58 - (size * (most_penalties + 1)).bit_length())
    partners = constraints.partner_table(len(space), directed)
    return Costs(
        size=size,
        rule=int(rule if given_matrix is None else Rule.MATRIX),
        points=space,
        matrix=matrix,
        scale=2.0 ** min(leg_bits - math.frexp(longest)[1], 1000),
        plain=plain,
        directed=directed,
        split=False,
        dummy=NOBODY if constraints.closed else len(space),
        partners=partners,
        is_special=special_nodes(partners),
        locks=locks,
        table=np.empty((0, 0), np.int64),
        penalty=size << (leg_bits + 2),
        stand_in=stand_in,
    )
