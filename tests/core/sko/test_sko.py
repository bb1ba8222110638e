"""The interface of scikit-opt's GA, and the right answers where that library goes wrong."""

import subprocess
import sys

import numpy as np
import pytest

from tests.support import EIGHT_CITIES, distance_table
from tsp_core import InputError
from tsp_core.kinds.function.callables import set_run_mode
from tsp_core.sko import demo_func
from tsp_core.sko.base import GeneticAlgorithmBase
from tsp_core.sko.demo_func import function_for_TSP
from tsp_core.sko.GA import GA, GA_TSP, RCGA
from tsp_core.sko.operators import crossover, mutation, ranking, selection
from tsp_core.sko.tool_kit import x2gray

TABLE = np.array(distance_table(EIGHT_CITIES))


@pytest.fixture(autouse=True)
def seeded():
    np.random.seed(1)


def sphere(x):
    return (x**2).sum()


def loop_length(order):
    return TABLE[order, np.roll(order, 1)].sum()


def test_attributes_and_a_second_run():
    ga = GA(
        sphere,
        n_dim=3,
        size_pop=41,
        max_iter=30,
        lb=[-1, 0, 0],
        ub=[1, 7, 8],
        precision=[1e-7, 1, 1],
    )
    best_x, best_y = ga.run()
    assert (best_x.shape, best_y.shape, list(ga.Lind), ga.Chrom.shape) == (
        (3,),
        (1,),
        [25, 3, 4],
        (41, 32),
    )
    assert (list(ga.int_mode_), list(ga.ub_extend)) == ([False, False, True], [1, 7, 15])
    assert np.array_equal(ga.FitV, -ga.Y) and best_y[0] == sphere(best_x) == min(
        ga.generation_best_Y
    )
    assert ga.fit(100)[1] < 1e-3 and np.shape(ga.all_history_Y) == np.shape(
        ga.all_history_FitV
    ) == (130, 41)


def test_numpys_seed_repeats_a_run():
    first = GA(sphere, 4, max_iter=9).run()[0]
    np.random.seed(1)
    assert np.array_equal(GA(sphere, 4, max_iter=9).run()[0], first)


def test_whole_numbers_start_evenly_and_fractions_stay_on_their_grid():
    ga = GA(sphere, 2, size_pop=9000, lb=0, ub=[8, 1], precision=[1, 0.25])
    points = ga.chrom2x(ga.Chrom)
    assert np.bincount(points[:, 0].astype(int)) == pytest.approx(1000, rel=0.12)
    assert set(points[:, 1]) == {0, 0.25, 0.5, 0.75, 1}


@pytest.mark.parametrize("seed", range(5))
def test_constraints_hold(seed):
    ga = GA(lambda x: -1e6 * x[0], 1, lb=0, ub=10, constraint_ueq=[lambda x: x[0] - 1], seed=seed)
    assert 1 - 1e-6 < ga.run()[0][0] <= 1
    assert pytest.approx(ga.Y_raw + 1e5 * np.maximum(ga.X[:, 0] - 1, 0)) == ga.Y
    assert GA(sphere, 2, constraint_eq=[lambda x: x[0] + x[1] - 1], seed=seed).run()[
        1
    ] == pytest.approx(0.5, abs=1e-4)
    ga = GA(lambda x: x[0], 1, lb=0, ub=1, constraint_ueq=[lambda x: 2 - x[0]], seed=seed)
    assert ga.run()[0] == pytest.approx(1, abs=1e-6) and not ga.feasible


@pytest.mark.filterwarnings("ignore:invalid value")
def test_undefined_values():
    ga = GA(lambda x: np.sqrt(x[0]), 1)
    assert 0 <= ga.run()[1] < 0.01 and ga.n_undefined > 0
    assert GA(lambda x: x[0], 1, constraint_ueq=[lambda x: np.sqrt(x[0]) - 9]).run()[0] >= 0


def test_arguments():
    def spoils(x):
        x -= 0.5
        return sphere(x)

    assert GA(sphere, 2, lb=[3, -1], ub=[3, 1]).run()[0][0] == 3
    assert GA(lambda x, a=0.5: sphere(x - a), 2, prob_mut=0.01).run()[0] == pytest.approx(
        0.5, abs=0.01
    )
    assert GA(lambda a, b: a - b, 2, prob_mut=0.01).run()[1] == pytest.approx(-2, abs=0.01)
    assert GA(spoils, 2, prob_mut=0.01).run()[0] == pytest.approx(0.5, abs=0.01)
    with pytest.raises(InputError, match=r"x\[1\]"):
        GA(sphere, 2, lb=[0, 2], ub=1)


def test_stopping_early():
    ga = GA(sphere, 5, early_stop=1)
    ga.run()
    *improving, last = ga.generation_best_Y
    assert improving and (np.diff(improving) < 0).all() and last >= improving[-1]
    ga = GA(sphere, 2)
    assert ga.run(target=0.5)[1] <= 0.5 and len(ga.all_history_Y) == 1


def test_cached_mode_calls_each_point_once():
    calls = []

    def objective(x):
        calls.append(tuple(x))
        return sphere(x * 2)

    set_run_mode(objective, "cached")
    assert GA(objective, 2, lb=-3, ub=3, precision=1).run()[1] == 0 and len(calls) == len(
        set(calls)
    )


