"""Calls the user's functions and programs, side by side if asked, and notes each trial."""

import contextlib
import functools
import itertools
import math
import time
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tsp_core.engine.processes import CallFailed, Processes, ScriptError, own_processes
from tsp_core.errors import InputError, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.jit.threads import MAX_THREADS
from tsp_core.kinds.function.callables import Arguments, BatchFunction, plain_answer, process_pool
from tsp_core.kinds.function.command import Command
from tsp_core.kinds.function.parameters import Space
from tsp_core.kinds.function.script import Script
from tsp_core.kinds.function.trials import Call, Trials
from tsp_core.tables.files import read_bytes

Called = BatchFunction | Script | Command
FAILURES_TO_STOP = 10
USUAL_OUTPUT = "value"
_OBJECTIVE_NAMES = (USUAL_OUTPUT, "objective", "loss")


@dataclass(frozen=True)
class Calling:
    """Says how calls are made."""

    workers: int = 1
    timeout: float | None = None  # the seconds for one call of a file or a program
    catch: tuple[type[BaseException], ...] = ()  # from a function, these fail only its trial
    executor: Executor | None = None
    by_name: bool = False  # whether functions get parameters by name, even if all are plain

    def __post_init__(self) -> None:
        if not isinstance(self.workers, int) or not 1 <= self.workers <= MAX_THREADS:
            raise InputError(f"There can be 1 to {MAX_THREADS} workers, not {self.workers}.")
        if self.timeout is not None and not 0 < self.timeout < 1e9:
            raise InputError(f"The time limit of a call must be above 0, not {self.timeout}.")
        if not all(
            isinstance(each, type) and issubclass(each, BaseException) for each in self.catch
        ):
            raise InputError("catch takes classes of errors, as in catch=(ValueError,).")


class Callee(NamedTuple):
    source: Called
    output: str  # the name of its number; "" if it gives several by name
    inputs: list[int] | slice = slice(None)
    relation: str = ""  # of a constraint, which may give several numbers


@dataclass(frozen=True)
class _Job:
    """This is all that it takes to make a trial, here or on another machine."""

    callees: Sequence[Callee]
    space: Space
    wanted: Sequence[str]
    by_name: bool
    timeout: float | None
    catch: tuple[type[BaseException], ...]

    def __call__(self, values: Array, processes: Processes | None = None) -> Call:
        if processes is None:
            with contextlib.closing(Processes()) as processes:
                return self(values, processes)
        for callee in self.callees:
            if isinstance(callee.source, Script):
                callee.source.load(processes)
        began, outputs = time.perf_counter(), dict[str, float]()
        failures: tuple[type[BaseException], ...] = (CallFailed, *self.catch)
        try:
            for callee in self.callees:
                outputs |= self.outputs(callee, values, processes)
        except ScriptError:
            raise
        except failures as error:
            kind = f"{type(error).__name__}: " * (not isinstance(error, CallFailed))
            return Call(values, {}, time.perf_counter() - began, f"{kind}{error}"[:1000])
        return Call(values, outputs, time.perf_counter() - began)

    def outputs(self, callee: Callee, values: Array, processes: Processes) -> dict[str, float]:
        source, output, inputs, relation = callee
        params = self.space.params(values) if self.by_name or isinstance(source, Command) else {}
        arguments = Arguments(values[inputs], self.space.is_whole[inputs], params, self.by_name)
        answer = plain_answer(source.call(arguments, processes, self.timeout), source.name)
        if isinstance(answer, list):
            if not relation or not answer:
                raise InputError(f"{source.name} must give one number, not {len(answer)}.")
            answer = answer[
                np.argmax(np.abs(answer) if relation == "=" else answer)
            ]  # NaN if any is
        if isinstance(answer, float):
            if output:
                return {output: answer}
            answer = {USUAL_OUTPUT: answer}
        return self._named(source, answer, output)

    def _named(self, source: Called, answer: dict[str, float], output: str) -> dict[str, float]:
        """Find the outputs that are needed. If no objective is named, one must stand out."""
        wanted = [output] if output else self.wanted
        if (usual := output or USUAL_OUTPUT) in wanted and usual not in answer:
            others = [name for name in answer if name not in wanted]
            likely = [name for name in _OBJECTIVE_NAMES if name in others] or others * (
                len(others) == 1
            )
            answer = answer | {usual: answer[likely[0]]} if likely else answer
        for name in wanted:
            if name not in answer:
                gives = (
                    f"{quoted(source.name)} gives {listed(map(quoted, answer), 20) or 'no number'}"
                )
                if name == usual:
                    raise ScriptError(f"{gives}. Name the objectives among them.")
                raise ScriptError(f"{gives}, and {quoted(name)} is none of those, nor a variable.")
        return answer


