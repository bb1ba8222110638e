"""Runs the annealing on whole plans or on parts of them, spread over threads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.jit.randomness import seeds
from tsp_core.jit.threads import ThreadPool
from tsp_core.kinds.fleet.local_search.annealing import Schedule, anneal
from tsp_core.kinds.fleet.model import Model, vehicles_of
from tsp_core.kinds.fleet.routes import Routes, lay_out

INSERTION_ONLY = Schedule(0, 1.0, 1.0, nearest=30)


class Task(NamedTuple):
    """A task anneals some vehicles' routes. Tasks on one plan share no stop and no vehicle."""

    plan: Array
    stops: Array  # those that are unserved are inserted in this order
    vehicles: Array
    schedule: Schedule
    seed: int
    last: Array  # the plans to write to
    best: Array

    def run(self, model: Model) -> None:
        state, plan = Routes.empty(model, self.seed), self.plan
        lay_out(model, state, plan, self.stops[np.argsort(plan[self.stops], kind="stable")])
        by_sort = self.vehicles[np.argsort(model.routes["group"][self.vehicles], kind="stable")]
        if len(self.stops):
            anneal(model, state, self.stops, by_sort, self.schedule, self.last, self.best)


def run_all(model: Model, tasks: Sequence[Task], pool: ThreadPool) -> None:
    waiting = iter(tasks)  # a list's iterator is safe to share between threads

    def work(worker: int, counter: Array) -> None:
        for task in waiting:
            task.run(model)

    pool.share(work, len(tasks))


def improved(model: Model, stops: Array, plan: Array, schedule: Schedule = INSERTION_ONLY) -> Array:
    best = plan.copy()
    Task(plan, stops, np.arange(len(model.routes)), schedule, 0, plan.copy(), best).run(model)
    return best


def tasks_for(
    model: Model,
    stops: Array,
    plan: Array,
    schedule: Schedule,
    parts: int,
    rng: np.random.Generator,
) -> list[Task]:
    """Divide a plan into parts of neighbouring routes, and share the moves equally among them."""
    stops, last, best = rng.permutation(stops), plan.copy(), plan.copy()
    vehicles, own_seeds = np.arange(len(model.routes)), seeds(rng, parts)
    if parts == 1:
        return [Task(plan, stops, vehicles, schedule, own_seeds[0], last, best)]
    of_vehicle = _parts_of_vehicles(model, plan, parts, rng)
    # An unserved stop goes with its own vehicle, or with a stop near it.
    owners, ties = vehicles_of(plan), model.nodes["tie"][stops]
    beside = owners[model.near[stops, rng.integers(min(10, model.near.shape[1]))]]
    own = np.select([owners[stops] >= 0, ties >= 0], [owners[stops], ties], beside)
    of_stop, share = of_vehicle[own], schedule._replace(moves=schedule.moves // parts)
    return [
        Task(plan, stops[of_stop == part], vehicles[of_vehicle == part], share, seed, last, best)
        for part, seed in enumerate(own_seeds)
    ]


def _parts_of_vehicles(model: Model, plan: Array, parts: int, rng: np.random.Generator) -> Array:
    """Halve the routes again and again along random lines, and deal out the unused vehicles."""
    served = np.flatnonzero(plan >= 0)
    owners, count = vehicles_of(plan)[served], len(model.routes)
    sizes = np.bincount(owners, minlength=count)
    of_vehicle, unused = np.empty(count, int), np.flatnonzero(sizes == 0)
    unused = unused[np.argsort(model.routes["group"][unused], kind="stable")]
    of_vehicle[unused] = (np.arange(len(unused)) + rng.integers(parts)) % parts
    groups = [np.flatnonzero(sizes)]
    while len(groups) < parts:
        group = groups.pop(0)
        if len(model.costs):  # the difference of the costs from two places is as good as an axis
            members = served[np.isin(owners, group)] if len(group) else np.zeros(1, int)
            a, b = model.nodes["place"][rng.choice(members, 2)]
            along = (model.costs[a] ** 2 - model.costs[b] ** 2)[model.nodes["place"][served]]
        else:
            along = model.points[served] @ rng.normal(size=3)
        group = group[
            np.argsort(np.bincount(owners, along, count)[group] / sizes[group], kind="stable")
        ]
        before = np.cumsum(sizes[group]) - sizes[group] / 2
        groups += np.split(group, [np.searchsorted(before, sizes[group].sum() / 2)])
    for part, group in enumerate(groups):
        of_vehicle[group] = part
    return of_vehicle
