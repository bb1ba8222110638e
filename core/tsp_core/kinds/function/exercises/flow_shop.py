"""Defines the permutation flow shop exercise."""

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.exercises.exercise import Exercise
from tsp_core.kinds.function.parameters import Permutation

MOST_MACHINES = 50
_MOST_STEPS = 400_000_000  # of the branch and bound, in numbers worked out
_NODES_AT_ONCE = 400


class FlowShop(Exercise, frozen=True, tag="flow shop"):
    title: ClassVar[str] = "Flow shop"
    noun: ClassVar[str] = "jobs"
    task: ClassVar[str] = (
        "Each job passes through every machine in turn. Find the order of jobs with which the last"
        " one ends soonest: the least makespan."
    )
    goal: ClassVar[str] = "Shortest makespan"
    sizes: ClassVar[tuple[int, int, int]] = 2, 12, 500
    outputs: ClassVar[tuple[str, ...]] = ("makespan",)

    names: tuple[str, ...]
    machines: tuple[str, ...]
    times: tuple[tuple[float, ...], ...]  # a row for each job

    def __post_init__(self) -> None:
        self.check_size()
        if not 1 <= len(self.machines) <= MOST_MACHINES:
            raise InputError(f"There must be 1 to {MOST_MACHINES} machines.")
        if [len(row) for row in self.times] != [len(self.machines)] * len(self):
            raise InputError("Each job needs a time on each machine.")
        if not all(0 <= each < 1e15 for row in self.times for each in row):
            raise InputError("Times must be from 0 to 10¹⁵.")

    @classmethod
    def of_size(cls, size: int) -> Self:
        times = np.random.default_rng(size).integers(2, 30, (size, 4)).astype(float)
        names = tuple(str(job + 1) for job in range(size))
        return cls(names, ("Cut", "Drill", "Weld", "Paint"), tuple(map(tuple, times.tolist())))

    def __len__(self) -> int:
        return len(self.names)

    def parameters(self) -> dict[str, Any]:
        return {"job": Permutation(len(self))}

    @cached_property
    def table(self) -> Array:
        return np.array(self.times)

    def ends(self, orders: Array) -> Array:
        """Return when each job of each order leaves each machine, as [machine, order, place]."""
        ends = [np.zeros(orders.shape)]
        for times in self.table.T[:, orders.astype(int)]:
            worked = times.cumsum(axis=1)
            ends.append(worked + np.maximum.accumulate(ends[-1] - (worked - times), axis=1))
        return np.array(ends[1:])

    def outputs_of(self, rows: Array) -> Array:
        return self.ends(rows)[-1, :, -1:]

    def optimum(self) -> float | None:
        """Branch and bound on the next job (Ignall and Schrage, 1965), many branches at a time.

        If the order of the machines is reversed, the optimum stays, but it may be far easier.
        """
        found = _least_makespan(self.table)
        return _least_makespan(self.table[:, ::-1]) if found is None else found


def _least_makespan(times: Array) -> float | None:
    tails = times[:, ::-1].cumsum(axis=1)[:, ::-1] - times
    best, steps = np.inf, 0
    stack = [(np.zeros(1), np.zeros((1, times.shape[1])), np.ones((1, len(times)), bool))]
    while stack and steps < _MOST_STEPS:
        bounds, ends, is_left = stack.pop()
        ends, is_left = (own[bounds < best * (1 - 1e-12)] for own in (ends, is_left))
        if not len(ends):
            continue
        nodes, jobs = np.nonzero(is_left)
        worked = times[jobs].cumsum(axis=1)
        ends = worked + np.maximum.accumulate(ends[nodes] - (worked - times[jobs]), axis=1)
        if is_left[0].sum() == 1:
            best = min(best, ends[:, -1].min())
            continue
        # A machine must work through all that is left, and its last job must then be finished.
        lowest = np.partition(np.where(is_left[..., np.newaxis], tails, np.inf), 1, axis=1)[
            nodes, :2
        ]
        least_tails = np.where(tails[jobs] == lowest[:, 0], lowest[:, 1], lowest[:, 0])
        bounds = (ends + (is_left @ times)[nodes] - times[jobs] + least_tails).max(axis=1)
        steps += 20_000 + (len(is_left) * len(times) + len(jobs)) * times.shape[1] * 4
        idleness = (ends + (is_left @ times)[nodes] - times[jobs]).sum(axis=1)
        order = np.lexsort((idleness, bounds))
        is_left = is_left[nodes]
        is_left[np.arange(len(jobs)), jobs] = False
        width = max(2, min(_NODES_AT_ONCE, 200_000 // len(times) ** 2))
        for first in reversed(range(0, int((bounds < best).sum()), width)):
            rows = order[first : first + width]
            stack.append((bounds[rows], ends[rows], is_left[rows]))
    return None if stack else float(best)