class Caller:
    def __init__(
        self, callees: Sequence[Callee], space: Space, named: Sequence[str], calling: Calling
    ) -> None:
        self.callees, self._calling, self._space = callees, calling, space
        self.names = [*named, *(each.output for each in callees if each.output)]
        by_name = calling.by_name or not space.is_plain
        self.job = _Job(callees, space, named, by_name, calling.timeout, calling.catch)

    def checksum(self) -> int:
        """Return a number that changes when a Python file does, or 0 if one cannot be read."""
        paths = [each.source.path for each in self.callees if isinstance(each.source, Script)]
        with contextlib.suppress(InputError):
            if all(path.is_file() for path in paths):
                return 1 + zlib.crc32(b"".join(map(read_bytes, paths)))
        return 0

    def title(self) -> str:
        """Name what is called, in the same way in every process and folder."""
        names = " ".join("; ".join(each.source.name for each in self.callees).split())
        has_files = any(isinstance(each.source, Script) for each in self.callees)
        return f"{names} (version {self.checksum():x})" if has_files else names

    def subject(self) -> object:
        """Return what must stay the same for earlier trials to hold."""
        kinds = [(each.name, each.choices, each.is_key) for each in self._space.variables]
        return [(each.source, each.output) for each in self.callees], kinds, self.checksum()

    def outputs(self, values: Array, trials: Trials) -> Array:
        """Return a row of outputs for each row of values. Only what is not known is paid for.

        If a call raises, the error's `finished_rows` has those before it.
        """
        keys, known = [each.tobytes() for each in values], trials.by_values
        calls = {key: known[key] for key in keys if key in known and self._is_whole(known[key])}
        fresh = {key: row for key, row in zip(keys, values.copy(), strict=True) if key not in calls}
        try:
            for call in self._calls(list(fresh.values())):
                calls[call.values.tobytes()] = call
                trials.add(call)
                if not trials.successes and len(trials.by_values) >= FAILURES_TO_STOP:
                    trials.forget_if_all_failed()
                    raise ScriptError(
                        f"The first {FAILURES_TO_STOP} calls all failed. {call.failure}"
                    )
        except Exception as error:
            done = itertools.takewhile(calls.__contains__, keys)
            error.finished_rows = self.rows([calls[key] for key in done])  # type: ignore[attr-defined]
            raise
        return self.rows([calls[key] for key in keys])

    def _is_whole(self, call: Call) -> bool:
        return bool(call.failure) or all(name in call.outputs for name in self.names)

    def rows(self, calls: Sequence[Call]) -> Array:
        rows = [[call.outputs.get(name, math.nan) for name in self.names] for call in calls]
        return np.array(rows, float).reshape(len(calls), len(self.names))

    def _calls(self, rows: list[Array]) -> Iterator[Call]:
        """Yield the calls as they finish."""
        calling, processes = self._calling, own_processes()
        mode, executor = getattr(self.callees[0].source, "mode", ""), calling.executor
        executor = executor or (
            process_pool(calling.workers) if mode == "multiprocessing" else None
        )
        if executor is None and min(calling.workers, len(rows)) <= 1:
            yield from (self.job(row, processes) for row in rows)
            return
        with contextlib.ExitStack() as stack:
            job = self.job if executor else functools.partial(self.job, processes=processes)
            executor = executor or stack.enter_context(
                ThreadPoolExecutor(calling.workers, "tsp-calls")
            )
            futures = [executor.submit(job, row) for row in rows]
            try:
                yield from (future.result() for future in as_completed(futures))
            except BaseException:
                for future in futures:
                    future.cancel()
                processes.abort()
                raise


def inputs_of(source: Called, names: list[str], is_strict: bool = False) -> list[int] | slice:
    """Return the variables that a function gets: by name, or else all in order."""
    arguments = getattr(source, "arguments", [])
    if len(arguments) > 1 and set(arguments) <= set(names):
        return [names.index(name) for name in arguments]
    misplaced = (
        name in names and name not in names[at : at + 1] for at, name in enumerate(arguments)
    )
    if is_strict and len(arguments) > 1 and any(misplaced):
        raise InputError(
            f"{source.name} takes {', '.join(arguments)}, but the variables are"
            f" {', '.join(names[:20])}. Give them the same names."
        )
    return slice(None)


def batch_outputs(callee: Callee, values: Array, space: Space) -> Array:
    """Call a function for a whole batch. Of several numbers for a constraint, take the worst."""
    assert isinstance(callee.source, BatchFunction)
    rows = callee.source.rows(values[:, callee.inputs], space.is_whole[callee.inputs])
    if rows.shape[1] != 1 and (not callee.relation or not rows.size):
        raise InputError(f"{callee.source.name} must give one number, not {rows.shape[1]}.")
    worst = np.argmax(np.abs(rows) if callee.relation == "=" else rows, axis=1)  # NaN if any is
    return rows[np.arange(len(rows)), worst]
