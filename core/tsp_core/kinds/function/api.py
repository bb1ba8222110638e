"""Provides `minimize`, which finds the best point of a function or the Pareto front of several."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsp_core.engine.keywords import checks_keywords
from tsp_core.engine.outcome import Outcome
from tsp_core.engine.problem import VIOLATION
from tsp_core.engine.run import Run
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Limits, Reason
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.loading import Bounds, Function, initial_points, load_function
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.trials import Trial
from tsp_core.tables.files import FilePath


@dataclass(frozen=True, kw_only=True, eq=False)
class _Points(Outcome):
    x: Array
    feasible: bool
    violations: dict[str, float]  # by how much each unmet constraint is missed

    @property
    def names(self) -> list[str]:
        """Return the names of the variables, in the order that `x` uses."""
        return self.snapshot.problem.names

    @property
    def violation(self) -> float:
        """Return the total amount by which the constraints are missed."""
        return math.fsum(self.violations.values())

    @property
    def undefined(self) -> int:
        """Return the number of evaluations at which an objective had no finite value."""
        return self.snapshot.undefined

    @property
    def trials(self) -> list[Trial]:
        """Return every call of a function or a program: its `params`, `outputs` and `failure`."""
        trials = self.snapshot.problem.trials
        return [] if trials is None else list(map(trials.trial, trials.calls))

    def _named(self, values: Array) -> dict[str, Any]:
        params = self.snapshot.problem.space.params(values)
        return {
            name: own.tolist() if isinstance(own, np.ndarray) else own
            for name, own in params.items()
        }

    def as_dict(self) -> dict[str, Any]:
        def finite(number: float) -> float | None:
            return number if math.isfinite(number) else None

        return {
            "feasible": self.feasible,
            "violation": finite(self.violation),
            "violations": {label: finite(miss) for label, miss in self.violations.items()},
            "evaluations": self.evaluations,
            "undefined": self.undefined,
            "failed": sum(
                bool(each.failure) for each in getattr(self.snapshot.problem.trials, "calls", ())
            ),
            **super().as_dict(),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class Optimum(_Points):
    """Holds the best point `x` that `minimize` found for one objective, and its `value`."""

    value: float

    @property
    def params(self) -> dict[str, Any]:
        """Return the best point by name, with each value in its own type."""
        return self.snapshot.problem.space.params(self.x)

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        return {"x": self._named(self.x), "value": self.value, **super().as_dict()}


@dataclass(frozen=True, kw_only=True, eq=False)
class ParetoFront(_Points):
    """Holds the best trade-offs that `minimize` found between several objectives.

    `x` and `values` have one row per point, sorted by the first objective.
    """

    values: Array

    @property
    def params(self) -> list[dict[str, Any]]:
        """Return each point by name, with each value in its own type."""
        return list(map(self.snapshot.problem.space.params, self.x))

    @property
    def front(self) -> list[dict[str, Any]]:
        """Return one dictionary per point, with its variables as "x" and its "values"."""
        rows = zip(self.x, self.values.tolist(), strict=True)
        return [{"x": self._named(point), "values": values} for point, values in rows]

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the dictionary that `--json` prints."""
        return {"front": self.front, **super().as_dict()}


def outcome_of(snapshot: Snapshot[FunctionProblem]) -> Optimum | ParetoFront:
    problem, best = snapshot.problem, snapshot.best
    assert best is not None
    if math.isinf(best.value):
        failure = "".join(
            each.failure for each in (problem.trials.calls if problem.trials else [])[-1:]
        )
        raise InputError(
            f"The objective has no finite value at any of the {snapshot.evaluations:,}"
            f" points tried. {failure}".strip()
        )
    points, scores = snapshot.results()
    points, values = problem.space.values(points), problem.values_in(scores)
    shared: dict[str, Any] = {
        "snapshot": snapshot,
        "sources": (problem.trials and problem.trials.path,),
        "feasible": bool(scores[0, VIOLATION] == 0),
        "violations": problem.violations(scores[0]),
    }
    if problem.kind != "front":
        return Optimum(x=points[0], value=float(values[0, 0]), **shared)
    order = values[:, 0].argsort()
    return ParetoFront(x=points[order], values=values[order], **shared)


@checks_keywords
def minimize(
    objective: Function | Sequence[Function],
    bounds: Bounds,
    *,
    objectives: str | Sequence[str] | None = None,
    inequalities: Function | Iterable[Function] = (),
    equalities: Function | Iterable[Function] = (),
    equality_tolerance: float | None = None,
    maximize: bool | Sequence[bool] = False,
    catch: type[BaseException] | Sequence[type[BaseException]] = (),
    trials: FilePath | None = None,
    workers: int | None = None,
    call_timeout: float | None = None,
    callback: Callable[[Snapshot[FunctionProblem]], object] | None = None,
    x0: Any = None,
    mode: str | None = None,
    executor: Executor | None = None,
    algorithm: str = "auto",
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time: float | None = None,
    target: float | None = None,
    generations: int | None = None,
    evaluations: int | None = None,
    stagnation: int | None = None,
) -> Any:
    """Find the best point within bounds: an `Optimum`, or for several objectives a `ParetoFront`.

    If an objective raises, the exception gets the best result so far as its `best` attribute.

    Args:
        objective: A formula, a function, a `Command`, or a list of them.
        bounds: (low, high) or (low, high, step) for each variable, in a list or by name; or
            scipy's `Bounds`. A `Real`, `Integer`, `Choice`, `Permutation` or `Bits` may stand for
            such a pair.
        objectives: If the function returns a dictionary, its keys to minimise, or formulas of them.
        inequalities: Whole relations such as "x + y < 1", or formulas and functions that must be
            at most 0. A function may also answer True, which means that it is met.
        equalities: The same for what must be 0.
        equality_tolerance: How far an equality may be off. By default it suits the equality's size.
        maximize: Whether to seek the highest value, for all objectives or for each.
        catch: The errors that fail only their trial. Any other ends the search.
        trials: A CSV file that gets each call as it finishes. The search goes on from those in it.
        workers: The number of calls to make side by side.
        call_timeout: The seconds after which a call of a `Command` fails.
        callback: Gets a snapshot after each generation. If it returns True, the search ends.
        x0: One or more points to begin from.
        mode: How a function is called: "common", "vectorization", "cached", "multithreading" or
            "multiprocessing".
        executor: Where to call it instead, such as `open_executor` gives.
        algorithm: The method, as `tsp-studio settings` lists them.
        settings: Values for the method's settings, by name.
        seed: The same seed repeats a run.
        threads: The number of threads. The default is every core.
        time: Stop after searching for this many seconds.
        target: Stop at a value that is this good.
        generations: Stop after this generation.
        evaluations: Stop after scoring this many points.
        stagnation: Stop after this many generations without a gain.
    """
    problem = load_function(
        objective,
        bounds,
        objectives=objectives,
        catch=catch,
        trials=trials,
        workers=workers,
        call_timeout=call_timeout,
        inequalities=inequalities,
        equalities=equalities,
        equality_tolerance=equality_tolerance,
        maximize=maximize,
        mode=mode,
        executor=executor,
    )
    limits = Limits(generations, time, evaluations, target, stagnation)
    run = Run(problem, algorithm, settings, limits, seed, threads, initial_points(problem, x0))
    try:
        return outcome_of(run.finish(callback))
    except (Exception, KeyboardInterrupt) as error:
        if run.context.best is not None:
            with contextlib.suppress(InputError):
                error.best = outcome_of(replace(run.snapshot(), stopped=Reason.INTERRUPTED))  # type: ignore[union-attr]
        raise
