"""Function optimisation beside pygmo, scikit-opt and pycma. Parts: speed, cec, bbob, front."""

import functools
import warnings

import cocoex
import numpy as np
import pygmo

import tsp_core
from tests.benchmarks.common import header, row, timed
from tsp_core.kinds.function.gallery import GALLERY

RASTRIGIN = GALLERY["Rastrigin"].objectives[0].source
EPSILON_DE = 688_647


def rastrigin(points):
    return (points**2 - 10 * np.cos(2 * np.pi * points) + 10).sum(axis=1)


def rate(generations, function, /, *arguments, **options):
    """Generations per second, the best of three."""
    return generations / min(timed(function, *arguments, **options)[0] for _ in range(3))


def speed():
    from sko import GA as their_ga

    from tsp_core.sko import GA as our_ga

    rastrigin.mode = "vectorization"
    header(
        "Rastrigin, generations per second",
        "ga",
        "pygmo sga",
        "Ratio",
        "tsp_core.sko",
        "scikit-opt",
        "ga ÷ scikit-opt",
        "sko ÷ scikit-opt",
    )
    for size, members, generations in ((10, 50, 5000), (10, 1000, 500), (30, 1000, 200)):
        options = {
            "algorithm": "ga",
            "settings": {"population": members},
            "generations": generations,
        }
        population = pygmo.population(pygmo.rastrigin(size), members, seed=1)
        solvers = (
            functools.partial(
                tsp_core.minimize, RASTRIGIN, [(-5.12, 5.12)] * size, seed=1, **options
            ),
            functools.partial(pygmo.algorithm(pygmo.sga(gen=generations)).evolve, population),
        )
        # They take turns, so that a change in the machine's speed affects both.
        ours, sga = np.max(
            [[rate(generations, each) for each in solvers] for _ in range(4)], axis=0
        )
        layer, sko = (
            rate(count, module.GA(rastrigin, size, members, count, lb=-5.12, ub=5.12).run)
            for module, count in ((our_ga, generations), (their_ga, generations // 10))
        )
        row(
            f"{size}-D, population {members}",
            ours,
            sga,
            ours / sga,
            layer,
            sko,
            ours / sko,
            layer / sko,
        )


def solve_cec(number, seed, budget):
    """The evaluations that it took to succeed, or None."""
    source = pygmo.cec2006(number)
    problem, last = pygmo.problem(source), {}

    def output(index):
        def function(x):
            if (key := x.tobytes()) not in last:
                if len(last) > 5000:
                    last.clear()
                last[key] = problem.fitness(x)
            return last[key][index]

        return function

    first_inequality = 1 + problem.get_nec()
    best = tsp_core.minimize(
        output(0),
        np.transpose(problem.get_bounds()),
        equalities=map(output, range(1, first_inequality)),
        inequalities=map(output, range(first_inequality, problem.get_nf())),
        equality_tolerance=1e-4,
        target=problem.fitness(source.best_known())[0] + 1e-4,
        evaluations=budget,
        seed=seed,
    )
    return best.evaluations if best.stopped == "target" else None


def cec(numbers=range(1, 25), seeds=3):
    header("CEC 2006", "Within 50,000", "Within 200,000", "Mean evaluations to success")
    means = {}
    for number in numbers:
        counts = [count for seed in range(seeds) if (count := solve_cec(number, seed, 200_000))]
        means[number] = float(np.mean(counts)) if counts else np.inf
        row(
            f"g{number:02}",
            f"{sum(c <= 50_000 for c in counts)} of {seeds}",
            f"{len(counts)} of {seeds}",
            means[number],
        )
    total = sum(means.get(number, 0.0) for number in range(1, 14))
    row("Sum, g01 to g13", "", "", f"{total:,.0f} (εDE: {EPSILON_DE:,})")


def share_of_targets(solve, instances):
    shares = np.zeros((24, len(instances)))
    for function, column in np.ndindex(shares.shape):
        problem = cocoex.BareProblem("bbob", function + 1, 10, instances[column])
        gap = solve(problem, instances[column]) - problem.best_value()
        shares[function, column] = (gap <= np.logspace(2, -8, 51)).mean()
    return shares.mean(axis=1)


def our_bbob(problem, seed):
    target = problem.best_value() + 9e-9
    return tsp_core.minimize(
        lambda x: problem(x), [(-5, 5)] * 10, evaluations=20_000, seed=seed, target=target
    ).value


def pycma_bbob(problem, seed):
    import cma

    values, rng = [], np.random.default_rng(seed)
    options = {"bounds": [-5, 5], "maxfevals": 20_000, "ftarget": problem.best_value() + 9e-9}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cma.fmin2(
            lambda x: values.append(problem(x)) or values[-1],
            lambda: rng.uniform(-4, 4, 10),
            2,
            options | {"seed": seed, "verbose": -9},
            restarts=9,
        )
    return min(values[:20_000])


def bbob(instances=range(21, 31)):
    """Instances up to 20 are for tuning."""
    ours, theirs = share_of_targets(our_bbob, instances), share_of_targets(pycma_bbob, instances)
    header("bbob, 10-D, 20,000 evaluations", "auto", "pycma with IPOP")
    for first, last in ((1, 5), (6, 9), (10, 14), (15, 19), (20, 24), (1, 24)):
        row(f"f{first} to f{last}", ours[first - 1 : last].mean(), theirs[first - 1 : last].mean())


def front(seeds=11):
    truth = np.column_stack([np.linspace(0, 1, 1000), 1 - np.sqrt(np.linspace(0, 1, 1000))])
    formulas = [objective.source for objective in GALLERY["ZDT1"].objectives]

    def ours(seed):
        return tsp_core.minimize(
            formulas, [(0, 1)] * 30, algorithm="nsga2", generations=200, seed=seed
        ).values

    def theirs(seed):
        population = pygmo.population(pygmo.zdt(1, 30), 100, seed=seed)
        return pygmo.algorithm(pygmo.nsga2(gen=200, seed=seed)).evolve(population).get_f()

    header("ZDT1, population 100, 200 generations", "Seconds", "IGD")
    for name, solve in (("nsga2", ours), ("pygmo", theirs)):
        runs = [timed(solve, seed) for seed in range(seeds)]
        distances = [
            np.linalg.norm(truth[:, None] - found, axis=2).min(axis=1).mean() for _, found in runs
        ]
        row(name, np.median([seconds for seconds, _ in runs]), np.median(distances))


def main(*parts):
    for part in (speed, cec, bbob, front):
        if not parts or part.__name__ in parts:
            part()
