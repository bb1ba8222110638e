"""Keeps the linear program of some edges and cuts, and draws safe bounds from its solutions.

A bound is worked out here from the dual values, and holds whatever they are. So the solver's
tolerances can weaken a bound, but never make it false.
"""

import math
from typing import NamedTuple

import highspy
import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.proof.cuts import Cut, Support

_ROUNDING = 1e-13  # of the sizes of a bound's terms


class Edges(NamedTuple):
    a: Array
    b: Array
    costs: Array
    is_locked: Array

    def only(self, rows: Array) -> "Edges":
        return Edges(*(each[rows] for each in self))


class Solution(NamedTuple):
    x: Array
    bound: float  # no tour within the columns' bounds is shorter
    reduced: Array  # the least that moving each column off its better bound adds to that
    node_duals: Array
    cut_duals: Array


class Program:
    def __init__(self, size: int, edges: Edges, cuts: list[Cut], length: float) -> None:
        """`length` is that of any tour."""
        self.size, self.edges, self.cuts = size, edges, list[Cut]()
        self.lower, self.upper = edges.is_locked.astype(float), np.ones(len(edges.a))
        self._rows, self._ages = np.empty((0, len(edges.a)), np.int8), np.empty(0, int)
        sizes = np.abs(edges.costs[edges.costs != 0])
        self._unit = float(np.median(sizes)) / 100 if len(sizes) else 1.0
        self._solver = solver = highspy.Highs()
        solver.setOptionValue("output_flag", False)
        solver.setOptionValue("presolve", "off")
        solver.setOptionValue("simplex_scale_strategy", 0)
        nothing, twos, count = np.empty(0, np.int32), np.full(size, 2.0), len(edges.a)
        solver.addRows(size, twos, twos, 0, np.zeros(size, np.int32), nothing, np.empty(0))
        ends = np.column_stack([edges.a, edges.b]).ravel()
        costs = (edges.costs / self._unit).clip(-1e11, 1e11)
        solver.addCols(
            count,
            costs,
            self.lower,
            self.upper,
            2 * count,
            np.arange(0, 2 * count, 2),
            ends,
            np.ones(2 * count),
        )
        # A node may lack edges at a high price, so that even a hopeless branch has dual values.
        prices, nodes = (
            np.full(size, min(abs(length) / self._unit + 100 * size, 1e12)),
            np.arange(size),
        )
        solver.addCols(size, prices, np.zeros(size), twos, size, nodes, nodes, np.ones(size))
        self.add(cuts)

    def add(self, cuts: list[Cut]) -> None:
        if not cuts:
            return
        a, b = self.edges.a, self.edges.b
        rows = np.array(
            [(cut.sets[:, a] & cut.sets[:, b]).sum(axis=0, dtype=np.int8) for cut in cuts]
        )
        owners, columns = np.nonzero(rows)
        starts, limits = np.searchsorted(owners, np.arange(len(cuts))), [cut.limit for cut in cuts]
        self._solver.addRows(
            len(cuts),
            np.full(len(cuts), -np.inf),
            np.array(limits, float),
            len(columns),
            starts,
            columns,
            rows[owners, columns].astype(float),
        )
        self.cuts, self._rows = self.cuts + cuts, np.vstack([self._rows, rows])
        self._ages = np.append(self._ages, np.zeros(len(cuts), int))

    def drop_idle_cuts(self) -> None:
        """Remove the cuts that have had room to spare for a while, as they slow the solver down."""
        is_idle = self._ages > 8
        if is_idle.sum() > 10:
            self._solver.deleteRows(int(is_idle.sum()), self.size + np.flatnonzero(is_idle))
            self.cuts = [cut for cut, idle in zip(self.cuts, is_idle, strict=True) if not idle]
            self._rows, self._ages = self._rows[~is_idle], self._ages[~is_idle]

    def restrict(self, lower: Array, upper: Array) -> None:
        changed = np.flatnonzero((lower != self.lower) | (upper != self.upper))
        self._solver.changeColsBounds(len(changed), changed, lower[changed], upper[changed])
        self.lower, self.upper = lower, upper

    def solve(self) -> Solution:
        edges, size, limits = (
            self.edges,
            self.size,
            np.array([cut.limit for cut in self.cuts], float),
        )
        fixed = np.flatnonzero(self.lower)
        degrees = np.bincount(np.append(edges.a[fixed], edges.b[fixed]), minlength=1)
        if degrees.max() > 2 or (self._rows[:, fixed].sum(axis=1) > limits).any():
            return Solution(self.lower, math.inf, self.lower * 0, np.zeros(size), limits * 0)
        self._solver.run()
        found = self._solver.getSolution()
        duals = np.nan_to_num(found.row_dual) * self._unit
        nodes, cuts = duals[:size], duals[size:].clip(max=0)
        self._ages = np.where(np.array(found.row_value[size:]) < limits - 1e-6, self._ages + 1, 0)
        active = np.flatnonzero(cuts)
        reduced = edges.costs - nodes[edges.a] - nodes[edges.b] - cuts[active] @ self._rows[active]
        bound = safe_bound(
            nodes, cuts * limits, reduced * np.where(reduced < 0, self.upper, self.lower)
        )
        return Solution(np.array(found.col_value[: len(reduced)]), bound, reduced, nodes, cuts)

    def probe(self, column: int, iterations: int) -> list[float]:
        """Estimate the objective with a column at 0 and at 1, by a few simplex steps."""
        solver, values = self._solver, []
        basis = solver.getBasis()
        solver.setOptionValue("simplex_iteration_limit", iterations)
        for value in (0.0, 1.0):
            solver.changeColBounds(column, value, value)
            solver.run()
            is_hopeless = solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible
            values.append(math.inf if is_hopeless else solver.getObjectiveValue() * self._unit)
            solver.setBasis(basis)
        solver.changeColBounds(column, 0.0, 1.0)
        solver.setOptionValue("simplex_iteration_limit", 2**31 - 1)
        return values

    def support(self, x: Array) -> Support:
        used = x > 1e-7
        return Support(self.size, self.edges.a[used], self.edges.b[used], x[used])


def safe_bound(node_duals: Array, cut_terms: Array, edge_terms: Array) -> float:
    """Add up a Lagrangian bound, and take off more than its rounding errors can be."""
    terms = np.concatenate([2 * node_duals, cut_terms, edge_terms[edge_terms != 0]])
    return math.fsum(terms.tolist()) - _ROUNDING * float(np.abs(terms).sum())
