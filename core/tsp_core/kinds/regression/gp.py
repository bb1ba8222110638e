"""Implements genetic programming: the genetic algorithm on syntax trees, with tuned constants."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from tsp_core.engine.algorithm import Context, Front
from tsp_core.engine.birth import Stage
from tsp_core.engine.formulas.operations import NUMBER, OPERATIONS
from tsp_core.engine.problem import VALUE
from tsp_core.engine.settings import setting
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array, kernel, signed
from tsp_core.kinds.regression.birth import grafting
from tsp_core.kinds.regression.formula import recommended_row
from tsp_core.kinds.regression.problem import MAX_TREE_SIZE, FitProblem
from tsp_core.kinds.regression.scaling import SIZE
from tsp_core.operators import trees
from tsp_core.operators.genetic import (
    GaSettings,
    GeneticAlgorithm,
    population_setting,
    with_default,
)
from tsp_core.operators.genome import Genome
from tsp_core.operators.offspring import OffspringTrace
from tsp_core.operators.operator import Report

FitContext = Context[FitProblem]
_PATIENCE = 30
_SHRINKING_GENERATIONS = 20


@dataclass(frozen=True)
class GpSettings(GaSettings):
    population: int = population_setting(1000, "")
    crossover_rate: float = with_default(GaSettings, "crossover_rate", 0.9)
    mutation_rate: float = with_default(GaSettings, "mutation_rate", 0.25)
    selection: str = with_default(GaSettings, "selection", "tournament", primary=False)
    tournament_size: int = with_default(GaSettings, "tournament_size", 4)
    max_size: int = setting(
        30,
        "Largest formula",
        "In numbers, variables and operations. More can fit closer, and is harder to read"
        " and trust.",
        valid=(3, MAX_TREE_SIZE),
        slider=(3, 80),
        live=False,
        primary=True,
    )
    parsimony: float = setting(
        0.02,
        "Price of size",
        "Each node counts as this share more error. More keeps formulas from bloating.",
        valid=(0, 1),
        slider=(0, 0.2),
    )
    tuning: bool = setting(
        True, "Tune constants", "Fit the numbers in promising formulas by least squares."
    )
    restarts: int = setting(
        2,
        "Restarts",
        "Fresh populations in a row that may fail to find a better formula before the run ends.",
        valid=(0, 10_000),
        slider=(0, 50),
    )


class TreeGenome(Genome[GpSettings]):
    def __init__(self, problem: FitProblem, size: int, number_share: float) -> None:
        operations = [OPERATIONS[name] for name in problem.functions]
        unary, binary = (
            np.array([each.code for each in operations if each.arity == arity], np.int64)
            for arity in (1, 2)
        )
        self._grammar = trees.Grammar(unary, binary, len(problem.names), number_share)
        self._size, self.length = size, 2 * size

    def _shaped(self, genes: Array) -> Array:
        return genes.reshape(len(genes), self._size, 2)

    def random(self, count: int, context: FitContext) -> Array:
        genes = np.zeros((count, self.length))
        trees.plant(self._grammar, context.stream, self._shaped(genes))
        return genes

    def cross(self, parents: Array, settings: GpSettings, stream: Array, report: Report) -> Array:
        children = np.empty_like(parents)
        trees.cross_subtrees(
            self._shaped(parents),
            settings.crossover_rate,
            stream,
            self._shaped(children),
            report.table("subtrees", len(parents), 4),
        )
        return children

    def mutate(self, genes: Array, settings: GpSettings, stream: Array) -> None:
        trees.mutate_trees(
            self._grammar,
            self._shaped(genes),
            settings.mutation_rate,
            stream,
            np.empty((2, self._size, 2)),
        )

    def typed(self, text: str, problem: FitProblem) -> Array:
        raise InputError("A first population of formulas cannot be typed.")

    def variation(self, trace: OffspringTrace, child: int, problem: FitProblem) -> list[Stage]:
        return grafting(trace, child, problem.names)

    def fitting(self, candidates: Array) -> Array:
        """Return the candidates that are small enough, padded or cut to this genome's length."""
        padded = np.pad(candidates, [(0, 0), (0, max(0, self.length - candidates.shape[1]))])
        return np.ascontiguousarray(padded[~padded[:, self.length :].any(axis=1), : self.length])


