"""Keeps a table of every call of a user's function or program, and a file of it if asked."""

import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tsp_core.errors import InputError, listed, quoted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.parameters import Space, value_text
from tsp_core.tables.files import read_bytes
from tsp_core.tables.text import decode
from tsp_core.tables.writing import FORMULA_START, csv_text

_MOST_NUMBERS = 20_000_000  # in memory; beyond that, the older half of the trials is forgotten
_LAST_HEADINGS = ["called", "seconds", "failure", "other outputs"]


class Trial(NamedTuple):
    params: dict[str, Any]
    outputs: dict[str, float]  # by name; a single number is called "value"
    seconds: float
    failure: str  # the message of a call that failed, and otherwise ""


class Call(NamedTuple):
    values: Array
    outputs: Mapping[str, float]
    seconds: float
    failure: str = ""


class Trials:
    """Edited versions of a problem share this, for as long as they call the same thing."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.subject: object = None  # what was called, and with which variables
        self.calls: list[Call] = []
        self.by_values: dict[bytes, Call] = {}
        self.count = self.successes = 0
        self._space, self._outputs, self._called = Space([]), list[str](), ""

    def __getstate__(self) -> dict[str, Any]:
        """A run in another process has a table of its own."""
        return vars(Trials())

    def clear(self) -> None:
        self.calls, self.by_values, self.count, self.successes = [], {}, 0, 0

    def follow(self, subject: object, space: Space, outputs: Sequence[str], called: str) -> None:
        """Begin afresh if something else is called than before. In a file, `called` tells that."""
        self._space, self._outputs, self._called = space, list(outputs), called
        if subject != self.subject:
            self.subject = subject
            self.clear()
            if self.path is not None:
                self._open(self.path)

    def add(self, call: Call) -> None:
        self.keep(call)
        if self.path is not None:
            self._append(
                self.path, csv_text([], [self._cells(self.count, call)]).partition("\n")[2]
            )

    def keep(self, call: Call) -> None:
        if len(self.calls) * (len(call.values) + 40) > _MOST_NUMBERS:
            self.calls = self.calls[len(self.calls) // 2 :]
            self.by_values = {each.values.tobytes(): each for each in self.calls}
        self.calls.append(call)
        self.by_values[call.values.tobytes()] = call
        self.count += 1
        self.successes += not call.failure

    def forget_if_all_failed(self) -> None:
        """Then the fault is hardly with the points, and the user will mend it."""
        if not self.successes:
            self.by_values = {}

    def trial(self, call: Call) -> Trial:
        return Trial(
            self._space.params(call.values), dict(call.outputs), call.seconds, call.failure
        )

    @property
    def headings(self) -> list[str]:
        return ["trial", *self._space.columns, *self._outputs, *_LAST_HEADINGS]

    def _cells(self, number: int, call: Call) -> list[Any]:
        params = map(value_text, self._space.params(call.values).values())
        others = {name: own for name, own in call.outputs.items() if name not in self._outputs}
        outputs = (call.outputs.get(name, math.nan) for name in self._outputs)
        failure = " ".join(call.failure.split())
        return [
            number,
            *params,
            *outputs,
            self._called,
            round(call.seconds, 3),
            failure,
            json.dumps(others) * bool(others),
        ]

    def as_csv(self) -> str:
        calls = self.calls[:]
        rows = (
            self._cells(number, call)
            for number, call in enumerate(calls, self.count - len(calls) + 1)
        )
        return csv_text(self.headings, rows)

    @staticmethod
    def _append(path: Path, text: str) -> None:
        try:
            with path.open("ab") as file:
                file.write(text.encode(errors="replace"))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error

    def _open(self, path: Path) -> None:
        """Take up the trials in a file. A last line that a kill has cut short is dropped."""
        if not path.exists() or not (data := read_bytes(path)):
            self._append(path, csv_text(self.headings, []))
            return
        lines = csv.reader(io.StringIO(decode(data)[0]))
        try:
            headings, *rows = ([_unguarded(cell) for cell in row] for row in lines)
        except (csv.Error, ValueError) as error:
            raise InputError(f"{path.name} is no table of trials.") from error
        if headings != self.headings:
            raise InputError(
                f"{path.name} does not hold trials of this problem, which have the columns"
                f" {listed(map(quoted, self.headings), 30)}. Choose another name."
            )
        if not data.endswith(b"\n"):
            is_whole = not rows or (len(rows[-1]) == len(headings) and rows[-1][-2:] == ["", ""])
            rows = rows if is_whole else rows[:-1]
            with path.open("r+b") as file:
                file.truncate(len(data) if is_whole else data.rfind(b"\n") + 1)
            self._append(path, "\r\n" * is_whole)
        for line, row in enumerate(rows, 2):
            if len(row) == len(headings) and row[-len(_LAST_HEADINGS)] not in ("", self._called):
                if row[-2]:  # it failed, which may be why the objective has been changed
                    continue
                raise InputError(
                    f"{path.name}, line {line}: this trial is of another objective than"
                    f" {quoted(self._called, 200)}. Choose another name or, if its values still"
                    ' hold, empty the column "called".'
                )
            try:
                if any(row):
                    self.keep(self._call_in(row))
            except (ValueError, TypeError, AttributeError) as error:
                raise InputError(f"{path.name}, line {line}: this is not a whole trial.") from error
        self.forget_if_all_failed()

    def _call_in(self, row: list[str]) -> Call:
        _, *cells, _, seconds, failure, others = row
        names = list(self._space.columns)
        values = self._space.values_of(dict(zip(names, cells[: len(names)], strict=True)))
        outputs = dict(zip(self._outputs, cells[len(names) :], strict=True)) | json.loads(
            others or "{}"
        )
        numbers = {name: math.nan if own == "" else float(own) for name, own in outputs.items()}
        return Call(values, {} if failure else numbers, float(seconds), failure)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell[1:]) else cell
