"""A job names the compiled code that one run needs. Child processes compile it ahead of time."""

import atexit
import contextlib
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tsp_core.engine.problem import Problem
from tsp_core.engine.registry import find_kind
from tsp_core.engine.settings import Settings, is_code
from tsp_core.jit.cache import CACHE_FOLDER, PACKAGE_FOLDER
from tsp_core.jit.version import engine_version

MOST_COMPILERS = 4  # more would only wait for the largest kernel


class Job(NamedTuple):
    kind: str
    name: str  # of an algorithm, or of one of the kind's warm-up tasks
    case: str = "usual"
    options: str = "{}"  # the choices and switches as JSON; "null" stands for all in turn

    @staticmethod
    def of(problem: Problem, algorithm: str, settings: Settings) -> "Job":
        specs = settings.specs()
        options = {
            name: value
            for name, value in settings.unusual_values().items()
            # Users' code stays out, because the compiling process would run it without consent.
            if (specs[name].choices and not is_code(value)) or specs[name].type is bool
        }
        case = find_kind(problem.kind).case_of(problem, algorithm)
        return Job(problem.kind, algorithm, case, json.dumps(options))

    @property
    def marker(self) -> Path:
        """Return the path of the file that exists once this job has been compiled."""
        place = hashlib.sha256(f"{PACKAGE_FOLDER} {sys.version} {self}".encode()).hexdigest()
        return CACHE_FOLDER / engine_version() / f"{place[:8]}-{place[8:16]}"

    @property
    def is_done(self) -> bool:
        has_case = self.case in find_kind(self.kind).warm_up_cases
        return not has_case or os.path.exists(self.marker)  # noqa: PTH110 - it never raises

    def command(self, role: str) -> list[str]:
        # -P keeps the working folder, which may hold anything, off the import path.
        return [sys.executable, "-P", "-m", "tsp_core.engine.warmup", role, *self]


def ask_for_help(job: Job, processes: int) -> None:
    """Start processes that compile the largest kernels of a job, while this one does the rest."""
    for _ in range(min(processes, MOST_COMPILERS - 1) * (not job.is_done)):
        with contextlib.suppress(OSError):  # then this process compiles everything
            quiet = subprocess.DEVNULL
            helper = subprocess.Popen(job.command("help"), stdin=quiet, stdout=quiet, stderr=quiet)
            atexit.register(helper.wait)
            atexit.register(helper.kill)
