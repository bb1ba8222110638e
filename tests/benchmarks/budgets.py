"""Few calls, beside Optuna's TPE and random search: `budgets tuning|unseen|fronts [SEEDS] [alone]`.

A figure is the median, over the seeds, of the true value at the returned point less the optimum.
"""

import functools
import math
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import tsp_core
from tests.benchmarks.common import geometric_mean, header, row
from tsp_core import Choice, Integer, Real
from tsp_core.operators.survival import hypervolume

FLOOR = 1e-6  # so that one exact hit does not decide the geometric mean


class Task:
    """`true` gives the distance from the optimum, or None where the model crashes."""

    def __init__(self, space, true, noise=0.0, limit=None):
        self.space, self.true, self.noise, self.limit = space, true, noise, limit

    def call(self, params, rng):
        if (value := self.true(**params)) is None:
            raise ArithmeticError("The model has diverged.")
        return {
            "value": value + self.noise * rng.normal(),
            "excess": self.limit(**params) if self.limit else -1,
        }

    def regret(self, params):
        value = params and self.true(**params)
        return (
            math.inf
            if params is None or value is None or (self.limit and self.limit(**params) > 0)
            else max(value, FLOOR)
        )


def box(size, low, high):
    return {f"x{index}": Real(low, high) for index in range(size)}


def of_array(function):
    return lambda **params: function(np.array(list(params.values()), float))


def network(lr, decay, layers, drop, act):
    if lr > 0.2 or (lr > 0.03 and layers > 6):
        return None
    valley = (math.log10(lr) + 2.6 + 0.1 * (layers - 4)) ** 2 / 10 + (
        math.log10(decay) + 4.2
    ) ** 2 / 50
    return (
        valley
        + (layers - 4) ** 2 / 80
        + (drop - 0.22) ** 2
        + {"relu": 0.04, "gelu": 0, "tanh": 0.1}[act]
    )


def reactor(heat, dose, stages, metal):
    if heat > 620 and dose > 2:
        return None
    best, loss = {"Ni": (540, 0.15), "Pd": (470, 0), "Pt": (500, 0.05), "Cu": (600, 0.3)}[metal]
    return (
        loss
        + 1
        - math.exp(
            -(((heat - best) / 90) ** 2) - math.log10(dose / 0.4) ** 2 / 2 - ((stages - 7) / 8) ** 2
        )
    )


def coco(function, instance):
    import cocoex

    options = f"dimensions:5 function_indices:{function} instance_indices:{instance}"
    problem = cocoex.Suite("bbob-mixint", "", options)[0]
    bounds = zip(problem.lower_bounds, problem.upper_bounds, strict=True)
    space = {
        f"x{i}": (Integer if i < 4 else Real)(low, high) for i, (low, high) in enumerate(bounds)
    }
    # The suite hides its optimum, which a grid over the whole numbers and a line search find.
    from scipy.optimize import minimize_scalar

    grid = [
        (*own, x)
        for own in np.ndindex(*(int(each) + 1 for each in problem.upper_bounds[:4]))
        for x in np.linspace(-5, 5, 41)
    ]
    least = min(
        minimize_scalar(
            lambda x, own=own: problem([*own[:4], x]),
            bounds=(own[4] - 0.25, own[4] + 0.25),
            options={"xatol": 1e-9},
        ).fun
        for own in sorted(grid, key=problem)[:60]
    )
    return Task(space, of_array(lambda x: problem(x) - least))


def branin(x):
    return (
        (x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6) ** 2
        + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0])
        + 10
        - 0.397887
    )


