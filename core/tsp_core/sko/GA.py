"""Provides GA, RCGA and GA_TSP, with scikit-opt's arguments and attributes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tsp_core.engine.variables import Variable, box_of, snap
from tsp_core.jit.decorators import Array
from tsp_core.operators import reals
from tsp_core.operators.permutations import random_permutations
from tsp_core.operators.selection import fittest
from tsp_core.sko.base import Function, GeneticAlgorithmBase
from tsp_core.sko.bounds import gray_coding, variables_of
from tsp_core.sko.operators import crossover, mutation, ranking, selection

__all__ = ["GA", "GA_TSP", "RCGA", "GeneticAlgorithmBase"]


class _Bounded(GeneticAlgorithmBase):
    def _first_points(self) -> Array:
        points = self._problem.random_points(self.size_pop, self.rng)
        given = self._x0[: self.size_pop]
        points[: len(given)] = given
        return points

    def _set_bounds(self, variables: tuple[Variable, ...], x0: Any) -> None:
        self.variables = variables
        self.lb, self.ub = np.array([(each.low, each.high) for each in variables]).T
        self._x0 = self._problem.snapped(np.reshape([] if x0 is None else x0, (-1, self.n_dim)))

    def _follow_script(self) -> None:
        """Apply any `lb`, `ub` or `precision` that a script has set after construction."""
        variables = variables_of(self.n_dim, self.lb, self.ub, getattr(self, "precision", None))
        has_changed, self.variables = variables != self.variables, variables
        super()._follow_script()
        if has_changed:
            self._set_bounds(variables, None)
            self._recode()
            self.best_x = self.best_y = None  # it may lie outside the new bounds

    def _recode(self) -> None:
        """Adapt the genes to new bounds."""

    ranking = ranking.ranking
    selection = selection.selection_tournament_faster


class GA(_Bounded):
    """Evolves Gray-coded bits, which stay packed until a script reads `Chrom`."""

    def __init__(
        self,
        func: Function,
        n_dim: int,
        size_pop: int = 50,
        max_iter: int = 200,
        prob_mut: float = 0.001,
        lb: Any = -1,
        ub: Any = 1,
        constraint_eq: Iterable[Function] = (),
        constraint_ueq: Iterable[Function] = (),
        precision: Any = 1e-7,
        early_stop: int | None = None,
        *,
        seed: int | None = None,
        x0: Any = None,
    ) -> None:
        super().__init__(
            func,
            n_dim,
            size_pop,
            max_iter,
            prob_mut,
            constraint_eq,
            constraint_ueq,
            early_stop,
            seed=seed,
        )
        self._set_bounds(variables_of(n_dim, lb, ub, precision), x0)
        self._recode()

    def _recode(self) -> None:
        """Make a new coding and population, since other bounds need another number of bits."""
        self.precision = np.array([each.step for each in self.variables])
        self.coding = gray_coding(self.variables)
        self.Lind, self.len_chrom = self.coding.widths, self.coding.length
        widest = self.lb + (2.0**self.Lind - 1) * self.precision
        self.int_mode_ = (self.precision % 1 == 0) & (widest != self.ub)
        self.int_mode = bool(self.int_mode_.any())
        self.ub_extend = np.where(self.int_mode_, widest, self.ub)
        self._bits: Array | None = None
        self._genes = self.coding.encode(self._first_points())
        if self._is_replaced("crtbp"):
            self.crtbp()

    def _is_replaced(self, hook: str) -> bool:
        return hook in vars(self) or getattr(type(self), hook) is not getattr(GA, hook)

    @property
    def Chrom(self) -> Array:
        if self._bits is None:
            self._bits = self.coding.unpack(self._genes)
        return self._bits

    @Chrom.setter
    def Chrom(self, bits: Any) -> None:
        self._bits = np.asarray(bits)

    def packed(self) -> Array | None:
        """Return the genes to change in place, or None if a script has redefined `Chrom`."""
        if self._bits is not None:
            if self._bits.shape[1] != self.len_chrom or self._is_replaced("chrom2x"):
                return None
            self._genes, self._bits = self.coding.pack(self._bits), None
        return self._genes

    def keep_members(self, rows: Array) -> None:
        if self._bits is None:
            self._genes = self._genes.take(rows, 0)
        else:
            super().keep_members(rows)

    def crtbp(self) -> Array:
        self.Chrom = self.coding.unpack(self.coding.encode(self._first_points()))
        return self.Chrom

    def gray2rv(self, gray_code: Array) -> Array:
        """Decode one variable's Gray-coded bits into a share of its range."""
        weights = 0.5 ** np.arange(1, gray_code.shape[1] + 1)
        return (np.cumsum(gray_code, axis=1) % 2) @ weights / (weights.sum() or 1)

    def chrom2x(self, Chrom: Array) -> Array:
        if not self._is_replaced("gray2rv"):
            return self.coding.decode(self.coding.pack(np.asarray(Chrom)))
        shares = [self.gray2rv(bits) for bits in np.split(Chrom, self.coding.ends[:-1], axis=1)]
        return self._problem.snapped(self.lb + (self.ub - self.lb) * np.column_stack(shares))

    def _decoded(self) -> Array:
        is_stock = self._bits is None and not (
            self._is_replaced("chrom2x") or self._is_replaced("gray2rv")
        )
        return self.coding.decode(self._genes) if is_stock else super()._decoded()

    crossover = crossover.crossover_2point_bit
    mutation = mutation.mutation


