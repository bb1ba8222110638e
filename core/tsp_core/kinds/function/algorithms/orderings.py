"""Adapts the genetic algorithm to a function of one permutation."""

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.algorithms.base import FunctionContext
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.operators.genetic import GeneticAlgorithm
from tsp_core.operators.orderings import OrderGenome, OrderSettings
from tsp_core.operators.permutations import random_permutations


class _Genome(OrderGenome[OrderSettings]):
    def __init__(self, size: int) -> None:
        self.length = size

    def random(self, count: int, context: FunctionContext) -> Array:
        return random_permutations(count, self.length, context.stream)

    def encode(self, candidates: Array) -> Array:
        return candidates.argsort(kind="stable").argsort().astype(np.int32)

    def decode(self, genes: Array) -> Array:
        return genes.astype(float)


class OrderingGa(GeneticAlgorithm[FunctionProblem, OrderSettings]):
    summary = "Selection, crossover and mutation on permutations."
    settings_type = OrderSettings
    early_generations = 20

    def make_genome(self, problem: FunctionProblem, settings: OrderSettings) -> _Genome:
        if len(problem.variables) < 2:
            raise InputError("A permutation of one item cannot be crossed. Choose auto.")
        return _Genome(len(problem.variables))
