"""Closes the gap between a run's route and its lower bound."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from tsp_core.engine.algorithm import Best
from tsp_core.engine.problem import VIOLATION
from tsp_core.engine.run import Run
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.stopping import Reason, Stop
from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array, search_clock
from tsp_core.kinds.tour.problem import TourProblem

MAX_PROOF_STOPS = 2000
RouteRun = Snapshot[TourProblem]


def check_provable(problem: TourProblem) -> None:
    if len(problem) > MAX_PROOF_STOPS:
        raise InputError(
            f"A proof is tried for up to {MAX_PROOF_STOPS:,} stops, not {len(problem):,}. Ask for a"
            " lower bound instead."
        )


def proving(run: RouteRun, poll: Callable[[], None]) -> Iterator[tuple[RouteRun, float | None]]:
    """Yield the run with the shortest route so far, and a bound that rises to its length.

    Once it is proven, the run has stopped for the reason "optimal". `poll` may raise Stop.
    """
    from tsp_core.kinds.tour.algorithms.proof.search import BranchAndCut  # it needs scipy

    problem = run.problem
    assert run.best is not None
    if run.stopped != Reason.OPTIMAL and (run.algorithm, run.stopped) != ("auto", Reason.CONVERGED):
        # Branching is slow to find a short tour, and quick only once it has one.
        search = Run(problem, seed=run.seed, starts=run.best.candidate[None])
        search.on_poll = poll
        found = search.finish()
        run = _with_tour(run, found.results()[0][0])
        yield (
            (
                run := replace(run, stopped=Reason.OPTIMAL)
                if found.stopped == Reason.OPTIMAL
                else run
            ),
            None,
        )
    tour, scores = (each[0] for each in run.results())
    if run.stopped == Reason.OPTIMAL:
        yield run, problem.length(problem.route_of(tour))
    elif not scores[VIOLATION]:
        for progress in BranchAndCut(problem, tour, poll).run():
            if progress.tour is not tour:
                run = _with_tour(run, tour := progress.tour)
            yield (
                replace(run, stopped=Reason.OPTIMAL) if progress.is_optimal else run,
                progress.bound,
            )


def _with_tour(run: RouteRun, tour: Array) -> RouteRun:
    problem, (old, old_scores) = run.problem, (each[0] for each in run.results())
    best = Best.of(tour, problem.score(tour[None])[0])
    lengths = [problem.length(problem.route_of(each)) for each in (tour, old)]
    if (best.violation, lengths[0]) >= (old_scores[VIOLATION], lengths[1]):
        return run
    return replace(run, best=best, origin=None, population=None, markings={})


def proven(
    run: RouteRun, seconds: float | None, poll: Callable[[], None] = lambda: None
) -> tuple[RouteRun, float | None]:
    """Go as far with the proof as the time allows, or until `poll` raises Stop."""
    began, bound = search_clock(), None

    def poll_in_time() -> None:
        poll()
        if seconds is not None and search_clock() - began > seconds:
            raise Stop(Reason.TIME)

    with contextlib.suppress(Stop):
        for step in proving(run, poll_in_time):
            run, bound = step
    return run, bound