class RCGA(_Bounded):
    """Evolves real genes, each of which is a share of its variable's range."""

    def __init__(
        self,
        func: Function,
        n_dim: int,
        size_pop: int = 50,
        max_iter: int = 200,
        prob_mut: float = 0.001,
        prob_cros: float = 0.9,
        lb: Any = -1,
        ub: Any = 1,
        *,
        x0: Any = None,
        **more: Any,
    ) -> None:
        super().__init__(func, n_dim, size_pop, max_iter, prob_mut, **more)
        self._set_bounds(variables_of(n_dim, lb, ub), x0)
        self.prob_cros, self.len_chrom = prob_cros, n_dim
        self._unit_box = box_of([Variable("share", 0, 1)] * n_dim)
        self.crtbp()

    def crtbp(self) -> Array:
        self.Chrom = (self._first_points() - self.lb) / np.maximum(self.ub - self.lb, 1e-300)
        return self.Chrom

    def chrom2x(self, Chrom: Array) -> Array:
        return self._problem.snapped(self.lb + (self.ub - self.lb) * Chrom)

    def crossover_SBX(self) -> Array:
        self.Chrom = np.array(self.Chrom, float, order="C")
        reals.simulated_binary(self.Chrom, self.prob_cros, 1.0, self.stream)
        snap(self._unit_box, self.Chrom)
        return self.Chrom

    def mutation(self) -> Array:
        self.Chrom = np.array(self.Chrom, float, order="C")
        reals.polynomial_mutation(
            self.Chrom, self._unit_box, float(self.prob_mut), 1.0, self.stream
        )
        snap(self._unit_box, self.Chrom)
        return self.Chrom

    crossover = crossover_SBX


class GA_TSP(GeneticAlgorithmBase):
    """Evolves permutations of range(n_dim). The best of parents and children survive."""

    def __init__(
        self,
        func: Function,
        n_dim: int,
        size_pop: int = 50,
        max_iter: int = 200,
        prob_mut: float = 0.001,
        **more: Any,
    ) -> None:
        super().__init__(func, n_dim, size_pop, max_iter, prob_mut, **more)
        self.len_chrom = n_dim
        self._survivors: Array | None = None
        self.crtbp()

    def crtbp(self) -> Array:
        self.Chrom = random_permutations(self.size_pop, self.n_dim, self.stream).astype(int)
        return self.Chrom

    def chrom2x(self, Chrom: Array) -> Array:
        return Chrom

    def _generation(self) -> None:
        if self._survivors is None or not np.array_equal(self.Chrom, self._survivors):
            self._evaluate()
        parents = [np.array(part) for part in (self.Chrom, self.X, self.Y)]
        self.selection()
        self.crossover()
        self.mutation()
        self._evaluate()
        pool = [
            np.concatenate(pair) for pair in zip(parents, (self.Chrom, self.X, self.Y), strict=True)
        ]
        self.Chrom, self.X, self.Y = pool
        self.ranking()
        self._record()
        rows = fittest(self.keys(), self.size_pop)
        self.Chrom, self.X, self.Y = (part[rows] for part in pool)
        self._survivors, self.Y_raw = self.Chrom.copy(), self.Y
        self.ranking()

    ranking = ranking.ranking
    selection = selection.selection_tournament_faster
    crossover = crossover.crossover_pmx
    mutation = mutation.mutation_reverse