def levy(x):
    w = 1 + (x - 1) / 4
    middle = ((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)).sum()
    return (
        np.sin(np.pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    )


NETWORK = {
    "lr": Real(1e-6, 1, log=True),
    "decay": Real(1e-8, 0.1, log=True),
    "layers": Integer(1, 8),
    "drop": Real(0, 0.8),
    "act": Choice("relu", "gelu", "tanh"),
}
REACTOR = {
    "heat": Real(300, 700),
    "dose": Real(0.01, 10, log=True),
    "stages": Integer(1, 20),
    "metal": Choice("Ni", "Pd", "Pt", "Cu"),
}
ANTENNA = {
    "length": Real(10, 200),
    "gap": Real(0.01, 10, log=True),
    "turns": Integer(1, 12),
    "feed": Choice("edge", "probe", "slot"),
}


def antenna(length, gap, turns, feed):
    if gap < 0.05 and turns > 5:
        return None
    best, loss = {"edge": (62, 0.2), "probe": (75, 0.08), "slot": (90, 0)}[feed]
    return loss + math.log1p(
        ((length - best) / 25) ** 2 + math.log10(gap / 0.7) ** 2 + abs(turns - 4) / 5
    )


def camel(x):
    return (
        (4 - 2.1 * x[0] ** 2 + x[0] ** 4 / 3) * x[0] ** 2
        + x.prod()
        + 4 * (x[1] ** 2 - 1) * x[1] ** 2
        + 1.0316284535
    )


TASKS = {
    "tuning": {
        "Network: mixed, noise, crashes": lambda: Task(NETWORK, network, 0.01),
        "Noisy bowl, 5-D": lambda: Task(box(5, -4, 6), of_array(lambda x: x @ x), 0.01),
        "Rosenbrock, 4-D": lambda: Task(
            box(4, -2, 2),
            of_array(lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()),
        ),
        "Plane in a ball": lambda: Task(
            box(4, -2, 3), of_array(lambda x: x.sum() + 2), limit=of_array(lambda x: x @ x - 1)
        ),
        "mixint f3": lambda: coco(3, 1),
        "mixint f8": lambda: coco(8, 1),
        "Reactor: mixed, noise, crashes": lambda: Task(REACTOR, reactor, 0.02),
        "Branin, noise": lambda: Task(
            {"x0": Real(-5, 10), "x1": Real(0, 15)}, of_array(branin), 0.5
        ),
        "Levy, 6-D, crashes": lambda: Task(
            box(6, -8, 10), of_array(lambda x: None if x[0] + x[1] > 5 else levy(x))
        ),
        "Box of least surface": lambda: Task(
            box(3, 0.2, 5),
            of_array(lambda x: x @ np.roll(x, 1) - 12),
            limit=of_array(lambda x: 8 - x.prod()),
        ),
        "mixint f1": lambda: coco(1, 4),
        "mixint f7": lambda: coco(7, 4),
        "mixint f10": lambda: coco(10, 4),
        "mixint f15": lambda: coco(15, 4),
        "mixint f21": lambda: coco(21, 4),
    },
    "unseen": {
        "Antenna: mixed, noise, crashes": lambda: Task(ANTENNA, antenna, 0.02),
        "Six-hump camel, noise": lambda: Task(box(2, -2.5, 2), of_array(camel), 0.05),
        "Styblinski-Tang, 4-D, crashes": lambda: Task(
            box(4, -5, 5),
            of_array(
                lambda x: (
                    None
                    if x[0] - x[1] > 4
                    else (x**4 - 16 * x**2 + 5 * x).sum() / 2 + 156.664662815
                )
            ),
        ),
        "Can of least metal": lambda: Task(
            box(2, 0.5, 20),
            of_array(lambda x: 2 * np.pi * x[0] * x.sum() - 6 * np.pi * (165 / np.pi) ** (2 / 3)),
            limit=of_array(lambda x: 330 - np.pi * x[0] ** 2 * x[1]),
        ),
        **{
            f"mixint f{number}": functools.partial(coco, number, 9) for number in (2, 6, 13, 17, 22)
        },
    },
}


def ours(task, calls, seed):
    rng, limits = np.random.default_rng(seed), ["excess <= 0"] * bool(task.limit)
    options = {"inequalities": limits, "catch": ArithmeticError, "evaluations": calls, "seed": seed}
    return tsp_core.minimize(lambda **params: task.call(params, rng), task.space, **options).params


def suggested(trial, space):
    def one(name, own):
        if isinstance(own, Choice):
            return trial.suggest_categorical(name, own.values)
        if isinstance(own, Integer):
            return trial.suggest_int(name, int(own.low), int(own.high))
        return trial.suggest_float(name, own.low, own.high, log=own.log)

    return {name: one(name, own) for name, own in space.items()}


def by_optuna(sampler, task, calls, seed):
    """Returns the best of the first 60 trials and of all, as neither sampler knows the budget."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rng, study = (
        np.random.default_rng(seed),
        optuna.create_study(sampler=getattr(optuna.samplers, sampler)(seed=seed)),
    )

    def objective(trial):
        outputs = task.call(suggested(trial, task.space), rng)
        trial.set_user_attr("excess", float(outputs["excess"]))
        if task.limit:
            trial.set_constraint("excess", float(outputs["excess"]))
        return outputs["value"]

    study.optimize(objective, calls, catch=(ArithmeticError,))
    usable = [each for each in study.trials if each.user_attrs.get("excess", 1) <= 0]
    firsts = ([each for each in usable if each.number < count] for count in (60, calls))
    return [min(own, key=lambda each: each.value).params if own else None for own in firsts]


def regrets(which, name, seeds, alone):
    task, rows, seconds = TASKS[which][name](), [], 0.0
    for seed in range(seeds):
        found, began = [ours(task, 60, seed)], time.perf_counter()
        found.append(ours(task, 250, seed))
        seconds += time.perf_counter() - began
        for sampler in () if alone else ("TPESampler", "RandomSampler"):
            found += by_optuna(sampler, task, 250, seed)
        rows.append(list(map(task.regret, found)))
    return [*np.median(rows, axis=0).tolist(), 1000 * seconds / seeds / 250]


FRONTS = {
    "ZDT1, 6-D": (
        6,
        lambda x: (x[0], (g := 1 + 9 * x[1:].mean()) * (1 - math.sqrt(x[0] / g))),
        (1.1, 1.1),
    ),
    "DTLZ2, 5-D": (
        5,
        lambda x: (
            (1 + ((x[1:] - 0.3) ** 2).sum())
            * np.array([math.cos(x[0] * np.pi / 2), math.sin(x[0] * np.pi / 2)])
        ),
        (1.1, 1.1),
    ),
    "Fonseca, 3-D": (
        3,
        lambda x: [1 - math.exp(-((8 * x - 4 + s / 3**0.5) ** 2).sum()) for s in (-1, 1)],
        (1.0, 1.0),
    ),
}


def volumes(name, seed):
    import optuna
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    size, function, reference = FRONTS[name]
    front = tsp_core.minimize(
        lambda x: dict(zip("ab", function(x), strict=True)),
        [(0, 1)] * size,
        objectives=["a + 0", "b + 0"],
        evaluations=250,
        seed=seed,
    )
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        directions=["minimize"] * 2, sampler=optuna.samplers.TPESampler(seed=seed)
    )
    study.optimize(lambda t: tuple(of_array(function)(**suggested(t, box(size, 0, 1)))), 250)
    seen = []
    parts = [lambda x: seen.append(function(x)) or seen[-1][0], lambda x: function(x)[1]]
    minimize(
        FunctionalProblem(size, parts, xl=0, xu=1), NSGA2(pop_size=25), ("n_eval", 250), seed=seed
    )
    found = front.values, [each.values for each in study.trials], seen
    return [hypervolume(np.array(each, float), np.array(reference)) for each in found]


def main(which="tuning", seeds=20, alone=False):
    os.environ["OPENBLAS_NUM_THREADS"], seeds = "1", int(seeds)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        if which == "fronts":
            header("Hypervolume at 250 calls", "Ours", "Optuna's TPE", "pymoo's NSGA-II")
            for name in FRONTS:
                row(name, *np.median(list(pool.map(volumes, [name] * seeds, range(seeds))), axis=0))
            return
        solvers = ["Ours", "TPE", "Random"][: 1 if alone else 3]
        header(
            "Task",
            *(f"{each}, {calls}" for each in solvers for calls in (60, 250)),
            "Our ms a call",
        )
        jobs = {name: pool.submit(regrets, which, name, seeds, alone) for name in TASKS[which]}
        for name, job in jobs.items():
            row(name, *job.result())
        row(
            "Geometric mean",
            *map(geometric_mean, zip(*(job.result() for job in jobs.values()), strict=True)),
        )