def test_starting_points():
    ga = GA(sphere, 2, size_pop=2, lb=-4, ub=4, precision=0.5)
    ga.Chrom = x2gray([[0, 0.5], [-4, 4]], 2, -4, 4, 0.5)
    ga.run(1)
    assert ga.X.tolist() == [[0, 0.5], [-4, 4]]
    assert GA(sphere, 2, x0=[0, 0]).run(1)[1] == 0


def test_registered_operators_and_subclasses():
    def clear_bits(ga, keep):
        ga.Chrom[:, keep:] = 0

    ga = GA(sphere, 1, lb=0, ub=15, precision=1).register("mutation", clear_bits, keep=0)
    ga.run(2)
    assert not ga.X.any()

    class OneMax(GeneticAlgorithmBase):
        def chrom2x(self, Chrom):
            return Chrom

        ranking = ranking.ranking_linear
        selection = selection.selection_roulette_1
        crossover = crossover.crossover_2point_bit
        mutation = mutation.mutation

    own = OneMax(lambda bits: -bits.sum(), 12, prob_mut=0.01)
    own.Chrom = np.random.randint(2, size=(50, 12))
    assert own.run()[1] == -12


@pytest.mark.parametrize("operator", [crossover.crossover_1point, crossover.crossover_2point])
def test_other_crossovers(operator):
    ga = GA(sphere, 3, prob_mut=0.01).register("crossover", operator)
    assert ga.register("selection", selection.selection_tournament, tourn_size=4).run()[1] < 1e-4


def test_real_genes_and_tours():
    assert RCGA(sphere, 3, prob_mut=0.05).run()[1] < 1e-3
    for move in (mutation.mutation_reverse, mutation.mutation_swap, mutation.mutation_TSP_1):
        order, length = GA_TSP(loop_length, 8, prob_mut=0.5).register("mutation", move).run()
        assert sorted(order) == list(range(8)) and length == pytest.approx(179.99337)


def test_processes_work_after_choosing_spawn(write):
    script = """
import multiprocessing
multiprocessing.set_start_method("spawn")
from tsp_core.sko.GA import GA
from tsp_core.sko.tools import set_run_mode
objective = lambda x: abs(x[0] - 2)
set_run_mode(objective, "multiprocessing")
print(GA(objective, 1, max_iter=3, lb=0, ub=3, precision=1).run()[0])
"""
    result = subprocess.run(
        [sys.executable, write(script, "own.py")], capture_output=True, text=True
    )
    assert result.stdout.strip() == "[2.]", result.stderr


def test_genes_may_repeat_and_begin_at_one():
    """A script may add depots to the tours, as scikit-opt's example of vehicle routing does."""
    _, _, distances, length = function_for_TSP(9, seed=1)
    ga = GA_TSP(length, n_dim=8, max_iter=30, prob_mut=1)
    ga.Chrom = np.hstack([np.zeros((ga.size_pop, 3), int), ga.Chrom + 1])
    ga.has_constraint, ga.constraint_ueq = True, [lambda tour: tour[0]]
    tour, best = ga.run()
    assert sorted(tour) == [0, 0, 0, *range(1, 9)] and tour[0] == 0
    assert best[0] == pytest.approx(distances[tour, np.roll(tour, 1)].sum())


@pytest.mark.parametrize(
    ("name", "point", "value"),
    [
        *(
            (name, [0.0, 0.0], 0)
            for name in ("sphere", "schaffer", "griewank", "rastrigrin", "zakharov", "cigar")
        ),
        ("rosenbrock", [1, 1, 1], 0),
        ("shubert", [-7.0835, 4.8580], -186.7309),
        ("sixhumpcamel", [0.0898, -0.7126], -1.0316),
        ("ackley", [0, 0], -200),
    ],
)
def test_the_demo_functions_have_their_published_minima(name, point, value):
    function = getattr(demo_func, name)
    assert function(np.array(point)) == pytest.approx(value, abs=1e-3)
    assert function(np.array(point) + 0.1) > value


@pytest.mark.parametrize("kind", [GA, RCGA])
def test_bounds_set_after_construction_count(kind):
    ga = kind(demo_func.sphere, n_dim=2, seed=1)
    ga.lb, ga.ub = np.array([5, 5]), np.array([9, 9])
    assert ga.run()[0] == pytest.approx([5, 5], abs=0.2)


def test_the_two_roulettes_are_one_wheel():
    chosen = []
    for operator in (selection.selection_roulette_1, selection.selection_roulette_2):
        ga = GA(demo_func.sphere, n_dim=2, seed=1).register("selection", operator)
        chosen.append(ga.run(3)[0])
    assert np.array_equal(*chosen)


def test_is_vector_and_the_tuples_of_cached_mode():
    def whole(points):
        return (points**2).sum(axis=1)

    def single(point):
        return isinstance(point, tuple) + 0 * hash(point) + ((2 * point + point) ** 2).sum()

    whole.is_vector = True
    set_run_mode(single, "cached")
    assert GA(whole, n_dim=2, seed=1).run()[1] == pytest.approx(0, abs=1e-3)
    assert GA(single, n_dim=2, seed=1).run()[1] == pytest.approx(1, abs=1e-3)
