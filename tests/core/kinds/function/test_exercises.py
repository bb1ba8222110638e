"""The classic exercises against brute force, and their tables as people save them."""

import itertools

import numpy as np
import pytest

from tsp_core.engine.config import RunConfig
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError
from tsp_core.kinds.function.exercises.flow_shop import FlowShop
from tsp_core.kinds.function.exercises.knapsack import Knapsack
from tsp_core.kinds.function.exercises.queens import Queens
from tsp_core.kinds.function.exercises.tables import read_flow_shop, read_knapsack
from tsp_core.kinds.function.gallery import EXERCISES, example
from tsp_core.session.project import Project, parse_project, save_project
from tsp_core.tables.options import ReadOptions
from tsp_core.tables.reading import grid_of_file


def grid(text):
    return grid_of_file(text.encode(), ReadOptions())


def makespan(times, order):
    free = [0] * (len(times[0]) + 1)
    for job in order:
        for machine, time in enumerate(times[job], 1):
            free[machine] = max(free[machine], free[machine - 1]) + time
    return free[-1]


@pytest.mark.parametrize("seed", range(25))
def test_scores_and_optima_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers(0, 30, (rng.integers(2, 7), rng.integers(1, 5))) / 10
    shop = FlowShop(("j",) * len(times), ("m",) * times.shape[1], tuple(map(tuple, times)))
    orders = np.array(list(itertools.permutations(range(len(times)))))
    spans = [makespan(times, order) for order in orders]
    assert shop.outputs_of(orders)[:, 0] == pytest.approx(
        spans
    ) and shop.optimum() == pytest.approx(min(spans))

    (weights, values), capacity = rng.integers(0, 20, (2, 9)), rng.integers(60)
    sack = Knapsack(("i",) * 9, tuple(weights / 10), tuple(values * 1.0), capacity / 10)
    packings = np.array(list(itertools.product((0, 1), repeat=9)))
    fits = packings @ weights <= capacity
    assert np.array_equal(sack.outputs_of(packings)[:, 1] <= sack.capacity, fits)
    assert sack.optimum() == (packings @ values)[fits].max()

    rows = rng.permutation(9)
    pairs = itertools.combinations(range(9), 2)
    assert Queens(9).outputs_of(rows[None]) == sum(
        abs(rows[a] - rows[b]) == b - a for a, b in pairs
    )


def test_eight_queens_have_92_solutions():
    boards = np.array(list(itertools.permutations(range(8))))
    assert (Queens(8).outputs_of(boards) == 0).sum() == 92


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_solved_and_saved(name, tmp_path):
    problem = example(name)
    run = Run(problem, limits=Limits(target=problem.exercise.optimum()), seed=1).finish()
    assert problem.sign * run.best.value == problem.exercise.optimum() and not run.best.violation
    save_project(tmp_path / "p", Project(problem, RunConfig(), last_run=run))
    again = parse_project((tmp_path / "p").read_bytes())
    assert again.problem.is_same_task(problem) and again.last_run.best.value == run.best.value


@pytest.mark.parametrize(
    "text",
    [
        "item,weight,value\nTent,2.5,60\nStove,1,35\nCapacity,3,",
        "Value (€);Name;Weight kg\r\n60;Tent;2,5\r\n35;Stove;1\r\n;Limit;3\r\n",
        "List\n\nthing\tmass\tprofit\nTent\t2.5 kg\t60\nStove\t1000 g\t35\nTotal\t3.5 kg\t95",
    ],
)
def test_items_are_read_by_their_headings(text):
    sack, _ = read_knapsack(grid(text), 9 if "Total" not in text else 3)
    assert sack == Knapsack(("Tent", "Stove"), (2.5, 1), (60, 35), 3)


@pytest.mark.parametrize("text", ["2,60\n1,35", "name,mass,volume,value\nA,1,2,3\nB,4,5,6"])
def test_a_doubtful_column_is_not_guessed(text):
    with pytest.raises(InputError, match='Head one column "weight"'):
        read_knapsack(grid(text), 3)


@pytest.mark.parametrize(
    "text",
    [
        "job,saw,paint\n1,3,4\n2,5,1\n3,2,2",
        "Machine,A,B,C\nSaw,3,5,2\nPaint,4,1,2",
        ",J1,J2,J3\nM1,3,5,2\nM2,4,1,2",
        "3 4\n5 1\n2 2",
        "Job;M1;M2;Total\nA;3;4;7\nB;5;1;6\nC;2;2;4",
    ],
)
def test_times_are_read_either_way_round(text):
    assert read_flow_shop(grid(text))[0].times == ((3, 4), (5, 1), (2, 2))
