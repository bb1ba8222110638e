"""Keeps each finished run as a line of JSON, so that an interrupted experiment can resume."""

import contextlib
import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from tsp_core.engine.registry import find_kind
from tsp_core.engine.run import checked_seed, seed_or_new
from tsp_core.errors import InputError
from tsp_core.experiments.plan import Plan, Trial
from tsp_core.jit.cache import CACHE_FOLDER
from tsp_core.tables.files import read_bytes

_FORMAT = "tsp-studio-runs-1"


def _digest(plan: Plan, *more: object) -> str:
    """Return a hash of everything that decides a run's outcome, besides configuration and seed."""
    problem = plan.problem
    scripts = list(map(read_bytes, plan.files))
    written = find_kind(problem.kind).record.of(problem).essentials()
    return hashlib.sha256(repr((written, scripts, plan.limits, more)).encode()).hexdigest()[:24]


def usual_path(plan: Plan) -> Path:
    """Return the cache file in which the same experiment finds its runs again."""
    labels = [each.label for each in plan.configurations]
    return CACHE_FOLDER / "experiments" / f"{_digest(plan, labels, plan.runs, plan.seed)}.jsonl"


class Store:
    def __init__(self, plan: Plan, path: Path | None) -> None:
        self._path = path
        self.seed = seed_or_new(plan.seed)
        self.trials: dict[tuple[str, int], Trial] = {}
        if path is None:
            return
        header = {"format": _FORMAT, "experiment": _digest(plan)}
        first, *lines = (read_bytes(path).splitlines() if path.exists() else []) or [b""]
        if not first:
            self._append(header | {"seed": self.seed}, begins=True)
            return
        if not first.startswith(json.dumps(header).encode()[:-1]):
            raise InputError(f"{path} holds something other than runs of this problem and budget.")
        with contextlib.suppress(ValueError, KeyError):
            self.seed = checked_seed(json.loads(first)["seed"]) if plan.seed is None else self.seed
        for line in lines:
            with contextlib.suppress(ValueError, TypeError):  # a line that a kill has cut short
                trial = Trial(**json.loads(line))
                self.trials[trial.label, trial.seed] = trial

    def add(self, trial: Trial) -> None:
        self.trials[trial.label, trial.seed] = trial
        self._append(asdict(trial))

    def _append(self, record: dict[str, object], begins: bool = False) -> None:
        if self._path is None:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write("\n" * (not begins) + json.dumps(record))
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}.") from error
