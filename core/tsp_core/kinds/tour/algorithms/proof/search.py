"""Tightens the linear program over all edges, drops those that cannot help, and then branches."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.algorithms.proof.cuts import Cut, Support, comb_cuts, subtour_cuts
from tsp_core.kinds.tour.algorithms.proof.program import Edges, Program, Solution, safe_bound
from tsp_core.kinds.tour.problem import TourProblem

_NEAREST = 6
_MOST_COLUMNS = 60_000
_CANDIDATES = 8


class Progress(NamedTuple):
    tour: Array  # the shortest so far
    bound: float  # no tour is shorter
    is_optimal: bool = False


class BranchAndCut:
    """With one-way costs, node 2s is the arrival at s, and is locked to 2s + 1, the departure."""

    def __init__(self, problem: TourProblem, tour: Array, poll: Callable[[], None]) -> None:
        """The tour must meet every constraint."""
        self._poll, self._rng, self._is_split = poll, np.random.default_rng(0), problem.directed
        self._lengths, faults = problem.leg_tables()
        count = len(faults)
        is_usable = (faults <= 0) & ~np.eye(count, dtype=bool)
        a, b = np.nonzero(is_usable if self._is_split else np.triu(is_usable))
        self._edges = Edges(a, b, self._lengths[a, b], faults[a, b] < 0)
        if self._is_split:
            arrivals = np.arange(0, 2 * count, 2)
            stays = arrivals, arrivals + 1, np.zeros(count), np.ones(count, bool)
            legs = self._edges._replace(a=2 * a + 1, b=2 * b)
            self._edges = Edges(*map(np.concatenate, zip(legs, stays, strict=True)))
        self._size = count * (1 + self._is_split)
        self._is_whole = bool((self._edges.costs % 1 == 0).all())
        self.tour, self._length = tour, self._length_of(tour)

    def _length_of(self, tour: Array) -> float:
        return math.fsum(self._lengths[tour, np.roll(tour, -1)].tolist())

    @property
    def _cutoff(self) -> float:
        """Return the bound above which no tour is shorter: by 1, or else in its ninth digit."""
        size = abs(self._length)
        return self._length - (max(1, 1e-11 * size) if self._is_whole else 5e-10 * size + 1e-300)

    def _progress(self, bound: float) -> Progress:
        if bound > self._cutoff:
            return Progress(self.tour, self._length, True)
        return Progress(self.tour, float(np.ceil(bound)) if self._is_whole else bound)

    def run(self) -> Iterator[Progress]:
        """Yield rising bounds. The last is optimal, unless the problem is far too hard."""
        edges, cuts = self._edges, list[Cut]()
        is_column = self._first_columns()
        while True:
            program = Program(self._size, edges.only(is_column), cuts, self._length)
            solution = self._tighten(program, patience=12)
            reduced, cuts = self._priced(program, solution), program.cuts
            limits = np.array([cut.limit for cut in cuts])
            terms = np.where(edges.is_locked, reduced, reduced.clip(max=0))
            bound = safe_bound(solution.node_duals, solution.cut_duals * limits, terms)
            yield self._progress(bound)
            if bound > self._cutoff:
                return
            missing = np.flatnonzero((reduced < 0) & ~is_column)
            if -reduced[missing].sum() <= 0.02 * (self._length - bound):
                break
            is_column[missing[np.argsort(reduced[missing])[: 3 * self._size]]] = True
        may_help = edges.is_locked | (bound + reduced.clip(0) <= self._cutoff)
        if may_help.sum() <= _MOST_COLUMNS:
            yield from self._branch(
                Program(self._size, edges.only(may_help), cuts, self._length), bound
            )

    def _first_columns(self) -> Array:
        a, b, costs, is_locked = self._edges
        table = np.full((self._size,) * 2, np.inf)
        table[a, b] = table[b, a] = costs
        nearest = table.argpartition(min(_NEAREST, self._size - 1), axis=1)[:, :_NEAREST]
        is_taken, tour = np.zeros(table.shape, bool), self.tour
        is_taken[np.arange(self._size)[:, np.newaxis], nearest] = True
        nodes = np.column_stack([2 * tour, 2 * tour + 1]).ravel() if self._is_split else tour
        is_taken[nodes, np.roll(nodes, 1)] = True
        return is_taken[a, b] | is_taken[b, a] | is_locked

    def _priced(self, program: Program, solution: Solution) -> Array:
        """Return the reduced cost of every edge, whether it is in the program or not."""
        active = [
            (program.cuts[row], solution.cut_duals[row])
            for row in np.flatnonzero(solution.cut_duals)
        ]
        sets = np.vstack([np.zeros((0, self._size)), *(cut.sets for cut, _ in active)])
        duals = np.array([dual for cut, dual in active for _ in cut.sets])
        a, b, costs, _ = self._edges
        return (
            costs
            - solution.node_duals[a]
            - solution.node_duals[b]
            - ((sets.T * duals) @ sets)[a, b]
        )

    def _tighten(self, program: Program, patience: int) -> Solution:
        """Add cuts until none is found, or `patience` rounds of combs have hardly helped."""
        program.drop_idle_cuts()
        bounds: list[float] = []
        while True:
            self._poll()
            solution = program.solve()
            if solution.bound > self._cutoff:
                return solution
            support = program.support(solution.x)
            if not (cuts := subtour_cuts(support)):
                if (support.x > 1 - 1e-6).all():
                    self._take(support)
                    return solution
                bounds.append(solution.bound)
                gain = (
                    solution.bound - bounds[-patience - 1] if len(bounds) > patience else math.inf
                )
                is_tailing_off = gain < 0.04 * (self._length - solution.bound)
                if is_tailing_off or not (cuts := comb_cuts(support, self._rng)):
                    return solution
            program.drop_idle_cuts()
            program.add(cuts)

    def _take(self, support: Support) -> None:
        """Keep a whole solution if it is one tour, and a shorter one."""
        ends = np.append(support.a, support.b)
        if (
            support.components(support.x > 0)[0] > 1
            or (np.bincount(ends, minlength=self._size) != 2).any()
        ):
            return
        partners = (
            np.append(support.b, support.a)[ends.argsort(kind="stable")].reshape(-1, 2).tolist()
        )
        nodes = [0, 1 if self._is_split else partners[0][0]]
        while len(nodes) < self._size:
            nodes.append(sum(partners[nodes[-1]]) - nodes[-2])
        tour = np.array(nodes[::2] if self._is_split else nodes, np.int32) // (1 + self._is_split)
        if self._length_of(tour) < self._length:
            self.tour, self._length = tour, self._length_of(tour)

    def _branch(self, program: Program, bound: float) -> Iterator[Progress]:
        """Search depth first. The first tour is seldom beaten, so the order hardly matters."""
        stack = [(bound, program.lower.astype(bool), program.upper.astype(bool))]
        while stack:
            bound, lower, upper = stack.pop()
            program.restrict(lower.astype(float), upper.astype(float))
            solution = self._tighten(program, patience=2)
            if (bound := max(bound, solution.bound)) <= self._cutoff:
                is_settled = (lower < upper) & (
                    solution.bound + np.abs(solution.reduced) > self._cutoff
                )
                lower = lower | (is_settled & (solution.reduced < 0))
                upper = upper & ~(is_settled & (solution.reduced > 0))
                program.restrict(lower.astype(float), upper.astype(float))
                if (lower < upper).any():
                    is_chosen = np.arange(len(lower)) == self._choose(program, solution)
                    stack += [(bound, lower, upper & ~is_chosen), (bound, lower | is_chosen, upper)]
                elif lower.any():  # every edge is settled, and they may be a tour
                    self._take(program.support(program.lower))
            yield self._progress(min((each[0] for each in stack), default=math.inf))

    def _choose(self, program: Program, solution: Solution) -> int:
        """Try some long edges that are half used, and take the one whose branches gain most."""
        x, is_free = solution.x, program.lower < program.upper
        halfness = np.minimum(x, 1 - x) * is_free
        if halfness.max() < 1e-6:  # the bound is short of the tour by rounding errors alone
            return int(np.argmax(is_free * (1 + x)))
        merits = halfness * (np.abs(program.edges.costs) + 1e-9 * abs(self._length) + 1e-300)
        candidates = np.argsort(-merits)[: min(_CANDIDATES, int((halfness >= 1e-6).sum()))]
        gap, best = self._length - solution.bound, (-1.0, 0)
        for column in candidates.tolist():
            self._poll()
            gains = ((np.array(program.probe(column, 40)) - solution.bound) / gap).clip(1e-4, 1)
            best = max(best, (gains.prod(), column))
            if gains.min() == 1:
                break
        return best[1]