class GeneticProgramming(GeneticAlgorithm[FitProblem, GpSettings]):
    label = "Genetic programming"
    summary = "Formulas exchange and mutate their branches."
    settings_type: ClassVar[type[Any]] = GpSettings

    _attempts = _stagnant_attempts = 0

    def make_genome(self, problem: FitProblem, settings: GpSettings) -> TreeGenome:
        # With constants, evolution tends to approximate. Without, it finds more exact laws.
        return TreeGenome(problem, settings.max_size, (0.25, 0.0, 0.04)[self._attempts % 3])

    def keys(self, scores: Array, settings: GpSettings) -> Array:
        return (
            np.log(np.maximum(scores[:, VALUE], self._exact)) + settings.parsimony * scores[:, SIZE]
        )

    def start(self, context: FitContext, settings: GpSettings, starts: Array | None) -> None:
        self._exact = context.problem.exact_error
        if self._attempts == 0:  # the best formula of each size
            self._archive = Front(
                np.zeros((settings.max_size + 1, 2 * settings.max_size)),
                np.full((settings.max_size + 1, context.problem.score_columns), np.inf),
            )
            self._merit, self._exact_for = np.inf, 0
        if starts is not None:
            starts = self.make_genome(context.problem, settings).fitting(starts)
        super().start(context, settings, starts if starts is not None and len(starts) else None)
        self._record, self._idle, self._age = np.inf, 0, 0
        self._restarts = settings.restarts
        self._report(context)

    def step(self, context: FitContext, settings: GpSettings) -> None:
        self._restarts = settings.restarts
        if self._idle >= _PATIENCE:
            self._attempts, self._stagnant_attempts = (
                self._attempts + 1,
                self._stagnant_attempts + 1,
            )
            self.start(context, settings, None)
            return
        super().step(context, settings)
        self._age += 1
        if settings.tuning:
            self._tune_some(context, settings)
        self._report(context)
        best = self.member_keys.min()
        self._record, self._idle = (
            (best, 0) if best < self._record - 0.1 else (self._record, self._idle + 1)
        )
        self._exact_for += context.best_value <= self._exact
        if self._exact_for > _SHRINKING_GENERATIONS:
            raise Stop(Reason.OPTIMAL)

    def _tune_some(self, context: FitContext, settings: GpSettings) -> None:
        """Tune the constants of a tournament's winner or, every fourth generation, of the best."""
        contenders = context.rng.integers(len(self.genes), size=8)
        row = (
            self.member_keys.argmin()
            if self._age % 4 == 0
            else contenders[self.member_keys[contenders].argmin()]
        )
        self.genes[row], self.scores[row] = tuned(context, self.genes[row], self.scores[row])
        self.member_keys[row] = self.keys(self.scores[row : row + 1], settings)[0]

    def _report(self, context: FitContext) -> None:
        archive = self._archive
        if not _update_archive(self.genes, self.scores, archive.candidates, archive.scores):
            return
        errors = np.maximum(archive.scores[:, VALUE], self._exact)
        rows = np.flatnonzero(
            errors < 0.999 * np.minimum.accumulate(np.append(np.inf, errors[:-1]))
        )
        context.front = front = Front(archive.candidates[rows], archive.scores[rows])
        merit = front.scores[recommended_row(context.problem, front.scores), VALUE]
        if merit < 0.95 * self._merit:
            self._merit, self._stagnant_attempts = merit, 0

    def curve_point(self, context: FitContext) -> tuple[float, float, float]:
        best, mean, spread = super().curve_point(context)
        return max(best, self._exact), mean, spread

    def has_converged(self, stagnation: int) -> bool:
        return self._idle >= _PATIENCE and self._stagnant_attempts >= self._restarts


@kernel
def _update_archive(genes: Array, scores: Array, kept_genes: Array, kept_scores: Array) -> bool:
    is_changed = False
    for row in range(len(genes)):
        size = signed(scores[row, SIZE])
        if scores[row, VALUE] < kept_scores[size, VALUE]:
            is_changed = True
            for column in range(scores.shape[1]):
                kept_scores[size, column] = scores[row, column]
            for column in range(genes.shape[1]):
                kept_genes[size, column] = genes[row, column]
    return is_changed


def tuned(context: FitContext, tree: Array, scores: Array) -> tuple[Array, Array]:
    """Tune a tree's constants by Gauss-Newton steps, each tried at several lengths."""
    problem, slots = context.problem, 2 * np.flatnonzero(tree[::2] == NUMBER) + 1
    for _ in range(5 if len(slots) and np.isfinite(scores[VALUE]) else 0):
        if context.evaluations_left < len(slots) + 5:
            break
        probes, nudges = np.tile(tree, (len(slots) + 1, 1)), 1e-7 * (np.abs(tree[slots]) + 1e-3)
        probes[np.arange(1, len(probes)), slots] += nudges
        probed, misses = problem.run(probes)
        context.evaluations += len(probes)
        if not np.isfinite(probed[:, VALUE]).all():
            break
        slopes = (misses[1:] - misses[0]) / nudges[:, None]  # each with its own shift and scale
        norms = np.abs(slopes).max(axis=1) + 1e-100
        # A constant that only shifts or scales the whole has a slope of mere rounding errors.
        is_needed = norms * (np.abs(tree[slots]) + 1e-3) > 1e-6 * np.abs(misses[0]).max()
        move = np.linalg.lstsq(slopes.T / norms * is_needed, -misses[0], rcond=1e-6)[0] / norms
        trials = np.tile(tree, (4, 1))
        trials[:, slots] += np.outer([1, 0.4, 0.1, 0.01], move)
        tried = context.score(trials)
        best, before = tried[:, VALUE].argmin(), scores[VALUE]
        if tried[best, VALUE] < before:
            tree, scores = trials[best], tried[best]
        if scores[VALUE] > 0.97 * before:
            break
    return tree, scores


@dataclass(frozen=True)
class _ThoroughSettings(GpSettings):
    restarts: int = with_default(GpSettings, "restarts", 20)


class AutoFit(GeneticProgramming):
    label = "Automatic"
    summary = "Genetic programming with many restarts."
    settings_type = _ThoroughSettings
