import itertools

import numpy as np
import pytest

from tests.support import legs_of, random_problem
from tsp_core.jit.randomness import new_stream
from tsp_core.kinds.tour.algorithms import moves as tour_moves
from tsp_core.kinds.tour.costs import tour_cost
from tsp_core.kinds.tour.neighbours import nearest_neighbours
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.operators import ordinal, permutations


def are_permutations(tours):
    return (np.sort(tours, axis=1) == np.arange(tours.shape[1])).all()


@pytest.mark.parametrize("size", [4, 5, 8, 37])
@pytest.mark.parametrize("crossover", permutations.CROSSOVERS)
@pytest.mark.parametrize("move", permutations.MUTATIONS)
def test_every_operator_returns_permutations(size, crossover, move):
    stream = new_stream(size)
    parents = permutations.random_permutations(200, size, stream)
    children = permutations.CROSSOVERS[crossover].apply(parents, 1.0, stream)
    assert are_permutations(children)
    mutants = children.copy()
    permutations.MUTATIONS[move].apply(mutants, 1.0, stream)
    assert are_permutations(mutants)
    assert (mutants != children).any(axis=1).all()


def test_pmx_and_order_crossover_match_the_published_examples():
    first, second = np.arange(9), np.array([4, 5, 2, 1, 8, 7, 6, 9, 3]) - 1
    child, scratch = np.empty(9, int), np.empty(9, int)
    permutations.partially_mapped(second, first, 3, 7, scratch, child)
    assert list(child + 1) == [4, 2, 3, 1, 8, 7, 6, 5, 9]
    permutations.order_crossover(first, second, 3, 7, scratch, child)
    assert list(child + 1) == [2, 1, 8, 4, 5, 6, 7, 9, 3]


def test_edge_recombination_inherits_nearly_every_edge():
    stream = new_stream(1)
    parents = permutations.random_permutations(2, 200, stream)
    inherited = {frozenset(leg) for parent in parents for leg in legs_of(parent)}
    for child in permutations.CROSSOVERS["edge"].apply(parents, 1.0, stream):
        assert sum(frozenset(leg) in inherited for leg in legs_of(child)) > 180


def test_ordinal_genes_index_the_unvisited_cities():
    tours = permutations.random_permutations(50, 21, new_stream(2))
    genes = ordinal.encode(tours)
    for tour, row in zip(tours, genes, strict=True):
        unvisited = list(range(21))
        assert [unvisited.pop(gene) for gene in row] == list(tour)
    ordinal.cross_at_one_point(genes, 1.0, new_stream(3))
    ordinal.redraw_one_gene(genes, 1.0, new_stream(4))
    assert are_permutations(ordinal.decode(genes))


@pytest.mark.parametrize("size", [4, 5, 7])
@pytest.mark.parametrize("directed", [False, True])
def test_the_price_of_every_move_equals_the_change_in_length(size, directed):
    matrix = np.random.default_rng(size).integers(1, 99, (size, size))
    costs = TourProblem.from_matrix(matrix if directed else matrix + matrix.T).costs
    tour = np.arange(size)
    for move, (a, b) in itertools.product(range(3), itertools.permutations(range(size), 2)):
        if a < b or move == permutations.INSERTION:
            moved = tour.copy()
            permutations.make_move(move, moved, a, b)
            change = tour_cost(costs, moved) - tour_cost(costs, tour)
            assert tour_moves.move_cost(costs, move, tour, a, b) == change


def test_two_opt_untangles():
    problem = random_problem(200)
    tours = permutations.random_permutations(3, 200, new_stream(5))
    tour_moves.two_opt(problem.costs, nearest_neighbours(problem.costs, 12), tours, lambda: None)
    assert are_permutations(tours)
    assert max(problem.length(tour) for tour in tours) < 13_000  # the optimum is near 10,700
