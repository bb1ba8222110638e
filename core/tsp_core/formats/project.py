"""Project files: one JSON object with the problem, how to run it, and the best result.

docs/files.md describes the format. What a released version has written must open for ever, so a
change of meaning needs a new VERSION and a step in `_upgraded`.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tsp_core.algorithms.base import Best, Front
from tsp_core.algorithms.registry import find_algorithm
from tsp_core.compiled import Array
from tsp_core.errors import InputError
from tsp_core.files import MAX_FILE_BYTES, FilePath, write_whole
from tsp_core.formats.json_text import floats_of, json_text, numbers_or_null, parse_json
from tsp_core.formats.problem_json import CODECS, typed
from tsp_core.history import COLUMNS
from tsp_core.presets import Recipe
from tsp_core.problems.base import VALUE, VIOLATION, Problem
from tsp_core.run import Change, Origin, Snapshot, checked_seed
from tsp_core.stopping import Limits, Reason
from tsp_core.version import engine_version

SUFFIX = ".tspstudio"
FORMAT = "tsp-studio-project"
VERSION = 1
_MOST_REPLAY_NUMBERS = 2_000_000
_SIGNATURE = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())


@dataclass(frozen=True)
class Project:
    problem: Problem
    recipe: Recipe
    preset: str | None = None
    last_run: Snapshot[Any] | None = None
    record: Snapshot[Any] | None = None  # an earlier run, if it found something better


def is_project(data: bytes) -> bool:
    return _SIGNATURE.search(data) is not None


def save_project(path: FilePath, project: Project) -> None:
    problem, recipe = project.problem, project.recipe
    document = {
        "format": FORMAT,
        "version": VERSION,
        "kind": problem.kind,
        "problem": CODECS[problem.kind].write(problem),
        "preset": project.preset,
        "algorithm": recipe.algorithm,
        "settings": dict(recipe.settings),
        "limits": recipe.limits.values(),
        "seed": recipe.seed,
        "last_run": project.last_run and _run_json(project.last_run),
        "record": project.record and _run_json(project.record),
    }
    content = json_text(document).encode()
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"The project would be over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    write_whole(path, content)


def _run_json(run: Snapshot[Any]) -> dict[str, Any]:
    def entry(candidate: Array, scores: Array) -> dict[str, Any]:
        written = CODECS[run.problem.kind].write_candidate(run.problem, candidate)
        return {"candidate": written, "scores": numbers_or_null(scores)}

    return {
        "algorithm": run.algorithm,
        "seed": run.seed,
        "generation": run.generation,
        "seconds": run.seconds,
        "evaluations": run.evaluations,
        "stopped": run.stopped,
        "best": run.best and entry(run.best.candidate, run.best.scores),
        "front": list(map(entry, run.front.candidates, run.front.scores)) if run.front else None,
        "history": dict(zip(COLUMNS, numbers_or_null(run.history.T), strict=True)),
        "replay": _replay_json(run),
        "changes": [[change.generation, change.description] for change in run.changes],
    }


def _replay_json(run: Snapshot[Any]) -> dict[str, Any] | None:
    """What this very version needs in order to resume exactly. Other versions ignore it."""
    origin, codec = run.origin, CODECS[run.problem.kind]
    if origin is None:
        return None
    steps: list[Any] = [origin, *run.changes]
    problems = list(
        dict.fromkeys(
            [*(step.problem for step in steps if step.problem is not run.problem), run.problem]
        )
    )
    if sum(problem.numbers for problem in problems[:-1]) > _MOST_REPLAY_NUMBERS:
        return None
    return {
        "engine": engine_version(),
        "earlier_problems": [codec.write(problem) for problem in problems[:-1]],
        "identities": [each.stops.identities.tolist() for each in problems]
        if problems[1:] and run.problem.kind == "route"
        else None,
        "steps": [[problems.index(step.problem), step.settings.values()] for step in steps],
        "starts": None if origin.starts is None else origin.starts.tolist(),
    }


def _with_replay(run: Snapshot[Any], replay: dict[str, Any] | None) -> Snapshot[Any]:
    if not replay or replay["engine"] != engine_version():
        return run
    codec, usual = (
        CODECS[run.problem.kind],
        find_algorithm(run.problem.kind, run.algorithm).settings_type(),
    )
    problems = [*map(codec.read, replay["earlier_problems"]), run.problem]
    for problem, identities in zip(problems, replay["identities"] or [], strict=False):
        if len(set(identities)) != len(problem):
            raise ValueError("stops share an identity")
        problem.stops.identities[:] = identities
    (first, settings), *later = (
        (problems[index], usual.changed(values)) for index, values in replay["steps"]
    )
    starts = replay["starts"] and np.array(
        [codec.check_candidate(first, np.array(row)) for row in replay["starts"]]
    )
    changes = (
        replace(change, problem=p, settings=s)
        for change, (p, s) in zip(run.changes, later, strict=True)
    )
    return replace(
        run,
        origin=Origin(first, settings, starts if replay["starts"] else None),
        changes=tuple(changes),
    )


def parse_project(data: bytes) -> Project:
    try:
        document = _upgraded(parse_json(data.decode("utf-8-sig")))
        problem = CODECS[document["kind"]].read(document["problem"])
        algorithm = find_algorithm(problem.kind, document["algorithm"])
        recipe = Recipe(
            document["algorithm"],
            algorithm.settings_type().changed(document["settings"]).values(),
            Limits().changed(document["limits"]),
            None if document["seed"] is None else checked_seed(document["seed"]),
        )
        runs = (document[key] and _run_of(document[key], problem) for key in ("last_run", "record"))
        return Project(
            problem,
            recipe,
            document["preset"] and typed(document["preset"], str),
            *(run or None for run in runs),
        )
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:100]
        raise InputError(f"The project is damaged: {cause}.") from error


def _upgraded(document: dict[str, Any]) -> dict[str, Any]:
    if typed(document["version"], int) > VERSION:
        raise InputError(
            f"This project was saved by a newer TSP Studio (format {document['version']}; this one"
            f" reads up to {VERSION}). Update TSP Studio to open it."
        )
    return document


def _run_of(run: dict[str, Any], problem: Problem) -> Snapshot[Any]:
    def entry(data: dict[str, Any]) -> tuple[Array, Array]:
        scores = floats_of(data["scores"], missing=np.inf).reshape(problem.score_columns)
        return CODECS[problem.kind].read_candidate(problem, data["candidate"]), scores

    best = front = None
    if run["best"] is not None:
        candidate, scores = entry(run["best"])
        best = Best(candidate, float(scores[VALUE]), float(scores[VIOLATION]), scores)
    if run.get("front"):
        front = Front(*map(np.array, zip(*map(entry, run["front"]), strict=True)))
    history = np.column_stack([floats_of(run["history"][name]) for name in COLUMNS])
    snapshot = Snapshot(
        problem=problem,
        algorithm=typed(run["algorithm"], str),
        seed=checked_seed(run["seed"]),
        generation=typed(run["generation"], int),
        seconds=float(run["seconds"]),
        evaluations=typed(run["evaluations"], int),
        best=best,
        front=front,
        stopped=None if run["stopped"] is None else Reason(run["stopped"]),
        history=history.reshape(len(history), len(COLUMNS)),
        changes=tuple(Change(typed(when, int), typed(what, str)) for when, what in run["changes"]),
    )
    return _with_replay(snapshot, run.get("replay"))
